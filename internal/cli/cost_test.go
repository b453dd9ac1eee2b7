package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/team"
)

type costRow struct {
	Key string
	price.Object
	Tokens entry.Tokens
}

const costSession = "0d5e41aa-7c1f-4b7e-9a53-1f0c2b6d8e90"

// costScene has a model whose output costs a dollar for a thousand tokens, and one without a price.
func costScene(t *testing.T) user {
	u := newUser(t, "Alice")
	u.Diary("config", "price.house.output", "1000")
	friday := time.Date(2025, 5, 30, 23, 50, 0, 0, time.UTC)
	monday := friday.Add(58 * time.Hour)
	use := func(at time.Time, model string, output int64) entry.Usage {
		return entry.Usage{Time: at.Truncate(15 * time.Minute), Tokens: entry.Tokens{Model: model, Output: output}}
	}
	floor := use(monday, "house", 2004)
	floor.AtLeast = true
	u.recordInShop(
		&entry.Entry{
			Title: "Make coupons expire", Summary: []string{"Coupons now expire"},
			Agent: "claude", Session: costSession, Branch: "sam/abc-12-coupons", Time: friday, End: monday,
			Usage: []entry.Usage{use(friday, "house", 1004), floor}, Pulls: []string{"https://example.com/acme/shop/pull/7"},
		},
		&entry.Entry{
			Title: "An old turn", Agent: "codex", Session: "second", Branch: "=main", Time: monday.AddDate(0, 0, 1),
			Tokens: []entry.Tokens{{Model: "house", Output: 504}},
		})
	later := monday.AddDate(0, 0, 2)
	u.record(&entry.Entry{Title: "Elsewhere", Time: later, Usage: []entry.Usage{use(later, "my model", 9)}})
	return u
}

func TestEveryKeyGivesTheSameCost(t *testing.T) {
	u := costScene(t)
	for by, want := range map[string]string{
		"day":     "2025-05-30=1.004 2025-06-02=2.004 2025-06-03=0.504 2025-06-04=0",
		"month":   "2025-05=1.004 2025-06=2.508",
		"project": "shop=3.512 =0",
		"branch":  "sam/abc-12-coupons=3.008 =main=0.504 =0",
		"session": costSession + "=3.008 second=0.504 =0",
		"ticket":  "ABC-12=3.008 =0.504",
		"pr":      "#7=3.008 =0.504",
		"model":   "house=3.512 my model=0",
		"agent":   "claude=3.008 codex=0.504 =0",
		"member":  "alice=3.512",
	} {
		var got []string
		for _, row := range jsonLines[costRow](t, u.Diary("cost", "--by", by, "--json")) {
			got = append(got, row.Key+"="+row.Cost.Decimal())
		}
		assert.Equal(t, want, strings.Join(got, " "), by)
		assert.Regexp(t, `Total +3,521 +≥ ~\$3\.51\n`, u.Diary("cost", "--by", by), by)
		assert.Regexp(t, `Total +2,004 +≥ \$2\.00\n`, u.Diary("cost", "--by", by, "--from", "2025-06-01", "--to", "2025-06-02"), by)
	}
	assert.Regexp(t, `ABC-12 +Coupons now expire +2,004 `, u.Diary("cost", "--by", "ticket", "--ticket", "abc-12", "--from", "2025-06-01"))
	assert.Regexp(t, `Total +2,004 `, u.Diary("cost", "--pr", "7", "--from", "2025-06-01"))
	result := u.TryDiary("cost", "--by", "week")
	assert.Equal(t, 2, result.Exit)
	assert.Contains(t, result.Stderr, "day, month, project")
}

func TestCostSaysWhatItsFiguresAre(t *testing.T) {
	u := costScene(t)
	assert.Equal(t, `Cost by day: all time

  Day              Tokens      Cost
  2025-05-30  Fri   1,004     $1.01  ██████
  2025-06-02  Mon   2,004   ≥ $2.00  ████████████
  2025-06-03  Tue     504    ~$0.50  ███
  2025-06-04  Wed       9  no price
  Total             3,521  ≥ ~$3.51

Cost is an estimate at API prices, which a subscriber does not pay.
≥ marks a floor: some transcripts count too few tokens.
~ marks a rough figure: some entries have only each model's sums.
Left out for lack of a price: my model. To give one:
  git diary config 'price.my model.input' DOLLARS_PER_MILLION
  git diary config 'price.my model.output' DOLLARS_PER_MILLION
  git diary config 'price.my model.cacheread' DOLLARS_PER_MILLION`, u.Diary("cost"))
	assert.JSONEq(t, `{"key": "2025-06", "cost": 2.508, "unpriced": ["my model"], "at_least": true, "rough": true,
		"tokens": {"input": 0, "cache_read": 0, "cache_write": 0, "output": 2517}}`, u.Diary("cost", "--by", "month", "-m", "2025-06", "--json"))
	assert.Regexp(t, `0d5e41aa +Make coupons expire .*\n.*\n +No session `, u.Diary("cost", "--by", "session"))
	assert.Contains(t, u.Diary("cost", "--by", "branch", "--format", "csv"), "'=main,,0,0,0,504,0.504,,false,true")
	assert.Regexp(t, `\*\*Total\*\* .*3\.51(?s:.*)lack of a price: my model`, u.Diary("cost", "--format", "md"))
	assert.Contains(t, u.Diary("cost", "-m", "2025-01"), "No tokens are recorded")

	u.Diary("config", "price.my model.output", "1000000")
	assert.Regexp(t, `Total +9 +\$9\.00\n`, u.Diary("cost", "--from", "2025-06-04"))
}

