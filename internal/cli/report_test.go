package cli

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

// reportTime reads a time in UTC, such as "07-01 09:00" of 2026.
func reportTime(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", "2026-"+text)
	if err != nil {
		panic(err)
	}
	return t
}

func reportFiles(paths ...string) (files []entry.File) {
	for _, path := range paths {
		files = append(files, entry.File{Path: path, Change: entry.Modified, Added: 10, Removed: 2})
	}
	return files
}

func reportRows(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	return rows
}

// reportWeek is two days of work on two projects, and things that no report shows.
func reportWeek() []*entry.Entry {
	return []*entry.Entry{
		{Time: reportTime("07-01 09:00"), End: reportTime("07-01 09:20"), Session: "s1", Prompts: []string{"why is PROMPT1 rounding early?"}},
		{
			Time: reportTime("07-01 09:30"), End: reportTime("07-01 10:00"), Session: "s1", Prompts: []string{"PROMPT2 sort it out"},
			Replies: []string{"I've moved the rounding to REPLY1. Tests pass."}, Files: reportFiles("cart.py"),
			Commands: []entry.Command{{Command: "make COMMAND1"}},
		},
		{
			Time: reportTime("07-02 09:00"), End: reportTime("07-02 10:00"), Session: "s1", Prompts: []string{"PROMPT3 commit both"},
			Files: append(reportFiles("cart.py", "~/OTHER/notes.md"), entry.File{Path: "x.go", Change: entry.Created, Origin: "example.com/OTHER/lib"}),
			Commits: []entry.Commit{
				{Hash: "aaaaaaa111", Subject: "fix: round once"}, {Hash: "bbbbbbb222", Subject: "OTHER bump", Origin: "example.com/OTHER/lib"},
			},
		},
		{
			Time: reportTime("07-02 09:30"), End: reportTime("07-02 10:30"), Session: "s2", Project: "OTHER", Origin: "example.com/OTHER/site",
			Prompts: []string{"now add a footer"}, Files: reportFiles("index.html"),
		},
		{Time: reportTime("07-02 15:00"), Kind: entry.KindWork, Title: "Plan the coupon table", Prompts: []string{"PROMPT4"}},
		{Time: reportTime("07-02 16:00"), Kind: entry.KindTask, Tasks: []entry.Task{{ID: "1", Subject: "Check the VAT rates", Status: "completed"}}},
		{Time: reportTime("07-02 23:00"), Kind: entry.KindJournal, Text: "JOURNAL of a long day"},
		{Time: reportTime("07-02 23:10"), Kind: entry.KindReflection, Text: "PRIVATE thought", Fields: map[string]any{"private": true}},
	}
}

func TestReportLeadsWithWhatWasDone(t *testing.T) {
	u := newUser(t, "Alice")
	week := reportWeek()
	for _, e := range week {
		e.Categories = []string{"feature"}
	}
	u.recordInShop(week...)
	assert.Equal(t, `# Work report · alice: July 2026

2h 30m · 2 active days · 2 projects · 2 sessions · 6 entries · 2 commits · 4 files changed · +40 −8 lines

Kinds of work: feature 3, docs 1

| Project | Days | Entries | Commits |  Lines |   Time |
|---------|-----:|--------:|--------:|-------:|-------:|
| shop    |    2 |       5 |       2 | +30 −6 | 1h 45m |
| OTHER   |    1 |       1 |       0 | +10 −2 |    45m |

## shop

- fix: round once (1–2 Jul, 2 commits, 1h 45m)
- Plan the coupon table (2 Jul)
- Check the VAT rates (2 Jul)

## OTHER

- Add a footer (2 Jul, 45m)`, u.Diary("report", "-m", "2026-07"))

	assert.Contains(t, u.Diary("report", "-m", "2026-07", "--detail"), "  - Moved the rounding to REPLY1 (1 Jul 09:30)\n    - Request: PROMPT2 sort it out\n")
	personal := u.Diary("report", "-m", "2026-07", "--kind", "journal,reflection")
	assert.Contains(t, personal, "JOURNAL")
	assert.NotContains(t, personal, "PRIVATE")

	korean := u.With("CLAUDE_DIARY_LANG=ko").Diary("weekly", "2026-07-05")
	assert.Contains(t, korean, "# 27주차 주간 보고서 · alice: 2026년 6월 29일 – 7월 5일\n")
	assert.Contains(t, korean, "## 2026년 7월 2일 (목)\n\n1시간 30분 · 기록 4건 · 커밋 2개\n\n### shop\n")
	u.Diary("weekly", "2026-06-29", "-o", "weekly/")
	assert.Contains(t, u.Read("weekly/W27_2026-06-29.md"), "round once")
	assert.NotContains(t, u.Diary("weekly", "2026-07-06"), "round once")

	u.Diary("report", "-m", "2026-07", "--hours", "-o", "july.csv")
	assert.Equal(t, "\ufeffdate,project,member,hours,entries,commits,lines_added,lines_removed,done\n"+
		"2026-07-01,shop,alice,1.00,2,0,10,2,Moved the rounding to REPLY1\n"+
		"2026-07-02,OTHER,alice,0.75,1,0,10,2,Add a footer\n"+
		"2026-07-02,shop,alice,0.75,3,2,20,4,fix: round once · Plan the coupon table · Check the VAT rates\n", u.Read("july.csv"))
	assert.Contains(t, u.Diary("report", "-m", "2026-07", "--hours", "-p", "shop"), "\n1.75 hours · ")
	assert.Contains(t, u.Diary("report", "-m", "2026-07", "--idle", "5m", "-p", "shop"), "\n1.58 hours · ")

	stats := u.Diary("stats", "-m", "2026-07")
	assert.Contains(t, stats, "  Jul 2026  ░▓·····························\n")
	assert.Contains(t, stats, "  shop   5  ████████████████  +30 −6\n  OTHER  1  ███               +10 −2\n")
	assert.Contains(t, stats, "Commit types\n  fix  1  ")
}

