package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func TestSearchShowsHowAnErrorWasFixed(t *testing.T) {
	u := newUser(t, "Alice")
	u.recordInShop(
		&entry.Entry{ID: "aaaa111111111111", Session: "s", Prompts: []string{"Add up the cart"}, Steps: []entry.Step{
			{Type: entry.StepCommand, Command: "pytest", Exit: new(1), Output: "cart.py:3: in total\nE   KeyError: 'price'\n1 failed in 0.1s"},
		}},
		&entry.Entry{ID: "bbbb222222222222", Session: "s", Prompts: []string{"Make the price optional"}, Steps: []entry.Step{
			{Type: entry.StepEdit, Path: "cart.py", Change: entry.Modified, Diff: "@@ -3 +3 @@\n-item['price']\n+item.get('price', 0)\n"},
			{Type: entry.StepCommand, Command: "pytest -q | tail -1", Exit: new(0), Output: "4 passed in 0.1s"},
		}},
		&entry.Entry{ID: "cccc333333333333", Kind: entry.KindNote, Title: "KeyError: price", Text: "A KeyError for price"},
	)
	const answer = `aaaa1111  2025-07-01 12:01  shop  Add up the cart

✗ Failed with exit 1
  $ pytest
  │ E   KeyError: 'price'

Changed before it passed
  → bbbb2222  2025-07-01 12:02  shop  Make the price optional
  ± cart.py
  │ @@ -3 +3 @@
  │ -item['price']
  │ +item.get('price', 0)

✓ Passed
  $ pytest -q | tail -1
  │ 4 passed in 0.1s`
	assert.Equal(t, answer, u.Diary("search", "KeyError: 'price'", "-n", "1"))

	listed := jsonLines[map[string]any](t, u.Diary("search", "KeyError: 'price'", "--json"))
	require.Len(t, listed, 2)
	assert.Equal(t, []any{"aaaa111111111111", "cccc333333333333"}, []any{listed[0]["id"], listed[1]["id"]})
	assert.Subset(t, listed[0]["fix"], map[string]any{"status": "fixed", "command": "pytest"})
	assert.NotContains(t, listed[0], "steps")
	assert.NotContains(t, listed[1], "fix")

	paste := "Traceback (most recent call last):\n  File \"/srv/cart.py\", line 80, in total\nKeyError: 'price'\n"
	assert.Empty(t, u.Diary("search", paste, "--json"), "it stays exact")
	loose := jsonLines[map[string]any](t, u.Diary("search", "--loose", "How did we fix this?\n"+paste, "--json"))
	assert.Equal(t, listed[0], loose[0])
	u.input = strings.Repeat("loading the next item\n", 2000) + paste
	assert.Contains(t, u.Diary("search", "-"), answer)
	u.input = "\n"
	assert.Equal(t, 2, u.TryDiary("search", "-").Exit)
}
