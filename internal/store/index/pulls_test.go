package index

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func TestEntriesAreChosenByTheirPullRequest(t *testing.T) {
	s := newScene(t, false)
	const seven, elsewhere = "https://example.com/acme/shop/pull/7", "https://example.com/bank/ledger/pull/70"
	linked := &entry.Entry{Title: "linked", Project: "shop", Origin: "example.com/acme/shop", Pulls: []string{seven, elsewhere}}
	s.record(linked,
		&entry.Entry{Title: "in steps", Steps: []entry.Step{{Type: entry.StepCommand, Command: "gh pr create --fill", Output: seven}}},
		&entry.Entry{Title: "mentioned", Prompts: []string{seven}})
	x := s.open()
	assert.Equal(t, []string{"in steps", "linked"}, s.titles(x, Filter{Pull: 7}))
	assert.Equal(t, []string{seven}, s.rows(x, Filter{Project: "shop", HandedOn: true})[0].Pulls)

	linked.Pulls = nil
	s.record(linked)
	s.refresh(x)
	assert.Empty(t, s.titles(x, Filter{Pull: 70}))
}
