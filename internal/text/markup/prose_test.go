package markup_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/git-diary/git-diary/internal/text/markup"
)

const answer = "```markdown\r\n# Shop\r\nWe fixed **ABC-12** in `a<b>.go`\nfor R&D (#325), *at last*.<img src=x>\x1b[2J\n\n**Open:**\n" +
	"1. **Refunds**: see [the notes](https://x.io/a_(b)) ![chart](//x.io/p.png)\n   * needs review\n2) \x1b[31mExport\x1b[0m\n---\n| a | b |\n|---|---|\n```"

func TestAnAnswerStillReadsWell(t *testing.T) {
	prose := markup.Parse(answer)
	assert.Equal(t, "## Shop\n\nWe fixed ABC-12 in `a<b>.go` for R&D (#325), at last.\n\n## Open\n\n"+
		"1. Refunds: see the notes\n   - needs review\n2. Export\n- a · b\n", prose.Markdown(markup.Document, 2))
	assert.Contains(t, prose.Markdown(markup.Forge, 3), "### Shop\n\nWe fixed `ABC-12` in `a<b>.go` for `R&D` (`#325`), at last.\n")
	assert.Equal(t, "<h2>Shop</h2>\n<p>We fixed ABC-12 in <code>a&lt;b&gt;.go</code> for R&amp;D (#325), at last.</p>\n<h2>Open</h2>\n"+
		"<ol start=\"1\">\n<li>Refunds: see the notes<ul>\n<li>needs review</li>\n</ul>\n</li>\n<li>Export</li>\n<li>a · b</li>\n</ol>\n", prose.HTML(2))
}

func TestAnAnswerWithoutWordsIsNone(t *testing.T) {
	for _, text := range []string{"", " \n", "```\n```", "# Report\n---", "![x](y)", "...", "\x1b[0m"} {
		assert.Empty(t, markup.Parse(text), text)
	}
}

func TestALineOrdersAForgeNothing(t *testing.T) {
	assert.Equal(t, "`/merge` now\n\n- `/close`\n\n\\[a]: //x.io\n", markup.Parse("/merge now\n- /close\n\n[a]: //x.io").Markdown(markup.Forge, 2))
}

func TestAnyAnswerIsInert(t *testing.T) {
	pieces := strings.Split("`¦`¦``¦```¦ ¦ ¦    ¦a¦b1¦@¦#¦1¦1.¦<¦>¦b>¦<!--¦*¦**¦_¦[¦]¦]:¦(¦)¦!¦&¦amp;¦\\¦~¦$¦http://¦x.io¦www.¦.¦'¦\n¦\n¦\n\n¦\"¦- ¦=¦|¦/¦\x1b]¦\r", "¦")
	spans, ours := regexp.MustCompile(`<code>.*?</code>`), regexp.MustCompile(`</?(p|h2|ul|ol|li|del)( start="\d+")?>`)
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM))
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		text := ""
		for range random.IntN(16) {
			text += pieces[random.IntN(len(pieces))]
		}
		prose := markup.Parse(text)
		require.NotRegexp(t, `[<>\x1b\r]`, ours.ReplaceAllString(spans.ReplaceAllString(prose.HTML(2), ""), ""), "%q", text)
		for place, live := range map[markup.Place]string{markup.Document: `[<@\x1b\r]`, markup.Forge: `[<@$\x1b\r]|#\d|(?m)^/`} {
			var html strings.Builder
			require.NoError(t, markdown.Convert([]byte(prose.Markdown(place, 2)), &html))
			require.NotRegexp(t, live, ours.ReplaceAllString(spans.ReplaceAllString(html.String(), " "), ""), "%q", text)
		}
	}
}
