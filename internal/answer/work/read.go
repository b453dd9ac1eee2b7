package work

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/landed"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// How far outside a period its work is followed.
const (
	commitReach  = 14 * 24 * time.Hour // for a commit by hand
	longestPause = 30 * 24 * time.Hour // a branch may rest and still be the same work
)

// gathering folds all that its reader may see, and only then applies the filter.
// So no filter moves an entry to another piece, or changes its hours.
type gathering struct {
	Sources
	filter     index.Filter
	onlyLabels bool

	entries  []*Entry // oldest first
	timeline []*Entry // those of them that bear on the hours
	byHand   []*Commit
	byName   map[name]*Entry
}

// name is what tells entries apart.
type name struct{ member, id string }

func nameOf(row *index.Row) name { return name{row.Member, row.ID} }

// reader keeps of the filter what says whose entries may be seen, and perhaps the project.
func (g *gathering) reader(withProject bool) index.Filter {
	f := g.filter
	r := index.Filter{Diary: f.Diary, Own: f.Own, Member: f.Member, Personal: f.Personal, Private: f.Private, Wary: f.Wary || f.Scoped(), Oldest: true}
	if withProject {
		r.Project, r.HandedOn = f.Project, f.HandedOn
	}
	if slices.ContainsFunc(f.Kinds, entry.Kind.Personal) {
		r.Kinds = slices.Concat(f.Kinds, slices.DeleteFunc(entry.Kinds(), entry.Kind.Personal))
	}
	return r
}

func (g *gathering) isNarrowed() bool {
	f, r := g.filter, g.reader(true)
	f.From, f.To, f.Oldest, f.Offset, f.Limit, f.Wary, f.Kinds = r.From, r.To, true, 0, 0, r.Wary, r.Kinds
	return len(g.filter.Kinds) > 0 || !reflect.DeepEqual(f, r)
}

// widened gives a filter the period, with a margin on each side that it has.
func (g *gathering) widened(f index.Filter, before, after time.Duration) index.Filter {
	if !g.filter.From.IsZero() {
		f.From = g.filter.From.Add(-before)
	}
	if !g.filter.To.IsZero() {
		f.To = g.filter.To.Add(after)
	}
	return f
}

// begin reads the period itself.
func (s Sources) begin(ctx context.Context, f index.Filter) (g *gathering, err error) {
	g = &gathering{Sources: s, filter: f}
	g.timeline, err = g.readTimeline(ctx, g.reader(true))
	g.entries = slices.Clip(g.timeline)
	return g, err
}

// readAround adds what bears on the period from outside it, and applies the filter.
func (g *gathering) readAround(ctx context.Context) error {
	if err := g.readByHand(ctx, landed.Question{Filter: g.widened(g.reader(true), 0, commitReach)}); err != nil {
		return err
	}
	if err := g.readContext(ctx); err != nil {
		return err
	}
	if len(g.entries) > len(g.timeline) {
		g.entries = inOrder(g.timeline, g.entries[len(g.timeline):])
	}
	return g.choose(ctx)
}

// inOrder merges a few entries into many that are in order.
func inOrder(many, few []*Entry) []*Entry {
	slices.SortStableFunc(few, func(a, b *Entry) int { return a.Time.Compare(b.Time) })
	all := make([]*Entry, 0, len(many)+len(few))
	for _, e := range few {
		at, _ := slices.BinarySearchFunc(many, e.Time, func(other *Entry, t time.Time) int { return other.Time.Compare(t) })
		all, many = append(append(all, many[:at]...), e), many[at:]
	}
	return append(all, many...)
}

// readTimeline returns the entries that are at work in the period, or within a pause of it.
func (g *gathering) readTimeline(ctx context.Context, f index.Filter) ([]*Entry, error) {
	f = g.widened(f, g.Idle, g.Idle+time.Second)
	earlier, err := g.Index.Overrunning(ctx, f)
	if err != nil {
		return nil, err
	}
	done := make(chan struct{})
	defer close(done)
	slabs := freshSlabs(done)
	entries := lists.Map(earlier, func(row index.Row) *Entry { return &Entry{Row: row} })
	var slab []Entry
	for row, err := range g.Index.Rows(ctx, f) {
		if err != nil {
			return nil, err
		}
		if len(slab) == 0 {
			slab = <-slabs
		}
		slab[0].Row = row
		entries, slab = append(entries, &slab[0]), slab[1:]
	}
	return entries, nil
}

// freshSlabs touches memory on another processor, since its first use costs a third as much as reading a row.
func freshSlabs(done <-chan struct{}) <-chan []Entry {
	const size, ahead = 256, 4
	slabs := make(chan []Entry, ahead)
	go func() {
		for {
			slab := make([]Entry, size)
			for i := range slab {
				slab[i].Files = 0
			}
			select {
			case slabs <- slab:
			case <-done:
				return
			}
		}
	}()
	return slabs
}

// entryOf returns a row's entry, which it adds if there is none.
func (g *gathering) entryOf(row index.Row) *Entry {
	first, _ := slices.BinarySearchFunc(g.timeline, row.Time, func(e *Entry, t time.Time) int { return e.Time.Compare(t) })
	for _, e := range g.timeline[first:] {
		if nameOf(&e.Row) == nameOf(&row) {
			return e
		} else if e.Time.After(row.Time) {
			break
		}
	}
	if g.byName == nil {
		g.byName = map[name]*Entry{}
	}
	if g.byName[nameOf(&row)] == nil {
		e := &Entry{Row: row}
		g.byName[nameOf(&row)], g.entries = e, append(g.entries, e)
	}
	return g.byName[nameOf(&row)]
}

// choose marks the entries that the filter chooses, whenever they began.
func (g *gathering) choose(ctx context.Context) error {
	if !g.isNarrowed() || len(g.entries) == 0 {
		for _, e := range g.entries {
			e.chosen = true
		}
		return nil
	}
	f := g.widened(g.filter, 0, g.Idle)
	f.From, f.Offset, f.Limit = g.entries[0].Time, 0, 0
	chosen := map[name]bool{}
	for row, err := range g.Index.Rows(ctx, f) {
		if err != nil {
			return err
		}
		chosen[nameOf(&row)] = true
	}
	for _, e := range g.entries {
		e.chosen = chosen[nameOf(&e.Row)]
	}
	return nil
}
