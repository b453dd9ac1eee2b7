package diary

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// earlier returns the entry that a delivery follows, if it can be read: the log's own, or
// for a first copy at home the one that a team has.
func (d *delivery) earlier() *entry.Entry {
	if d.held != nil {
		return d.held.quietly()
	}
	if d.to.Team || d.draft.stored {
		return nil
	}
	for _, held := range d.others {
		if stored := held.quietly(); stored != nil && levelOf(stored) > LevelSummary {
			return stored
		}
	}
	return nil
}

// keepObserved carries over what only the work tree showed when the turn had just ended.
func keepObserved(e, earlier *entry.Entry) *entry.Entry {
	if earlier == nil {
		return e
	}
	merged := *e
	merged.Files, merged.Commits = slices.Clone(e.Files), slices.Clone(e.Commits)
	// A turn that has not gone on is only read again, and its folder may have gone or changed since.
	reread := IsRecordedTurn(e) && IsRecordedTurn(earlier) && !e.End.After(earlier.End)
	moved := reread && earlier.Origin != e.Origin
	if reread {
		merged.Project, merged.Origin, merged.Branch = earlier.Project, earlier.Origin, earlier.Branch
	}
	if moved {
		merged.Files = nil
	}
	for _, old := range earlier.Files {
		i := slices.IndexFunc(merged.Files, func(f entry.File) bool { return f.Path == old.Path })
		switch {
		case i >= 0 && reread && old.Shell:
			merged.Files[i] = old
		case i < 0 && (old.Shell || old.Seen || moved):
			merged.Files = append(merged.Files, old)
		}
	}
	for _, old := range earlier.Commits {
		i := slices.IndexFunc(merged.Commits, func(c entry.Commit) bool {
			return strings.HasPrefix(c.Hash, old.Hash) || strings.HasPrefix(old.Hash, c.Hash)
		})
		switch {
		case i < 0:
			merged.Commits = append(merged.Commits, old)
		case len(old.Hash) > len(merged.Commits[i].Hash):
			merged.Commits[i] = old
		}
	}
	return &merged
}
