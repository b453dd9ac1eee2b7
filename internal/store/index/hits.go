package index

import (
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Hit is an entry that a search found. It has no steps.
type Hit struct {
	Item    Item
	Excerpt Excerpt // empty if only its date matched
}

// winner is an entry that is to be a hit.
type winner struct {
	key     int64
	bySteps bool // its steps matter more than the rest of it
}

// hits returns a filter's page of some winners. Their excerpts are found on all processors, while the next are read.
func (r reader) hits(winners []winner, f Filter, s sought) []Hit {
	winners = winners[min(max(f.Offset, 0), len(winners)):]
	hits := make([]Hit, len(winners))
	var work errgroup.Group
	work.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, w := range winners {
		row := r.rowAt(w.key, f)
		row.form.steps = w.bySteps
		hits[i].Item = r.item(row)
		work.Go(func() error {
			e := hits[i].Item.Entry
			steps := e.Steps
			e.Steps = nil
			excerpt, shown := s.excerptOf(e, steps)
			hits[i].Excerpt = excerpt
			if f.Scoped() && len(excerpt.Matches) == 0 || f.Withhold != nil && w.bySteps && !shown {
				hits[i] = Hit{} // the words were in what is left out
			}
			return nil
		})
	}
	_ = work.Wait() // none fails
	return slices.DeleteFunc(hits, func(hit Hit) bool { return hit.Item.Entry == nil })
}

// excerptOf prefers a text of the steps that has what the rest of the entry lacks. It reports whether the two have what is sought.
func (s sought) excerptOf(e *entry.Entry, steps []entry.Step) (best Excerpt, shown bool) {
	best, met := s.excerpt(passages(e), nil)
	inSteps, metInSteps := s.excerpt(passages(&entry.Entry{Steps: steps}), met)
	if inSteps.Text != "" {
		best = inSteps
	}
	for i := range met {
		if s.wantsAll && !met[i] && !metInSteps[i] {
			return best, false
		}
	}
	return best, best.Text != ""
}

// wanted is how many results reach to the end of a filter's page.
func (f Filter) wanted() int {
	if f.Limit <= 0 {
		return math.MaxInt
	}
	return max(f.Offset, 0) + f.Limit
}

// BySession groups hits. The session with the best hit comes first, and an entry without a session is a group of its own.
func BySession(hits []Hit) [][]Hit {
	keys, groups := lists.Group(hits, func(hit Hit) [2]string {
		if !IsSession(hit.Item.Session) {
			return [2]string{hit.Item.Member, hit.Item.ID}
		}
		return [2]string{hit.Item.Member, hit.Item.Session}
	})
	return lists.Map(keys, func(key [2]string) []Hit { return groups[key] })
}

// IsSession reports whether an entry's session is one. Some imported entries have a stand-in, which joins unrelated work.
func IsSession(id string) bool { return id != "" && id != "manual" && id != "unknown" }
