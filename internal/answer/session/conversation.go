package session

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

// Around returns the turns before and after one of the session's entries. Either may be nil.
func (s Session) Around(id string) (previous, next *index.Row) {
	at := slices.IndexFunc(s.Rows, func(row index.Row) bool { return row.ID == id })
	for i := range s.Rows {
		switch row := &s.Rows[i]; {
		case at < 0 || row.Kind != entry.KindTurn:
		case i < at:
			previous = row
		case i > at && next == nil:
			next = row
		}
	}
	return previous, next
}

// Said returns the prompts, plans, questions and replies of a turn, in order if it has steps.
// It leaves out the remarks with which an agent announces its calls, and counts them.
func Said(e *entry.Entry) (said []entry.Step, remarks int) {
	steps := e.Steps
	if len(steps) == 0 {
		for _, prompt := range e.Prompts {
			steps = append(steps, entry.Step{Type: entry.StepPrompt, Text: prompt})
		}
		for _, reply := range e.Replies {
			steps = append(steps, entry.Step{Type: entry.StepReply, Text: reply})
		}
	}
	var replies []int
	for i, step := range steps {
		if step.Type == entry.StepReply {
			replies = append(replies, i)
		}
	}
	for i, step := range steps {
		switch step.Type {
		case entry.StepReply:
			if isRemark(steps, replies, i) {
				remarks++
				continue
			}
			fallthrough
		case entry.StepPrompt, entry.StepPlan, entry.StepQuestion:
			said = append(said, step)
		default:
		}
	}
	return said, remarks
}

// isRemark judges the reply at i. replies has the places of them all.
func isRemark(steps []entry.Step, replies []int, i int) bool {
	const fewReplies, curt, long = 3, 120, 600
	text, last := strings.TrimSpace(steps[i].Text), replies[len(replies)-1]
	if len(replies) <= fewReplies || i == last {
		return false
	}
	hasTheNews := i == replies[len(replies)-2] && len(steps[last].Text) < curt // the last is little more than "Done."
	turnsToUser := steps[i+1].Type == entry.StepPrompt || steps[i+1].Type == entry.StepQuestion
	return !hasTheNews && !turnsToUser && len(text) < long && !strings.HasPrefix(text, "#")
}
