package index

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// said is a turn that is known by its branch, since its title is made anew.
func said(name, session, prompt, reply string) *entry.Entry {
	return &entry.Entry{Branch: name, Session: session, Agent: "claude", Prompts: []string{prompt}, Replies: []string{reply}}
}

func editing(e *entry.Entry) *entry.Entry {
	e.Files = changes("a.go")
	return e
}

func branches(hits []Hit) []string {
	return lists.Map(hits, func(hit Hit) string { return hit.Item.Branch })
}

func (s *scene) ask(x *Index, question string, f Filter) []Hit {
	s.Helper()
	f.Steps = true
	hits, err := x.Ask(s.Context(), question, time.Date(2026, 7, 15, 12, 0, 0, 0, time.Local), f)
	require.NoError(s, err)
	return hits
}

func TestAQuestionFindsOtherWordsThanItsOwn(t *testing.T) {
	s := newScene(t, false)
	ran := said("b7", "7", "try again", "It is up.")
	ran.Steps = []entry.Step{{Type: entry.StepCommand, Command: "up", Output: "applying fax_confirmation"}}
	s.record(
		said("b1", "1", "The thumbnails are cached for ever", "They expire now."),
		said("b2", "2", "Put PgBouncer in front", "I wrote its unit."),
		said("b3", "3", "Call parseHTTPRequest only once", "It is memoized."),
		said("b4", "4", "The ratelimit is too strict", "Doubled it."),
		said("b5", "5", "할인 함수를 추가해줘", "추가했습니다."),
		said("b6", "6", "Remove the banner", "It is gone."),
		ran,
		said("b8", "8", "Send a confirmation by mail, not by fax", "It is sent."),
		said("b9", "9", "to be or not to be", "A line."),
	)
	x := s.open()
	for question, want := range map[string]string{
		"why were we caching a thumbnail, and who wanted zebras?": "b1", "when did we add pgbouncr": "b2", "gpbouncer": "b2", "who writes units": "b2",
		"parse request": "b3", "rate limit": "b4", "thumb*": "b1", "할인은 어떻게 했지": "b5", "what did we delete": "b6", "fax_confirmation": "b7",
		"fax confirmation mail": "b8", "to be or not": "b9",
	} {
		if hits := s.ask(x, question, Filter{}); assert.NotEmpty(t, hits, question) {
			assert.Equal(t, want, hits[0].Item.Branch, question)
			assert.NotEmpty(t, hits[0].Excerpt.Matches, question)
		}
	}
	assert.Equal(t, "output", s.ask(x, "fax_confirmation", Filter{})[0].Excerpt.Field)
	assert.Empty(t, s.ask(x, "what did the zebra do?", Filter{}), "words that any text has are no match")
	assert.Empty(t, s.ask(x, "pgbouncr", Filter{Branch: "b1"}))
}

func TestASessionSpeaksForItsTurns(t *testing.T) {
	s := newScene(t, false)
	s.record(
		said("b1", "1", "Look at the invoice", "Seen."), said("b2", "1", "It times out", "So it does."),
		said("b3", "2", "Look at the avatar", "Seen."), said("b4", "2", "It times out", "So it does."),
		said("b5", "3", "Look at the invoice", "Seen."), said("b6", "3", "It is blue", "So it is."),
	)
	assert.Equal(t, "1", s.ask(s.open(), "invoice times out", Filter{})[0].Item.Session)
}

func TestCloseWordsBeatScatteredOnes(t *testing.T) {
	s := newScene(t, false)
	filler := strings.Repeat(" etc", 40)
	s.record(said("b1", "1", "Explain the outage to me", "connection pool"+filler), said("b2", "2", "Explain the outage to me", "connection"+filler+" pool"))
	assert.Equal(t, []string{"b1", "b2"}, branches(s.ask(s.open(), "connection pool", Filter{})))
}

func TestDatesInWords(t *testing.T) {
	s := newScene(t, false)
	for name, day := range map[string]string{"b1": "2025-03-04", "b2": "2026-03-20", "b3": "2026-05-02", "b4": "2026-07-14"} {
		e := said(name, name, "Tune the index", "Tuned.")
		e.Time, _ = time.ParseInLocation(time.DateTime, day+" 12:00:00", time.Local)
		s.record(e)
	}
	x := s.open()
	for question, want := range map[string]string{
		"index": "b4", "the index in March": "b2", "index in March 2025": "b1", "index on 30 April 2026": "b3", "index two months ago": "b3", "index in 2019": "b4",
	} {
		assert.Equal(t, want, s.ask(x, question, Filter{})[0].Item.Branch, question)
	}
	assert.Equal(t, []string{"b4"}, branches(s.ask(x, "what did I do yesterday?", Filter{})))
}

