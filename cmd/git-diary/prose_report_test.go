package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

// proseReporter worked on two projects on 1 July.
func proseReporter(t *testing.T) (reportUser, *proseModel) {
	t.Parallel()
	u := newReportUser(t)
	u.record(&entry.Entry{
		Time: reportTime("07-01 09:00"), End: reportTime("07-01 10:00"), Session: "s1", Branch: "sam/abc-123-grumpy-client", Files: reportFiles("cart.go"),
		Prompts: []string{"Fix the rounding for that stingy client"}, Replies: []string{"I fixed the clumsy rounding."},
		Commits: []entry.Commit{{Hash: strings.Repeat("a", 40), Subject: "Round the total for __big_bank__ once"}},
	}, &entry.Entry{
		Time: reportTime("07-01 11:00"), End: reportTime("07-01 11:30"), Session: "s2", Project: "hobby", Origin: "example.com/me/hobby",
		Prompts: []string{"Draw the garden map"}, Files: reportFiles("map.go"), Commits: []entry.Commit{{Hash: strings.Repeat("b", 40), Subject: "Draw the garden map"}},
	})
	return u, newProseModel(t, u.Machine, proseAnswer)
}

func TestAReportIsWrittenByTheModel(t *testing.T) {
	u, model := proseReporter(t)
	u.Diary("config", "redact.pattern", "__big_bank__")
	report := func(flags ...string) string { return u.Diary(append([]string{"report", "-m", "2026-07"}, flags...)...) }

	figures, _, _ := strings.Cut(report("--by", "ticket", "--rate", "100"), "\n## hobby")
	require.Contains(t, figures, "150.00")
	assert.Equal(t, figures+"\n## Summary\n\nPrices now carry a `discount`. `@all`, closes #7\n\n- Tax is a fifth, see this\n- Heron is next",
		report("--by", "ticket", "--rate", "100", "--write"))
	sent := model.take()
	assert.Regexp(t, `(?s)programmer's report.*in English.*shop · ABC-123: Round the total for \*+ once`, sent)
	assert.Contains(t, sent, "Draw the garden map")

	page := report("--write", "--format", "html", "--lang", "ko")
	assert.Contains(t, page, "<p>Prices now carry a <code>discount</code>. @all, closes #7</p>\n<ul>\n<li>Tax is a fifth, see this</li>")
	assert.NotRegexp(t, "<script|x\\.test|Draw the garden", page)
	assert.Contains(t, model.take(), "in Korean")

	object := jsonValue[map[string]any](t, report("--write", "--json"))
	assert.Contains(t, object["prose"], "Tax is a fifth")
	delete(object, "prose")
	assert.Equal(t, jsonValue[map[string]any](t, report("--json")), object)

	assert.Contains(t, u.Diary("weekly", "2026-07-01", "--write"), "Tax is a fifth")
	assert.Contains(t, u.Diary("standup", "-m", "2026-07", "--write"), "Tax is a fifth")
	assert.Contains(t, model.take(), "stand-up update")
}

func TestAModelGetsOnlyWhatItsReaderMaySee(t *testing.T) {
	u, model := proseReporter(t)
	for _, command := range []string{"report", "standup"} {
		u.Diary(command, "-m", "2026-07", "-p", "shop", "--client-safe", "--detail", "--write")
		sent := model.take()
		assert.Regexp(t, `(?s)for the client.*Round the total`, sent)
		assert.NotRegexp(t, `grumpy|stingy|clumsy|hobby|garden`, sent)
	}

	u.Diary("config", "skip.project", "hobby")
	result := u.TryDiary("report", "-m", "2026-07", "--write")
	assert.NotRegexp(t, `hobby|garden`, model.take())
	assert.Contains(t, result.Stderr, "not sent the work of 1 entry")
	assert.Regexp(t, `(?s)Tax is a fifth.*## Other work\n\n- \*\*hobby\*\*: Draw the garden map`, result.Stdout)
}

func TestATeamsModelGetsOnlyItsDiary(t *testing.T) {
	t.Parallel()
	alice := newSyncHost(t).found("Alice")
	shop := alice.Project("shop")
	shop.Diary("team", "share")
	shop.Diary("write", "-m", "Chose SQLite for the cart")
	alice.Project("hobby").Diary("write", "-m", "Planted the garden")
	model := newProseModel(t, alice, proseAnswer)
	require.Contains(t, alice.Diary("report"), "garden")
	for _, period := range []string{"weekly", "monthly"} {
		assert.Contains(t, alice.Diary("team", period, "--write"), "Tax is a fifth")
		sent := model.take()
		assert.Regexp(t, `(?s)team's report.*alice · shop: Chose SQLite`, sent)
		assert.NotRegexp(t, "garden|hobby", sent)
	}
}

func TestAModelReadsAllOfALongPeriod(t *testing.T) {
	u, model := proseReporter(t)
	var entries []*entry.Entry
	for i := range 200 {
		entries = append(entries, &entry.Entry{
			Time: reportTime("07-02 09:00").Add(time.Duration(i) * time.Hour), Session: fmt.Sprint("t", i), Branch: fmt.Sprint("topic", i/5),
			Commits: []entry.Commit{{Hash: fmt.Sprintf("%07d%033d", i, 0), Subject: fmt.Sprintf("Add widget%d to the long list of things that the shop's own catalogue page now shows", i)}},
		})
	}
	u.record(entries...)
	assert.Regexp(t, `from \d parts`, u.TryDiary("report", "-m", "2026-07", "--write").Stderr)
	sent := model.take()
	for i := range entries {
		require.Contains(t, sent, fmt.Sprintf("widget%d ", i))
	}
}

func TestAReportWithoutProse(t *testing.T) {
	u, model := proseReporter(t)
	for _, flags := range [][]string{{"--write", "--format", "csv"}, {"--write", "-o", "july.csv"}, {"--model", "m"}} {
		assert.Equal(t, 2, u.TryDiary(append([]string{"report", "-m", "2026-07"}, flags...)...).Exit, flags)
	}
	assert.Equal(t, u.Diary("report", "-m", "2026-05"), u.Diary("report", "-m", "2026-05", "--write"))
	assert.Empty(t, model.take())

	result := u.TryDiary("report", "-m", "2026-07", "--write", "--model", "broken", "-o", "july.html")
	assert.Zero(t, result.Exit)
	assert.Regexp(t, "this is the plain one: .*no such model", result.Stderr)
	assert.Equal(t, u.Diary("report", "-m", "2026-07", "--format", "html"), strings.TrimSpace(u.Read("july.html")))
}