func TestReportForAClientHoldsNothingElse(t *testing.T) {
	u := newUser(t, "Alice")
	u.recordInShop(reportWeek()...)
	u.recordInShop(&entry.Entry{Time: reportTime("07-03 09:00"), Kind: entry.KindNote, Prompts: []string{"PROMPT5 from write --input"}})
	shop := u.Project("shop")
	shop.Git("remote", "add", "origin", "https://example.com/acme/shop.git")
	for _, format := range []string{"md", "csv", "html", "json"} {
		text := shop.Diary("report", "-m", "2026-07", "--client-safe", "--detail", "--hours", "--format", format)
		for _, shown := range []string{"round once", "Plan the coupon table", "Check the VAT rates"} {
			assert.Contains(t, text, shown, format)
		}
		assert.Equal(t, format != "csv", strings.Contains(text, "Made changes to cart.py"), "a turn's own line, in %s", format)
		assert.NotRegexp(t, "PROMPT|REPLY|COMMAND|OTHER|bbbbbbb|JOURNAL|PRIVATE", text, format)
	}
	assert.Contains(t, u.Diary("report", "-m", "2026-07", "--client-safe", "-p", "shop"), "1 commit · 1 file changed · +20 −4 lines")

	result := u.TryDiary("report", "-m", "2026-07", "--client-safe")
	assert.Equal(t, 2, result.Exit)
	assert.Contains(t, result.Stderr, "-p (OTHER, shop)")
	assert.Empty(t, result.Stdout)
}

func TestReportDaysAreLocalDays(t *testing.T) {
	u := newUser(t, "Alice")
	u.recordInShop(
		&entry.Entry{Time: reportTime("06-30 18:00"), End: reportTime("06-30 19:30"), Title: "Across midnight in India"},
		&entry.Entry{Time: reportTime("03-08 05:00"), End: reportTime("03-09 05:00"), Title: "Across the shortest day"},
		&entry.Entry{Time: reportTime("11-01 04:00"), End: reportTime("11-02 05:00"), Title: "The longest day"},
	)
	hours := func(zone string, period ...string) (days []string) {
		text := u.InZone(zone).Diary(append([]string{"report", "--hours", "--format", "csv"}, period...)...)
		for _, row := range reportRows(t, text)[1:] {
			days = append(days, row[0]+" "+row[3]+" "+row[4])
		}
		return days
	}
	assert.Equal(t, []string{"2026-06-30 0.50 1"}, hours("Asia/Kolkata", "-m", "2026-06"))
	assert.Equal(t, []string{"2026-07-01 1.00 0"}, hours("Asia/Kolkata", "-m", "2026-07"))
	assert.Equal(t, []string{"2026-03-08 23.00 1", "2026-03-09 1.00 0"}, hours("America/New_York", "-m", "2026-03"))
	assert.Equal(t, []string{"2026-11-01 25.00 1"}, hours("America/New_York", "--from", "2026-11-01", "--to", "2026-11-01"))
}

func TestReportCommandsKeepTextHarmless(t *testing.T) {
	const text = "=HYPERLINK(1) <script>x</script> ![i](//example.com/i) \x1b[2J\u009b2J\u202e\r"
	u := newUser(t, "Alice")
	u.recordInShop(&entry.Entry{
		Time: reportTime("07-01 09:00"), End: reportTime("07-01 10:00"), Project: text, Origin: text, Agent: text, Session: text, Branch: text,
		Title: text, Prompts: []string{text}, Replies: []string{text}, Summary: []string{text}, Categories: []string{text},
		Files: reportFiles(text), Commits: []entry.Commit{{Hash: text, Subject: text}}, Tokens: []entry.Tokens{{Model: text, Input: 1}},
		Tasks: []entry.Task{{ID: text, Subject: text, Status: text, Owner: text, Description: text, BlockedBy: []string{text}}},
	})
	for _, line := range []string{
		"report --detail --hours --format md", "report --detail --format html", "report --format csv", "report --detail --json",
		"report --by session --rate 9 --format md", "report --by branch --format csv", "report --by model --format html", "standup --detail --format md",
		"stats", "stats --format md", "stats --format html", "stats --format csv", "stats --json",
		"tasks", "tasks --events", "tasks --json", "export --format csv", "export --format jsonl", "export --format markdown",
	} {
		output := u.Diary(append(strings.Fields(line), "-m", "2026-07")...)
		assert.Contains(t, output, "HYPERLINK", line)
		assert.False(t, strings.ContainsAny(output, "\x1b\u009b\u202e\r"), line)
		switch line[strings.LastIndexByte(line, ' ')+1:] {
		case "html", "md":
			assert.NotContains(t, output, "<script", line)
		case "csv":
			for _, row := range reportRows(t, output) {
				assert.NotContains(t, "\x00"+strings.Join(row, "\x00"), "\x00=", line)
			}
		}
	}
}
