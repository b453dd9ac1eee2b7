package diary

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/team"
)

func TestDecide(t *testing.T) {
	s := newScene(t, false)
	s.create("acme", team.Settings{Signed: true, Team: true})
	s.create("rival", team.Settings{Signed: true, Team: true})
	s.create("work", team.Settings{Signed: true})
	holdings, err := s.Reader.Holdings(t.Context())
	require.NoError(t, err)

	began := s.turn("a", "code/app", "").Entry.Time
	before, after := began.Add(-time.Hour), began.Add(time.Hour)
	route := func(folder, diary string, from time.Time) orders.Order {
		return orders.Order{Kind: orders.Route, At: from, Ended: diary == "", Way: &orders.Way{
			Machine: s.Rules.machine(), Place: "~/" + folder, Diary: diary, Team: diary == "acme" || diary == "rival" || diary == "lost", From: from,
		}}
	}
	app := func(diary string, from time.Time) orders.Order { return route("code/app", diary, from) }
	brief := func(o orders.Order) orders.Order { o.Summary = true; return o }
	elsewhere := func(o orders.Order) orders.Order { o.Machine = "another@machine"; return o }
	namesake := func(o orders.Order) orders.Order { o.DiaryID = "another diary"; return o }
	touchesLib := func(d *Draft) { d.Work.Others = []coderepo.Project{{Root: s.machine.Path("code/lib")}} }
	ranInLib := func(d *Draft) {
		d.Entry.Began, d.Entry.Cwd, d.Entry.CwdOrigin = d.Entry.Cwd, "~/code/lib", "~/code/lib"
	}

	type routes = []orders.Order
	type place struct {
		home, team string
		summary    bool
	}
	private, whole, summary := place{home: Personal}, place{Personal, "acme", false}, place{Personal, "acme", true}
	for _, c := range []struct {
		name   string
		routes routes
		adjust func(*Draft)
		want   place
	}{
		{"no route", nil, nil, private},
		{"another project's route", routes{route("code/lib", "acme", before)}, nil, private},
		{"to a team", routes{app("acme", before)}, nil, whole},
		{"to a team as a summary", routes{brief(app("acme", before))}, nil, summary},
		{"to an own diary", routes{app("work", before)}, nil, place{home: "work"}},
		{"a folder's route", routes{route("code", "acme", before)}, nil, whole},
		{"the closer route", routes{app(Personal, before), route("code", "acme", before.Add(time.Minute))}, nil, private},

		{"shared after it began", routes{app("acme", after)}, nil, private},
		{"shared after it began, with the past", routes{app("acme", after)}, func(d *Draft) { d.past = true }, whole},
		{"no longer shared", routes{app("acme", before), app("", after)}, nil, private},
		{"now another team's", routes{app("acme", before), app("rival", after)}, nil, private},
		{"lowered since", routes{app("acme", before), brief(app("acme", after))}, nil, summary},
		{"raised since", routes{brief(app("acme", before)), app("acme", after)}, nil, summary},
		{"an own diary's then, a team's now", routes{app("work", before), app("acme", after)}, nil, place{home: Withheld}},

		{"also in a private project", routes{app("acme", before)}, touchesLib, private},
		{"also in another team's", routes{app("acme", before), route("code/lib", "rival", before)}, touchesLib, private},
		{"also in one with summaries", routes{app("acme", before), brief(route("code/lib", "acme", before))}, touchesLib, summary},

		{"a guess at its project", routes{app("acme", before)}, func(d *Draft) { d.Work.Guessed = true }, private},
		{"run in an own diary's project", routes{app("acme", before), route("code/lib", "work", before)}, ranInLib, place{home: "work"}},
		{"run in another own diary's", routes{app("work", before), route("code/lib", "hobby", before)}, ranInLib, place{home: Withheld}},
		{"run in a private project, with the past", routes{app("acme", after)}, func(d *Draft) {
			ranInLib(d)
			d.Work, d.stored, d.past = coderepo.Work{}, true, true
		}, private},

		{"another machine shares", routes{elsewhere(app("acme", before))}, nil, private},
		{"another machine holds back", routes{app("acme", before), elsewhere(app("", after))}, nil, private},
		{"another machine lowers", routes{app("acme", before), elsewhere(brief(app("acme", after)))}, nil, summary},

		{"a team that is not here", routes{app("lost", before)}, nil, private},
		{"an own diary that is not here", routes{app("hobby", before)}, nil, place{home: Withheld}},
		{"another diary of that name", routes{namesake(app("acme", before))}, nil, private},
		{"work of unknown place", routes{app("acme", before)}, func(d *Draft) { d.Work = coderepo.Work{} }, private},
		{"a personal kind", routes{app("acme", before)}, func(d *Draft) { d.Entry.Kind = entry.KindJournal }, private},
		{"made from an own diary's entry", nil, func(d *Draft) { d.Sources = []Source{{Diary: "work"}} }, place{home: "work"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			draft := s.turn("a", "code/app", "start").complete()
			if c.adjust != nil {
				c.adjust(&draft)
			}
			ruling := s.Rules.policy(holdings.book.With(orders.Lines(c.routes...)...), holdings.logs).decide(t.Context(), draft, nil)
			got := place{home: ruling.home, summary: ruling.team != nil && ruling.level == LevelSummary}
			if ruling.team != nil {
				got.team = ruling.team.Name
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestATeamGetsASummaryAndTheUserKeepsTheWhole(t *testing.T) {
	s := newScene(t, false)
	s.create("acme", team.Settings{Signed: true, Team: true})
	draft := s.turn("a", "app", "quince")
	draft.Entry.Files = []entry.File{{Path: "cmd/main.go", Change: entry.Modified}}
	require.NoError(t, s.Rules.SetRoute(t.Context(), Route{Path: draft.Entry.Cwd, Diary: "acme", Level: LevelSummary, Since: draft.Entry.Time}))
	s.record(draft)

	require.Equal(t, "Change main.go", s.entries("acme")[0].Title)
	require.NotContains(t, s.objects("acme"), "quince")
	require.Equal(t, []string{"quince"}, s.prompts(Personal))
}

func TestARuleOutlivesTheConfigFile(t *testing.T) {
	s := newScene(t, false)
	s.set("redact.word", "quince")
	s.Rules.Orders(t.Context())
	require.NoError(t, os.Remove(s.config.File))
	s.restart()

	s.record(s.turn("a", "app", "quince"))
	require.NotContains(t, s.objects(Personal), "quince")
	require.Contains(t, s.machine.Read(s.config.File), "quince")
}
