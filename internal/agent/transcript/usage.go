package transcript

import (
	"cmp"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// contextSteps are the sizes of a request past which some vendor charges more.
var contextSteps = []int64{100_000, 128_000, 200_000, 256_000, 272_000, 512_000}

// Spend notes what one request cost; it sets the time and the context. One that is reported again counts at its largest.
func (d *Draft) Spend(response string, usage entry.Usage) {
	known := d.responses[response]
	if known == nil {
		known = &entry.Usage{Time: cmp.Or(usage.Time, d.latest), AtLeast: usage.AtLeast, Overhead: usage.Overhead}
		put(&d.responses, response, known)
	}
	before := known.Total()
	known.Model, known.Speed = cmp.Or(known.Model, usage.Model), cmp.Or(known.Speed, usage.Speed)
	known.Input = max(known.Input, usage.Input)
	known.CacheRead = max(known.CacheRead, usage.CacheRead)
	known.CacheWrite = max(known.CacheWrite, usage.CacheWrite)
	known.CacheWriteHour = max(known.CacheWriteHour, usage.CacheWriteHour)
	known.Output = max(known.Output, usage.Output)
	known.WebSearches = max(known.WebSearches, usage.WebSearches)
	known.AtLeast = known.AtLeast && usage.AtLeast
	d.unpaid = max(0, d.unpaid-max(0, known.Total()-before-1))
}

// Spent returns what a response of this turn has cost so far, for adding to it, or nil.
func (d *Draft) Spent(response string) *entry.Usage { return d.responses[response] }

// Unspend takes back what was noted of a response.
func (d *Draft) Unspend(response string) { delete(d.responses, response) }

// usage sums the requests that have one price. Every time zone's midnight ends a quarter of an hour.
func (d *Draft) usage() (rows []entry.Usage) {
	for _, request := range d.responses {
		if request.Total() == 0 && request.WebSearches == 0 {
			continue
		}
		row := *request
		row.CacheWriteHour = min(row.CacheWriteHour, row.CacheWrite)
		row.Time = cmp.Or(row.Time, d.Start).UTC().Truncate(15 * time.Minute)
		if passed, _ := slices.BinarySearch(contextSteps, row.Input+row.CacheRead+row.CacheWrite); passed > 0 {
			row.ContextOver = contextSteps[passed-1]
		}
		i, found := slices.BinarySearchFunc(rows, row, comparePrices)
		if !found {
			rows = slices.Insert(rows, i, row)
			continue
		}
		rows[i].Add(row.Tokens)
		rows[i].CacheWriteHour += row.CacheWriteHour
		rows[i].WebSearches += row.WebSearches
		rows[i].AtLeast = rows[i].AtLeast || row.AtLeast
	}
	return rows
}

func comparePrices(a, b entry.Usage) int {
	switch {
	case a.Overhead && !b.Overhead:
		return 1
	case b.Overhead && !a.Overhead:
		return -1
	}
	return cmp.Or(cmp.Compare(a.Model, b.Model), a.Time.Compare(b.Time), cmp.Compare(a.Speed, b.Speed), cmp.Compare(a.ContextOver, b.ContextOver))
}

// byModel sums the conversation's rows, which come first and are sorted by model.
func byModel(rows []entry.Usage) (models []entry.Tokens) {
	for _, row := range rows {
		if row.Overhead {
			break
		}
		if last := len(models) - 1; last >= 0 && models[last].Model == row.Model {
			models[last].Add(row.Tokens)
		} else if row.Total() > 0 {
			models = append(models, row.Tokens)
		}
	}
	return models
}
