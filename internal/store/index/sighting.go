package index

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
)

// sighting is what a checkout on this machine has said of itself.
type sighting struct {
	Origin, Folder      string
	RootCommit, CloneID string
	Born                int64 // in seconds; 0 if unknown
	Commits             []hadCommit
}

// hadCommit is a commit that an origin's entry made, and that a checkout has.
type hadCommit struct{ Origin, Witness, Hash string }

func (s sighting) clues() (clues []clue) {
	for _, c := range []clue{{kind: clueRoot, value: s.RootCommit}, {kind: clueClone, value: s.CloneID}, {kind: clueFolder, value: s.Folder}, {kind: clueAsked, value: "yes"}} {
		if c.value != "" {
			c.origin = s.Origin
			clues = append(clues, c)
		}
	}
	return clues
}

func (s *store) sightings() (all []sighting) {
	for row := range s.query("SELECT said FROM checkouts WHERE said != '' ORDER BY top") {
		var seen sighting
		s.fail(json.Unmarshal(row.ColumnRawText(0), &seen))
		all = append(all, seen)
	}
	for _, key := range slices.Sorted(maps.Keys(s.unsaved)) {
		all = append(all, s.unsaved[key])
	}
	return all
}

// Visit takes as evidence the history of the checkout that a folder is in, if any, and of
// those that new entries call for. It starts git only for what has changed since the last time.
func (x *Index) Visit(ctx context.Context, dir string) error {
	due, err := read(ctx, x, func(r reader) int64 { return r.number("SELECT due FROM rounds") })
	if err == nil && due > 0 {
		err = x.visitKnown(ctx, false)
	}
	if err == nil && due > 0 {
		_, err = read(ctx, x, func(r reader) bool { return r.tryToWrite("UPDATE rounds SET due = 0 WHERE due = ?", due) })
	}
	if err != nil || dir == "" {
		return err
	}
	return x.visit(ctx, []string{dir}, true)
}

// VisitAll asks every checkout in which the user has entries, if it has changed.
func (x *Index) VisitAll(ctx context.Context) error { return x.visitKnown(ctx, true) }

func (x *Index) visitKnown(ctx context.Context, closely bool) error {
	folders, err := read(ctx, x, func(r reader) (folders []string) {
		for _, s := range r.record.sorted() {
			for folder := range s.last {
				folders = append(folders, x.config.Expand(filepath.FromSlash(folder)))
			}
		}
		if len(r.record.sites) < 2 {
			return nil
		}
		return slices.DeleteFunc(folders, func(dir string) bool {
			_, err := os.Stat(dir)
			return err != nil || !filepath.IsAbs(dir)
		})
	})
	if err != nil {
		return err
	}
	return x.visit(ctx, folders, closely)
}

// inquiry is what to ask one checkout.
type inquiry struct {
	top, key           string
	fetched, committed string // see [coderepo.Finder.Stamp]
	round              int64
}

// visit asks a checkout again if there are new commits to look for or, looking closely, if it has changed.
func (x *Index) visit(ctx context.Context, dirs []string, closely bool) error {
	finder := coderepo.NewFinder(x.config.Home)
	var all []inquiry
	for _, dir := range dirs {
		top, fetched, committed := finder.Stamp(dir)
		if top != "" && !slices.ContainsFunc(all, func(q inquiry) bool { return q.top == top }) {
			all = append(all, inquiry{top: top, key: entry.DeriveID("checkout", top), fetched: fetched, committed: committed})
		}
	}
	if len(all) == 0 {
		return nil
	}
	due, err := read(ctx, x, func(r reader) (due []inquiry) {
		round, known := r.number("SELECT round FROM rounds"), fmt.Sprint(r.number("SELECT count(*) FROM clues"), len(r.places))
		for _, q := range all {
			q.round, q.fetched, q.committed = round, entry.DeriveID(q.fetched, known), entry.DeriveID(q.committed, known)
			if r.number("SELECT 1 FROM checkouts WHERE top = ? AND round = ? AND (stamp IN (?, ?) OR NOT ?)", q.key, round, q.fetched, q.committed, closely) == 0 {
				due = append(due, q)
			}
		}
		return due
	})
	for _, q := range due {
		if err == nil {
			err = x.inquire(ctx, finder, q)
		}
	}
	return err
}

