package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// turn is an entry as one list of prompts, edits and commands, with those of its subagents.
type turn struct {
	index.Item // without steps
	steps      []*entry.Step
	hasSteps   bool // else the list is made from the rest of the entry
}

// shelf reads each turn once.
type shelf struct {
	index  *index.Index
	filter index.Filter // what may be read, whatever the query was narrowed to
	turns  map[[2]string]*turn
}

func newShelf(x *index.Index, f index.Filter) *shelf {
	return &shelf{index: x, turns: map[[2]string]*turn{}, filter: index.Filter{
		Project: f.Project, Diary: f.Diary, Personal: f.Personal, Private: f.Private, Own: f.Own, HandedOn: f.HandedOn, Wary: f.Wary,
		Withhold: f.Withhold,
	}}
}

// item returns an empty one for an entry that has gone meanwhile.
func (s *shelf) item(ctx context.Context, id, member string, steps bool) (index.Item, error) {
	f := s.filter
	f.ID, f.Steps = id, steps
	for item, err := range s.index.Entries(ctx, f) {
		if err != nil || item.Member == member {
			return item, err
		}
	}
	return index.Item{Entry: new(entry.Entry)}, nil
}

func (s *shelf) turn(ctx context.Context, id, member string) (*turn, error) {
	key := [2]string{id, member}
	if s.turns[key] == nil {
		item, err := s.item(ctx, id, member, true)
		if err != nil {
			return nil, err
		}
		s.turns[key] = newTurn(item)
	}
	return s.turns[key], nil
}

// isOf reports whether the turn is in a member's session.
func (t *turn) isOf(session, member string) bool {
	return index.IsSession(session) && t.Session == session && t.Member == member
}

func newTurn(item index.Item) *turn {
	t := &turn{Item: item, hasSteps: len(item.Steps) > 0}
	t.Entry = item.WithoutSteps()
	if !t.hasSteps {
		t.steps = stepsFrom(t.Entry)
	}
	for step := range entry.Walk(item.Steps) {
		if step.Type == entry.StepCommand || step.Type == entry.StepPrompt || step.Type == entry.StepEdit && !step.Failed {
			t.steps = append(t.steps, step)
		}
	}
	return t
}

// stepsFrom lays out an entry that has no steps. It does not say when its files
// changed, so they are put after its first failure, where most turns have them.
func stepsFrom(e *entry.Entry) (steps []*entry.Step) {
	for _, prompt := range e.Prompts {
		steps = append(steps, &entry.Step{Type: entry.StepPrompt, Text: prompt})
	}
	commands := lists.Map(e.Commands, func(c entry.Command) *entry.Step {
		return &entry.Step{Type: entry.StepCommand, Command: c.Command, Exit: c.Exit}
	})
	for _, message := range assignErrors(commands, e.Errors) {
		steps = append(steps, &entry.Step{Type: entry.StepCommand, Output: message, Failed: true})
	}
	var edits []*entry.Step
	for _, file := range e.Files {
		edits = append(edits, &entry.Step{Type: entry.StepEdit, Path: file.Path, Change: file.Change})
	}
	failure := slices.IndexFunc(commands, func(c *entry.Step) bool { return c.Output != "" })
	return slices.Concat(steps, commands[:failure+1], edits, commands[failure+1:])
}

// assignErrors gives errors to the commands that ended with their status, where there is no doubt. It returns the others.
func assignErrors(commands []*entry.Step, errors []string) (left []string) {
	statuses, byStatus := lists.Group(errors, func(message string) string {
		status, _, _ := strings.Cut(message, ": ")
		if !strings.HasPrefix(status, agent.ExitPrefix) {
			return ""
		}
		return status
	})
	for _, status := range statuses {
		messages := lists.Map(byStatus[status], func(message string) string {
			return strings.ReplaceAll(strings.TrimPrefix(message, status+": "), " … ", "\n")
		})
		ended := slices.DeleteFunc(slices.Clone(commands), func(c *entry.Step) bool { return !endedWith(c, status) })
		texts, byText := lists.Group(ended, func(c *entry.Step) string { return c.Command })
		switch {
		case len(ended) == len(messages), len(texts) == 1 && len(messages) < len(ended):
			for i, message := range messages {
				ended[i].Output = message
			}
		case len(texts) == len(messages):
			for i, message := range messages {
				byText[texts[i]][0].Output = message
			}
		default:
			left = append(left, messages...)
		}
	}
	return left
}

// endedWith takes "" for a status that a pipe hid.
func endedWith(c *entry.Step, status string) bool {
	if c.Exit == nil {
		return status == "" && shell.MayHide(c.Command)
	}
	return status == fmt.Sprint(agent.ExitPrefix, *c.Exit)
}
