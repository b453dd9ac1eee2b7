//go:build unix

package app

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/exchange/importer"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func TestEntireNotesThatATurnStoodInAnotherProject(t *testing.T) {
	s := newShop(t)
	bank := s.In("..").Project("bank")
	s.checkpoint("Alice", "a", chat("a", 1, "Here?", "Yes.")+
		claudeTurn("a", 2, "/Users/alice/store/src", "Below?", "Yes.", "", "")+
		claudeTurn("a", 3, "/Users/alice/client", "At the client's?", "Yes.", "", ""))
	s.checkpoint("Alice", "b", claudeTurn("b", 4, bank.Dir, "At the bank?", "Yes.", bank.Dir+"/vault.py", "x"))
	s.checkpoint("Alice", "c", claudeTurn("c", 5, s.Dir, "In this clone?", "Yes.", "", ""))
	s.take(importer.Options{})
	require.Equal(t, []string{"", "", "/Users/alice/client", "~/bank", ""}, lists.Map(s.turns(), func(item index.Item) string { return item.CwdOrigin }))
	require.Equal(t, "~/bank", s.turns()[3].Files[0].Origin)
}
