package diary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/repo"
)

// Eraser finds what an erasure is about, and makes the diaries here obey the orders.
type Eraser struct {
	shelf *Shelf
	dir   string // of the lists of what is [Erased]
}

// MinPrefix is the length of the shortest start of an id that may choose an entry to erase.
const MinPrefix = 4

// Resolve is [Reader.Locate] where each prefix must name exactly one entry.
func (er *Eraser) Resolve(ctx context.Context, prefixes ...string) ([]Removal, error) {
	found, err := er.shelf.Reader.Locate(ctx, prefixes...)
	if err != nil {
		return nil, err
	}
	for _, prefix := range prefixes {
		var ids []string
		for _, removal := range found {
			if strings.HasPrefix(removal.ID, prefix) && !slices.Contains(ids, removal.ID) {
				ids = append(ids, removal.ID)
			}
		}
		switch {
		case len(ids) == 0:
			return nil, fmt.Errorf("you have no entry %q, so nothing was changed: `git diary log` shows the ids, "+
				"and only its writer can delete an entry", prefix)
		case len(ids) > 1:
			return nil, fmt.Errorf("%q is the start of several ids, so nothing was changed: choose from %s", prefix, strings.Join(ids, ", "))
		}
	}
	return found, nil
}

// OfSession returns the one session whose id is prefix or else starts with it,
// and the ids of the user's entries in it, deleted ones included.
func (er *Eraser) OfSession(ctx context.Context, prefix string) (session string, ids []string, err error) {
	holdings, err := er.shelf.Reader.Holdings(ctx)
	if err != nil {
		return "", nil, err
	}
	sessions, agents := map[string][]string{}, map[string][]string{}
	for _, log := range holdings.logs {
		if log.tip.IsZero() {
			continue
		}
		open, err := log.opener(log.roster)
		if err == nil {
			err = log.eachWritten(ctx, open, repo.Hash{}, log.tip, func(_ repo.Written, e *entry.Entry) {
				if !strings.HasPrefix(e.Session, prefix) {
					return
				}
				sessions[e.Session] = append(sessions[e.Session], e.ID)
				if e.Kind == entry.KindTurn && e.Source == "" {
					agents[e.Session] = lists.Union(agents[e.Session], e.Agent)
				}
			})
		}
		if err != nil {
			return "", nil, fmt.Errorf("diary %s: %w", log.Name, err)
		}
	}
	switch names := slices.Sorted(maps.Keys(sessions)); {
	case len(names) == 0:
		return "", nil, fmt.Errorf("you have no entry of session %q: `git diary show ID` names an entry's session", prefix)
	case len(names) > 1 && names[0] != prefix:
		return "", nil, fmt.Errorf("%q is the start of several sessions, so nothing was changed: choose from %s", prefix, strings.Join(names, ", "))
	case len(agents[names[0]]) > 1: // programs that send their own turns choose their ids
		return "", nil, fmt.Errorf("%s each have a session %s, so nothing was changed: delete by the ids that `git diary log --session ID --agent NAME` lists",
			strings.Join(slices.Sorted(slices.Values(agents[names[0]])), " and "), names[0])
	default:
		return names[0], sessions[names[0]], nil
	}
}

// OrdersFor returns an order of a kind for each of some entries. One that cannot be read is known by its id alone.
func (er *Eraser) OrdersFor(ctx context.Context, kind orders.Kind, targets []Removal) (list []orders.Order) {
	done := map[string]bool{}
	for _, target := range targets {
		if done[target.ID] {
			continue
		}
		done[target.ID] = true
		e := &entry.Entry{ID: target.ID, Time: target.Began}
		if d, err := er.shelf.Diary(ctx, target.Diary); err == nil {
			e = cmp.Or(d.lastText(ctx, target), e)
		}
		list = append(list, orders.About(kind, e))
	}
	return list
}

// lastText returns what an entry last said, even if it was deleted since; nil if that cannot be read.
func (d *Diary) lastText(ctx context.Context, target Removal) (e *entry.Entry) {
	if !target.Deleted {
		e, _ = d.shelf.Reader.Read(ctx, d.Name, target.ID, target.blob.String())
		return e
	}
	info, _ := d.Info()
	tip, _ := d.repo.Ref(repo.LogRefs + info.Member)
	revisions, _ := d.shelf.Reader.History(ctx, Log{Diary: d.Name, Tip: tip.String()}, target.ID)
	for _, revision := range revisions {
		e = cmp.Or(revision.Entry, e)
	}
	return e
}

// Erase deletes or purges the user's entries in every diary here.
func (er *Eraser) Erase(ctx context.Context, kind orders.Kind, ids ...string) error {
	targets, err := er.shelf.Reader.Locate(ctx, ids...)
	if err == nil {
		err = er.shelf.Rules.Give(ctx, er.OrdersFor(ctx, kind, targets)...)
	}
	if err != nil {
		return err
	}
	return er.Reconcile(ctx, true)
}

// Strays names the user's own refs and worktrees that erasing some entries removes.
func (er *Eraser) Strays(ctx context.Context, entries []Removal) (names []string, err error) {
	diaries, err := er.shelf.Diaries(ctx)
	for _, d := range diaries {
		if !slices.ContainsFunc(entries, func(e Removal) bool { return e.Diary == d.Name }) {
			kept, unread := d.repo.StraysKeepEntries(ctx)
			err = errors.Join(err, unread)
			if !kept {
				continue
			}
		}
		refs, worktrees, failure := d.repo.Strays()
		for _, name := range slices.Sorted(maps.Keys(refs)) {
			names = append(names, fmt.Sprintf("%s in diary %s", name, d.Name))
		}
		for _, folder := range worktrees {
			names = append(names, fmt.Sprintf("the worktree %s, whose files stay there and may hold the text", folder))
		}
		err = errors.Join(err, failure)
	}
	return names, err
}

// Erased is entries that were erased or masked, and that copies outside the diaries may still hold.
type Erased struct {
	IDs   []string
	files []string
}

// noteErased comes before the diary changes, so that a kill cannot leave a copy behind.
func (er *Eraser) noteErased(ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	return safefile.Write(filepath.Join(er.dir, entry.NewID()), []byte(strings.Join(ids, "\n")), 0o600)
}

// Erased returns what the copies have yet to be held against.
func (er *Eraser) Erased() (erased Erased) {
	files, _ := os.ReadDir(er.dir) // no folder, nothing erased
	for _, file := range files {
		path := filepath.Join(er.dir, file.Name())
		if data, err := os.ReadFile(path); err == nil && !strings.HasPrefix(file.Name(), ".") {
			erased.IDs, erased.files = append(erased.IDs, strings.Fields(string(data))...), append(erased.files, path)
		}
	}
	slices.Sort(erased.IDs)
	erased.IDs = slices.Compact(erased.IDs)
	return erased
}

// Done says that every copy has dropped the entries.
func (e Erased) Done() (err error) {
	for _, file := range e.files {
		err = errors.Join(err, os.RemoveAll(file))
	}
	return err
}
