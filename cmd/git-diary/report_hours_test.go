package main

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

type timesheetRow struct {
	Key           string
	Hours, Amount float64
}

type timesheet struct {
	Hours, Amount float64
	Groups, Work  []timesheetRow
}

func timesheetOf(t *testing.T, m sandbox.Machine, args ...string) (sheet timesheet) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(m.Diary(append([]string{"report", "--json"}, args...)...)), &sheet))
	return sheet
}

func (s timesheet) sum() (hours float64) {
	for _, g := range s.Groups {
		hours += g.Hours
	}
	return hours
}

// parallelDay has two tickets that overlap for 20 minutes, a third that runs through midnight, and a meeting.
func parallelDay(t *testing.T) reportUser {
	t.Helper()
	u := newReportUser(t)
	cart := chatOn("feat/abc-1-cart", "07-01 09:00").say("add a", "Done.", "a").say("b", "Done.", "a").say("c", "Done.", "a").commit("Round the cart")
	tax := chatOn("feat/abc-2-tax", "07-01 09:20").say("add b", "Done.", "b").say("b", "Done.", "b").commit("Add tax")
	night := chatOn("main", "07-01 23:55").say("why is the queue slow at night?", "It vacuums.")
	u.recordChats(cart, tax, night)
	u.Diary("write", "-m", "ABC-2 call about VAT", "--duration", "45m", "--at", "2026-07-02 14:00")
	return u
}

func TestHoursByTicketMakeAnInvoice(t *testing.T) {
	t.Parallel()
	u := parallelDay(t)
	july := func(args ...string) timesheet {
		return timesheetOf(t, u.Machine, append(args, "--month", "2026-07")...)
	}
	exact := july("--hours", "--by", "ticket", "--rate", "87.50")
	assert.Equal(t, []timesheetRow{{"ABC-2", 1.08, 94.5}, {"ABC-1", 0.5, 43.75}, {"", 0.17, 14.88}}, exact.Groups)
	assert.Equal(t, [2]float64{1.75, 153.13}, [2]float64{exact.Hours, exact.Amount})

	rounded := july("--by", "ticket", "--rate", "$100", "--round", "15m")
	assert.Equal(t, []timesheetRow{{"ABC-2", 1.25, 125}, {"ABC-1", 0.5, 50}, {"", 0.25, 25}}, rounded.Groups)
	days := 0.0
	for _, w := range rounded.Work {
		days += w.Hours
	}
	assert.InDelta(t, 2, rounded.Hours, 1e-9)
	assert.InDelta(t, 2, days, 1e-9)
	assert.InDelta(t, 0.17, july("--by", "ticket", "--round", "10m").Groups[2].Hours, 1e-9, "ten minutes stay ten")

	text := u.Diary("report", "--month", "2026-07", "--by", "ticket", "--rate", "1,200 SEK")
	assert.Regexp(t, `\| ABC-1 +\| Round the cart +\| +0\.50 \| +600\.00 SEK \|`, text)
	assert.Regexp(t, `\*\*1\.75\*\* \| \*\*2,100\.00 SEK\*\*`, text)
	rows := reportRows(t, u.Diary("report", "--month", "2026-07", "--by", "ticket", "--rate", "100", "--format", "csv"))
	assert.Equal(t, [][]string{{"key", "hours", "amount", "title"}, {"ABC-1", "0.50", "50.00", "Round the cart"}}, [][]string{rows[0], rows[2]})
}

func TestNoFilterChangesTheHoursOfWhatItKeeps(t *testing.T) {
	t.Parallel()
	u := parallelDay(t)
	for key, flag := range map[string]string{"branch": "--branch", "ticket": "--ticket", "session": "--session", "agent": "--agent"} {
		for _, g := range timesheetOf(t, u.Machine, "--month", "2026-07", "--by", key).Groups {
			if g.Key != "" {
				assert.InDelta(t, g.Hours, timesheetOf(t, u.Machine, "--month", "2026-07", "--hours", flag, g.Key).Hours, 1e-9, "%s %s", flag, g.Key)
			}
		}
	}
	for _, g := range timesheetOf(t, u.Machine, "--month", "2026-07", "--by", "day").Groups {
		assert.InDelta(t, g.Hours, timesheetOf(t, u.Machine, "--hours", "--from", g.Key, "--to", g.Key).Hours, 1e-9, g.Key)
	}
	assert.InDelta(t, 0.83, timesheetOf(t, u.Machine, "--month", "2026-07", "--hours", "--branch", "feat/*").Hours, 1e-9)
}

func TestAStandupGoesBackToTheLastDayWithWork(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	ago := func(branch string, days int) *chat {
		c := chatOn(branch, "01-01 00:00")
		c.at = time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -days).Add(9 * time.Hour)
		return c
	}
	friday := ago("main", 3).say("add a footer to the shop", "Done.", "page.html").commit("Add a footer")
	friday.last().Tasks = []entry.Task{
		{ID: "1", Subject: "Translate the footer", Status: "pending", Time: friday.at}, {ID: "2", Subject: "Draw the logo", Status: "completed", Time: friday.at},
	}
	u.recordChats(
		ago("main", 5).say("sort the invoices by date", "Done.", "list.py").commit("Sort the invoices"),
		ago("retry", 6).say("go", "Done.", "net.py").pull("7", "Retry uploads"),
		friday, ago("tax", 3).say("go", "Added the VAT table.", "tax.py").pull("8", "Add VAT"),
		ago("main", 1).say("git status", "Clean."),
	)
	assert.Regexp(t, `^# Stand-up · alice: .*

## Done

- Add a footer \(committed, 1 commit, \d+m\)

## In progress

- Added the VAT table \(open #8, \d+m\)

## Still open

- Retry uploads \(open #7, \d+ \w+, 20m\)
- Translate the footer \(task\)$`, u.Diary("standup"))
	var o struct{ Done, Open, Tasks []map[string]any }
	require.NoError(t, json.Unmarshal([]byte(u.Diary("standup", "--json")), &o))
	assert.Equal(t, []int{1, 2, 1}, []int{len(o.Done), len(o.Open), len(o.Tasks)})
}

func TestAStandupOfOnlyChoresStillHasALine(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	u.recordChats(chatOn("main", "07-01 09:00").say("git status", "Clean."), chatOn("main", "07-01 12:00").say("prune the worktrees", "Removed three."))
	assert.Equal(t, []string{"Upkeep and short questions (20m)"}, bullets(u.Diary("standup", "--month", "2026-07")))
}
