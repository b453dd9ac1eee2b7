// Package price says what tokens cost at the vendors' API prices of their day.
package price

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/price/genai"
)

// Nameless stands in [Cost.Unpriced] for a model that its transcript does not name.
const Nameless = "unknown"

// mostForRow bounds what absurd counts can add. No model can be made to spend it in one turn.
const mostForRow = 1_000_000 * Dollar

// Table is the built-in prices with the user's over them. It is safe for
// concurrent use, and remembers names, so keep one for a whole answer.
// A nil table has the built-in prices alone.
type Table struct {
	overrides []Override
	models    sync.Map // of a recorded name to its *genai.Model, which is nil without a price
}

// New returns a table. Of two overrides for one thing, the later counts.
func New(overrides ...Override) *Table { return &Table{overrides: overrides} }

// Digest changes with the built-in prices and with the user's.
func (t *Table) Digest() string {
	if t == nil || len(t.overrides) == 0 {
		return genai.Digest
	}
	return fmt.Sprintf("%s-%.8x", genai.Digest, sha256.Sum256(fmt.Appendf(nil, "%#v", t.overrides)))
}

// OfEntry returns what an entry cost.
func (t *Table) OfEntry(e *entry.Entry) (cost Cost) {
	for _, row := range e.Usage {
		row.Time = cmp.Or(row.Time, e.Time)
		cost.Add(t.Of(row, true))
	}
	if len(e.Usage) == 0 {
		for _, sums := range e.Tokens {
			cost.Add(t.Of(entry.Usage{Time: e.Time, Tokens: sums}, false))
		}
	}
	return cost
}

// OfRows sums [Table.Of].
func (t *Table) OfRows(rows []entry.Usage, itemised bool) (cost Cost) {
	for _, row := range rows {
		cost.Add(t.Of(row, itemised))
	}
	return cost
}

// Of returns what a row cost. One that is not itemised has only a model's four sums, so it gets the plain rates.
func (t *Table) Of(u entry.Usage, itemised bool) Cost {
	hasTokens := max(u.Input, u.CacheRead, u.CacheWrite, u.Output) > 0
	if !hasTokens && u.WebSearches <= 0 {
		return Cost{}
	}
	b := bill{Cost: Cost{AtLeast: u.AtLeast, Rough: !itemised}, model: cmp.Or(u.Model, Nameless)}
	model := t.model(b.model)
	if model == nil {
		b.lack(b.model)
		return b.Cost
	}
	period := periodAt(model, u.Time)
	rates := period.Rates
	if period.Threshold > 0 && u.ContextOver >= period.Threshold {
		rates = period.Long
	}
	written := max(u.CacheWrite, 0)
	forHour := min(max(u.CacheWriteHour, 0), written)
	millionths := b.charge(u.Input, rates.Input, "input") + b.charge(u.Output, rates.Output, "output") +
		b.charge(u.CacheRead, rates.CacheRead, "cache reads") +
		b.charge(written-forHour, rates.CacheWrite, "cache writes") + b.charge(forHour, rates.CacheWriteHour, "cache writes")
	if millionths > 0 {
		millionths *= b.factor(model, u.Speed)
	}
	millionths += 1000 * b.charge(int64(u.WebSearches), period.Search, "web search")
	b.Dollars = Money(min(math.Round(millionths*1000), float64(mostForRow)))
	b.AtLeast = b.AtLeast || b.Dollars == mostForRow
	return b.Cost
}

func periodAt(model *genai.Model, at time.Time) *genai.Period {
	const day = 24 * 60 * 60
	now := at.Unix()
	for i := len(model.Periods) - 1; i > 0; i-- {
		p := &model.Periods[i]
		isOpen := p.Opens == p.Ends || p.Opens <= now%day && now%day < p.Ends
		if now >= p.From && isOpen {
			return p
		}
	}
	return &model.Periods[0]
}

// bill notes the parts of one row that have no price.
type bill struct {
	Cost
	model string
}

func (b *bill) charge(count int64, rate float64, part string) float64 {
	if count <= 0 {
		return 0
	}
	if rate == genai.Unknown {
		b.lack(b.model + " (" + part + ")")
		return 0
	}
	return float64(float64(count) * rate) // the conversion keeps some processors from rounding otherwise
}

// factor returns what a speed multiplies prices by or, for one without a price, the least that it can.
func (b *bill) factor(model *genai.Model, speed string) float64 {
	if speed == "" {
		return 1
	}
	name := genai.SpeedName(speed)
	for _, known := range model.Speeds {
		if known.Name == name {
			return known.Factor
		}
	}
	b.lack(b.model + " (" + name + ")")
	if name == string(Fast) || name == string(Ultrafast) {
		return 1
	}
	return 0
}

func (t *Table) model(name string) *genai.Model {
	if t == nil {
		return builtIn(namesOf(name))
	}
	known, ok := t.models.Load(name)
	if !ok {
		names := namesOf(name)
		known = overrule(builtIn(names), t.given(names))
		t.models.Store(name, known)
	}
	return known.(*genai.Model)
}
