package index

import (
	"cmp"
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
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

// rollup is the [sums] behind a [Summary].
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

// addToKinds adds to the groups that take an entry whole, whenever it spent and on whichever model.
func (u *rollup) addToKinds(row *Row, more Group) {
	u.by[byPlace].add(strconv.Itoa(row.place), more)
	for _, category := range row.Categories {
		u.by[byCategory].add(category, more)
	}
	if row.Kind == entry.KindTurn {
		u.by[byOutcome].add(row.Outcome(), more)
	}
}

func (u *rollup) addSpend(row *Row, use entry.Usage, spent Spend) {
	more := Group{Spend: spent}
	u.addToKinds(row, more)
	u.by[byDay].add(use.Time.Format(time.DateOnly), more)
	u.by[byModel].add(modelOf(use), more)
}

func (u *rollup) addEntry(row *Row) {
	u.first, u.last = min(u.first, row.Time.Unix()), max(u.last, row.Time.Unix())
	one := Group{Entries: 1, Added: row.Added, Removed: row.Removed}
	u.addToKinds(row, one)
	u.by[byDay].add(row.Time.Format(time.DateOnly), one)
	for _, model := range row.models() {
		u.by[byModel].add(model, Group{Entries: 1})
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
		encodeList(&e, gs.sorted(), func(g Group) { e.texts(g.Name); e.counts(g.Entries, g.Added, g.Removed); e.spend(g.Spend) })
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
			gs.add(d.text(), Group{Entries: d.count(), Added: d.count(), Removed: d.count(), Spend: d.spend()})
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
