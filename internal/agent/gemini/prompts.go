package gemini

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	steeringStart = "User steering update:"
	nudge         = "System: Please continue."
	// memoryBrief ends the task of the subagent that mines old sessions for memories.
	memoryBrief = "Analyze the session index above."
)

// notices start the messages that Gemini CLI sends in the user's name.
var notices = []string{
	nudge, "System: Potential loop detected", "[System: You ", "[Background command completed ",
	"Background execution update:", "I ran the following shell command:\n```",
}

func (p *parser) user(id string, at time.Time, message jsonl.Value) {
	content := message.Get("content")
	attached := false
	for _, part := range content.Items() {
		if part.Get("functionResponse").Exists() {
			p.steer(at, content)
			return
		}
		attached = attached || part.Get("inlineData").Exists()
	}
	if !message.Get("displayContent").Exists() && isSnapshot(transcript.Text(content)) {
		p.State.Snapshot, p.Turn().Compacted = at.UnixMilli(), true
		return
	}
	shown := transcript.Typed(message.Get("displayContent"), "hook_context")
	sent := transcript.Typed(content, "session_context", "hook_context")
	// Older versions have no displayContent, and append the files named with @.
	text, _, _ := strings.Cut(cmp.Or(shown, sent), "\n--- Content from referenced files ---")
	if text == "" && attached {
		text = "[image]"
	}
	if text == "" || text == nudge {
		return
	}
	text = strings.TrimSpace(withoutSteering(text))
	if text == "" || transcript.HasPrefix(text, notices...) || p.isSentAgain(shown, sent) {
		p.notice(id, at)
		return
	}
	d := p.begin(id, at)
	d.Skip = d.Skip || p.Subagent && strings.Contains(text, memoryBrief)
	d.Prompt(text)
	p.State.Prompt = transcript.Hash(text)
}

// notice takes a message that is not the user's. The work on it belongs to the user's turn before.
func (p *parser) notice(id string, at time.Time) {
	isKnown := p.known != nil && p.known(entry.DeriveID(name, id), at)
	if isKnown || !p.Begun() {
		p.begin(id, at).Surplus++ // diaries hold it as a prompt
	}
}

// isSentAgain reports whether a message only shows the latest prompt, as when a hook makes the agent go on.
func (p *parser) isSentAgain(shown, sent string) bool {
	isExpanded := strings.HasPrefix(shown, "/") || strings.Contains(shown, "@")
	return shown != "" && transcript.Hash(shown) == p.State.Prompt && !isExpanded && !strings.Contains(sent, shown)
}

// steer takes what the user typed while tools ran, which is sent with their results.
func (p *parser) steer(at time.Time, content jsonl.Value) {
	for _, part := range content.Items() {
		if p.Subagent || !transcript.StartsWith(part.Get("text"), steeringStart) {
			continue
		}
		if words := withoutSteering(part.Get("text").Text()); words != "" && !transcript.HasPrefix(words, notices...) {
			d := p.Turn()
			d.Touch(at)
			d.Prompt(words)
		}
	}
}

// withoutSteering returns the user's words in a steering update, and any other text as it is.
func withoutSteering(text string) string {
	rest, isSteering := strings.CutPrefix(text, steeringStart)
	end := strings.LastIndex(rest, "\nInternal instruction:")
	if !isSteering || end < 0 {
		return text
	}
	rest = strings.TrimSpace(rest[:end])
	if words, found := transcript.Inside(rest, "user_input"); found {
		return words
	}
	return strings.TrimSuffix(strings.TrimPrefix(rest, `"`), `"`)
}

// isSnapshot allows for the notes that a model writes before its summary.
func isSnapshot(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "<state_snapshot>") ||
		strings.Contains(text, "<state_snapshot>") && strings.HasSuffix(strings.TrimRight(text, "`\n"), "</state_snapshot>")
}

// answered takes the questions of ask_user. The answers are keyed by position.
func answered(d *transcript.Draft, questions jsonl.Value, output string) {
	answers := jsonl.Parse([]byte(output)).Get("answers")
	for i, question := range questions.Items() {
		d.Answer(question.Get("question").Text(), answers.Get(strconv.Itoa(i)).Text())
	}
}

// page is the latest Markdown file that the turn wrote. A plan is one, and the call that offers it has only its name.
type page struct {
	path, text string
}

// offerPlan takes the end of plan mode, and what the user typed to turn the plan down.
func (p *parser) offerPlan(d *transcript.Draft, args jsonl.Value, output string) {
	text, name := args.Get("plan").Text(), cmp.Or(args.Get("plan_filename"), args.Get("plan_path")).Text()
	if name != "" && baseName(name) == baseName(p.page.path) {
		text, p.page = p.page.text, page{}
	}
	d.Plan(text)
	if rest, rejected := strings.CutPrefix(output, "Plan rejected. User feedback: "); rejected && !p.Subagent {
		words, _, _ := strings.Cut(rest, "\n\nThe plan is stored at: ")
		d.Prompt(strings.TrimSpace(words))
	}
}

// tellOwnPlan keeps a plan that was written in the agent's own folder, but never offered.
func (p *parser) tellOwnPlan(d *transcript.Draft) {
	path := strings.ReplaceAll(p.page.path, `\`, "/")
	if strings.Contains(path, "/"+ownFolder+"/tmp/") && strings.HasSuffix(path, "/plans/"+baseName(path)) {
		d.Plan(p.page.text)
		p.page = page{}
	}
}

func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
