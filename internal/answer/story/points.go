package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// The most characters of a point's parts.
const (
	longText  = 200
	shortText = 90
)

// kind is what a point tells. Where not all points fit the screen, the earlier kinds go first.
type kind int

const (
	dropped kind = iota
	chosen
	asked
	planned
	corrected
	reasoned
	agreed
	requested
	discussed
	done
)

func (k kind) label(l lang.Language) string {
	names := [...][2]string{
		dropped: {"Dropped", "폐기"}, chosen: {"Chose", "선택"}, asked: {"Decided", "결정"}, planned: {"Plan", "계획"}, corrected: {"Correction", "정정"},
		reasoned: {"Why", "이유"}, agreed: {"Agreed", "동의"}, requested: {"Asked", "요청"}, discussed: {"Discussed", "논의"}, done: {"Result", "결과"},
	}
	return l.T(names[k][0], names[k][1])
}

// point is one thing that a reviewer may want to know.
type point struct {
	kind  kind
	text  string // Markdown
	turn  *turn
	shown bool // above the fold
}

// reader collects the points of a story, each once.
type reader struct {
	lang   lang.Language
	points []*point
	told   []string // the texts that the story has used, see [reader.isNew]
}

// isNew reports whether the story does not have a text yet, and notes it.
func (r *reader) isNew(text string) bool {
	key := strings.ToLower(strings.Trim(strings.ReplaceAll(text, "`", ""), " .!?…"))
	if key == "" || slices.ContainsFunc(r.told, func(told string) bool { return strings.HasPrefix(told, key) }) {
		return false
	}
	r.told = append(r.told, key)
	return true
}

func (r *reader) add(k kind, t *turn, text string) {
	r.points = append(r.points, &point{kind: k, text: text, turn: t})
}

// tell adds a text as it is, if it says something new.
func (r *reader) tell(k kind, t *turn, text string) bool {
	isWorth := describe.HasPoint(text) && r.isNew(text)
	if isWorth {
		r.add(k, t, inert(text, longText))
	}
	return isWorth
}

func quoted(text string, limit int) string { return "“" + inert(text, limit) + "”" }

func (r *reader) session(s session) []*point {
	r.points = nil
	for i, t := range s {
		r.assent(t)
		r.prompts(t, i == 0)
		r.plan(t, s[i+1:])
		r.replies(t, s[i+1:])
		r.attempt(t)
	}
	return r.points
}

func (r *reader) assent(t *turn) {
	a := t.assent()
	switch {
	case describe.IsChore(a.Taken):
		return
	case len(a.Passed) > 0:
		r.isNew(a.Taken)
		r.add(chosen, t, fmt.Sprintf(r.lang.T("%s (not: %s)", "%s (제외: %s)"), inert(a.Taken, shortText), inert(strings.Join(a.Passed, "; "), shortText)))
	default:
		if !r.tell(agreed, t, a.Taken) {
			return
		}
	}
	if t.previous.role == talk {
		r.reasons(t, describe.LastReply(t.before()), a, 1)
	}
}

// prompts tells what the user said: answers to questions, refusals, corrections and further requests.
func (r *reader) prompts(t *turn, opens bool) {
	for i, prompt := range t.said.Prompts {
		gist := describe.Gist(prompt)
		isGiven := i == 0 && describe.Plan(&entry.Entry{Prompts: []string{prompt}}) != ""
		question, isAnswer := questionBefore(t, i)
		switch {
		case isAnswer && question != "":
			r.add(asked, t, inert(question, shortText)+" → "+inert(prompt, shortText))
		case isAnswer, isGiven, i == 0 && len(t.dropped) > 0:
		case followsRefusal(t.said, prompt) && r.isNew(cmp.Or(gist, t.ID)):
			r.add(dropped, t, r.lang.T("An edit that was refused", "거부된 편집")+r.because(gist))
		case !describe.HasPoint(gist) || describe.IsChore(gist):
		case (i > 0 || !opens) && describe.Corrects(prompt):
			if r.isNew(gist) {
				r.add(corrected, t, quoted(gist, longText))
			}
		case t.role == kept || i > 0 || !strings.HasSuffix(gist, "?"):
			r.tell(requested, t, gist)
		}
	}
}

func (r *reader) because(words string) string {
	if !describe.HasPoint(words) {
		return ""
	}
	return ": " + quoted(words, longText-shortText/2)
}

// questionBefore returns the question that one of a turn's prompts answers: one that a tool asked, or that ended the reply before.
func questionBefore(t *turn, i int) (question string, isAnswer bool) {
	prompt := t.said.Prompts[i]
	for _, step := range t.said.Steps {
		if step.Type == entry.StepQuestion && step.Answer == prompt {
			return step.Text, true
		}
	}
	if i > 0 || t.before() == nil || describe.Answers(t.said) || len(prompt) > shortText || strings.HasSuffix(prompt, "?") {
		return "", false
	}
	question = describe.OpenQuestion(describe.LastReply(t.before()))
	return question, question != ""
}

