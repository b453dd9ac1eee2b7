package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// withoutRepeats undoes what agent-diary did before 4.9, when each turn wrote up
// its session from the top. An entry keeps what it adds to the one before it,
// and goes if that is nothing.
func withoutRepeats(entries []*entry.Entry) (kept []*entry.Entry) {
	type history struct {
		last, stored *entry.Entry // as it was read, and as it is kept
		newer        bool         // a version from 4.9 on has written to the session
	}
	sessions := map[[2]any]*history{}
	for _, e := range entries {
		if e.Kind != entry.KindTurn {
			kept = append(kept, e)
			continue
		}
		if len(e.Commits) == 0 && len(e.Replies) == 0 { // later versions count lines only in commits
			setAsideLines(e)
		}
		key := [2]any{e.Session, e.Fields[authorField]}
		h := sessions[key]
		switch {
		case h == nil || e.Session == "":
			sessions[key] = &history{last: e, stored: e}
		case h.newer || !repeats(e, h.last):
			h.newer = true
		default:
			setAsideLines(h.stored)
			setAsideLines(e)
			h.last, e = e, beyond(e, h.last)
			if e == nil {
				continue
			}
		}
		kept = append(kept, e)
	}
	return kept
}

func setAsideLines(e *entry.Entry) {
	if added, removed := e.Lines(); added+removed > 0 {
		e.Fields[uncommittedField] = fmt.Sprintf("+%d -%d lines", added, removed)
		delete(e.Fields, entry.LinesAddedField)
		delete(e.Fields, entry.LinesRemovedField)
	}
}

func repeats(e, earlier *entry.Entry) bool {
	return len(e.Replies)+len(earlier.Replies) == 0 && len(earlier.Prompts) > 0 &&
		startsWith(e.Prompts, earlier.Prompts) && startsWith(e.Commands, earlier.Commands)
}

func startsWith[T comparable](list, start []T) bool {
	return len(list) >= len(start) && slices.Equal(list[:len(start)], start)
}

// beyond returns what an entry adds to one that it repeats, or nil.
func beyond(e, earlier *entry.Entry) *entry.Entry {
	rest := *e
	rest.Prompts, rest.Commands = e.Prompts[len(earlier.Prompts):], e.Commands[len(earlier.Commands):]
	rest.Summary, rest.Errors = without(e.Summary, earlier.Summary, strings.Clone), without(e.Errors, earlier.Errors, strings.Clone)
	rest.Files = without(e.Files, earlier.Files, func(f entry.File) string { return f.Path })
	rest.Commits = without(e.Commits, earlier.Commits, func(c entry.Commit) string { return c.Hash })
	rest.Masked = max(e.Masked-earlier.Masked, 0)
	if len(rest.Prompts)+len(rest.Commands)+len(rest.Summary)+len(rest.Errors)+len(rest.Files)+len(rest.Commits)+len(rest.Text) == 0 {
		return nil
	}
	return &rest
}

func without[T any](list, seen []T, key func(T) string) []T {
	old := make(map[string]bool, len(seen))
	for _, item := range seen {
		old[key(item)] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return old[key(item)] })
}
