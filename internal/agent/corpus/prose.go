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

// shape is a kind of planted text. In its pattern "{}" stands for the random
// part and "~" for nothing, so that no scanner finds a real prefix in this file.
type shape struct {
	kind, pattern, alphabet string
	length                  int
}

var secrets = []shape{
	{"aws-key-id", "AK~IA{}", base32, 16},
	{"aws-secret", "AWS_SEC~RET_ACCESS_KEY={}", alnum + "/+", 40},
	{"github-classic", "gh~p_{}", alnum, 36},
	{"github-fine", "github~_pat_{}", alnum, 82},
	{"gitlab", "gl~pat-{}", alnum, 20},
	{"anthropic", "sk~-ant-api03-{}AA", alnum, 93},
	{"openai", "sk~-proj-{}", alnum, 100},
	{"stripe", "sk~_live_{}", alnum, 24},
	{"slack-bot", "xo~xb-1234567890-1234567890123-{}", alnum, 24},
	{"google", "AI~za{}", alnum, 35},
	{"slack-webhook", "https://hooks.sl~ack.com/services/T01234567/B0123456789/{}", alnum, 24},
	{"npm", "np~m_{}", alnum, 36},
	{"huggingface", "h~f_{}", letters, 34},
	{"jwt", "ey~JhbGciOiJIUzI1NiJ9.ey~JzdWIiOiIxMjM0NTY3ODkwIn0.{}", alnum, 43},
	{"private-key", "-----BEGIN RSA PRIV~ATE KEY-----\n{}\n-----END RSA PRIV~ATE KEY-----", alnum + "/+", 64},
	{"db-url", "postgres:~//app:{}@db.example.com/app", alnum, 16},
	{"env-password", "DB_PASS~WORD={}", alnum, 14},
	{"bearer", "Authorization: Bea~rer {}", hex, 40},
	{"basic-auth", "cu~rl -u ad~min:{} example.com", alnum, 16},
	{"json-key", `"api~_key": "{}"`, hex, 32},
	{"cli-flag", "--pass~word {}", alnum, 14},
}

var decoys = []shape{
	{"git-sha", "commit {}", hex, 40},
	{"sha256", "sha256:{}", hex, 64},
	{"npm-integrity", "sha512-{}==", alnum, 86},
	{"uuid", "id 3f2b8c1e-7a4d-4e9b-b6c2-{}", hex, 12},
	{"tool-id", "toolu_01{}", alnum, 22},
	{"path", "src/components/UserProfile/Avatar_{}.tsx", hex, 8},
	{"branch", "task-{}", hex, 24},
	{"code", "token = lexer.next_{}()", hex, 8},
	{"env-ref", "API_KEY=$KEY_{}", base32, 8},
	{"prose", "the bearer of_{} news", hex, 8},
}

// plant makes two secrets for each look-alike, and goes through every kind in every place.
func (g *generator) plant(marker string) Planted {
	if !g.options.Secrets {
		return Planted{}
	}
	shapes, list := secrets, &g.truth.Secrets
	if len(g.truth.Markers)%3 == 2 {
		shapes, list = decoys, &g.truth.Decoys
	}
	shape := shapes[len(*list)%len(shapes)]
	value := g.chars(shape.alphabet, shape.length)
	planted := Planted{
		Kind:   shape.kind,
		Place:  []string{"prompt", "command", "reply"}[len(*list)/len(shapes)%3],
		Value:  value,
		Text:   strings.NewReplacer("~", "", "{}", value).Replace(shape.pattern),
		Marker: marker,
	}
	*list = append(*list, planted)
	return planted
}

// before returns the text with what is planted in its place in front.
func (p Planted) before(place, text string) string {
	if p.Place != place {
		return text
	}
	return p.Text + " " + text
}
