package index

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/forge"
)

// update is a [diary.Update], with all the work done that needs no store.
type update struct {
	diary.Update
	row   Row
	body  []byte
	steps []byte // nil if it has none
	words bag

	testimony testimony
}

func (w *writer) newUpdate(witness string, of diary.Update) update {
	if of.Stored == nil {
		return update{Update: of}
	}
	e := completed(of.Stored.Entry)
	body, badBody := pack(e)
	steps, badSteps := packSteps(of.Stored.Steps)
	if err := errors.Join(badBody, badSteps); err != nil {
		of.Stored, of.Err = nil, fmt.Errorf("entry %s: %w", of.ID, err)
		return update{Update: of}
	}
	// It waits for its turn without the steps, which take much memory.
	whole := of.Stored.Steps
	of.Stored = new(*of.Stored)
	of.Stored.Entry = describeAnew(e, w.keywords)
	row := newRow(of.Stored.Entry)
	row.storedTitle, row.leans = cmp.Or(e.Title, row.Title), diary.IsRecordedTurn(e) && describe.Leans(e)
	row.hasSteps = steps != nil
	words := bagOf(passages(of.Stored.Entry))
	words.importance = describe.ImportanceOf(of.Stored.Entry, whole)
	return update{Update: of, row: row, body: body, steps: steps, words: words, testimony: testimonyOf(witness, e, w.home)}
}

// writer applies updates within one transaction.
type writer struct {
	*store
	places            []place // by their number
	placeOf           map[facets]int
	changed           map[int]bool // places
	fileOf            map[File]int64
	rollups, findings bool // there are any

	docs  *documents
	words batch

	keywords map[string][]string // of the user's categories
	home     string

	clues  map[clue]tally // what has been added
	strays bool           // a commit has come from a folder in which git could not be asked

	tied     map[int64]bool // the first keys of the seconds that have gained a further entry
	arrivals map[copyID]diary.Arrival

	imports  bool            // some turn is imported
	sessions map[string]bool // whose turns have changed
}

func newWriter(s *store, cfg *config.Config) *writer {
	w := &writer{
		store: s, docs: newDocuments(s), keywords: cfg.Categories(), home: filepath.ToSlash(cfg.Home), clues: map[clue]tally{},
		places: s.readPlaces(), placeOf: map[facets]int{}, changed: map[int]bool{}, fileOf: map[File]int64{},
		tied: map[int64]bool{}, arrivals: map[copyID]diary.Arrival{}, sessions: map[string]bool{},
	}
	for i, p := range w.places {
		w.placeOf[p.facets] = i
		w.imports = w.imports || p.importedTurn()
	}
	w.findings = s.number("SELECT 1 FROM findings") != 0
	w.rollups = s.number("SELECT 1 FROM rollups") != 0
	return w
}

func (w *writer) finish() {
	for session := range w.sessions {
		entries := w.held("session = ? ORDER BY n", session)
		w.retitle(entries)
		w.shareBeginning(entries)
		if w.imports {
			w.findEchoes(entries)
		}
	}
	w.saveClues()
	w.docs.save()
	w.flush(&w.words, ofEntries, w.docs)
	for i := range w.changed {
		w.exec("REPLACE INTO places VALUES (?, ?, ?)", i, w.places[i].entries, w.places[i].encode())
	}
}

// held is one copy of an id.
type held struct {
	Row
	facets
}

func (w *writer) apply(log diary.Log, u update) {
	var copies []held // of this member, in other diaries
	var replaced *held
	for _, old := range w.held("id = ?", u.ID) {
		switch {
		case old.diary == log.Diary && old.member == log.Member:
			w.remove(old)
			replaced = &old
		case old.own == log.Own && (log.Own || old.member == log.Member):
			copies = append(copies, old)
		}
	}
	w.exec("DELETE FROM unreadable WHERE id = ? AND diary = ? AND member = ?", u.ID, log.Diary, log.Member)
	if u.Err != nil {
		w.exec("INSERT INTO unreadable VALUES (?, ?, ?, ?)", u.ID, log.Diary, log.Member, u.Err.Error())
	}
	if u.Stored != nil {
		copies = append(copies, w.add(u, w.keyFor(u.row.Time, replaced), facetsOf(log, u.Stored.Entry)))
	}
	if u.Arrival.Known() {
		w.arrivals[copyID{log.Diary, log.Member, u.ID}] = u.Arrival
	}
	w.elect(copies, log.Own && w.buried(log, u))
}

// buried notes whether one of the user's logs has a tombstone, and reports whether any has.
func (w *writer) buried(log diary.Log, u update) bool {
	if u.Deleted {
		w.exec("REPLACE INTO tombstones VALUES (?, ?)", u.ID, log.Diary)
	} else if w.number("SELECT 1 FROM tombstones WHERE id = ?", u.ID) == 0 {
		return false
	} else {
		w.exec("DELETE FROM tombstones WHERE id = ? AND diary = ?", u.ID, log.Diary)
	}
	return w.number("SELECT 1 FROM tombstones WHERE id = ?", u.ID) != 0
}

func (w *writer) held(where string, args ...any) (copies []held) {
	for statement := range w.query("SELECT "+rowColumns+" FROM entries WHERE "+where, args...) {
		row := scanRow(statement)
		copies = append(copies, held{row, w.places[row.place].facets})
	}
	return copies
}

