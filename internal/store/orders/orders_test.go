package orders_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/orders"
)

var noon = time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC)

func rule(value string, at time.Time, ended bool) string {
	return orders.Order{Kind: orders.Rule, At: at, Setting: "redact.word", Value: value, Ended: ended}.Line()
}

func TestMachinesAgreeInWhateverOrderTheyLearn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for range 60 { // with many ties
		lines = append(lines, rule(fmt.Sprint("word", random.IntN(8)), noon.Add(time.Duration(random.IntN(3))), random.IntN(2) == 0))
	}
	want := orders.New("").With(lines...).Rules()
	require.Len(t, want, 8)
	for range 20 {
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		assert.Equal(t, want, orders.New("").With(lines[:40]...).With(lines[20:]...).Rules())
	}
}

func TestAnOrderReplacesOneFromAClockThatIsAhead(t *testing.T) {
	book := orders.New(rule("falcon", time.Now().Add(time.Hour), false))
	assert.True(t, book.With(rule("falcon", orders.After(book.Rules()[0]), true)).Rules()[0].Ended)
}

func TestWritersAtOnceLoseNoOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "orders")
	var writers sync.WaitGroup
	for i := range 16 {
		writers.Go(func() {
			assert.NoError(t, orders.Add(t.Context(), path, rule(fmt.Sprint(i), noon, false), rule("everyone's", noon, false)))
		})
	}
	writers.Wait()
	assert.Len(t, orders.Read(path).Lines(), 17)
}

func TestRepairDropsWhatIsDamagedAndKeepsALaterReleasesOrder(t *testing.T) {
	path, later := filepath.Join(t.TempDir(), "orders"), `{"kind":"seal"}`
	text := rule("falcon", noon, false) + "\r\n" + `{"kind":"purge","id":"short"}` + "\n" + later + "\n" + `{"kind":"rule","value":"osp`
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(t, orders.Add(t.Context(), path, rule("heron", noon, false)))
	book := orders.Read(path)
	require.Error(t, book.Unread)
	assert.NotContains(t, book.Unread.Error(), "osp")
	assert.Len(t, book.Rules(), 2, "the others hold")

	require.NoError(t, orders.DropDamaged(t.Context(), path))
	book = orders.Read(path)
	require.ErrorIs(t, book.Unread, orders.ErrUnknownKind)
	assert.Equal(t, []string{rule("falcon", noon, false), later, rule("heron", noon, false)}, book.Lines())
}

func TestAllIsNewToWhoeverKnewAnotherBook(t *testing.T) {
	first, second, third := rule("a", noon, false), rule("b", noon, false), rule("c", noon, false)
	known := orders.New("").With(first)
	assert.Equal(t, []string{second}, known.With(second).Since(known.Edition()).Lines())
	assert.Equal(t, []string{third, second}, orders.New("").With(third, second).Since(known.Edition()).Lines())
}

func TestWhatAnErasedTurnTakesAlong(t *testing.T) {
	turn := &entry.Entry{ID: entry.NewID(), Kind: entry.KindTurn, Session: "s1", Title: "Feed the aardvark", Time: noon, End: noon.Add(time.Minute)}
	purge, hour := orders.About(orders.Purge, turn), time.Hour
	assert.NotRegexp(t, "aardvark|s1", purge.Line())
	for name, scene := range map[string]struct {
		entry.Entry
		goes bool
	}{
		"the next turn":             {entry.Entry{Kind: entry.KindTurn, Session: "s1", Time: noon.Add(time.Second)}, false},
		"a tool's copy":             {entry.Entry{Kind: entry.KindTurn, Session: "s1", Source: "tool", Time: noon.Add(time.Minute)}, true},
		"a copy in the wrong zone":  {entry.Entry{Kind: entry.KindTurn, Session: "s1", Source: "tool", Time: noon.Add(hour), Title: turn.Title}, true},
		"a copy of a later turn":    {entry.Entry{Kind: entry.KindTurn, Session: "s1", Source: "tool", Time: noon.Add(hour), Title: "Other"}, false},
		"its session's journal":     {entry.Entry{Kind: entry.KindJournal, Session: "s1", End: noon.Add(hour)}, true},
		"a journal from before it":  {entry.Entry{Kind: entry.KindJournal, Session: "s1", End: noon.Add(-hour)}, false},
		"a journal made without it": {entry.Entry{Kind: entry.KindJournal, Session: "s1", Fields: map[string]any{"without": []any{turn.ID}}}, false},
		"another session's journal": {entry.Entry{Kind: entry.KindJournal, Session: "s2"}, false},
		"a memory that it changed":  {entry.Entry{Kind: entry.KindMemory, Session: "s2", Fields: map[string]any{"updated_by": "s1"}}, true},
	} {
		scene.ID = entry.NewID()
		assert.Equal(t, scene.goes, orders.New(purge.Line()).Against(&scene.Entry) != nil, name)
	}
}
