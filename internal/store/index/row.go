package index

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/forge"
)

// Row is an entry without its long texts. Its times are in [time.Local].
type Row struct {
	ID            string
	Kind          entry.Kind
	Diary, Member string
	Own           bool // it is the user's
	Brief         bool // it is a summary, whose full entry was not shared

	Time, End time.Time // End may be zero
	Idle      []entry.Span

	Agent, Session, Source  string
	Project, Origin, Branch string
	Continues               string // the id of an earlier session

	Title      string
	Account    describe.Account
	Categories []string
	Commits    []entry.Commit
	Pulls      []string
	Dealings   []forge.Dealing

	// These leave out changes that were only seen, which may be anyone's.
	Files, Added, Removed int

	// Matched holds the paths by which [Filter.Files] chose the row.
	Matched []string

	// Title may take its point from the turn before, and so differ from both of these.
	ownTitle, storedTitle string
	leans                 bool // see [describe.Leans]
	hasSteps              bool

	cwd, began string // the folder of its session is that of the first turn

	spent string // see [Row.Usage]

	form    form
	key     int64
	place   int
	touched []touch
	whole   *entry.Entry // if the row was made anew from a part of it
}

// touch numbers a file as its own repository knows it, and as the entry names it.
type touch struct {
	actual, named int64
	seen          bool
}

func touchesOf(e *entry.Entry, f facets, number func(File) int64) (touched []touch) {
	for _, file := range e.Files {
		named := number(File{f.site(), file.Path})
		actual := named
		if own := Actual(e, file); own != (File{e.Origin, file.Path}) {
			actual = number(File{qualified(f.witness(), own.Origin), own.Path})
		}
		touched = append(touched, touch{actual: actual, named: named, seen: file.Seen})
	}
	return touched
}

// Active returns the stretches between Time and End that were not idle, in order.
func (r Row) Active() (spans []entry.Span) {
	from := r.Time
	idle := slices.SortedFunc(slices.Values(r.Idle), func(a, b entry.Span) int { return a.From.Compare(b.From) })
	for _, gap := range idle {
		if gap.From.After(from) && gap.From.Before(r.End) {
			spans = append(spans, entry.Span{From: from, To: gap.From})
		}
		if gap.To.After(from) && gap.From.Before(r.End) {
			from = gap.To
		}
	}
	if r.End.After(from) {
		spans = append(spans, entry.Span{From: from, To: r.End})
	}
	return spans
}

// The outcomes of a turn.
const (
	Committed    = "committed"
	Changed      = "changed" // but not committed
	Investigated = "investigated"
)

// Outcome says what came of a turn.
func (r Row) Outcome() string {
	switch {
	case len(r.Commits) > 0:
		return Committed
	case r.Files > 0:
		return Changed
	}
	return Investigated
}

func newRow(e *entry.Entry) Row {
	row := Row{
		Brief: e.Fields[diary.LevelField] != nil, Time: e.Time, End: e.End, Idle: e.Idle, Title: e.Title,
		Branch: e.Branch, Continues: e.Continues, cwd: cmp.Or(e.Began, e.Cwd), began: cmp.Or(e.Began, e.Cwd),
		Account: describe.AccountOf(e), Categories: e.Categories, Commits: e.Commits, Pulls: e.Pulls,
		Dealings: forge.Dealings(e.Commands), spent: encodeUsage(e),
	}
	if row.Title == "" {
		row.Title = describe.Title(e)
	}
	row.ownTitle, row.storedTitle = row.Title, row.Title
	row.Added, row.Removed = e.Lines()
	for _, file := range e.Files {
		if !file.Seen {
			row.Files++
		}
	}
	return row
}

// encode writes what neither the row's place nor a column holds.
func (r Row) encode() []byte {
	e := make(encoder, 0, 256)
	start := r.Time.Unix()
	e.flags(r.Brief, r.leans, r.hasSteps, !r.End.IsZero())
	if !r.End.IsZero() {
		e.numbers(r.End.Unix() - start)
	}
	e.counts(r.Files, r.Added, r.Removed)
	e.texts(r.Title)
	for _, title := range []string{r.ownTitle, r.storedTitle} {
		e.flags(title != r.Title)
		if title != r.Title {
			e.texts(title)
		}
	}
	e.texts(r.Branch, r.Continues, r.cwd)
	e.flags(r.began != r.cwd)
	if r.began != r.cwd {
		e.texts(r.began)
	}
	encodeList(&e, r.Idle, func(s entry.Span) { e.numbers(s.From.Unix()-start, s.To.Unix()-start) })
	e.texts(r.Account.Text)
	e.counts(int(r.Account.Source))
	e.flags(r.Account.Opens)
	encodeList(&e, r.Categories, func(name string) { e.texts(name) })
	encodeList(&e, r.Commits, func(c entry.Commit) { e.texts(c.Hash, c.Subject, c.PatchID, c.Origin) })
	encodeList(&e, r.Pulls, func(address string) { e.texts(address) })
	encodeList(&e, r.Dealings, func(d forge.Dealing) { e.counts(int(d.Deed), d.Pull); e.texts(d.Branch, d.Title, d.Into, d.Where) })
	e.texts(r.spent)
	encodeList(&e, r.touched, func(t touch) { e.numbers(t.actual, t.named-t.actual); e.flags(t.seen) })
	return e
}

