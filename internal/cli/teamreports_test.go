package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/team"
)

func TestTeamReportsCoverTheTeamsDiaryAlone(t *testing.T) {
	alice, bob := newUser(t, "Alice"), newUser(t, "Bob")
	assert.Contains(t, alice.TryDiary("team", "stats").Stderr, "you are in no team")

	_, err := alice.shelf.Create(t.Context(), diary.Plan{Name: "acme", Settings: team.Settings{Signed: true, Team: true}})
	require.NoError(t, err)
	shop := alice.Project("shop")
	shop.Git("remote", "add", "origin", "https://example.com/acme/shop.git")
	shared := diary.DraftIn(t.Context(), alice.Home, shop.Dir, &entry.Entry{Kind: entry.KindNote, Time: reportTime("07-01 09:00"), Text: "Chose SQLite"})
	route := diary.Route{Path: diary.RoutePath(shared.Work.Project), Diary: "acme", Since: reportTime("01-01 00:00")}
	require.NoError(t, alice.shelf.Rules.SetRoute(t.Context(), route))
	_, err = diary.NewRecorder(alice.shelf).Record(t.Context(), shared)
	require.NoError(t, err)
	alice.recordInShop(&entry.Entry{Kind: entry.KindNote, Time: reportTime("07-01 10:00"), Project: "hobby", Text: "Kept to myself"})
	bob.recordInShop(
		&entry.Entry{Time: reportTime("07-01 09:00"), Summary: []string{"Sped up the cart"}, Categories: []string{"refactor"}},
		&entry.Entry{Time: reportTime("07-01 11:00"), Project: "site", Origin: "example.com/acme/site", Summary: []string{"Added a footer"}, Categories: []string{"style"},
			Tokens: []entry.Tokens{{Model: "house", Input: 2_000_000}}},
	)
	alice.Diary("git", "--diary", "acme", "fetch", "-q", bob.Diary("path"), "refs/heads/log/bob:refs/heads/log/bob")

	stats := jsonValue[struct {
		index.Totals
		Shares map[string]map[string]int `json:"project_members"`
	}](t, alice.Diary("team", "stats", "--json"))
	assert.Equal(t, map[string]int{"alice": 1, "bob": 2}, stats.Members)
	assert.Equal(t, map[string]map[string]int{"shop": {"alice": 1, "bob": 1}, "site": {"bob": 1}}, stats.Shares)
	assert.Regexp(t, `bob +2 +█+ +refactor 1, style 1`, alice.Diary("team", "stats", "--month", "2026-07"))

	alice.Diary("config", "price.house.input", "1.5")
	for _, text := range []string{alice.Diary("team", "weekly", "2026-07-01"), alice.Diary("team", "monthly", "--month", "2026-07")} {
		assert.Contains(t, text, "# Team report · acme: ")
		assert.Contains(t, text, "## bob\n\n1 active day · 2 entries · refactor 1, style 1\n\n### shop\n\n- Sped up the cart (1 Jul)\n")
		assert.Contains(t, text, "- Chose SQLite")
		assert.Regexp(t, `\| bob .*3\.00 \|\n\| alice .*0\.00 \|\n`, text)
		assert.NotContains(t, text, "myself")
	}
	assert.NotContains(t, alice.Diary("team", "monthly", "-m", "2026-07", "--member", "bob"), "SQLite")

	assert.NotContains(t, alice.Diary("report", "-m", "2026-07"), "Sped up")
	assert.Contains(t, alice.Diary("report", "-m", "2026-07", "--all"), "- **alice**: Chose SQLite (1 Jul)\n- **bob**: Sped up the cart (1 Jul)\n")
	assert.Equal(t, 2, jsonValue[index.Totals](t, alice.Diary("stats", "--json", "--member", "bob")).Entries)
}