func (x *Index) inquire(ctx context.Context, finder *coderepo.Finder, q inquiry) error {
	checkout, err := finder.Checkout(ctx, q.top)
	if err != nil {
		return nil //nolint:nilerr // it has gone meanwhile
	}
	defer checkout.Close()
	id := finder.Identify(ctx, checkout.Project, x.config.Cache)
	seen := sighting{Origin: checkout.Origin, Folder: finder.MainFolder(ctx, q.top), RootCommit: id.RootCommit, CloneID: id.CloneID}
	if !id.Born.IsZero() {
		seen.Born = id.Born.Unix()
	}
	var asked []hadCommit
	lists, err := read(ctx, x, func(r reader) (lists [][]entry.Commit) {
		seen.Commits = r.stillHad(q.key, seen)
		asked, lists = r.commitsToSeek(seen)
		return lists
	})
	if err != nil {
		return err
	}
	for i, hash := range checkout.Has(ctx, id, lists) {
		if hash != "" {
			seen.Commits = append(seen.Commits, hadCommit{asked[i].Origin, asked[i].Witness, hash})
		}
	}
	_, err = read(ctx, x, func(r reader) bool { return r.keep(q, seen) })
	return err
}

// stillHad returns what a clone was found to have before.
func (r reader) stillHad(key string, now sighting) []hadCommit {
	var before sighting
	for row := range r.query("SELECT said FROM checkouts WHERE top = ? AND said != ''", key) {
		r.fail(json.Unmarshal(row.ColumnRawText(0), &before))
	}
	if before.CloneID != now.CloneID || before.RootCommit != now.RootCommit || now.CloneID == "" {
		return nil
	}
	return before.Commits
}

// commitsToSeek lists the latest commits of each origin that nothing surer ties to a checkout, or parts from it.
func (r reader) commitsToSeek(seen sighting) (asked []hadCommit, lists [][]entry.Commit) {
	const most = 200
	for _, s := range r.record.sorted() {
		decided := s.name == spelling(seen.Origin) || seen.RootCommit != "" && s.has(clueRoot)
		if decided || slices.ContainsFunc(seen.Commits, func(had hadCommit) bool { return had.Origin == s.name }) {
			continue
		}
		for row := range r.query("SELECT witness, hash, subject FROM made WHERE origin IN (SELECT value FROM json_each(?)) ORDER BY n DESC LIMIT ?", s.spellings, most) {
			source := hadCommit{Origin: s.name, Witness: row.ColumnText(0)}
			at := slices.Index(asked, source)
			if at < 0 {
				at, asked, lists = len(asked), append(asked, source), append(lists, nil)
			}
			lists[at] = append(lists[at], entry.Commit{Hash: strings.ToLower(row.ColumnText(1)), Subject: row.ColumnText(2)})
		}
	}
	return asked, lists
}

// keep saves what a checkout said. A checkout that has nothing
// to do with any entry leaves no name in the file: it may be one that the user skips.
func (r reader) keep(q inquiry, seen sighting) bool {
	related := len(seen.Commits) > 0
	for _, s := range r.record.sites {
		_, sameFolder := s.last[seen.Folder]
		sameHistory := slices.Contains(s.clues[clueRoot], seen.RootCommit) || slices.Contains(s.clues[clueClone], seen.CloneID)
		related = related || sameFolder || sameHistory || s.name == spelling(seen.Origin) || strings.HasPrefix(s.name, seen.Folder)
	}
	var said []byte
	if related {
		said, _ = json.Marshal(seen) // it holds only texts and a number
	}
	stamp := q.fetched
	if seen.RootCommit == "" { // its next commit may be that
		stamp = q.committed
	}
	saved := r.tryToWrite("REPLACE INTO checkouts VALUES (?, ?, ?, ?)", q.key, q.round, stamp, string(said))
	if !saved && related {
		r.unsaved[q.key] = seen
	}
	if related {
		r.store.catalog = nil
	}
	return saved
}

// tryToWrite ends the reader's transaction. In an agent's sandbox the file may be read-only.
func (r reader) tryToWrite(sql string, args ...any) bool {
	if r.err != nil {
		return false
	}
	r.exec("ROLLBACK") // a reader that goes on to write would not wait for its turn
	r.exec(sql, args...)
	saved := r.err == nil
	r.err = nil
	return saved
}
