package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/team"
)

const couponSession = "0d5e41aa-7c1f-4b7e-9a53-1f0c2b6d8e90"

func chatTurn(id, session, prompt string, replies ...string) *entry.Entry {
	return &entry.Entry{ID: id, Agent: "claude", Session: session, Branch: "main", Prompts: []string{prompt}, Replies: replies}
}

// recordCoupons stores a session of three turns, and between them another.
func recordCoupons(u user) {
	work := chatTurn("b000000000000002", couponSession, "Make coupons expire", "Let me look.", "Now the edit:", "Running the tests.", strings.Repeat("They last 30 days. ", 8))
	work.Branch, work.Files = "coupons", []entry.File{{Path: "coupon.go", Change: entry.Modified, Added: 12, Removed: 1}}
	work.Commits = []entry.Commit{{Hash: "fcba40b", Subject: "Expire coupons"}}
	u.recordInShop(chatTurn("a000000000000001", couponSession, "hi", "Hello! How can I help?"), work,
		chatTurn("c000000000000003", "77aa", "Speed up the cart", "It is quick."),
		chatTurn("d000000000000004", couponSession, "what about gift cards?\x1b[2J", "They never expire."))
}

func TestSessionsAreListedWhole(t *testing.T) {
	bothWays(t, func(t *testing.T, u user) {
		assert.Contains(t, u.TryDiary("sessions").Stderr, "No sessions")
		recordCoupons(u)
		assert.JSONEq(t, `{"session":"`+couponSession+`","title":"Make coupons expire","agent":"claude","member":"alice","project":"shop","branch":"main",
			"time":"2025-07-01T12:01:00Z","end":"2025-07-01T12:04:00Z","entries":3,"commits":1,"lines_added":12,"lines_removed":1,
			"cost":0,"unpriced":[],"at_least":false,"rough":false}`, u.Diary("sessions", "--json", "-n", "1"))
		assert.Equal(t, `Tuesday, 1 July 2025
  0d5e41aa  12:04  Make coupons expire  +12 −1
                   shop · claude · 3 turns · 1 commit · main
  77aa      12:03  Speed up the cart
                   shop · claude · 1 turn · main`, u.Diary("sessions"))
		assert.Regexp(t, `(?s)12:02.*3 turns · 1 commit · coupons.*whole sessions`, u.Diary("sessions", "--branch", "coupons"))

		u.Diary("delete", "b000", "--purge", "--yes")
		assert.NotContains(t, u.Diary("sessions")+u.Diary("show", "0d5e")+u.Diary("show", "d000", "--json"), "coupons")
	})
}

func TestShowSession(t *testing.T) {
	u := newUser(t, "Alice")
	recordCoupons(u)
	text := u.Diary("show", "0d5e")
	assert.Regexp(t, `(?s)^Make coupons expire\n.*main, coupons.*── a0000000.*│ hi\n.*── b0000000  12:02:00  coupons.*│ They last 30 days.*`+
		`3 remarks between calls.*coupon\.go.*fcba40b Expire coupons.*── d0000000.*│ They never expire`, text)
	for _, absent := range []string{"Let me look", "cart", "\x1b"} {
		assert.NotContains(t, text, absent)
	}
	assert.Contains(t, u.Diary("show", "0d5e", "--steps"), "Let me look")
	whole := jsonValue[struct {
		session.Summary
		Turns []index.Item
	}](t, u.Diary("show", couponSession, "--json"))
	assert.Equal(t, []any{"Make coupons expire", 3, 3}, []any{whole.Title, whole.Entries, len(whole.Turns)})
	assert.Equal(t, 2, u.TryDiary("show", "0d5e", "--history").Exit)
	assert.Contains(t, u.TryDiary("show", "ffff").Stderr, "no such entry or session")

	assert.Regexp(t, `Before +a0000000 .*\n +After +d0000000 +what about gift.*\n +Whole +0d5e41aa +Make coupons expire$`, u.Diary("show", "b000"))
	assert.Subset(t, jsonValue[map[string]any](t, u.Diary("show", "b000", "--json")),
		map[string]any{"previous_turn": "a000000000000001", "next_turn": "d000000000000004", "session_title": "Make coupons expire"})
	assert.Equal(t, "d000000000000004", jsonValue[index.Item](t, u.Diary("show", "--session", "0d5e", "--json")).ID)
}

func TestAConversationKeepsTheOrderOfItsSteps(t *testing.T) {
	u := newUser(t, "Alice")
	e := chatTurn("", "s-1", "Add a queue", "It is in.")
	e.Steps = []entry.Step{
		{Type: entry.StepPrompt, Text: "Add a queue"}, {Type: entry.StepQuestion, Text: "Which store?", Answer: "SQLite"},
		{Type: entry.StepCommand, Command: "make", Output: "built it"}, {Type: entry.StepReply, Text: "It is in."},
	}
	u.record(e)
	assert.Regexp(t, `(?s)Prompt.*Add a queue.*Question.*Which store.*Answer.*SQLite.*Reply.*It is in`, u.Diary("show", "s-1"))
	assert.NotContains(t, u.Diary("show", "s-1")+u.Diary("show", "s-1", "--json"), "built it")
	assert.Contains(t, u.Diary("show", "s-1", "--steps"), "built it")
	assert.Contains(t, u.Diary("show", "s-1", "--steps", "--json"), "built it")
}

