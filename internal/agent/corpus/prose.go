package corpus

import (
	"fmt"
	"math"
	"math/rand/v2"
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

// prose draws words, code and identifiers.
type prose struct {
	*rand.Rand
	vocabulary, code, paths []string
}

func newProse(random *rand.Rand) *prose {
	p := &prose{Rand: random, vocabulary: strings.Fields(`the to and fix add test in for a error with update handler when
		config refactor user remove cache request retry login timeout parser build query index deploy schema migration docs café 테스트`)}
	for known := map[string]bool{}; len(p.vocabulary) < 7000; {
		var word string
		for range 2 + p.IntN(3) {
			word += p.chars("bdfgklmnprstv", 1) + p.chars("aeiou", 1)
		}
		if !known[word] {
			known[word] = true
			p.vocabulary = append(p.vocabulary, word)
		}
	}
	shapes := []string{"\t%s := %s(%s, ctx)", "\treturn fmt.Errorf(\"%s %s: %%w\", %s)", "// %s %s %s", "func %s(%s %s) {"}
	for range 20000 {
		p.code = append(p.code, fmt.Sprintf(p.pick(shapes), p.word(), p.word(), p.word()))
	}
	for _, folder := range p.vocabulary[40:60] {
		for _, file := range p.vocabulary[60:70] {
			p.paths = append(p.paths, "internal/"+folder+"/"+file+".go")
		}
	}
	return p
}

func (p *prose) pick(choices []string) string { return choices[p.IntN(len(choices))] }

// rank draws a number below n, the smaller the likelier, as with the frequency of words.
func (p *prose) rank(n int) int {
	return min(n, int(math.Pow(float64(n+1), p.Float64()))) - 1
}

func (p *prose) word() string { return p.vocabulary[p.rank(len(p.vocabulary))] }

func (p *prose) words(count int) []string {
	words := make([]string, count)
	for i := range words {
		words[i] = p.word()
	}
	return words
}

func (p *prose) sentence(count int) string { return strings.Join(p.words(count), " ") }

func (p *prose) lines(median int) []string {
	lines := make([]string, p.size(median))
	for i := range lines {
		lines[i] = p.pick(p.code)
	}
	return lines
}

// size draws from a log-normal distribution.
func (p *prose) size(median int) int {
	return max(3, min(median*12, int(float64(median)*math.Exp(0.8*p.NormFloat64()))))
}

func (p *prose) chars(alphabet string, count int) string {
	text := make([]byte, count)
	for i := range text {
		text[i] = alphabet[p.IntN(len(alphabet))]
	}
	return string(text)
}

func (p *prose) uuid() string {
	id := []byte(p.chars(hex, 36))
	id[8], id[13], id[14], id[18], id[19], id[23] = '-', '-', '4', '-', 'a', '-'
	return string(id)
}
