package diary

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEntryOfALongLogIsFoundByItsID(t *testing.T) {
	s := newScene(t, false)
	drafts := make([]Draft, manyStarts)
	for i := range drafts {
		drafts[i] = s.turn(fmt.Sprint(i), "shop", "Go")
	}
	s.record(drafts...)
	otherwise := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	anchor := func(draft Draft) time.Time {
		holdings, err := s.Reader.Holdings(s.Context())
		require.NoError(t, err)
		start, err := holdings.Anchor(draft.Entry.ID, otherwise)
		require.NoError(t, err)
		return start
	}
	later, list := s.turn("later", "shop", "Go"), s.personal().file(startsFile)
	assert.Equal(t, otherwise, anchor(later))
	require.FileExists(t, list)

	s.record(later)
	assert.Equal(t, later.Entry.Time, anchor(later))
	assert.Equal(t, drafts[7].Entry.Time, anchor(drafts[7]))

	ofAnotherHistory := strings.Repeat("a", 40) + "\n" + later.Entry.ID + " 5\n"
	require.NoError(t, os.WriteFile(list, []byte(ofAnotherHistory), 0o600))
	assert.Equal(t, later.Entry.Time, anchor(later))
	assert.Equal(t, drafts[7].Entry.Time, anchor(drafts[7]))
}