const rowColumns = "n, place, id, session, card"

func scanRow(s *sqlite3.Stmt) Row {
	r := Row{key: s.ColumnInt64(0), place: s.ColumnInt(1), ID: s.ColumnText(2), Session: s.ColumnText(3)}
	d := decoder{string(s.ColumnRawBlob(4))}
	start := r.key >> tieBits
	moment := func() time.Time { return time.Unix(start+d.number(), 0) }
	r.Time, r.Brief, r.leans, r.hasSteps = time.Unix(start, 0), d.flag(), d.flag(), d.flag()
	if hasEnd := d.flag(); hasEnd {
		r.End = moment()
	}
	r.Files, r.Added, r.Removed, r.Title = d.count(), d.count(), d.count(), d.text()
	otherTitle := func() string {
		if differs := d.flag(); differs {
			return d.text()
		}
		return r.Title
	}
	r.ownTitle, r.storedTitle = otherTitle(), otherTitle()
	r.Branch, r.Continues, r.cwd = d.text(), d.text(), d.text()
	r.began = r.cwd
	if differs := d.flag(); differs {
		r.began = d.text()
	}
	r.Idle = decodeList(&d, func() entry.Span { return entry.Span{From: moment(), To: moment()} })
	r.Account = describe.Account{Text: d.text(), Source: describe.Source(d.count()), Opens: d.flag()}
	r.Categories = decodeList(&d, d.text)
	r.Commits = decodeList(&d, func() entry.Commit {
		return entry.Commit{Hash: d.text(), Subject: d.text(), PatchID: d.text(), Origin: d.text()}
	})
	r.Pulls = decodeList(&d, d.text)
	r.Dealings = decodeList(&d, func() forge.Dealing {
		return forge.Dealing{Deed: forge.Deed(d.count()), Pull: d.count(), Branch: d.text(), Title: d.text(), Into: d.text(), Where: d.text()}
	})
	r.spent = d.text()
	r.touched = decodeList(&d, func() touch {
		actual := d.number()
		return touch{actual: actual, named: actual + d.number(), seen: d.flag()}
	})
	return r
}

// Item is an entry, and where it was found.
type Item struct {
	*entry.Entry
	Diary, Member string
}

type itemPlace struct {
	Diary  string `json:"diary,omitempty"`
	Member string `json:"member,omitempty"`
}

// MarshalJSON writes the entry's object, with "diary" and "member" among its keys.
func (item Item) MarshalJSON() ([]byte, error) {
	data, err := item.Entry.MarshalJSON()
	if err != nil || item.Diary == "" && item.Member == "" {
		return data, err
	}
	return withKeys(data, itemPlace{item.Diary, item.Member})
}

// JSONWith is [Item.MarshalJSON] with the keys of a further object, which must have some.
func (item Item) JSONWith(more any) ([]byte, error) {
	data, err := item.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return withKeys(data, more)
}

func withKeys(object []byte, more any) ([]byte, error) {
	keys, err := json.Marshal(more)
	if err != nil {
		return nil, err
	}
	return append(append(object[:len(object)-1], ','), keys[1:]...), nil
}

// UnmarshalJSON undoes [Item.MarshalJSON].
func (item *Item) UnmarshalJSON(data []byte) error {
	var found itemPlace
	if err := json.Unmarshal(data, &found); err != nil {
		return err
	}
	*item = Item{Entry: new(entry.Entry), Diary: found.Diary, Member: found.Member}
	return item.Entry.UnmarshalJSON(data)
}

// Holds reports whether a log is where the index has found a member's entry of a diary.
func (x *Index) Holds(log diary.Log, diaryName, member string) bool {
	if log.Diary != diaryName || log.Own != (member == x.Me()) {
		return false
	}
	return log.Own || log.Member == strings.TrimSuffix(member, "@"+log.Diary)
}
