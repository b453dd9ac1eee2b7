package redact

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/redact/gitleaks"
)

// sample draws a text that re matches. Outside the secret it takes the fewest repeats.
func sample(rng *rand.Rand, re *syntax.Regexp, inSecret bool) string {
	repeat := func(least, spare int) string {
		var out strings.Builder
		if inSecret {
			least += min(spare, 20+rng.IntN(20))
		}
		for range least {
			out.WriteString(sample(rng, re.Sub[0], inSecret))
		}
		return out.String()
	}
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return strings.ToLower(string(re.Rune))
		}
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "."
	case syntax.OpCharClass:
		var class []rune
		for pair := range slices.Chunk(re.Rune, 2) {
			for r := max(pair[0], ' '); r <= min(pair[1], '~'); r++ {
				class = append(class, r)
			}
		}
		if !inSecret && class[0] == ' ' {
			return " "
		}
		return draw(rng, string(class), 1)
	case syntax.OpAlternate:
		return sample(rng, re.Sub[rng.IntN(len(re.Sub))], inSecret)
	case syntax.OpRepeat:
		if re.Max < 0 {
			return repeat(re.Min, unbounded)
		}
		return repeat(re.Min, re.Max-re.Min)
	case syntax.OpPlus:
		return repeat(1, unbounded)
	case syntax.OpConcat, syntax.OpCapture:
		var out strings.Builder
		for _, sub := range re.Sub {
			out.WriteString(sample(rng, sub, inSecret || re.Op == syntax.OpCapture))
		}
		return out.String()
	}
	return ""
}

// The scan runs an expression only after quick looks of its own, which must not lose what it would find.
func TestEveryGitleaksRuleMasksWhatItsExpressionFinds(t *testing.T) {
	r := newRedactor(t, Rules{})
	for _, rule := range gitleaks.Rules {
		if rule.ID == genericRule {
			continue // narrowed on purpose
		}
		tree, err := syntax.Parse(rule.Regex, syntax.Perl)
		require.NoError(t, err, rule.ID)
		rng, re, tried := seeded(), regexp.MustCompile(rule.Regex), 0
		for range 30 {
			text := sample(rng, tree, rule.Group == 0)
			match := re.FindStringSubmatch(text)
			if match == nil || entropy(match[rule.Group]) <= rule.Entropy {
				continue
			}
			if tried++; rule.Shape == gitleaks.Near {
				text += " " + rule.Keywords[0]
			}
			masked, _ := r.Text("see " + text + " there")
			if !assert.NotContains(t, masked, match[rule.Group], rule.ID) {
				break
			}
		}
		assert.Positive(t, tried, rule.ID)
	}
}

func TestGitleaksAllowlistsCompile(t *testing.T) {
	lists := []gitleaks.Allowlist{gitleaks.Global}
	for _, rule := range gitleaks.Rules {
		lists = append(lists, rule.Allow...)
	}
	for _, list := range lists {
		re, err := regexp.Compile(list.Regex)
		require.NoError(t, err)
		assert.NotRegexp(t, re, "", "it would allow everything")
	}
}

func TestKeywordIndexFindsWhatAPlainSearchFinds(t *testing.T) {
	set, rng := builtIn(), seeded()
	var built strings.Builder
	for _, keyword := range set.keywords {
		built.WriteString(keyword[:rng.IntN(len(keyword))] + strings.ToUpper(keyword) + draw(rng, alnum+" é", 1))
	}
	text := built.String()
	folded := []byte(text)
	for i, c := range folded {
		if isUpper(c) {
			folded[i] += 'a' - 'A'
		}
	}
	lower := string(folded)
	var got, want [][2]int
	for keyword, end := range set.index.in(text) {
		got = append(got, [2]int{keyword, end})
	}
	for i, keyword := range set.keywords {
		for end := len(keyword); end <= len(text); end++ {
			if lower[end-len(keyword):end] == keyword {
				want = append(want, [2]int{i, end})
			}
		}
	}
	slices.SortFunc(got, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	assert.Equal(t, want, got)
}