func followsRefusal(e *entry.Entry, prompt string) bool {
	at := slices.IndexFunc(e.Steps, func(s entry.Step) bool { return s.Type == entry.StepPrompt && s.Text == prompt })
	return at > 0 && e.Steps[at-1].Type == entry.StepEdit && e.Steps[at-1].Failed
}

// plan tells a turn's plan, or that another took its place before any work was done.
func (r *reader) plan(t *turn, later []*turn) {
	plan := describe.Plan(t.said)
	title := describe.PlanTitle(plan)
	if next := replacement(t, later); plan != "" && next != nil {
		if describe.PlanTitle(describe.Plan(next.said)) != title && describe.HasPoint(title) {
			r.add(dropped, t, r.lang.T("The plan ", "계획 ")+quoted(title, shortText))
		}
		return
	}
	if title == "" || !r.isNew(planned.label(r.lang)+title) {
		return
	}
	steps := strings.Join(describe.PlanSteps(plan), "; ")
	if r.isNew(title) {
		steps = view.Join(": ", title, steps)
	}
	r.tell(planned, t, steps)
	r.reasons(t, plan, describe.Assent{}, 2)
}

func replacement(t *turn, later []*turn) *turn {
	for _, next := range later {
		if t.role != talk {
			break
		}
		if describe.Plan(next.said) != "" {
			return next
		}
		t = next
	}
	return nil
}

// replies tells the reasons that a turn ended with, or else what came of it.
func (r *reader) replies(t *turn, later []*turn) {
	reply := describe.LastReply(t.said)
	if len(t.dropped) > 0 || reply == "" || describe.IsPlan(t.said, reply) {
		return
	}
	for _, p := range describe.Passages(reply) {
		if describe.TellsOfAttempt(p.Text) {
			r.tell(dropped, t, p.Text)
		}
	}
	var answer describe.Assent
	if len(later) > 0 && later[0].previous == t {
		answer = later[0].assent()
	}
	question := describe.Gist(describe.Asked(t.said))
	switch {
	case t.role == kept:
		hasReason := r.reasons(t, reply, answer, 1)
		if added, removed := t.Lines(); !hasReason && added+removed > 0 {
			r.tell(done, t, describe.Conclusion(reply))
		}
	case strings.HasSuffix(question, "?") && !describe.IsChore(question):
		r.discussion(t, question, reply, answer.Passed)
	}
}

func (r *reader) discussion(t *turn, question, reply string, passed []string) {
	passages := describe.Passages(reply)
	if len(passages) == 0 || passages[0].IsUnder(passed) || !r.isNew(passages[0].Text) {
		return
	}
	text, k := inert(passages[0].Text, longText-shortText/2), discussed
	if describe.GivesReason(passages[0].Text) {
		k = reasoned
	}
	if r.isNew(question) {
		text = quoted(question, shortText) + " " + text
	}
	r.add(k, t, text)
}

// reasons tells up to some of the reasons in a text, but for options that were passed over, and reports whether it had any.
func (r *reader) reasons(t *turn, text string, a describe.Assent, most int) bool {
	told := 0
	for _, p := range describe.Passages(text) {
		why := p.Reason()
		for _, joint := range []string{" - ", " — ", " – ", ": "} {
			why = strings.TrimPrefix(why, a.Taken+joint)
		}
		isTaken := !p.IsUnder(a.Passed) && !describe.TellsOfAttempt(p.Text) && (a.Taken != "" || !describe.IsSuggestion(why))
		if told < most && isTaken && r.tell(reasoned, t, why) {
			told++
		}
	}
	return told > 0
}

func (r *reader) attempt(t *turn) {
	const mostFiles = 2
	if len(t.dropped) == 0 {
		return
	}
	files := lists.Map(t.dropped[:min(len(t.dropped), mostFiles)], func(f entry.File) string { return inert("`"+f.Path+"`", shortText) })
	if more := len(t.dropped) - mostFiles; more > 0 {
		files = append(files, "+"+r.lang.Number(int64(more)))
	}
	text := strings.Join(files, ", ")
	// What was asked for may have been kept, and only this way of doing it dropped.
	title := t.title()
	if deed := describe.Conclusion(describe.LastReply(t.said)); describe.HasPoint(deed) {
		title = deed
	}
	switch {
	case t.partly:
		text = r.lang.T("The changes to ", "일부 변경: ") + text
	case title != "":
		text = inert(title, shortText) + " (" + text + ")"
	}
	if by := t.undoneBy.said; by != nil && len(by.Prompts) > 0 {
		at := max(0, slices.IndexFunc(by.Prompts, describe.Corrects))
		if gist := describe.Gist(by.Prompts[at]); describe.HasPoint(gist) && r.isNew(gist) {
			text += r.lang.T(", after ", ", 계기: ") + quoted(gist, longText-shortText/2)
		}
	}
	r.add(dropped, t, text)
}
