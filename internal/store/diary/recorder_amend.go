package diary

import (
	"maps"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
)

// earlier returns the entry that a delivery adds to, if it can be read, with its log: the
// delivery's own, or for a first copy at home a team's.
func (d *delivery) earlier() (*entry.Entry, *ownLog) {
	switch {
	case d.draft.Revise:
	case d.held != nil:
		return d.held.quietly(), d.to
	case !d.to.Team && !d.draft.stored:
		for log, held := range d.others {
			if stored := held.quietly(); stored != nil && levelOf(stored) > LevelSummary {
				return stored, log
			}
		}
	}
	return nil, nil
}

// hasRules reports whether a team may mask more than the user does.
func (o *ownLog) hasRules() bool {
	rules, scrubs, err := teamOrders(o.roster, o.writer)
	return err != nil || !rules.Empty() || len(scrubs) > 0
}

// unmasks reports whether a turn that is only read again would show what a rule hid then, which has ended since.
func unmasks(e, earlier *entry.Entry) bool {
	count := func(e *entry.Entry) (masks int) {
		words := &entry.Entry{Prompts: e.Prompts, Replies: e.Replies, Commands: e.Commands, Files: e.Files, Commits: e.Commits, Tasks: e.Tasks}
		redact.Strings(words.Clone(), func(text string) string {
			masks += redact.CountMasks(text)
			return text
		})
		return masks
	}
	return earlier.Masked > 0 && IsRecordedTurn(earlier) && e.End.Equal(earlier.End) && count(e) < count(earlier)
}

// keepObserved carries over what only the work tree showed when the turn had just ended.
func keepObserved(draft Draft, earlier *entry.Entry) Draft {
	if earlier == nil {
		return draft
	}
	e, merged := draft.Entry, *draft.Entry
	draft.Entry, draft.Work.Code = &merged, maps.Clone(draft.Work.Code)
	merged.Files, merged.Commits = slices.Clone(e.Files), slices.Clone(e.Commits)
	// A turn that has not gone on is only read again, and its folder may have gone or changed since.
	reread := IsRecordedTurn(e) && IsRecordedTurn(earlier) && !e.End.After(earlier.End)
	moved := reread && earlier.Origin != e.Origin
	if reread {
		merged.Project, merged.Origin, merged.Branch = earlier.Project, earlier.Origin, earlier.Branch
		merged.CwdOrigin = earlier.CwdOrigin
	}
	if moved || e.CloneID+e.RootCommit == "" && e.Origin == earlier.Origin {
		merged.RootCommit, merged.CloneID = earlier.RootCommit, earlier.CloneID
	}
	if moved {
		merged.Files, merged.Began = nil, earlier.Began
	}
	for _, old := range earlier.Files {
		i := slices.IndexFunc(merged.Files, func(f entry.File) bool { return f.Path == old.Path })
		switch {
		case i >= 0 && !old.Seen && !draft.Work.Observed && len(earlier.Commands) > 0:
			later := draft.Work.CodeAfter(old.Path, earlier.End)
			merged.Files[i] = withObserved(merged.Files[i], old, reread || len(later) == 0)
			if draft.Work.Code != nil {
				draft.Work.Code[old.Path] = later
			}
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
	return draft
}

// withObserved returns a file with the lines that it was known to have got, and if it has got no more, as it was.
func withObserved(file, old entry.File, unchanged bool) entry.File {
	if unchanged && old.Shell && (file.Change != entry.Deleted || old.Change == entry.Deleted) {
		return old
	}
	if file.Change != entry.Deleted {
		file.LineHashes = old.LineHashes
	}
	return file
}
