package reason

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func said(prompt string, replies ...string) *entry.Entry {
	return &entry.Entry{Prompts: []string{prompt}, Replies: replies}
}

func wrote(prompt string, replies ...string) *entry.Entry {
	e := said(prompt, replies...)
	e.Files = []entry.File{{Path: "net/client.go", Change: entry.Modified, Added: 1}}
	return e
}

// record stores sessions, and returns their index.
func record(t *testing.T, sessions map[string][]*entry.Entry) *index.Index {
	paths, err := config.Locate(t.TempDir())
	require.NoError(t, err)
	cfg, err := config.Load(paths)
	require.NoError(t, err)
	shelf := diary.Open(cfg, diary.Options{Version: "test"})
	t.Cleanup(shelf.Close)
	_, err = shelf.Create(t.Context(), diary.Plan{Name: diary.Personal, Member: "dev"})
	require.NoError(t, err)
	var drafts []diary.Draft
	for name, turns := range sessions {
		for i, e := range turns {
			e.ID, e.Kind, e.Agent, e.Session, e.Time = entry.NewID(), entry.KindTurn, "claude", name, time.Date(2026, 7, 1, 9, i, 0, 0, time.UTC)
			if e.Project == "" {
				e.Project = "shop"
			}
			e.Origin = "example.com/acme/" + e.Project
			drafts = append(drafts, diary.Draft{Entry: e})
		}
	}
	_, err = diary.NewRecorder(shelf).Record(t.Context(), drafts...)
	require.NoError(t, err)
	x, err := index.Open(t.Context(), cfg, shelf, nil)
	require.NoError(t, err)
	t.Cleanup(x.Close)
	return x
}

func reasonOf(t *testing.T, x *index.Index, f index.Filter, turns []*entry.Entry) Reason {
	turn, err := x.Get(t.Context(), turns[len(turns)-1].ID, index.Filter{})
	require.NoError(t, err)
	r, err := Of(t.Context(), x, f, turn, "net/client.go", []string{"\tdelay := baseDelay << attempt", "\ttime.Sleep(delay)", "func upload(file string) error {"})
	require.NoError(t, err)
	return r
}

const (
	slow = "Uploads fail when the server is busy"
	menu = "Two ways:\n\n1. Raise the timeout - then `baseDelay` and `attempt` can go, because no delay is needed\n" +
		"2. Back off between tries - `baseDelay` doubles each time\n\nWhich one?"
	plan = "# Plan: Survive a busy server\n\n## Context\nThe server sheds load at noon.\n\n## net/client.go\n- Log each failure with its status\n" +
		"- Double `baseDelay` on every attempt, so that clients\n  spread out\n\n```go\ndelay := baseDelay << attempt // time.Sleep upload\n```"
	doubled = "Double `baseDelay` on every attempt, so that clients spread out"
)

func TestReasons(t *testing.T) {
	sessions := map[string][]*entry.Entry{
		"choice":   {said(slow, menu), wrote("2", "Done.")},
		"go on":    {said("Add a tax"), said(slow, plan), wrote("Implement the plan.", "Half is in."), wrote("go on", "Perfect! All tests pass.")},
		"yes, but": {said(slow, "It sheds load. Want me to add a backoff?"), wrote("yes, but keep the old name", "Done.")},
		"own":      {said("Add a tax", "Want me to add a test?"), wrote(slow, "Let me look at `baseDelay` in client.go.", "Done! The delay now grows with each attempt.\n\nI also fixed a typo in the help.")},
		"pasted":   {said("Add a tax"), wrote("panic: runtime error: index out of range\n\ngoroutine 1 [running]:\nmain.main()", "I fixed the bounds of the loop.")},
		"given":    {wrote("Implement the following plan:\n\n"+plan, "Done.")},
		"file":     {wrote(slow, "- api/client.go: takes the new flag too\n- client.go: waits longer after each failure\n- `net/client.go`")},
		"old plan": {said(slow, plan), wrote("Do the part in the client", "Done.")},
		"old work": {wrote(slow, "I set `baseDelay` to one second."), wrote("Make it grow", "Done.")},
	}
	x := record(t, sessions)
	id := func(session string, turn int) string { return sessions[session][turn].ID }
	for session, want := range map[string]Reason{
		"choice":   {slow, id("choice", 0), "Back off between tries", "Back off between tries - `baseDelay` doubles each time", FromReply, id("choice", 0)},
		"go on":    {slow, id("go on", 1), "", doubled, FromPlan, id("go on", 1)},
		"yes, but": {Request: slow, RequestID: id("yes, but", 0), Proposal: "Add a backoff"},
		"own":      {Passage: "The delay now grows with each attempt.", PassageFrom: FromReply, PassageID: id("own", 1)},
		"pasted":   {},
		"given":    {Passage: doubled, PassageFrom: FromPlan, PassageID: id("given", 0)},
		"file":     {Passage: "client.go: waits longer after each failure", PassageFrom: FromReply, PassageID: id("file", 0)},
		"old plan": {Passage: doubled, PassageFrom: FromPlan, PassageID: id("old plan", 0)},
		"old work": {},
	} {
		assert.Equal(t, want, reasonOf(t, x, index.Filter{}, sessions[session]), session)
	}
}

func TestNothingComesFromPastTheFilter(t *testing.T) {
	elsewhere := said(slow, menu)
	elsewhere.Project = "bank"
	sessions := map[string][]*entry.Entry{
		"moved":    {said("Add a tax", "Want me to add a test?"), elsewhere, wrote("2", "Done.")},
		"mentions": {wrote("Copy what bank does", "As there, `baseDelay` doubles with each attempt.")},
	}
	x := record(t, sessions)
	for name, turns := range sessions {
		assert.NotEmpty(t, reasonOf(t, x, index.Filter{}, turns).Passage, name)
		assert.Zero(t, reasonOf(t, x, index.Filter{Project: "shop", HandedOn: true}, turns), name)
	}
}
