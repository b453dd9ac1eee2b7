package story

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

func render(t *testing.T, text string) string {
	var html strings.Builder
	require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(text), &html))
	return html.String()
}

func TestOrdinaryTextStaysAsItIs(t *testing.T) {
	for _, text := range []string{"Keep max_retries < 5 & use `a[i] * 2` in C# (UTF-8), at 50%!", "Call `f(x)`, then `g`."} {
		assert.Equal(t, text, inert(text, 100))
	}
	assert.Equal(t, "Closes `ABC-12` and (`acme/shop#3`), 'fixes `#4`'", inert("Closes ABC-12 and (acme/shop#3), `fixes #4`", 100))
}

func TestAnyTextIsInert(t *testing.T) {
	pieces := strings.Split("`|`|``| | |a|b1|@|#|1|<|>|b>|*|_|[|]|(|)|!|&|amp;|\\|~|$|http://|x.io|www.|.|'|\n|\"", "|")
	spans, live := regexp.MustCompile(`<code>.*?</code>`), regexp.MustCompile(`<|@|#\d|\$`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var texts [2]string
		for i := range texts {
			for range random.IntN(12) {
				texts[i] += pieces[random.IntN(len(pieces))]
			}
		}
		html := render(t, "x "+inert(texts[0], 20)+" ("+inert(texts[1], 20)+")")
		outside := spans.ReplaceAllString(strings.TrimSuffix(strings.TrimPrefix(html, "<p>"), "</p>\n"), " ")
		require.NotRegexp(t, live, outside, "%q", texts)
	}
}

func TestFoldersAreTakenOut(t *testing.T) {
	in := func(cwd string) *turn {
		return &turn{Item: index.Item{Entry: &entry.Entry{Cwd: cwd, Session: "3faf477b-52c1-4e0b-9a7d-6b1f0c8e2d44"}}}
	}
	s := newScrubber("/u/jo", []session{{in("~/my shop"), in("/big/checkout")}})
	for text, want := range map[string]string{
		"see `/u/jo/my shop/a/b.go:12`.":            "see `a/b.go:12`.",
		"in ~/my shop, or /big/checkout/x.go":       "in …, or x.go",
		"/home/jo.smith and /Users/jo/Desktop/a.md": "… and …/a.md",
		`C:\Users\Jo Smith\notes\a.txt is it`:       "…/a.txt is it",
		"cc -I/home/jo/inc PATH=$HOME/bin":          "cc -I… PATH=…",
		"file:///home/jo/x and ../../secret/y.go":   "… and …/y.go",
		"resume 3faf477b in -home-jo-shop":          "resume … in …",
		"GET /api/users and src/home/page.tsx, ~5s": "GET /api/users and src/home/page.tsx, ~5s",
	} {
		assert.Equal(t, want, s.clean(text))
	}
}
