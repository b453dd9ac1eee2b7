package index

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func TestWhatIsLeftOutHasNoSayInASpelling(t *testing.T) {
	s := newScene(t, false)
	ours, theirs := said("b1", "1", "Put PgBouncer before the ledger", "Done."), said("b2", "2", "Ask pgbounser about the hedgerow, the hedge and the wedged", "Done.")
	ours.Project, theirs.Project = "shop", "bank"
	s.record(ours, theirs, &entry.Entry{Kind: entry.KindMemory, Text: "a hedger"})
	x := s.open()
	for _, word := range []string{"pgbounsr", "hedger"} {
		assert.Equal(t, []string{"b1"}, branches(s.ask(x, word, Filter{Project: "shop"})), word)
	}
}
