package index

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/when"
)

// What a rollup groups by.
const (
	byPlace = iota
	byDay
	byCategory
	byModel
	byOutcome
	groupings
)

// rollup holds the sums of a stretch of time, in a form that can be added to others.
type rollup struct {
	first, last int64 // in seconds
	by          [groupings]groups
	files       map[int64]int      // entries, by file
	sessions    []int64            // digests
	commits     map[string][]int64 // digests, by type
}

func newRollup() *rollup {
	u := &rollup{first: math.MaxInt64, last: math.MinInt64, files: map[int64]int{}, commits: map[string][]int64{}}
	for i := range u.by {
		u.by[i] = groups{}
	}
	return u
}

func digest(parts ...string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte(strings.Join(parts, "\x00")))
	return int64(hash.Sum64())
}

func distinct(digests []int64) []int64 {
	slices.Sort(digests)
	return slices.Compact(digests)
}

// usualHash is as much of a commit's hash as every source knows.
const usualHash = 7

func (u *rollup) addRow(row Row) {
	u.first, u.last = min(u.first, row.Time.Unix()), max(u.last, row.Time.Unix())
	one := Group{Entries: 1, Added: row.Added, Removed: row.Removed}
	usage, _ := row.Usage()
	for _, tokens := range tokensByModel(usage) {
		one.Tokens.Add(tokens)
		u.by[byModel].add(tokens.Model, Group{Entries: 1, Tokens: tokens})
	}
	u.by[byPlace].add(strconv.Itoa(row.place), one)
	u.by[byDay].add(row.Time.Format(time.DateOnly), one)
	for _, category := range row.Categories {
		u.by[byCategory].add(category, one)
	}
	if row.Kind == entry.KindTurn {
		u.by[byOutcome].add(row.Outcome(), one)
	}
	for _, t := range row.touched {
		if !t.seen {
			u.files[t.actual]++
		}
	}
	if row.Session != "" {
		u.sessions = append(u.sessions, digest(row.Session))
	}
	for _, commit := range row.Commits {
		name, hash := describe.CommitType(commit.Subject), commit.Hash[:min(len(commit.Hash), usualHash)]
		u.commits[name] = append(u.commits[name], digest(cmp.Or(commit.Origin, row.Origin), cmp.Or(hash, commit.Subject)))
	}
}

func (u *rollup) encode() []byte {
	var e encoder
	digests := func(list []int64) { encodeList(&e, distinct(list), func(n int64) { e.numbers(n) }) }
	e.numbers(u.first, u.last)
	for _, gs := range u.by {
		encodeList(&e, gs.sorted(), func(g Group) { e.texts(g.Name); e.counts(g.Entries, g.Added, g.Removed); e.tokens(g.Tokens) })
	}
	e.counts(len(u.files))
	for file, entries := range u.files {
		e.numbers(file, int64(entries))
	}
	digests(u.sessions)
	e.counts(len(u.commits))
	for name, commits := range u.commits {
		e.texts(name)
		digests(commits)
	}
	return e
}

func (u *rollup) addEncoded(data []byte) {
	d := decoder{string(data)}
	u.first, u.last = min(u.first, d.number()), max(u.last, d.number())
	for _, gs := range u.by {
		for range d.length() {
			gs.add(d.text(), Group{Entries: d.count(), Added: d.count(), Removed: d.count(), Tokens: d.tokens("")})
		}
	}
	for range d.length() {
		file := d.number()
		u.files[file] += d.count()
	}
	u.sessions = append(u.sessions, decodeList(&d, d.number)...)
	for range d.length() {
		name := d.text()
		u.commits[name] = append(u.commits[name], decodeList(&d, d.number)...)
	}
}

// memo is the rollup of one filter for one month, or for its part of the period.
// The writer deletes it when an entry between its keys changes.
type memo struct {
	question, answer []byte
	first, last      int64
}

const (
	worthKeeping = 100 // entries in a month; fewer are added up faster than a write takes
	maxMemos     = 2000
)

// rollUp adds up month after month, and returns the months that it had to work out.
func (r reader) rollUp(f Filter) (whole *rollup, fresh []memo) {
	whole = newRollup()
	s, question := r.selection(f), r.question(f)
	for from, last := s.first, s.last; ; from = s.last + 1 {
		const next = "SELECT n FROM entries WHERE n BETWEEN ? AND ? ORDER BY n LIMIT 1"
		var month time.Time
		for row := range r.query(next, from, last) {
			month = time.Unix(row.ColumnInt64(0)>>tieBits, 0)
		}
		if month.IsZero() {
			return whole, fresh
		}
		var days []int64 // they tell one time zone from another
		for day := range 32 {
			days = append(days, when.Day(month.Year(), month.Month(), day+1).Unix())
		}
		s.first = max(from, days[0]<<tieBits)
		s.last = min(last, max(keyAt(when.Day(month.Year(), month.Month()+1, 1))-1, keyAt(month)|tieMask))
		sum := sha256.Sum256(fmt.Append(nil, question, s.first, s.last, days))
		m := memo{question: sum[:], first: s.first, last: s.last}
		for row := range r.query("SELECT answer FROM rollups WHERE question = ?", m.question) {
			m.answer = row.ColumnBlob(0, nil)
		}
		if m.answer == nil {
			sums := newRollup()
			for row := range r.rows(s, "") {
				sums.addRow(row)
			}
			m.answer = sums.encode()
			if r.number(next+" OFFSET ?", s.first, s.last, worthKeeping) != 0 {
				fresh = append(fresh, m)
			}
		}
		whole.addEncoded(m.answer)
	}
}

// question spells a filter, with all that its meaning depends on but the entries of its period.
func (r reader) question(f Filter) string {
	var meaning []any
	if f.Project != "" || f.Member != "" {
		places, _ := r.placesFor(Filter{Wary: f.form().wary, Project: f.Project, Member: f.Member, Diary: f.Diary, Kinds: f.Kinds, Private: f.Private})
		meaning = append(meaning, places)
	}
	if f.Scoped() {
		r.catalog = r.as(f.form())
		meaning = append(meaning, r.ruleInputs())
	}
	if f.Session != "" {
		meaning = append(meaning, r.lastSession(f.Session))
	}
	f.From, f.To, f.Oldest, f.Offset, f.Limit = time.Time{}, time.Time{}, false, 0, 0
	return fmt.Sprintf("%#v %#v", f, meaning)
}

// remember ends the reader's transaction by writing in it, so that no entry can
// have changed since the sums were made. If the file is busy or read-only, they are forgotten.
func (r reader) remember(memos []memo) {
	if len(memos) == 0 || r.err != nil {
		return
	}
	for _, m := range memos {
		r.exec("REPLACE INTO rollups VALUES (?, ?, ?, ?)", m.question, m.first, m.last, m.answer)
	}
	r.exec("DELETE FROM rollups WHERE rowid <= (SELECT max(rowid) FROM rollups) - ?", maxMemos)
	r.exec("COMMIT")
	r.err = nil
}