func TestAnIDThatStartsAnEntryAndASession(t *testing.T) {
	u := newUser(t, "Alice")
	u.record(chatTurn("abc1000000000000", "abc9-one", "Add coupons"), chatTurn("1000000000000000", "abc9-two", "Speed up the cart"),
		chatTurn("2000000000000000", "abc1", "Rename the tenant"))
	both := u.TryDiary("show", "abc10")
	assert.Contains(t, both.Stdout, "abc1000000000000 · turn")
	assert.Contains(t, u.Diary("show", "abc1"), "abc1 · session", "a whole id wins")
	assert.Regexp(t, `several sessions(?s:.*)abc9-two(?s:.*)abc9-one`, u.TryDiary("show", "abc9").Stderr)

	u.record(chatTurn("3000000000000000", "10-later", "Drop the cache"))
	both = u.TryDiary("show", "10")
	assert.Contains(t, both.Stdout, "1000000000000000 · turn")
	assert.Contains(t, both.Stderr, "git diary show 10-later")
}

func TestSessionsThatContinueAreLinkedBothWays(t *testing.T) {
	u := newUser(t, "Alice")
	recordCoupons(u)
	sequel := chatTurn("e000000000000005", "5b1d07c2-new", "Now the gift cards")
	sequel.Continues = couponSession
	u.recordInShop(sequel)
	listed := jsonLines[session.Summary](t, u.Diary("sessions", "--json"))
	assert.Equal(t, []any{couponSession, []string{"5b1d07c2-new"}}, []any{listed[0].Continues, listed[1].ContinuedIn})
	assert.Regexp(t, `(?s)continues 0d5e41aa.*continued in 5b1d07c2`, u.Diary("sessions"))
	assert.Regexp(t, `Continued in +5b1d07c2-new`, u.Diary("show", "0d5e"))
	assert.Regexp(t, `Continues +`+couponSession, u.Diary("show", "5b1d"))
	assert.Regexp(t, `Continues +0d5e41aa`, u.Diary("show", "e000"))

	u.Diary("delete", "e000", "--yes")
	assert.NotContains(t, u.Diary("sessions"), "5b1d")
}

func TestMembersNeverShareASession(t *testing.T) {
	alice := newUser(t, "Alice")
	_, err := alice.shelf.Create(t.Context(), diary.Plan{Name: "acme", Settings: team.Settings{Signed: true, Team: true}})
	require.NoError(t, err)
	alice.record(chatTurn("", "both", "Add coupons"))
	for _, name := range []string{"bob", "carol"} {
		u := newUser(t, name)
		u.record(chatTurn("", "both", "Words of "+name), chatTurn("", "theirs", "More words of "+name))
		alice.Diary("git", "--diary", "acme", "fetch", "-q", u.Diary("path"), "refs/heads/log/"+name+":refs/heads/log/"+name)
	}
	listed := jsonLines[session.Summary](t, alice.Diary("sessions", "--session", "both", "--json"))
	assert.ElementsMatch(t, []string{"alice", "bob", "carol"}, lists.Map(listed, func(s session.Summary) string { return s.Member }))
	assert.Regexp(t, `Words of bob\n +bob · `, alice.Diary("sessions"))
	assert.NotContains(t, alice.Diary("show", "both"), "Words")
	assert.Contains(t, alice.TryDiary("show", "theirs").Stderr, "--member")
	bobs := alice.Diary("show", "theirs", "--member", "bob")
	assert.Contains(t, bobs, "More words of bob")
	assert.NotContains(t, bobs, "carol")
}

func TestAJournalEndsItsSession(t *testing.T) {
	u := newUser(t, "Alice")
	first, failed := chatTurn("", "chat", "Add coupons", "Done."), chatTurn("", "chat", "Make them expire")
	failed.Errors = []string{"API Error: overloaded"}
	u.record(first, &entry.Entry{Kind: entry.KindJournal, Session: "chat", Text: "Looking back"}, failed,
		&entry.Entry{Kind: entry.KindReflection, Session: "chat", Text: "Between us", Fields: map[string]any{"private": true}},
		&entry.Entry{Kind: entry.KindJournal, Session: "lone", Text: "All that is left"})
	assert.Regexp(t, `(?s)Add coupons.*Make them expire.*overloaded.*Looking back`, u.Diary("show", "chat"))
	assert.NotContains(t, u.Diary("show", "chat")+u.Diary("show", "chat", "--json"), "Between us")
	assert.Contains(t, u.Diary("show", "chat", "--private"), "Between us")
	assert.Contains(t, u.Diary("show", "lone"), "All that is left")
}

func TestAnImportKeepsNothingOfAnEntrysNeighbours(t *testing.T) {
	u, other := newUser(t, "Alice"), newUser(t, "Alice")
	recordCoupons(u)
	other.Write("turn.jsonl", u.Diary("show", "d000", "--json"))
	other.Diary("import", "turn.jsonl")
	assert.Empty(t, jsonValue[index.Item](t, other.Diary("log", "--json")).Fields)
}
