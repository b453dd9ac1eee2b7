package clip

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachUnitKeepsWholeCharacters(t *testing.T) {
	const text = "a한😀e\u0301"
	for name, c := range map[string]struct {
		unit func(string, int) string
		kept []string // for the limits 0, 1, 2…
	}{
		"bytes":   {Bytes, []string{"", "a", "a", "a", "a한", "a한", "a한", "a한", "a한😀", "a한😀e", "a한😀e", text, text}},
		"runes":   {Runes, []string{"", "a", "a한", "a한😀", "a한😀e", text, text}},
		"UTF-16":  {UTF16, []string{"", "a", "a한", "a한", "a한😀", "a한😀e", text, text}},
		"columns": {Columns, []string{"", "a", "a", "a한", "a한", "a한😀", text, text}},
	} {
		assert.Empty(t, c.unit(text, -1), name)
		for limit, kept := range c.kept {
			assert.Equal(t, kept, c.unit(text, limit), "%d %s", limit, name)
		}
	}
}

func TestOnlyACutIsMarked(t *testing.T) {
	assert.Equal(t, "가나다", Cut("가나다", 3, Runes, "…"))
	assert.Equal(t, "가나…", Cut("가나다", 2, Runes, "…"))
	assert.Equal(t, "가나다라마", Middle("가나다라마", 5, 1, 2, "…"))
	assert.Equal(t, "가…라마", Middle("가나다라마", 4, 1, 2, "…"))
}
