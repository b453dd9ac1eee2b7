package why

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
)

func written(t *testing.T, answer *Answer, l lang.Language) string {
	var b strings.Builder
	require.NoError(t, answer.Write(&b, view.Options{Lang: l, Resume: func(item index.Item) string { return view.Resume(item.Entry) }}))
	return b.String()
}

func TestLineForATerminal(t *testing.T) {
	w := newWorld(t)
	w.turn("Add a discount\x1b[2J\n"+strings.Repeat("and more\n", 20), discount, commit("Add discount"))
	answer := w.ask("cart.go:2")
	text := written(t, answer, lang.English)
	for _, want := range []string{
		"cart.go:2  return price * 9 / 10\n" + w.sh("git log -1 --format='%h %s'"), "Link: commit", "│ Done: Add a discount",
		"… 6 more lines: git diary show " + answer.Matches[0].ID[:8], "git diary resume s-1\n",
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
