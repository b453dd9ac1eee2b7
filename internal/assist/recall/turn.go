package recall

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/lists"
)

const noSteps = "No steps were kept of this entry, or shared."

// turnText tells an entry under labels that are not quoted, so that no output can pose as a prompt.
func (r *Reader) turnText(ctx context.Context, e *entry.Entry, withSteps bool) string {
	var t telling
	switch said, _ := session.Said(e); {
	case withSteps && e.Steps != nil:
		t.foreign = r.foreignSteps(ctx, coderepo.NewFinder(r.config.Home), e)
		t.steps(e.Steps, "")
	case withSteps:
		t.steps(said, "")
		t.add("commands", lists.Map(e.Commands, func(c entry.Command) string { return c.Command })...)
	default:
		t.steps(said, "")
	}
	t.add("text", e.Text)
	t.add("summary", e.Summary...)
	if t.lines == nil {
		t.add("title", e.Title)
	}
	if withSteps && e.Steps == nil && e.Kind == entry.KindTurn {
		t.lines = append([]string{noSteps}, t.lines...)
	}
	t.add("outcome", outcome(e, nil)...)
	return strings.Join(t.lines, "\n")
}

type telling struct {
	lines   []string
	foreign map[*entry.Step]bool
}

func (t *telling) add(label string, texts ...string) {
	if text := strings.Trim(view.Join("\n", texts...), "\n"); text != "" {
		t.lines = append(t.lines, label+":", quote(text))
	}
}

func (t *telling) steps(steps []entry.Step, whose string) {
	for i := range steps {
		step := &steps[i]
		label := whose + Name(string(step.Type))
		if step.Exit != nil {
			label += fmt.Sprintf(", exit %d", *step.Exit)
		} else if step.Failed {
			label += ", failed"
		}
		if step.Flaw != "" {
			label += " (" + Name(string(step.Flaw)) + ")"
		}
		if t.foreign[step] {
			t.lines = append(t.lines, label+": left out, since it reached outside the project.")
			continue
		}
		t.add(label, step.Name, view.Join(" → ", step.From, step.Path), step.Text, step.Command, step.Input, step.Diff)
		t.add("answer", step.Answer)
		t.add("output", step.Output)
		t.steps(step.Steps, "subagent's ")
	}
}
