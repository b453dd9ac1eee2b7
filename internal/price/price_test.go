package price_test

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/price/genai"
)

const million = 1_000_000

// row has a million tokens of each kind, so it costs the sum of the four rates.
func row(model string, changes ...func(*entry.Usage)) entry.Usage {
	u := entry.Usage{
		Time:   time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC),
		Tokens: entry.Tokens{Model: model, Input: million, CacheRead: million, CacheWrite: million, Output: million},
	}
	for _, change := range changes {
		change(&u)
	}
	return u
}

func at(moment string) func(*entry.Usage) {
	return func(u *entry.Usage) { u.Time, _ = time.Parse(time.RFC3339, moment) }
}
func over(size int64) func(*entry.Usage)   { return func(u *entry.Usage) { u.ContextOver = size } }
func speed(name string) func(*entry.Usage) { return func(u *entry.Usage) { u.Speed = name } }
func searches(n int) func(*entry.Usage)    { return func(u *entry.Usage) { u.WebSearches = n } }
func forHour(n int64) func(*entry.Usage)   { return func(u *entry.Usage) { u.CacheWriteHour = n } }

type want struct {
	usage    entry.Usage
	dollars  float64
	unpriced []string
}

func check(t *testing.T, table *price.Table, wants map[string]want) {
	t.Helper()
	for name, want := range wants {
		cost := table.Of(want.usage, true)
		assert.InDelta(t, want.dollars, cost.Dollars.Float(), 1e-8, name)
		assert.Equal(t, want.unpriced, cost.Unpriced, name)
	}
}

func TestEachRule(t *testing.T) {
	t.Parallel()
	const opus = 5 + 0.5 + 6.25 + 25
	check(t, price.New(), map[string]want{
		"plain":                      {row("claude-opus-4-6"), opus, nil},
		"part cached for an hour":    {row("claude-opus-4-6", forHour(400_000)), 5 + 0.5 + 0.6*6.25 + 0.4*10 + 25, nil},
		"a cheaper cache":            {row("claude-fable-5-1"), 10 + 0.25 + 12.5 + 50, nil},
		"below the threshold":        {row("claude-sonnet-4-5", over(128_000)), 3 + 0.3 + 3.75 + 15, nil},
		"past it":                    {row("claude-sonnet-4-5", over(200_000)), 6 + 0.6 + 7.5 + 22.5, nil},
		"far past it":                {row("claude-sonnet-4-5", over(512_000)), 6 + 0.6 + 7.5 + 22.5, nil},
		"past another's":             {row("gpt-5.4", over(256_000)), 2.5 + 0.25 + 2.5 + 15, nil},
		"before a change":            {row("claude-opus-4-6", over(200_000), at("2026-03-12T23:45:00Z")), 10 + 1 + 12.5 + 37.5, nil},
		"from its first moment":      {row("claude-opus-4-6", over(200_000), at("2026-03-12T16:00:00-08:00")), opus, nil},
		"peak hours":                 {row("deepseek-chat", at("2026-01-01T16:15:00Z")), 0.27 + 0.07 + 0.27 + 1.1, nil},
		"after them":                 {row("deepseek-chat", at("2026-01-01T16:30:00Z")), 0.135 + 0.035 + 0.135 + 0.55, nil},
		"fast, but not its searches": {row("claude-opus-4-6", speed("fast"), searches(3)), 6*opus + 0.03, nil},
		"priority":                   {row("gpt-5.5", speed("priority")), 12.5 + 1.25 + 12.5 + 75, nil},
		"priority at an older price": {row("gpt-5.6-sol", speed("priority"), at("2026-08-01T00:00:00Z")), 10 + 1 + 12.5 + 60, nil},
		"flex":                       {row("gpt-6-sol", speed("flex")), 1 + 0.1 + 1.25 + 5, nil},
		"fast without a price":       {row("claude-haiku-4-5", speed("priority")), 1 + 0.1 + 1.25 + 5, []string{"claude-haiku-4-5 (fast)"}},
		"a speed that may be cheap":  {row("claude-haiku-4-5", speed("slow")), 0, []string{"claude-haiku-4-5 (slow)"}},
		"searches without a fee":     {row("kimi-k3", searches(1)), 3 + 0.3 + 3 + 15, []string{"kimi-k3 (web search)"}},
		"searches alone":             {entry.Usage{Tokens: entry.Tokens{Model: "gemini-2.5-pro"}, WebSearches: 2}, 0.07, nil},
		"no name":                    {row(""), 0, []string{price.Nameless}},
		"no tokens":                  {entry.Usage{Tokens: entry.Tokens{Model: "<synthetic>"}}, 0, nil},
	})
}

