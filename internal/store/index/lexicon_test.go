package index

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func TestTheLexiconFollowsAmendsThroughItsMerges(t *testing.T) {
	s := newScene(t, false)
	random := rand.New(rand.NewPCG(1, 2))
	text := func(words int) string {
		var b strings.Builder
		for range words {
			fmt.Fprintf(&b, " w%d", int(random.ExpFloat64()*40))
		}
		return b.String() + " "
	}
	x, current := s.open(), map[int]*entry.Entry{}
	for round := range 40 {
		number := random.IntN(15)
		e := &entry.Entry{Kind: entry.KindNote, Title: fmt.Sprint("t", number), Text: text(400), Steps: []entry.Step{{Type: entry.StepTool, Output: text(200)}}}
		if old := current[number]; old != nil {
			e.ID, e.Time = old.ID, old.Time
		}
		current[number] = e
		s.record(e)
		_, err := x.Refresh(t.Context())
		require.NoError(t, err)

		phrase, word := text(2), text(1)
		var want []string
		for _, e := range current {
			if all := e.Text + "|" + e.Steps[0].Output; strings.Contains(all, phrase) && strings.Contains(all, word) {
				want = append(want, e.Title)
			}
		}
		require.ElementsMatch(t, want, s.found(x, `"`+phrase+`"`+word, Filter{Steps: true}), "round %d", round)
	}
	assert.Less(t, x.store.number("SELECT count(*) FROM segments"), int64(20))
	assert.Equal(t, int64(2), x.store.number("SELECT count(DISTINCT corpus) FROM segments"))
}

func TestTheWholeDiaryCompetes(t *testing.T) {
	s := newScene(t, false)
	entries := []*entry.Entry{{Title: "best", Text: "cache cache cache", Categories: []string{"many"}}, {Title: "rare", Text: "a cache, and much else", Branch: "rare"}}
	for i := range 2100 {
		entries = append(entries, &entry.Entry{Title: fmt.Sprint("t", i), Text: "the cache again", Categories: []string{"many"}})
	}
	entries = append(entries, &entry.Entry{Title: "outside", Text: "cache cache"})
	s.record(entries...)
	x := s.open()
	assert.Equal(t, []string{"best", "outside"}, s.found(x, "cache", Filter{Limit: 2}))
	assert.Equal(t, []string{"best", "t2099"}, s.found(x, "cache", Filter{Limit: 2, Category: "many"}))
	assert.Equal(t, []string{"rare"}, s.found(x, "cache", Filter{Limit: 2, Branch: "rare"}))
	assert.Len(t, s.found(x, `"the cache"`, Filter{}), 2100)
}

func TestAnEntryThatIsHiddenLaterIsFoundNoMore(t *testing.T) {
	s := newScene(t, false)
	imported := &entry.Entry{Title: "imported", Text: "coupon", Session: "s", Source: "agent-diary"}
	s.record(imported, &entry.Entry{Title: "another", Session: "t", Source: "agent-diary"})
	x := s.open()
	require.Equal(t, []string{"imported"}, s.found(x, "coupon", Filter{}))
	s.record(&entry.Entry{Title: "recorded", Text: "coupon", Session: "s", Time: imported.Time})
	s.refresh(x)
	assert.Equal(t, []string{"recorded"}, s.found(x, "coupon", Filter{}))
}

func TestOneSearchLeavesNothingToTheNext(t *testing.T) {
	s := newScene(t, false)
	s.record(
		&entry.Entry{Title: "Commit it", Prompts: []string{"Commit it"}, Text: "coupon coupon coupon coupon", Project: "shop", Branch: "a"},
		&entry.Entry{Title: "Decided", Kind: entry.KindNote, Text: "a coupon, among many other things that were said", Project: "bank", Branch: "b"},
	)
	x, other := s.open(), s.open()
	both := []string{"Decided", "Commit it"}
	for range 2 {
		assert.Equal(t, both, s.found(x, "coupon", Filter{Steps: true}))
		s.ask(x, "coupon one two three four five six seven eight nine ten eleven twelve", Filter{})
		s.ask(x, "when did we commit the coupon?", Filter{})
	}
	assert.Equal(t, both[:1], s.found(x, "coupon", Filter{Project: "bank"}))
	assert.Equal(t, both[1:], s.found(x, "coupon", Filter{Project: "shop"}))
	assert.Equal(t, both[1:], s.found(x, "coupon", Filter{Branch: "a"}))
	assert.Equal(t, both[:1], s.found(x, "coupon", Filter{Branch: "b"}))
	for i, writer := range []*Index{x, other} {
		s.record(&entry.Entry{Text: "coupon", Branch: "b"})
		s.refresh(writer)
		assert.Len(t, s.found(x, "coupon", Filter{Branch: "b"}), 2+i)
	}
}
