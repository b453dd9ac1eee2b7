package diary

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// keepTold carries over what only a hook was told, for a draft that is [Draft.Faded].
func keepTold(draft Draft, earlier *entry.Entry) Draft {
	if !draft.Faded || earlier == nil {
		return draft
	}
	e := draft.Entry.Clone()
	draft.Entry = e
	if totalOf(earlier.Tokens) >= totalOf(e.Tokens) { // it knows the models' names
		e.Tokens, e.Usage = earlier.Tokens, earlier.Usage
	}
	if e.Cwd == "" {
		e.Cwd, e.Project, e.Origin = earlier.Cwd, earlier.Project, earlier.Origin
	}
	e.Pulls = lists.Union(slices.Clone(earlier.Pulls), e.Pulls...)
	e.Errors = lists.Union(slices.Clone(earlier.Errors), slices.DeleteFunc(e.Errors, func(bare string) bool {
		return slices.ContainsFunc(earlier.Errors, func(whole string) bool { return strings.HasPrefix(whole, bare+":") })
	})...)
	keepOutputs(e.Steps, earlier.Steps)
	return draft
}

func totalOf(list []entry.Tokens) (total int64) {
	for _, tokens := range list {
		total += tokens.Total()
	}
	return total
}

// keepOutputs goes by position, since a turn grows only at its end or at a subagent's, and masks change its texts.
func keepOutputs(steps, earlier []entry.Step) {
	for i, old := range earlier[:min(len(steps), len(earlier))] {
		step := &steps[i]
		if step.Type != old.Type {
			return
		}
		if step.Output == "" && old.Output != "" {
			step.Output, step.Exit = old.Output, old.Exit
			step.Mark(old.Flaw)
		}
		keepOutputs(step.Steps, old.Steps)
	}
}
