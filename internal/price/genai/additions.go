//go:build ignore

package main

import "github.com/git-diary/git-diary/internal/price/genai"

// What the source lacks, as read in December 2026. docs/cost.md says where. A figure that nobody has published stays out.
var (
	searchFees = map[string]float64{"anthropic": 10, "aws": 10, "openai": 10}
	aliases    = map[string]string{"gemini-3.1-pro-preview": "gemini-3.1-pro-preview-customtools", "gemini-2.5-pro": "gemini-2.5-pro-preview"}

	twice      = genai.Speed{Name: "fast", Factor: 2}
	flex       = genai.Speed{Name: "flex", Factor: 0.5}
	sixfold    = genai.Speed{Name: "fast", Factor: 6}
	ultrafast  = genai.Speed{Name: "ultrafast", Factor: 6}
	moreSpeeds = map[string]genai.Speed{
		"claude-opus-4-6": sixfold, "claude-opus-4-7": sixfold, "claude-opus-4-8": twice, "claude-opus-5": twice, "claude-opus-5-5": twice,
		"gpt-6-astra": ultrafast, "gpt-6.1-sol": ultrafast,
	}
)

// newer are models that came out after the source's release. Each gives way once the source has it.
var newer = []genai.Model{
	claude("claude-opus-5-6", 4, 0.2, 20, twice),
	claude("claude-sonnet-5-6", 2, 0.1, 10),
	claude("claude-fable-5-2", 8, 0.2, 40, twice),
	gpt("gpt-6.1-terra", 1, 0.05, 5),
	gpt("gpt-6.2-sol", 2, 0.1, 10, flex, twice),
	gpt("gpt-6.2-astra", 8, 0.4, 40, flex, twice),
	gpt("gpt-6.3-astra", 8, 0.4, 40),
	{Names: []string{"gemini-4-carbon"}, Periods: []genai.Period{gemini("", 2, 0.1, 10), gemini("2026-12-01", 4, 0.2, 20)}},
	{Names: []string{"gemini-4-hydrogen"}, Periods: []genai.Period{gemini("", 1.5, 0.075, 7.5)}},
}

func claude(name string, input, read, output float64, speeds ...genai.Speed) genai.Model {
	rates := genai.Rates{Input: input, CacheRead: read, CacheWrite: 1.25 * input, CacheWriteHour: 2 * input, Output: output}
	return genai.Model{Names: []string{name}, Periods: []genai.Period{{Rates: rates, Search: 10}}, Speeds: speeds}
}

func gpt(name string, input, read, output float64, speeds ...genai.Speed) genai.Model {
	rates := func(input, read, output float64) genai.Rates {
		return genai.Rates{Input: input, CacheRead: read, CacheWrite: 1.25 * input, CacheWriteHour: 1.25 * input, Output: output}
	}
	return genai.Model{
		Names:   []string{genai.Spell(name)},
		Periods: []genai.Period{{Rates: rates(input, read, output), Threshold: 272_000, Long: rates(2*input, 2*read, 1.5*output), Search: 10}},
		Speeds:  speeds,
	}
}

func gemini(from string, input, read, output float64) genai.Period {
	return genai.Period{
		From: day(from), Search: genai.Unknown,
		Rates: genai.Rates{Input: input, CacheRead: read, CacheWrite: input, CacheWriteHour: input, Output: output},
	}
}
