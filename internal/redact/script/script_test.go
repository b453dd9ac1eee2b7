package script

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// checkRanges holds that all that is said of a text lies within it.
func checkRanges(t *testing.T, text string, list []Pipeline) {
	t.Helper()
	for _, pipeline := range list {
		for _, c := range pipeline {
			var ranges []Range
			for _, w := range c.Args {
				ranges = append(ranges, w.Range)
				checkRanges(t, text, w.Script)
			}
			for _, d := range c.Documents {
				ranges = append(append(ranges, d.Range), d.Whole...)
				checkRanges(t, text, d.Script)
			}
			for _, r := range ranges {
				require.True(t, 0 <= r.Start && r.Start <= r.End && r.End <= len(text), "%v in %q", r, text)
			}
			checkRanges(t, text, c.Script)
		}
	}
}

func TestAnyTextIsRead(t *testing.T) {
	pieces := append(strings.Split("\"'`\\$(){}<>&|;#=12ab \n\x00", ""), "sh -c ", "ssh h ", "eval ", "sudo ", "<<E", "<<<", "\nE\n", "$(", "${", " \"a b", "bash ")
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100000 {
		var text strings.Builder
		for range rng.IntN(14) {
			text.WriteString(pieces[rng.IntN(len(pieces))])
		}
		checkRanges(t, text.String(), Read(text.String()))
	}
	for _, piece := range pieces {
		text := strings.Repeat(piece, 5000)
		checkRanges(t, text, Read(text))
	}
}
