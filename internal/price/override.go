package price

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/price/genai"
)

// Part is one figure of a model's price.
type Part string

// Tokens are in dollars for a million, searches in dollars for a thousand, and speeds are factors.
const (
	Input          Part = "input"
	Output         Part = "output"
	CacheRead      Part = "cacheread"
	CacheWrite     Part = "cachewrite"
	CacheWriteHour Part = "cachewrite1h"
	WebSearch      Part = "websearch"
	Fast           Part = "fast"
	Ultrafast      Part = "ultrafast"
	Flex           Part = "flex"
)

// Override is the user's figure for a model, which also holds for its dated releases and at any gateway.
type Override struct {
	Model string
	Part  Part
	Value float64
	Bad   bool // it could not be read, which leaves the model without a price
}

// given returns the overrides for a model. One under a more exact name beats the others.
func (t *Table) given(names []string) map[Part]Override {
	given := map[Part]Override{}
	for _, name := range slices.Backward(names) {
		for _, o := range t.overrides {
			if genai.Spell(strings.TrimSpace(o.Model)) == name {
				given[o.Part] = o
			}
		}
	}
	return given
}

// overrule returns a model, which may be nil, with the user's figures in it.
func overrule(listed *genai.Model, given map[Part]Override) *genai.Model {
	if len(given) == 0 {
		return listed
	}
	var model genai.Model
	for part, o := range given {
		if o.Bad {
			return nil
		}
		if part == Fast || part == Ultrafast || part == Flex {
			model.Speeds = append(model.Speeds, genai.Speed{Name: string(part), Factor: o.Value})
		}
	}
	if listed == nil {
		model.Periods = []genai.Period{unlisted(given)}
	} else {
		model.Periods, model.Speeds = slices.Clone(listed.Periods), append(model.Speeds, listed.Speeds...)
	}
	for i := range model.Periods {
		overrulePeriod(&model.Periods[i], given)
	}
	return &model
}

// unlisted is what can be assumed of a model that the table lacks. Those who
// charge for cache writes agree on their multiples; cache reads differ widely.
func unlisted(given map[Part]Override) genai.Period {
	const unknown = genai.Unknown
	rates := genai.Rates{Input: unknown, CacheRead: unknown, CacheWrite: unknown, CacheWriteHour: unknown, Output: unknown}
	if input, ok := given[Input]; ok {
		rates.Input, rates.CacheWrite, rates.CacheWriteHour = input.Value, 1.25*input.Value, 2*input.Value
		if input.Value == 0 {
			rates.CacheRead = 0
		}
	}
	return genai.Period{Rates: rates, Search: unknown}
}

// overrulePeriod keeps the table's proportions: of the cache to input, and of a long context to a short one.
func overrulePeriod(p *genai.Period, given map[Part]Override) {
	inputScale := 1.0
	if input, ok := given[Input]; ok && p.Rates.Input > 0 {
		inputScale = input.Value / p.Rates.Input
	}
	set := func(part Part, short, long *float64, scale float64) {
		o, ok := given[part]
		switch {
		case ok && *short > 0:
			*short, *long = o.Value, *long*o.Value / *short
		case ok:
			*short = o.Value
		default:
			*short, *long = *short*scale, *long*scale
		}
	}
	set(Input, &p.Rates.Input, &p.Long.Input, 1)
	set(Output, &p.Rates.Output, &p.Long.Output, 1)
	set(CacheRead, &p.Rates.CacheRead, &p.Long.CacheRead, inputScale)
	set(CacheWrite, &p.Rates.CacheWrite, &p.Long.CacheWrite, inputScale)
	set(CacheWriteHour, &p.Rates.CacheWriteHour, &p.Long.CacheWriteHour, inputScale)
	if fee, ok := given[WebSearch]; ok {
		p.Search = fee.Value
	}
}
