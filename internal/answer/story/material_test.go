package story

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/answer/why"
)

func (w *world) read(target string) *Story {
	d := w.diary()
	answer, err := why.Ask(w.t.Context(), d, w.Dir, target)
	require.NoError(w.t, err)
	s, err := Read(w.t.Context(), d, w.Dir, answer, view.Options{})
	require.NoError(w.t, err)
	return s
}

func TestMaterialHoldsNothingPrivate(t *testing.T) {
	w := newWorld(t)
	ledger := w.turn("Audit the ledger", "Done.")
	ledger.Project, ledger.Origin, ledger.Session = "bigbank", "example.com/acme/bigbank", "s-0"
	w.fork()
	first := w.turn("Give a discount in "+w.Path("cart.go")+", as ~/clients/acme/offer.pdf and session s-1 say\n```\npasted log\n```",
		"Prices fall by a tenth.\n```\nquoted code\n```", discount, commit("Discount from "+w.Home+"/notes"))
	first.Steps = []entry.Step{{Type: entry.StepCommand, Command: "go test", Output: "printed output"}}
	w.turn("How does bigbank round?", "Down, because of their lawsuit.")
	w.turn("Add a tax", "Done.", tax, commit("Tax"))
	text := strings.Join(w.read("main..HEAD").Material(nil), "\n")
	assert.Contains(t, text, "The user: Give a discount in cart.go, as …/offer.pdf and session … say\nThe agent: Prices fall by a tenth.")
	for _, private := range []string{w.Home, "clients", "s-1", "bank", "lawsuit", "printed", "pasted", "quoted", "go test"} {
		assert.NotContains(t, text, private)
	}
}

func TestMaterialIsNotCutAtTheFold(t *testing.T) {
	w := newWorld(t)
	w.fork()
	const turns = 90
	for i := range turns {
		w.turn(fmt.Sprintf("Weigh option %d of the discount %s", i, strings.Repeat("with care ", 9)), fmt.Sprintf("Option %d is dear, because it needs a table.", i))
	}
	w.turn("Give the discount", "Done.", discount, commit("Discount"))
	s := w.read("main..HEAD")
	var plain strings.Builder
	require.NoError(t, s.Write(&plain, nil))
	require.Contains(t, plain.String(), " more\n")
	text := strings.Join(s.Material(nil), "\n")
	for i := range turns {
		assert.Contains(t, text, fmt.Sprintf("Option %d is dear", i))
	}
}

func TestMaterialQuotesNoWithheldTurn(t *testing.T) {
	w := newWorld(t)
	w.fork()
	w.turn("Make it fast", "I put the prices in Redis.", cache)
	w.turn("revert that, the merger forbids it", "Done.", run("rm cache.go"), discount, commit("Prepare the merger"))
	w.turn("Add a tax", "Done.", tax, commit("Tax"))
	s := w.read("main..HEAD")
	turns := s.Turns()
	require.Contains(t, strings.Join(s.Material(nil), "\n"), "after “revert that, the merger")
	text := strings.Join(s.Material(map[string]bool{turns[1].ID: true}), "\n")
	assert.Contains(t, text, "Dropped: I put the prices in Redis")
	assert.NotContains(t, text, "merger")
	assert.Empty(t, s.Material(map[string]bool{turns[0].ID: true, turns[1].ID: true, turns[2].ID: true}))
}
