package session_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/team"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// indexOf stores entries a minute apart, as turns in the project shop unless they say otherwise.
func indexOf(t *testing.T, entries ...*entry.Entry) *index.Index {
	t.Helper()
	paths, err := config.Locate(t.TempDir())
	require.NoError(t, err)
	cfg := &config.Config{Paths: paths}
	shelf := diary.Open(cfg, diary.Options{Version: "test"})
	t.Cleanup(shelf.Close)
	_, err = shelf.Create(t.Context(), diary.Plan{Name: diary.Personal, Member: "alice", Settings: team.Settings{Signed: true}})
	require.NoError(t, err)
	var drafts []diary.Draft
	for i, e := range entries {
		e.ID, e.Time, e.Agent = entry.NewID(), time.Date(2026, 7, 1, 9, i, 0, 0, time.UTC), "claude"
		if e.Kind == "" {
			e.Kind = entry.KindTurn
		}
		if e.Origin == "" {
			e.Project, e.Origin = "shop", "example.com/acme/shop"
		}
		drafts = append(drafts, diary.Draft{Entry: e})
	}
	_, err = diary.NewRecorder(shelf).Record(t.Context(), drafts...)
	require.NoError(t, err)
	x, err := index.Open(t.Context(), cfg, shelf, nil)
	require.NoError(t, err)
	t.Cleanup(x.Close)
	return x
}

func turn(id, prompt string) *entry.Entry {
	return &entry.Entry{Session: id, Branch: "main", Prompts: []string{prompt}}
}

func TestASessionIsFoundByItsIDOrAnEntrys(t *testing.T) {
	t.Parallel()
	first, loose := turn("s-one", "Add coupons"), &entry.Entry{Kind: entry.KindNote, Text: "A thought"}
	first.Steps = []entry.Step{{Type: entry.StepPrompt, Text: "Add coupons"}}
	x := indexOf(t, first, turn("s-one-more", "Speed up the cart"), turn("s-one", "Round the totals"), loose)

	for _, name := range []string{"s-one", " S-ONE ", first.ID[:10]} {
		s, err := session.Find(t.Context(), x, name, index.Filter{Steps: true})
		require.NoError(t, err, name)
		items, err := s.Entries(t.Context(), x)
		require.NoError(t, err)
		require.Equal(t, []string{"Add coupons", "Round the totals"}, lists.Map(items, func(item index.Item) string { return item.Title }))
		require.Len(t, items[0].Steps, 1)
	}
	for name, want := range map[string]string{"s-": "several sessions", "zz": "no such session", "": "no such session", loose.ID: "no session"} {
		_, err := session.Find(t.Context(), x, name, index.Filter{})
		require.ErrorContains(t, err, want, name)
	}
}

func TestAFilterChoosesWholeSessions(t *testing.T) {
	t.Parallel()
	aside, elsewhere := turn("a", "Try the new parser"), turn("a", "Write the launch post")
	aside.Branch, elsewhere.Project, elsewhere.Origin = "parser", "blog", "example.com/acme/blog"
	x := indexOf(t, turn("a", "Add coupons"), aside, turn("b", "Speed up the cart"), turn("manual", "Imported"), elsewhere)
	list := func(f index.Filter) (found [][]any) {
		for s, err := range session.List(t.Context(), x, f) {
			require.NoError(t, err)
			found = append(found, []any{s.ID, s.Branch, s.Turns})
		}
		return found
	}
	require.Equal(t, [][]any{{"a", "main", 3}, {"b", "main", 1}}, list(index.Filter{}))
	require.Equal(t, [][]any{{"b", "main", 1}}, list(index.Filter{Offset: 1, Limit: 1}))
	require.Equal(t, [][]any{{"a", "parser", 3}}, list(index.Filter{Branch: "parser"}))
	require.Equal(t, [][]any{{"a", "main", 3}}, list(index.Filter{Project: "blog"}))
	require.Equal(t, [][]any{{"a", "main", 1}}, list(index.Filter{Project: "blog", Wary: true}))
	require.Equal(t, [][]any{{"a", "parser", 1}}, list(index.Filter{Branch: "parser", HandedOn: true}))

	scoped, err := session.Named(t.Context(), x, "a", index.Filter{Project: "blog", HandedOn: true})
	require.NoError(t, err)
	require.Equal(t, "Write the launch post", scoped.Title)
}

func TestAShortIDIsNoOtherSessionsStart(t *testing.T) {
	t.Parallel()
	ids := []string{"019a0000-1111-7000", "019a0000-1122-7000", "019a0000-2222-7000", "4f2c9d1e-0000-4000", "s"}
	x := indexOf(t, lists.Map(ids, func(id string) *entry.Entry { return turn(id, "Add coupons") })...)
	short, err := x.ShortSessions(t.Context(), ids)
	require.NoError(t, err)
	require.Equal(t, []string{"019a0000-111", "019a0000-112", "019a0000-2", "4f2c9d1e", "s"}, lists.Map(ids, func(id string) string { return short[id] }))
}