func TestDecisionsAndFixesComeBeforeChores(t *testing.T) {
	s := newScene(t, false)
	long := " There is more to say about it, on load, on cost and on who will look after it."
	s.record(
		said("advice", "1", "Carts vanish at each deploy", "Keep them in redis."+long), editing(said("assent", "1", "yes", "Done.")),
		editing(said("fix", "2", "Fix the crash at start", "The root cause was a closed redis socket."+long)),
		editing(said("errand", "3", "Show the redis host on the status page", "It shows redis.")),
		editing(said("bump", "4", "bump redis", "Bumped redis.")),
		said("commit", "5", "commit the redis change", "Committed the redis change."),
	)
	x := s.open()
	exact, err := x.Search(t.Context(), "redis", Filter{})
	require.NoError(t, err)
	for _, got := range [][]string{branches(exact), branches(s.ask(x, "redis", Filter{}))} {
		require.Len(t, got, 5)
		assert.ElementsMatch(t, []string{"advice", "fix"}, got[:2])
		assert.Equal(t, "errand", got[2])
	}
}

func TestAQuestionFindsAChoreThatItAsksFor(t *testing.T) {
	s := newScene(t, false)
	s.record(
		editing(said("chore", "1", "Bump the chart", "Staging, preview, canary and production have its latest version, with both sidecars.")),
		editing(said("fix", "2", "Mend the chart", "The root cause: staging, preview, canary and production had a bad version.")),
	)
	s.recordMany(20)
	x := s.open()
	for question, want := range map[string]string{
		"chart": "fix", "when did we bump the chart?": "chore", "latest chart version with sidecars on production, canary and staging": "chore",
	} {
		assert.Equal(t, want, s.ask(x, question, Filter{})[0].Item.Branch, question)
	}
}

func TestAPassingMentionGivesWayToOtherSessions(t *testing.T) {
	s := newScene(t, false)
	s.record(
		said("best", "1", "Where is the refund of a voucher booked in the ledger?", "There."), said("aside", "1", "Is the ledger big?", "No."),
		said("other", "2", "Can a voucher have a refund?", "No."),
	)
	s.recordMany(20)
	assert.Equal(t, []string{"best", "other", "aside"}, branches(s.ask(s.open(), "refund voucher booked ledger", Filter{})))
}

func TestOneSessionLeavesRoomForOthers(t *testing.T) {
	s := newScene(t, false)
	s.record(said("other", "2", "Is the coupon valid on a day when the shop is shut?", "No."))
	for i := range 6 {
		s.record(said(fmt.Sprint("b", i), "1", "coupon", "The coupon."))
	}
	x := s.open()
	all, err := x.Search(t.Context(), "coupon", Filter{})
	require.NoError(t, err)
	assert.Equal(t, []string{"b5", "b4", "b3", "other", "b2", "b1", "b0"}, branches(all))
	assert.Equal(t, [][]string{{"b5", "b4", "b3", "b2", "b1", "b0"}, {"other"}}, lists.Map(BySession(all), branches))
	page, err := x.Search(t.Context(), "coupon", Filter{Offset: 3, Limit: 2})
	require.NoError(t, err)
	assert.Equal(t, []string{"other", "b2"}, branches(page))
}

func TestAnyTextIsAQuestion(t *testing.T) {
	s := newScene(t, false)
	x := s.open()
	assert.Empty(t, s.ask(x, "anything yesterday", Filter{}), "in an empty diary")
	s.record(said("b1", "1", "fooBar 한글 é c++ => x", "ال"))
	x = s.open()
	piece := rapid.OneOf(rapid.StringN(1, 4, -1), rapid.SampledFrom([]string{
		`"`, "*", " ", "_", "=>", "May ", "2026", "yesterday", "fooBar", "c++", "한", "글", "é", "\u0301", "ال", "ה", "ـ", "\xff", "\x00", "the ", "yyyy",
	}))
	for seed := range 1000 {
		s.ask(x, strings.Join(rapid.SliceOfN(piece, 1, 8).Example(seed), ""), Filter{Limit: 3})
	}
	assert.Len(t, s.ask(x, "=>", Filter{}), 1)
	_, err := x.Ask(t.Context(), strings.Repeat("word ", maxQueryWords+1), time.Now(), Filter{})
	assert.ErrorIs(t, err, ErrLongQuery)
}