func TestNames(t *testing.T) {
	t.Parallel()
	table := price.New()
	for listed, spellings := range map[string][]string{
		"claude-opus-4-5": {
			"claude-opus-4-5-20251101", "Claude-Opus-4.5", "claude-opus-4-5[1m]", "claude-opus-4-5@20251101", "anthropic/claude-opus-4.5",
			"global.anthropic.claude-opus-4-5-20251101-v1:0", "projects/p/locations/global/publishers/anthropic/models/claude-opus-4-5@20251101",
		},
		"gpt-5.5":        {"openai/gpt-5.5", "gpt-5.5-2027-01-02"},
		"gemini-2.5-pro": {"models/gemini-2.5-pro", "gemini-2.5-pro-preview-05-06"},
	} {
		for _, spelling := range spellings {
			assert.Equal(t, table.Of(row(listed), true), table.Of(row(spelling), true), spelling)
		}
	}
	check(t, table, map[string]want{
		"a region costs more": {row("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-5-20251101-v1:0"), 1.1 * 36.75, nil},
		"a release's own":     {row("gpt-4o-2024-05-13"), 5 + 5 + 5 + 15, nil},
	})
	for _, relative := range []string{"claude-opus-4-10", "claude-opus-4-5-turbo", "claude-opus-9-20270101", "claude", "gpt-5.5-tiny", "qwen3-coder:30b", "-latest"} {
		assert.Equal(t, price.Cost{Unpriced: []string{relative}}, table.Of(row(relative), true))
	}
	for _, model := range genai.Models {
		assert.Positive(t, table.Of(row(model.Names[0]), true).Dollars, model.Names[0])
	}
}

func TestOverrides(t *testing.T) {
	t.Parallel()
	table := price.New(
		price.Override{Model: "Acme/Coder-1.5", Part: price.Input, Value: 2}, price.Override{Model: "acme/coder-1.5", Part: price.Output, Value: 8},
		price.Override{Model: "qwen3-coder:30b", Part: price.Input}, price.Override{Model: "qwen3-coder:30b", Part: price.Output},
		price.Override{Model: "claude-sonnet-4-5", Part: price.Input, Value: 1.5},
		price.Override{Model: "gate/claude-sonnet-4-5", Part: price.Output, Value: 1},
		price.Override{Model: "gpt-5.5", Part: price.Fast, Value: 3}, price.Override{Model: "gpt-5.5", Part: price.WebSearch, Value: 20},
		price.Override{Model: "half", Part: price.Output, Value: 4},
		price.Override{Model: "gpt-5.4", Part: price.Input, Bad: true},
	)
	check(t, table, map[string]want{
		"a new model":           {row("Acme/Coder-1.5", forHour(million/2)), 2 + 2.5/2 + 4.0/2 + 8, []string{"Acme/Coder-1.5 (cache reads)"}},
		"a free one":            {row("qwen3-coder:30b", speed("fast")), 0, nil},
		"the cache follows":     {row("claude-sonnet-4-5-20250929"), 1.5 + 0.15 + 1.875 + 15, nil},
		"and long context":      {row("claude-sonnet-4-5", over(200_000)), 3 + 0.3 + 3.75 + 22.5, nil},
		"at one gateway":        {row("gate/claude-sonnet-4-5", over(200_000)), 3 + 0.3 + 3.75 + 1.5, nil},
		"a speed and a fee":     {row("gpt-5.5", speed("priority"), searches(1)), 3*(5+0.5+5+30) + 0.02, nil},
		"half a price":          {row("half"), 4, []string{"half (cache reads)", "half (cache writes)", "half (input)"}},
		"a bad one is no price": {row("gpt-5.4"), 0, []string{"gpt-5.4"}},
	})
	check(t, price.New(), map[string]want{"other tables keep theirs": {row("claude-sonnet-4-5"), 3 + 0.3 + 3.75 + 15, nil}})

	one, two := price.Override{Model: "m", Part: price.Input, Value: 1}, price.Override{Model: "m", Part: price.Input, Value: 2}
	assert.NotEqual(t, price.New(one).Digest(), price.New(two).Digest())
	assert.NotEqual(t, price.New(one).Digest(), price.New().Digest())
}

