package index

import (
	"cmp"
	"maps"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/scope"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// describeAnew returns a recorded turn with the title and categories that it would get today.
func describeAnew(e *entry.Entry, keywords map[string][]string) *entry.Entry {
	if !diary.IsRecordedTurn(e) {
		return e
	}
	described := *e
	described.Title = cmp.Or(describe.TitleAfter(e, nil), e.Title)
	// A keyword counts only where it did when the turn was recorded, and a teammate's are not known here.
	counted := maps.Clone(keywords)
	maps.DeleteFunc(counted, func(name string, _ []string) bool { return !slices.Contains(e.Categories, name) })
	own := slices.DeleteFunc(slices.Clone(e.Categories), describe.IsBuiltIn)
	described.Categories = lists.Union(describe.Categories(e, counted), own...)
	return &described
}

// follows reports whether a turn may take its point from another: one that the same readers have.
func (f facets) follows(other facets) bool {
	sameLog := f.diary == other.diary && f.member == other.member
	return sameLog && other.kind == entry.KindTurn && other.source == "" && f.origin == other.origin
}

// before returns the key of the turn before the last of some entries of a session, or 0.
func before(entries []held) int64 {
	last := entries[len(entries)-1]
	for _, h := range slices.Backward(entries[:len(entries)-1]) {
		if last.follows(h.facets) {
			return h.key
		}
	}
	return 0
}

// retitle gives the turns of a session that have no point of their own that of the turn before.
// Such a title is only here, never in a diary, so it goes when that turn is erased.
func (w *writer) retitle(entries []held) {
	for i, h := range entries {
		if !h.leans {
			continue
		}
		title := h.ownTitle
		if previous := before(entries[:i+1]); previous != 0 {
			title = cmp.Or(describe.TitleAfter(w.body(h.key), w.body(previous)), title)
		}
		if title != h.Title {
			h.Title, entries[i].Title = title, title
			w.exec("UPDATE entries SET card = ? WHERE n = ?", h.Row.encode(), h.key)
			w.dropRollups(h.key)
		}
	}
}

// shareBeginning tells the turns of a session where the first of them in their log began.
func (w *writer) shareBeginning(entries []held) {
	first := map[[2]string]string{}
	for _, h := range entries {
		log := [2]string{h.diary, h.member}
		if h.kind != entry.KindTurn || h.source != "" || h.cwd == "" {
			continue
		}
		first[log] = cmp.Or(first[log], h.cwd)
		if h.began != first[log] {
			h.began = first[log]
			w.exec("UPDATE entries SET card = ? WHERE n = ?", h.Row.encode(), h.key)
		}
	}
}

// scopedTitle makes a title from what a rule leaves of a turn, and of the one before it.
func (r reader) scopedTitle(row Row, kept *entry.Entry, rule *scope.Rule) string {
	var entries []held
	for statement := range r.query("SELECT n, place FROM entries WHERE session = ? AND n <= ? ORDER BY n", row.Session, row.key) {
		entries = append(entries, held{Row{key: statement.ColumnInt64(0)}, r.places[statement.ColumnInt(1)].facets})
	}
	if len(entries) == 0 || before(entries) == 0 {
		return kept.Title
	}
	return cmp.Or(describe.TitleAfter(kept, rule.Apply(r.body(before(entries)))), kept.Title)
}
