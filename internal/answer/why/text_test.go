package why

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
)

func written(t *testing.T, answer *Answer, l lang.Language) string {
	var b strings.Builder
	require.NoError(t, answer.Write(&b, view.Options{Lang: l}))
	return b.String()
}

func TestLineForATerminal(t *testing.T) {
	w := newWorld(t)
	w.turn("Add a discount\x1b[2J\n"+strings.Repeat("and more\n", 20), discount, commit("Add discount"))
	answer := w.ask("cart.go:2")
	text := written(t, answer, lang.English)
	for _, want := range []string{
		"cart.go:2  return price * 9 / 10\n" + w.sh("git log -1 --format='%h %s'"), "Link: commit", "│ Done: Add a discount",
		"… 6 more lines: git diary show " + answer.Matches[0].ID[:8], "cd ~/shop && claude --resume s-1\n",
	} {
		assert.Contains(t, text, want)
	}
	assert.NotContains(t, text, "\x1b")
	assert.Contains(t, written(t, answer, lang.Korean), "연결: commit")
	assert.Contains(t, written(t, w.ask("README.md:1"), lang.English), "no entry")
	assert.Contains(t, written(t, w.ask("HEAD..HEAD"), lang.English), "holds no commits")

	data, err := json.Marshal(answer.Matches[0])
	require.NoError(t, err)
	var object struct{ ID, Link string }
	require.NoError(t, json.Unmarshal(data, &object))
	assert.Equal(t, []string{answer.Matches[0].ID, "commit"}, []string{object.ID, object.Link})
}

func TestStory(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -qc feature")
	w.turn("Add <img src=x> ![a](b) **now** `x` @all, fixes #1\n\n# Heading\n```", discount, commit("Add [discount](x)"), add("cart.go", "const limit = 50"), commit("Limit"))
	w.turn("Add a tax", tax, commit("Add tax"))
	w.sh("echo more >> README.md; git commit -qam 'By hand'")
	text := written(t, w.ask("main..HEAD"), lang.English)
	for _, want := range []string{
		"- 4 commits · 2 turns · 1 session\n- Agent time: 5m\n- Tokens: 2,468 (input 2,000, cache read 400, cache write 60, output 8)\n",
		"### 2. Add a tax\n", "> **Reply:** Done: Add a tax\n", "### Commits with no recorded turn\n\n- " + w.sh("git log -1 --format='%h %s'"),
	} {
		assert.Contains(t, text, want)
	}
	var html strings.Builder
	require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(text), &html))
	assert.Contains(t, html.String(), "Add &lt;img src=x&gt; ![a](b) **now** `x` @\u2060all, fixes #\u20601")
	for _, markup := range []string{"<img", "<a ", "<h1", "<pre", "raw HTML", "~/shop", "s-1"} {
		assert.NotContains(t, html.String(), markup)
	}
}

func TestActiveTime(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2026, 7, 1, 9, minute, 0, 0, time.UTC) }
	turn := func(from, to int, idle ...entry.Span) Match {
		return Match{Item: index.Item{Entry: &entry.Entry{Time: at(from), End: at(to), Idle: idle}}}
	}
	assert.Equal(t, 25*time.Minute, activeTime(turn(0, 50, entry.Span{From: at(10), To: at(40)}), turn(5, 15), turn(41, 42)))
}