func TestStatsOfADayOnWhichOnlyAnEarlierTurnRan(t *testing.T) {
	u := costScene(t)
	monday := []string{"stats", "--from", "2025-06-02", "--to", "2025-06-02"}
	for _, format := range [][]string{nil, {"--format", "md"}, {"--format", "html"}, {"--format", "csv"}} {
		result := u.TryDiary(append(monday, format...)...)
		require.Zero(t, result.Exit)
		assert.Regexp(t, `house.*2,?004.*2\.00`, result.Stdout)
		assert.NotContains(t, result.Stdout+result.Stderr, "No ")
	}
	type stats struct {
		costRow
		Entries, Days int
		Daily         map[string]int
		ModelCosts    map[string]price.Object `json:"model_costs"`
		MemberCosts   map[string]price.Object `json:"member_costs"`
	}
	cost := price.Object{Cost: 2004 * price.Dollar / 1000, Unpriced: []string{}, AtLeast: true}
	assert.Equal(t, stats{
		costRow: costRow{Object: cost, Tokens: entry.Tokens{Output: 2004}}, Daily: map[string]int{},
		ModelCosts: map[string]price.Object{"house": cost}, MemberCosts: map[string]price.Object{"alice": cost},
	}, jsonValue[stats](t, u.Diary(append(monday, "--json")...)))
}

func TestASessionHasItsWholeCost(t *testing.T) {
	u := costScene(t)
	list := u.Diary("sessions")
	assert.Contains(t, list, "1 turn · ≥ $3.01 · sam/abc-12-coupons")
	assert.Equal(t, 1, strings.Count(list, "API prices"))
	assert.Regexp(t, `Cost +≥ \$3\.01 \(estimated at API prices`, u.Diary("show", costSession))
	assert.Equal(t, "3.008", jsonValue[costRow](t, u.Diary("sessions", "--json", "-m", "2025-05")).Cost.Decimal())
}

func TestCostByMember(t *testing.T) {
	alice, bob := costScene(t), newUser(t, "Bob")
	_, err := alice.shelf.Create(t.Context(), diary.Plan{Name: "acme", Settings: team.Settings{Signed: true, Team: true}})
	require.NoError(t, err)
	bob.recordInShop(&entry.Entry{Title: "Speed up the cart", Tokens: []entry.Tokens{{Model: "house", Output: 7000}}})
	alice.Diary("git", "--diary", "acme", "fetch", "-q", bob.Diary("path"), "refs/heads/log/bob:refs/heads/log/bob")

	assert.Regexp(t, `bob +7,000 +~\$7\.00 .*\n +alice +3,521 +≥ ~\$3\.51 `, alice.Diary("cost", "--by", "member"))
	assert.Regexp(t, `Total +3,521 `, alice.Diary("cost"))
	assert.Regexp(t, `Total +10,521 `, alice.Diary("cost", "--all"))
	assert.Regexp(t, `Total +7,000 `, alice.Diary("cost", "--by", "member", "--member", "bob"))
	assert.Regexp(t, `Member .*Cost\n +bob .* ~\$7\.00\n\n`, alice.Diary("team", "stats"), "what Alice has not shared stays out")
}

func TestOneProjectsCostNamesNoOther(t *testing.T) {
	u := newUser(t, "Alice")
	used := []entry.Tokens{{Model: "house", Output: 1}}
	u.recordInShop(
		&entry.Entry{Session: "s1", Title: "Copy the cart from zanzibar", Prompts: []string{"Copy the cart from zanzibar"}, Tokens: used},
		&entry.Entry{Session: "s2", Title: "Add a footer", Project: "zanzibar", Origin: "example.com/acme/zanzibar", Tokens: used},
	)
	assert.Contains(t, u.Diary("cost", "--by", "session"), "from zanzibar")
	assert.NotContains(t, u.Diary("cost", "--by", "session", "-p", "shop"), "zanzibar")
}
