package diary

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/describe"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// The lengths of a text to scrub, in bytes. The least keeps a slip of the hand
// from masking a common word everywhere, for good.
const (
	minScrub = 4
	maxScrub = maxText
)

// spellings returns a text with either kind of line end, since a saved file may not have the entry's.
func spellings(secret string) ([]string, error) {
	switch {
	case len(secret) < minScrub:
		return nil, fmt.Errorf("the text to mask is too short: give at least %d characters", minScrub)
	case len(secret) > maxScrub:
		return nil, fmt.Errorf("the text to mask is longer than the limit of %d KiB", maxScrub>>10)
	case !utf8.ValidString(secret) || strings.Contains(secret, "\x00"):
		return nil, errors.New("the text to mask is not UTF-8, or UTF-16 with a byte order mark")
	case strings.Contains(secret, redact.Mask):
		return nil, fmt.Errorf("the text holds the mask %s: give a part that is still readable", redact.Mask)
	}
	unix := strings.ReplaceAll(secret, "\r\n", "\n")
	all := []string{secret, unix, strings.ReplaceAll(unix, "\n", "\r\n")}
	slices.Sort(all)
	return slices.Compact(all), nil
}

func holds(e *entry.Entry, texts []string) (found bool) {
	redact.Strings(e, func(text string) string {
		found = found || slices.ContainsFunc(texts, func(secret string) bool { return strings.Contains(text, secret) })
		return text
	})
	return found
}

// Leaks returns the user's entries that hold a text, now or in their history.
func (s *Shelf) Leaks(ctx context.Context, secret string) ([]Removal, error) {
	texts, err := spellings(secret)
	if err != nil {
		return nil, err
	}
	ledger, err := s.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	var leaks []Removal
	for _, log := range ledger.logs {
		found, err := log.leaks(ctx, texts)
		if err != nil {
			return nil, err
		}
		leaks = append(leaks, found...)
	}
	return leaks, nil
}

func (o *ownLog) leaks(ctx context.Context, texts []string) (leaks []Removal, err error) {
	seen := map[string]bool{}
	err = o.eachRevision(ctx, func(e *entry.Entry) {
		if !seen[e.ID] && holds(e, texts) {
			seen[e.ID], leaks = true, append(leaks, Removal{Diary: o.Name, ID: e.ID, Began: e.Time})
		}
	})
	return leaks, err
}

// eachRevision calls use with all that the log has ever said and not erased.
// One that cannot be read is an error, since it may be the very one that is sought.
func (o *ownLog) eachRevision(ctx context.Context, use func(*entry.Entry)) error {
	if o.tip.IsZero() {
		return nil
	}
	open, err := o.opener(o.roster)
	if err != nil {
		return err
	}
	for written, err := range o.repo.Revisions(ctx, repo.Hash{}, o.tip) {
		var e *entry.Entry
		if err == nil && len(written.Data) > 0 {
			e, err = open.open(written.Name.ID, written.Data)
		}
		if err != nil {
			return fmt.Errorf("diary %s: %w", o.Name, err)
		}
		if e != nil {
			use(e)
		}
	}
	return nil
}

// Scrub masks a text in the user's entries and their history, and in all that
// is recorded on this machine from now on. It returns the entries that it has
// masked, also beside an error. A remote keeps the text until the next sync.
func (s *Shelf) Scrub(ctx context.Context, secret string) (scrubbed []Removal, err error) {
	texts, err := spellings(secret)
	if err != nil {
		return nil, err
	}
	diaries, err := s.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	// First, so that no hook brings the text back while the logs are rewritten.
	if err := s.addScrubbedTexts(texts); err != nil {
		return nil, err
	}
	for _, d := range diaries {
		var leaks []Removal
		failure := d.rewrite(ctx, func(own *ownLog) (moves []repo.RefUpdate, err error) {
			if leaks, err = own.leaks(ctx, texts); err != nil || len(leaks) == 0 {
				return nil, err
			}
			return own.scrub(ctx, leaks)
		})
		if err = errors.Join(err, failure); failure == nil {
			scrubbed = append(scrubbed, leaks...)
		}
	}
	return scrubbed, err
}

// scrub erases the entries, and writes their revisions again, masked.
func (o *ownLog) scrub(ctx context.Context, leaks []Removal) ([]repo.RefUpdate, error) {
	ids := map[string]bool{}
	for _, leak := range leaks {
		ids[leak.ID] = true
	}
	if err := o.shelf.addScrubs(slices.Sorted(maps.Keys(ids))); err != nil {
		return nil, err
	}
	reseal, err := o.resealer(o.roster, o.roster)
	if err != nil {
		return nil, err
	}
	var revisions []repo.Revision
	for written, err := range o.repo.Revisions(ctx, repo.Hash{}, o.tip) {
		if err != nil {
			return nil, err
		}
		if !ids[written.Name.ID] || written.Stub {
			continue
		}
		revision := written.Revision
		if !revision.Op.Removes() {
			if revision, err = reseal(revision); err != nil {
				return nil, err
			}
			revision.Op = repo.OpScrub
		}
		revisions = append(revisions, revision)
	}
	return o.erase(ctx, ids, revisions)
}

// resealer returns what turns a revision that was stored under one roster into
// one for another. Scrubbed texts and the team's rules are masked on the way.
func (d *Diary) resealer(from, to *team.Roster) (func(repo.Revision) (repo.Revision, error), error) {
	open, badOpener := d.opener(from)
	sealer, badSealer := newSealer(to)
	scrubs, badScrubs := d.shelf.scrubs()
	writer, badWriter := d.writer(to)
	if err := errors.Join(badOpener, badSealer, badScrubs, badWriter); err != nil {
		return nil, err
	}
	shared, err := teamRules(to, writer)
	if err != nil {
		return nil, err
	}
	redactor, err := redact.New(redact.Rules{
		Patterns: shared.Patterns, Paths: shared.Paths, Words: shared.Words, Scrubbed: scrubs.fingerprints, Home: d.shelf.Config.Home,
	})
	return func(old repo.Revision) (repo.Revision, error) {
		e, err := open.open(old.Name.ID, old.Data)
		if err != nil {
			return old, err
		}
		// A title that was cut from the prompt may end in the middle of the text.
		title := e.Title
		e.Title = ""
		derived := describe.Title(e) == title
		if !derived {
			e.Title = title
		}
		if redactor.Entry(e); derived {
			e.Title = describe.Title(e)
		}
		revision, err := sealer.seal(e)
		revision.Op, revision.Extent, revision.Recorded = old.Op, old.Extent, old.Recorded
		revision.Name.Time = old.Name.Time // it has the fraction of the second
		return revision, err
	}, err
}

func teamRules(roster *team.Roster, writer repo.Writer) (team.Rules, error) {
	if !roster.Team {
		return team.Rules{}, nil
	}
	return roster.Rules(writer.Key)
}
