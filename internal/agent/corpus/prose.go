package corpus

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

const (
	digits  = "0123456789"
	capital = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters = "abcdefghijklmnopqrstuvwxyz" + capital
	alnum   = letters + digits
	hex     = digits + "abcdef"
	base32  = capital + "234567"
)

// prose draws numbers, and text about a scene.
type prose struct {
	*rand.Rand
	*scene
	said map[*rule][]string // in this session, by the rules that recur
}

// scene is what the work at hand is about.
type scene struct {
	rules  grammar
	nouns  []string          // which come up again and again
	values map[string]string // the names in the phrases that stand for one thing at a time, such as "file"
}

// say draws a text by a rule of the phrases.
func (p prose) say(name string) string { return string(p.appendName(nil, name)) }

func (p prose) appendName(text []byte, name string) []byte {
	if rule := p.rules[name]; rule != nil {
		return p.appendRule(text, rule)
	}
	switch name {
	case "noun":
		if p.chance(0.6) {
			return append(text, p.nouns[p.rank(len(p.nouns))]...)
		}
		return p.appendName(text, "anynoun")
	case "digit":
		return strconv.AppendInt(text, 2+p.Int64N(8), 10)
	case "number":
		return strconv.AppendInt(text, 10+p.Int64N(490), 10)
	case "hash":
		return append(text, p.chars(hex, 7)...)
	case "clock":
		return fmt.Appendf(text, "%s:%02d", p.values["minute"], p.IntN(60))
	}
	value, known := p.values[name]
	if !known {
		panic("the phrases have no " + name)
	}
	return append(text, value...)
}

func (p prose) appendRule(text []byte, r *rule) []byte {
	if !r.recurs {
		return p.appendPattern(text, r)
	}
	said := p.said[r]
	if p.chance(float64(len(said)) / float64(len(said)+4)) {
		return append(text, said[p.rank(len(said))]...)
	}
	start := len(text)
	text = p.appendPattern(text, r)
	p.said[r] = append(said, string(text[start:]))
	return text
}

func (p prose) appendPattern(text []byte, r *rule) []byte {
	draw := p.IntN
	if r.ranked {
		draw = p.rank
	}
	for _, part := range r.patterns[draw(len(r.patterns))] {
		start := len(text)
		switch {
		case part.choice != nil:
			text = p.appendRule(text, part.choice)
		case part.times > 0:
			for range p.round(part.times * p.spread(0.7)) {
				text = p.appendName(text, part.name)
			}
		case part.name != "":
			text = p.appendName(text, part.name)
		default:
			text = append(text, part.text...)
		}
		if part.capital && 'a' <= text[start] && text[start] <= 'z' {
			text[start] -= 'a' - 'A'
		}
	}
	return text
}

func (p prose) chance(share float64) bool { return p.Float64() < share }

func (p prose) pick(choices ...string) string { return choices[p.IntN(len(choices))] }

// rank draws a number below n, the smaller the likelier, as with the frequency of words.
func (p prose) rank(n int) int {
	return min(n, int(math.Pow(float64(n+1), p.Float64()))) - 1
}

// spread draws a log-normal factor whose mean is 1.
func (p prose) spread(sigma float64) float64 {
	return math.Exp(sigma*min(3, p.NormFloat64()) - sigma*sigma/2)
}

// round goes up or down so that the mean stays.
func (p prose) round(number float64) int { return int(number + p.Float64()) }

// weighted draws one of the choices, by their weights.
func weighted[T any](p prose, choices []T, weight func(T) float64) T {
	var total float64
	for _, choice := range choices {
		total += weight(choice)
	}
	left := total * p.Float64()
	for _, choice := range choices {
		left -= weight(choice)
		if left < 0 {
			return choice
		}
	}
	return choices[0]
}

func (p prose) chars(alphabet string, count int) string {
	text := make([]byte, count)
	for i := range text {
		text[i] = alphabet[p.IntN(len(alphabet))]
	}
	return string(text)
}

func (p prose) uuid() string {
	id := []byte(p.chars(hex, 36))
	id[8], id[13], id[14], id[18], id[19], id[23] = '-', '-', '4', '-', 'a', '-'
	return string(id)
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func joinLines(lines []string) string { return strings.Join(lines, "\n") + "\n" }