// elect lets the best copy stand for all, or none if the user has deleted one.
func (w *writer) elect(copies []held, buried bool) {
	slices.SortFunc(copies, func(a, b held) int { return strings.Compare(a.diary, b.diary) })
	best := 0
	for i := 1; i < len(copies); i++ {
		if copies[i].outranks(copies[best]) {
			best = i
		}
	}
	for i, c := range copies {
		to := c.facets
		to.spare = buried || i != best
		w.move(c, to)
	}
}

// move takes a copy to the place that has those facets.
func (w *writer) move(h held, to facets) {
	if to != h.facets {
		w.count(h.facets, h.key, -1)
		place := w.count(to, h.key, +1)
		w.exec("UPDATE entries SET place = ? WHERE n = ?", place, h.key)
		w.docs.change(w.docs.numberOf(h.key), func(d *document) { d.place = int32(place) })
	}
}

// outranks reports whether h stands for both of two copies of one member's
// entry: it covers more of the turn, is no summary, has no steps, or is the personal one.
func (h held) outranks(other held) bool {
	switch {
	case !h.End.Equal(other.End):
		return h.End.After(other.End)
	case h.Brief != other.Brief:
		return other.Brief
	case h.hasSteps != other.hasSteps:
		return other.hasSteps // that one is only there to keep what a team does not get
	}
	return h.diary == diary.Personal
}

// count notes that an entry enters or leaves a place, whose number it returns.
func (w *writer) count(f facets, key int64, step int) int {
	i, known := w.placeOf[f]
	if !known {
		i = len(w.places)
		w.places, w.placeOf[f] = append(w.places, place{facets: f}), i
	}
	w.places[i].entries += step
	w.changed[i] = true
	w.dropRollups(key)
	if w.findings {
		w.exec("DELETE FROM findings WHERE last >= ?", key)
	}
	return i
}

func (w *writer) dropRollups(key int64) {
	if w.rollups {
		w.exec("DELETE FROM rollups WHERE last >= ?1 AND first <= ?1", key)
	}
}

func (w *writer) add(u update, key int64, f facets) held {
	e, row := u.Stored.Entry, u.row
	row.key, row.touched = key, touchesOf(e, f, w.file)
	w.note(u.testimony, f, key, +1)
	w.addNeighbours(e)
	categories := categoryFence + strings.ToLower(strings.Join(e.Categories, categoryFence)) + categoryFence
	place := w.count(f, row.key, +1)
	doc := w.docs.add(e, row.key, place, u.words)
	w.exec("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		row.key, place, len(e.Tasks) > 0, u.ID, e.Session, categories, strings.ToLower(e.Branch), int(doc), row.encode(), row.milestone(), row.reach())
	w.exec("INSERT INTO bodies VALUES (?, ?)", row.key, u.body)
	w.words.addBag(doc, u.words)
	if w.words.size > fullBatch {
		w.flush(&w.words, ofEntries, w.docs)
	}
	if u.steps != nil {
		w.exec("INSERT INTO steps VALUES (?, ?)", row.key, u.steps)
		w.exec("INSERT INTO unsearched VALUES (?)", row.key)
	}
	w.relate(row, "INSERT OR IGNORE INTO touches VALUES (?, ?)", "INSERT OR IGNORE INTO links VALUES (?, ?)")
	w.turnChanged(e.Session, f)
	return held{row, f}
}

func (w *writer) remove(old held) {
	w.turnChanged(old.Session, old.facets)
	w.count(old.facets, old.key, -1)
	w.note(testimonyOf(old.witness(), w.body(old.key), w.home), old.facets, old.key, -1)
	w.docs.change(w.docs.numberOf(old.key), func(d *document) { d.place = gone })
	w.exec("DELETE FROM entries WHERE n = ?", old.key)
	w.exec("DELETE FROM bodies WHERE n = ?", old.key)
	if old.hasSteps {
		w.exec("DELETE FROM steps WHERE n = ?", old.key)
		w.exec("DELETE FROM unsearched WHERE n = ?", old.key)
	}
	w.relate(old.Row, "DELETE FROM touches WHERE file = ? AND n = ?", "DELETE FROM links WHERE hash = ? AND n = ?")
}

// relate runs one statement for each of a row's files, and one for each of its hashes.
func (w *writer) relate(row Row, forFile, forHash string) {
	for _, t := range row.touched {
		w.exec(forFile, t.actual, row.key)
		if t.named != t.actual {
			w.exec(forFile, t.named, row.key)
		}
	}
	for _, commit := range row.Commits {
		w.exec(forHash, strings.ToLower(commit.Hash), row.key)
		if commit.PatchID != "" {
			w.exec(forHash, patchPrefix+commit.PatchID, row.key)
		}
	}
	if row.Continues != "" {
		w.exec(forHash, sequelPrefix+row.Continues, row.key)
	}
	for _, address := range row.Pulls {
		if pull, ok := forge.ParsePull(address); ok {
			w.exec(forHash, pullLink(pull.Number), row.key)
		}
	}
}

func (w *writer) file(f File) int64 {
	if w.fileOf[f] == 0 {
		w.fileOf[f] = w.fileNumber(f)
	}
	if w.fileOf[f] == 0 {
		w.exec("INSERT INTO files (origin, path) VALUES (?, ?)", f.Origin, f.Path)
		w.fileOf[f] = w.conn.LastInsertRowID()
	}
	return w.fileOf[f]
}

func (s *store) fileNumber(f File) int64 {
	return s.number("SELECT file FROM files WHERE origin = ? AND path = ?", f.Origin, f.Path)
}
