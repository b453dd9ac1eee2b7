// Package genai holds prices from genai-prices
// (https://github.com/pydantic/genai-prices) as static data, which costs nothing
// at start-up. They are the work of Pydantic and its contributors, under the MIT
// licence in this folder.
package genai

//go:generate go run generate.go additions.go

import "strings"

// Model is what one model costs.
type Model struct {
	Names   []string // see [Spell]
	Periods []Period // the last that applies counts
	Speeds  []Speed
}

// Period is a model's prices from one day on, or in some hours of each day.
type Period struct {
	From        int64 // in Unix time
	Opens, Ends int64 // in seconds after midnight in UTC; both 0 for the whole day
	Rates       Rates
	Threshold   int64 // the input past which a request has the Long rates, or 0
	Long        Rates
	Search      float64 // dollars for a thousand, or Unknown
}

// Rates are dollars for a million tokens.
type Rates struct {
	Input, CacheRead, CacheWrite, CacheWriteHour, Output float64
}

// Speed is a service that multiplies the price of every token.
type Speed struct {
	Name   string
	Factor float64
}

// SpeedName returns the name in the table of a recorded speed. OpenAI's priority tier is now its fast mode.
func SpeedName(speed string) string {
	if speed == "priority" {
		return "fast"
	}
	return speed
}

// Unknown stands for a price that nobody has given.
const Unknown = -1

// Regional starts the name of a model that Bedrock runs in one region, which may cost more.
const Regional = "regional/"

// Spell returns one spelling for claude-opus-4.5@20251101 and Claude-Opus-4-5-20251101.
func Spell(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(".@_ ", r) {
			return '-'
		}
		return r
	}, strings.ToLower(name))
}
