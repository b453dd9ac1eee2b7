package jsonl

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func scanOne(t *testing.T, text string) (record Value, bad bool) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "long.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(text+"\n"), 0o600))
	require.NoError(t, Scan(path, 0, func(line *Line) bool {
		require.EqualValues(t, len(text), line.End)
		record, bad = line.Clone(), line.Bad
		return true
	}))
	return record, bad
}

func TestLongStringKeepsBothEnds(t *testing.T) {
	t.Parallel()
	notice := regexp.MustCompile(`\n\[… \d+ bytes cut …\]\n`)
	for shift, unit := range []string{"x", "한", `\u0000`, `\\\"`, `a\n`, `\\u00`} {
		long := `"first` + strings.Repeat(".", shift) + strings.Repeat(unit, (MaxString+3*tailSize)/len(unit)) + `last"`
		record, bad := scanOne(t, `{"long":`+long+`,"after":"kept"}`)
		require.False(t, bad)
		require.True(t, record.Get("after").Is("kept"))
		var whole string
		require.NoError(t, json.Unmarshal([]byte(long), &whole))
		text := record.Get("long").Text()
		require.True(t, IsCut(text), unit)
		at := strings.Index(text, "\n[…")
		head, tail := text[:at], text[at+len(notice.FindString(text[at:])):]
		require.True(t, strings.HasPrefix(whole, head) && strings.HasSuffix(whole, tail), unit)
		require.Greater(t, min(len(head), len(tail)), tailSize/7, unit)
	}
}

func TestCrowdedLineLosesItemsButNoMember(t *testing.T) {
	t.Parallel()
	record, bad := scanOne(t, `{"patch":{"lines":[`+strings.Repeat(`"+]",`, maxValues)+`["end"]],"done":true},"after":"kept"}`)
	require.True(t, bad)
	require.True(t, record.Get("patch").Get("done").Bool())
	require.True(t, record.Get("after").Is("kept"))
}

func TestPiecesOfAnySizeMakeTheSameLine(t *testing.T) {
	t.Parallel()
	text := []byte(`{"a":"\\","b":["\"","\\\"",{"c":"\\\\"}],"":"}\u0022"}`)
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		var line longLine
		for piece := range slices.Chunk(text, 1+random.IntN(9)) {
			line.add(piece)
		}
		require.Equal(t, text, line.text)
		require.False(t, line.quotes.inside)
		require.Empty(t, line.open)
	}
}
