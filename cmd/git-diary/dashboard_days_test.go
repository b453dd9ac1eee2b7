package main

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func TestTheDashboardCountsTokensOnTheDayThatTheyWereSpent(t *testing.T) {
	t.Parallel()
	m, b, e := newUser(t, "Alice"), newBrowser(t), showcase(1, 40)[0]
	later := e.Time.AddDate(0, 0, 3)
	e.Tokens = []entry.Tokens{{Model: "m1", Output: 30}}
	e.Usage = []entry.Usage{{Time: e.Time, Tokens: entry.Tokens{Model: "m1", Output: 10}}, {Time: later, Tokens: entry.Tokens{Model: "m1", Output: 20}}}
	showcaseImport(t, m, e)
	for _, page := range []string{"file://" + m.Diary("dashboard", "--no-open"), dashboardServe(t, m).String()} {
		b.do(chromedp.Navigate(page))
		for period, want := range map[string][2]int{
			"to=" + e.Time.Format(time.DateOnly): {1, 10}, "from=" + later.Format(time.DateOnly): {0, 20}, "agent=" + e.Agent: {1, 30},
		} {
			dashboardView(b, "overview?"+period)
			b.until(`document.querySelector("[data-total=entries]")?.value == %d && document.querySelector("[data-total=tokens]").value == %d`, want[0], want[1])
		}
	}
	complaints, _ := b.seen()
	assert.Empty(t, complaints)
}
