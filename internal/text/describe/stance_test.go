package describe

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStances(t *testing.T) {
	for name, test := range map[string]struct {
		holds   func(string) bool
		yes, no []string
	}{
		"corrects": {
			Corrects,
			[]string{"No, use the old table", "don't add a dependency", "use a map instead", "2, but keep the cache small", "아니, 맵 말고 슬라이스로"},
			[]string{"No tests cover the cart", "I don't see the banner", "Add a tax to each order. Return an error instead of logging."},
		},
		"undoes": {Undoes, []string{"revert that", "undo", "hmm, go back to the loop"}, []string{"Add an undo button", "don't revert the fix"}},
		"chore": {
			IsChore,
			[]string{"commit and push", "Open a PR against main", "looks good, commit it and write a proper message"},
			[]string{"Commit hooks should skip merges", "Add a tax"},
		},
		"attempt":    {TellsOfAttempt, []string{"I first tried a mutex, but switched to a channel."}, []string{"I tried it and it works.", "Reverted the banner."}},
		"suggestion": {IsSuggestion, []string{"We could cache it, so that it is faster."}, []string{"It is cached, so that it is faster."}},
	} {
		for _, text := range test.yes {
			assert.True(t, test.holds(text), "%s: %s", name, text)
		}
		for _, text := range test.no {
			assert.False(t, test.holds(text), "%s: %s", name, text)
		}
	}
}

func TestAGistLeavesOutWhatWasPasted(t *testing.T) {
	assert.Equal(t, "Why does `load` crash here?", Gist("Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'id'\n\nWhy does `load` crash here?"))
	assert.Empty(t, Gist("yes, go ahead"))
}

func TestAnOpenQuestion(t *testing.T) {
	assert.Equal(t, "Which region holds the data?", OpenQuestion("It needs a bucket. Which region holds the data?"))
	assert.Empty(t, OpenQuestion("The tax is in. What would you like to do next?"))
}
