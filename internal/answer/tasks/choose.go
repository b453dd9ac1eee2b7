package tasks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	shortestPrefix = 4
	maxCandidates  = 10
)

// Choice picks the tasks that one member wants to close or reopen.
type Choice struct {
	Member string
	Reopen bool
	Names  []string // of tasks or sessions. Without any: all that are stale, or those that were closed last
}

func (c Choice) canChange(t Task) bool {
	if c.Reopen {
		return t.Member == c.Member && !t.Closed.IsZero()
	}
	return t.Member == c.Member && t.Open()
}

// Among returns the tasks to change, in their order, and those that a name found with nothing to change.
func (c Choice) Among(all []Task) (chosen, unchanged []Task, err error) {
	chosen = lists.Keep(all, c.canChange)
	if len(c.Names) == 0 {
		var last time.Time
		for _, t := range chosen {
			last = later(last, t.Closed)
		}
		return lists.Keep(chosen, func(t Task) bool { return t.Stale || c.Reopen && t.Closed.Equal(last) }), nil, nil
	}
	var named []Task
	for _, name := range c.Names {
		found, err := c.find(all, strings.TrimSpace(name))
		if err != nil {
			return nil, nil, err
		}
		if !slices.ContainsFunc(found, c.canChange) {
			unchanged = append(unchanged, found...)
		}
		named = append(named, found...)
	}
	return lists.Keep(chosen, func(t Task) bool { return slices.ContainsFunc(named, t.is) }), unchanged, nil
}

func (t Task) is(other Task) bool { return t.Ref == other.Ref && t.list() == other.list() }

// find returns one task, or all of one session.
func (c Choice) find(all []Task, name string) ([]Task, error) {
	found := lists.Keep(all, func(t Task) bool { return t.isCalled(name) })
	if len(found) == 0 || !slices.ContainsFunc(found, c.canChange) && slices.ContainsFunc(all, inSession(name)) {
		return c.findSession(all, name)
	}
	if changeable := lists.Keep(found, c.canChange); len(changeable) > 0 {
		if len(changeable) > 1 {
			return nil, ambiguous(name, "tasks; give the first column", changeable, func(t Task) string { return t.Ref })
		}
		return changeable, nil
	}
	own, err := c.own(found, name)
	if len(own) > 1 {
		return nil, c.notFound(name)
	}
	return own, err
}

// isCalled takes the ref of any mention, since another filter may have shown a later one as the first.
func (t Task) isCalled(name string) bool {
	if t.ID != "" && t.ID == strings.TrimPrefix(name, "#") {
		return true
	}
	name = strings.ToLower(name)
	hasName := func(m mention) bool { return m.ref == name }
	return len(name) >= shortestPrefix && (strings.HasPrefix(t.Ref, name) || slices.ContainsFunc(slices.Concat(t.mentions, t.echoes), hasName))
}

func inSession(name string) func(Task) bool {
	return func(t Task) bool {
		return name != "" && t.Session == name || len(name) >= shortestPrefix && strings.HasPrefix(t.Session, name)
	}
}

func (c Choice) findSession(all []Task, name string) ([]Task, error) {
	found := lists.Keep(all, inSession(name))
	if exact := lists.Keep(found, func(t Task) bool { return t.Session == name }); len(exact) > 0 {
		found = exact
	}
	found, err := c.own(found, name)
	if err != nil {
		return nil, err
	}
	sessions, bySession := lists.Group(found, func(t Task) string { return t.Session })
	if len(sessions) > 1 {
		firsts := lists.Map(sessions, func(id string) Task { return bySession[id][0] })
		return nil, ambiguous(name, "sessions; give more of one", firsts, func(t Task) string { return t.Session })
	}
	return found, nil
}

func (c Choice) own(found []Task, name string) ([]Task, error) {
	own := lists.Keep(found, func(t Task) bool { return t.Member == c.Member })
	switch {
	case len(found) == 0:
		return nil, c.notFound(name)
	case len(own) == 0:
		return nil, fmt.Errorf("%q belongs to %s, so nothing was changed: each member closes and reopens their own tasks", name, term.Line(found[0].Member))
	}
	return own, nil
}

func (c Choice) notFound(name string) error {
	status := "open"
	if c.Reopen {
		status = Closed
	}
	return fmt.Errorf("no %s task matches %q, so nothing was changed: `git diary tasks --status %[1]s` shows the ids", status, name)
}

func ambiguous(name, advice string, candidates []Task, idOf func(Task) string) error {
	const subjectLength = 60
	var list strings.Builder
	for _, t := range candidates[:min(len(candidates), maxCandidates)] {
		list.WriteString("\n  " + view.Join("  ", term.Line(idOf(t)), t.Time.Format(time.DateOnly), term.Line(t.Project), clip.Runes(term.Line(view.TaskName(t.Task)), subjectLength)))
	}
	if len(candidates) > maxCandidates {
		fmt.Fprintf(&list, "\n  and %d more", len(candidates)-maxCandidates)
	}
	return fmt.Errorf("nothing was changed, since %q matches %d %s, or add --session or -p:%s", name, len(candidates), advice, &list)
}