func TestOldEntriesAreRough(t *testing.T) {
	t.Parallel()
	e := &entry.Entry{Time: row("").Time, Tokens: []entry.Tokens{row("claude-sonnet-4-5").Tokens, row("gpt-5.6-sol").Tokens}}
	assert.Equal(t, "~$51.45", price.New().OfEntry(e).String(), "22.05 and 29.40, whatever the sums' size")

	e.Usage = []entry.Usage{{Tokens: e.Tokens[1], AtLeast: true}}
	assert.Equal(t, "≥ $29.40", price.New().OfEntry(e).String(), "a row without a time has the entry's")
}

func TestAbsurdCounts(t *testing.T) {
	t.Parallel()
	huge := entry.Usage{Tokens: entry.Tokens{Model: "o1-pro", Input: math.MaxInt64, Output: math.MaxInt64}, WebSearches: math.MaxInt}
	var total price.Cost
	for range 10_000 {
		total.Add(price.New().Of(huge, true))
	}
	assert.Equal(t, "≥ $9,223,372,036.85", total.String())

	negative := entry.Usage{Tokens: entry.Tokens{Model: "claude-opus-5", Input: million, CacheWrite: math.MinInt64, Output: -million}, CacheWriteHour: million, WebSearches: -9}
	assert.Equal(t, price.Cost{Dollars: 5 * price.Dollar}, price.New().Of(negative, true))
}

func TestCostsAreShownAndAdded(t *testing.T) {
	t.Parallel()
	for text, cost := range map[string]price.Cost{
		"$0.00": {}, "<$0.01": {Dollars: 1}, "$0.01": {Dollars: price.Cent / 2}, "$1,234.00": {Dollars: 1234*price.Dollar - 1},
		"≥ $0.00": {Unpriced: []string{"m"}}, "≥ ~$1.00": {Dollars: price.Dollar, AtLeast: true, Rough: true},
	} {
		assert.Equal(t, text, cost.String())
	}

	amounts := []price.Money{0, 1, 10 * price.Dollar, 1234 * price.Cent}
	data, err := json.Marshal(amounts)
	require.NoError(t, err)
	assert.Equal(t, "[0,0.000000001,10,12.34]", string(data))
	var back []price.Money
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, amounts, back)

	first := price.Cost{Unpriced: append(make([]string, 0, 4), "b")}
	sum := first
	sum.Add(price.Cost{Unpriced: []string{"a", "b"}, Rough: true})
	assert.Equal(t, price.Cost{Unpriced: []string{"a", "b"}, Rough: true}, sum)
	assert.Equal(t, []string{"b"}, first.Unpriced)
}

func BenchmarkFirstPrice(b *testing.B) {
	for b.Loop() {
		price.New().Of(row("us.anthropic.claude-unlisted-20270101-v1:0"), true)
	}
}

func BenchmarkRow(b *testing.B) {
	table, usage := price.New(), row("claude-opus-4-6")
	for b.Loop() {
		table.Of(usage, true)
	}
}
