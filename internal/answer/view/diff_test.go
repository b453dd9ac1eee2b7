package view_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/term"
)

func diff(t *testing.T, before, after string, color bool) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, view.WordDiff(&out, before, after, term.Style{Color: color}))
	return out.String()
}

func TestWordDiff(t *testing.T) {
	assert.Empty(t, diff(t, "same", "same", false))
	assert.Equal(t, "the [-cat-]{+cart+} sat\n", diff(t, "the cat sat", "the cart sat", false))
	assert.Equal(t, "a [-b c-]{+x y+} d\n", diff(t, "a b c d", "a x y d", false))
	assert.Equal(t, "{+새 글␛[2J+}\n", diff(t, "", "새 글\x1b[2J", false))
	assert.Equal(t, "a \x1b[31mb\x1b[39m\x1b[32mc\x1b[39m\n", diff(t, "a b", "a c", true))
	assert.Equal(t, "a[- -]{+  +}b\n", term.Clean(diff(t, "a b", "a  b", true)))
}

func TestWordDiffKeepsALittleContext(t *testing.T) {
	// There are more distinct words here than characters below the surrogates.
	var text strings.Builder
	for i := range 60000 {
		fmt.Fprint(&text, " ", i)
	}
	after := strings.NewReplacer(" 20 ", " x ", " 56000 ", " y ").Replace(text.String())
	assert.Equal(t, "… 12 13 14 15 16 17 18 19 [-20-]{+x+} 21 22 23 24 25 26 27 28\n…\n"+
		"55992 55993 55994 55995 55996 55997 55998 55999 [-56000-]{+y+} 56001 56002 56003 56004 56005 56006 56007 56008 …\n",
		diff(t, text.String(), after, false))
}

func TestWordDiffHoldsBothTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		words := "start"
		for range random.IntN(8) {
			words += []string{" a", " b", "  c", "\n가"}[random.IntN(4)]
		}
		return words
	}
	marks := regexp.MustCompile(`(?s)\[-(.*?)-\]|\{\+(.*?)\+\}`)
	for range 2000 {
		if before, after := text(), text(); before != after {
			out := diff(t, before, after, false)
			require.Equal(t, before+"\n", marks.ReplaceAllString(out, "$1"))
			require.Equal(t, after+"\n", marks.ReplaceAllString(out, "$2"))
		}
	}
}
