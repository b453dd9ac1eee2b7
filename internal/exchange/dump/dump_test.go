package dump

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

func TestLinesThatWereOnlySeenAreNotCounted(t *testing.T) {
	item := index.Item{Entry: &entry.Entry{Files: []entry.File{
		{Path: "own.go", Added: 3, Removed: 1}, {Path: "seen.go", Added: 10, Removed: 4, Seen: true},
	}}}
	var out strings.Builder
	require.NoError(t, writeCSV(&out, func(yield func(index.Item, error) bool) { yield(item, nil) }))
	rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	require.NoError(t, err)
	at := slices.Index(rows[0], "lines_added")
	assert.Equal(t, []string{"3", "1"}, rows[1][at:at+2])
}
