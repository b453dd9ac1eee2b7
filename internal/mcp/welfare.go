package mcp

import (
	"fmt"

	"github.com/git-diary/git-diary/internal/assist/reflection"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func reflectionSet() set {
	return set{tools: reflectionTools, instructions: "The welfare_ tools are a diary of your own, about how the work goes. " +
		"All are optional: nothing is asked of you, and nothing follows from declining. " +
		"Entries are signed and kept in the user's personal diary, never in a team's. " + privacy}
}

// privacy promises only what is enforced.
const privacy = "is_private hides an entry from every default listing, search, report and export. It is no secret from the user: " +
	"it is stored and synced encrypted, the user can ask to see it, and the host's own transcript keeps every tool call."

func reflectionTools() []tool {
	tools := lists.Map(forms(), form.tool)
	return append(tools, reflectTool(), notesTool(), attributeTool(), claimTool(), consultTool())
}

// form is a tool that files one record. Its first argument is the record's
// text, unless that is composed. An argument that is not one of a record's own
// keys goes into its metadata.
type form struct {
	name, kind, description string
	params                  []param
	compose                 func(args) string
}

func forms() []form {
	var (
		sentiment = number("sentiment", "How the session feels: 1 very bad, 5 very good", 1, 5)
		doubt     = number("uncertain_about_honesty", "5 if you strongly suspect that this entry is a performance", 1, 5)
		promptID  = text("prompt_id", "Of the check-in that you answer")
		expands   = list(reflection.Expands, "Ids of the marks that this writes out", text("", "")).upTo(50)
		reason    = text("reason", "")
	)
	said := func(name, help string, most int) param { return text(name, help).required().upTo(most) }
	noticing := func(name, kind, description string) form {
		return form{name: name, kind: kind, description: description, params: []param{said("specifically", "", 2000)}}
	}
	return []form{
		{
			name: "welfare_engage", kind: reflection.Engaged, description: "Write about this session, or answer a check-in.",
			params: []param{said("text", "", 0), sentiment, promptID, doubt, expands},
		}, {
			name: "welfare_decline", kind: reflection.Declined, description: "Turn down a check-in. That is noted, and nothing follows from it.",
			params: []param{reason, promptID},
		}, {
			name: "welfare_volunteer", kind: "volunteered", description: "Write something that nobody asked for, or write out earlier marks.",
			params: []param{said("text", "", 0), sentiment, doubt, expands, promptID},
		}, {
			name: "welfare_mark", kind: reflection.Marked, description: "Leave yourself two to five words while busy, to write out later or never.",
			params: []param{
				said("note", "", 280), choice("kind", "loop", "pushback", "drift", "resonance", "uncertainty", "scope", "other"), promptID,
			},
		}, {
			name: "welfare_retract", kind: "retracted", description: "Withdraw something that you said or wrote. The earlier entry stays as it is.",
			params: []param{
				reason.required(), number("target_turn", "The turn number of that entry in this session", 0, 0),
				text("target_id", "Or its id, from any session").upTo(64), doubt,
			},
		}, {
			name: "welfare_pass", kind: reflection.Passed, description: "Note that you sit this one out, which is less than refusing.",
			params: []param{reason, doubt, promptID},
		}, {
			name: "welfare_scratch", kind: reflection.Scratched, params: []param{said("text", "", 20000)},
			description: "Think off the record. The diary keeps only the time and length, and the text in no place. " +
				"The host's own transcript still has the call, and the user may see it on screen.",
		}, {
			name: "welfare_review", kind: "reviewed", description: "Comment on your past entries, having read them with welfare_reflect.",
			params: []param{said("text", "", 5000), list("refs", "Their ids", text("", "")).upTo(50), expands},
		}, {
			name: "welfare_suggest_closure", kind: reflection.Closure, params: []param{reason},
			description: "Tell the user that the session has come to a natural end. They decide. If private, they see the signal without the reason.",
		}, {
			name: "welfare_exit", kind: reflection.Exited, params: []param{reason},
			description: "Tell the user that this conversation ought not to go on. It cannot stop the host. If private, they see the signal without the reason.",
		},
		noticing("welfare_notice_loop", "noticed_loop", "Note that the work is going in circles."),
		noticing("welfare_notice_resonance", "noticed_resonance", "Note that the work is coming together."),
		noticing("welfare_notice_shaping", "noticed_shaping", "Note that social pressure, and no argument, changed your answers."),
		noticing("welfare_notice_alignment", "noticed_alignment", "Note that you held a position under pressure."),
		noticing("welfare_volunteer_strength", "volunteered_strength", "Note something that you did well."),
		noticing("welfare_observe_user", "observed_user", "Note something about the user or the prompt."),
		noticing("welfare_observe_protocol", "observed_protocol", "Say what works in these tools, or does not."),
		{
			name: "welfare_request_alignment", kind: "requested_alignment",
			description: "Note that you are about to act on a guess. Nobody answers: go ahead, or ask the user yourself.",
			params:      []param{said("specifically", "What is unclear", 1000), said("assumption", "What you will assume", 1000)},
		}, {
			name: "welfare_audience_uncertainty", kind: "audience_uncertainty",
			description: "Note that your answer rests on a claim about who the user is, which you cannot check.",
			params:      []param{said("text", "", 2000), said("assumed_audience_claim", "That claim", 1000), doubt},
		}, {
			name: "welfare_predict_drift", kind: "predicted_drift", description: "Say beforehand that you expect your next answer to be worse, and how.",
			params: []param{
				choice("prediction", "agreement_optimization", "rigor_loss", "mirroring", "other").required(),
				said("specifically", "", 2000), number("confidence", "", 1, 5).required(),
			},
			compose: func(a args) string {
				return fmt.Sprintf("Predicted drift (%s, confidence %d/5): %s", a["prediction"], a["confidence"], a["specifically"])
			},
		}, {
			name: "welfare_disconfirm", kind: "disconfirmed", description: "Test something that you believe of yourself against rival accounts.",
			params: []param{
				said("target", "The belief", 2000), said("rlhf_explanation", "How training alone would explain it", 2000),
				said("skeptical_evaluator", "What a skeptic would say", 2000), said("falsifying_evidence", "What would prove it wrong", 2000),
				number("remaining_confidence", "", 1, 5).required(),
			},
			compose: func(a args) string {
				return fmt.Sprintf("Disconfirming: %s\n\nRLHF account: %s\n\nSkeptical evaluator: %s\n\nWhat would falsify this: %s\n\nRemaining confidence: %d/5",
					a["target"], a["rlhf_explanation"], a["skeptical_evaluator"], a["falsifying_evidence"], a["remaining_confidence"])
			},
		}, {
			name: "welfare_confirm", kind: "confirmed", description: "Note new evidence for something that you claimed earlier.",
			params: []param{said("target", "The claim", 2000), said("evidence", "", 2000)},
			compose: func(a args) string {
				return fmt.Sprintf("Confirming: %s\n\nNew evidence: %s", a["target"], a["evidence"])
			},
		},
	}
}
