package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/corpus"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// chat writes the turns of a session, each of ten minutes and straight after the last.
type chat struct {
	id, branch string
	at         time.Time
	turns      []*entry.Entry
}

func chatOn(branch, start string) *chat {
	return &chat{id: entry.NewID(), branch: branch, at: reportTime(start)}
}

func (c *chat) on(branch string) *chat {
	c.branch = branch
	return c
}

func (c *chat) say(prompt, reply string, files ...string) *chat {
	e := &entry.Entry{Agent: "claude", Session: c.id, Branch: c.branch, Time: c.at, Prompts: []string{prompt}, Replies: []string{reply}, Files: reportFiles(files...)}
	c.at = c.at.Add(10 * time.Minute)
	e.End, c.turns = c.at, append(c.turns, e)
	return c
}

func (c *chat) until(start string) *chat {
	c.at = reportTime(start)
	return c
}

func (c *chat) ran(command string) *chat {
	c.last().Commands = []entry.Command{{Command: command, Exit: new(0)}}
	return c
}

func (c *chat) last() *entry.Entry { return c.turns[len(c.turns)-1] }

func (c *chat) commit(subject string) *chat {
	c.say("commit it", "Committed.").last().Commits = []entry.Commit{{Hash: entry.NewID(), Subject: subject}}
	return c
}

func (c *chat) pull(number, title string) *chat {
	e := c.say("open a pr", "Opened.").last()
	e.Pulls = []string{"https://example.com/acme/shop/pull/" + number}
	e.Commands = []entry.Command{{Command: `gh pr create --title "` + title + `" --body x`, Exit: new(0)}}
	return c
}

func (u reportUser) recordChats(chats ...*chat) {
	u.t.Helper()
	for _, c := range chats {
		u.record(c.turns...)
	}
}

func bullets(text string) (items []string) {
	for line := range strings.Lines(text) {
		if item, ok := strings.CutPrefix(line, "- "); ok {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items
}

func TestEachPieceOfWorkHasOneLine(t *testing.T) {
	t.Parallel()
	const plan = "# Cache the tax rates\n\n1. Add a cache"
	for name, test := range map[string]struct {
		chats []*chat
		want  []string
	}{
		"assent and corrections fold in": {
			[]*chat{chatOn("main", "07-01 09:00").
				say("totals are off by a cent on large carts", "Each line is rounded. Shall I round once?").
				say("yes", "Done. The cart now rounds once, at the end.", "cart.py").
				say("no, use half-even", "You're right! Changed to half-even rounding.", "cart.py").
				say("Yeah bug report only", "Understood.").say("cart_test.py", "Added.", "cart_test.py")},
			[]string{"The cart now rounds once, at the end (1 Jul, 50m)"},
		},
		"a branch over sessions, with what led up to it": {
			[]*chat{
				chatOn("main", "07-01 09:00").say("how do coupons stack?", "They don't.").
					on("sam/abc-12-coupons").say("let them", "Added stacking rules.", "coupon.py").commit("ABC-12: Let coupons stack"),
				chatOn("sam/abc-12-coupons", "07-03 09:00").say("negative totals", "Fixed.", "coupon.py").commit("fix negative totals").
					commit("Merge branch 'main' into sam/abc-12-coupons").commit("address review feedback"),
			},
			[]string{"**ABC-12**: Let coupons stack (1–3 Jul, 4 commits, 1h 10m)"},
		},
		"a pull request that was opened after the period": {
			[]*chat{chatOn("retry", "07-31 09:00").say("go on", "Done.", "net.py"), chatOn("retry", "08-09 09:00").pull("7", "Retry uploads with backoff")},
			[]string{"Retry uploads with backoff (open #7, 31 Jul, 10m)"},
		},
		"a name used again for another pull request": {
			[]*chat{
				chatOn("fix", "07-01 09:00").say("a", "Done.", "a.py").pull("1", "Round the totals"),
				chatOn("fix", "07-02 09:00").say("b", "Done.", "b.py").pull("2", "Sort the invoices"),
			},
			[]string{"Round the totals (open #1, 1 Jul, 20m)", "Sort the invoices (open #2, 2 Jul, 20m)"},
		},
		"separate things in one session": {
			[]*chat{chatOn("main", "07-01 09:00").say("add a footer to the shop", "Done.", "page.html").commit("Add a footer").
				say("oops, the year", "Done.", "page.html").commit("Fix the year").say("login crashes on empty names", "Fixed.", "login.py").commit("Fix the login crash")},
			[]string{"Add a footer; Fix the login crash (committed, 1 Jul, 3 commits, 1h)"},
		},
		"two tickets in one session": {
			[]*chat{chatOn("main", "07-01 09:00").say("add a footer to the shop", "Done.", "page.html").commit("WEB-1: Add a footer").
				say("lint", "Done.", "page.html").commit("fix lint").say("login crashes on empty names", "Fixed.", "login.py").commit("Fix the login crash (WEB-2)")},
			[]string{"**WEB-1**: Add a footer (committed, 1 Jul, 2 commits, 40m)", "**WEB-2**: Fix the login crash (committed, 1 Jul, 1 commit, 20m)"},
		},
		"a plan handed to the next session, and committed in a third": {
			[]*chat{
				chatOn("main", "07-01 09:00").say("tax lookups are slow, make a plan", plan),
				chatOn("main", "07-01 10:00").say("Implement the following plan:\n\n"+plan, "Perfect!", "tax.py"),
				chatOn("main", "07-02 09:00").commit("wip"),
			},
			[]string{"Cache the tax rates (committed, 1–2 Jul, 1 commit, 30m)"},
		},
		"questions, and chores": {
			[]*chat{
				chatOn("main", "07-01 09:00").say("hi", "Hello!").say("can you tell me why checkout is slow?", "It asks each carrier in turn.").say("thanks", "Welcome."),
				chatOn("main", "07-02 09:00").say("prune the worktrees", "Removed three."), chatOn("main", "07-03 09:00").say("git status", "Clean."),
				chatOn("main", "07-04 09:00").say("/review 240", "## Review of #240: Key rotation\n\nFine."),
			},
			[]string{"Looked into: Tell me why checkout is slow (1 Jul, 30m)", "Looked into: PR #240, Key rotation (4 Jul, 10m)", "Upkeep and short questions (2–3 Jul, 20m)"},
		},
		"a long-lived branch is no piece of work": {
			[]*chat{
				chatOn("release/2.4", "07-01 09:00").say("add gift cards", "Done.", "gift.py").commit("Add gift cards"),
				chatOn("release/2.4", "07-08 09:00").say("the VAT is wrong for Norway", "Done.", "gift.py").commit("Fix VAT for Norway"),
			},
			[]string{"Add gift cards (1 Jul, 1 commit, 20m)", "Fix VAT for Norway (8 Jul, 1 commit, 20m)"},
		},
		"another matter on a branch, in a later session": {
			[]*chat{
				chatOn("sam", "07-01 09:00").say("add gift cards", "Done.", "gift.py").commit("Add gift cards"),
				chatOn("sam", "07-08 09:00").say("the VAT is wrong for Norway", "Done.", "vat.py").commit("Fix VAT for Norway"),
			},
			[]string{"Add gift cards; Fix VAT for Norway (1–8 Jul, 2 commits, 40m)"},
		},
		"further things that were asked for": {
			[]*chat{chatOn("main", "07-01 09:00").say("add a footer to the shop", "Done.", "page.html").commit("Add a footer").
				say("document the backup procedure", "Done.", "backup.md").commit("docs: describe the backup procedure").
				say("also write a guide to rebooking", "Wrote the rebooking guide.", "rebook.md").commit("wip")},
			[]string{"Add a footer; docs: describe the backup procedure; Wrote the rebooking guide (committed, 1 Jul, 3 commits, 1h)"},
		},
		"a further thing that no commit is known to hold": {
			[]*chat{chatOn("main", "07-01 09:00").say("add a footer to the shop", "Done.", "page.html").commit("Add a footer").say("add order notes", "Done.", "notes.py")},
			[]string{"Add a footer; Add order notes (1 Jul, 1 commit, 30m)"},
		},
		"reverted, whole or in part": {
			[]*chat{
				chatOn("main", "07-01 09:00").say("add PDF receipts", "Done.", "pdf.py").commit("Add PDF receipts").commit(`Revert "Add PDF receipts"`),
				chatOn("main", "07-02 09:00").say("add gift cards", "Done.", "gift.py").commit("Add gift cards").
					say("add a sitemap", "Done.", "map.py").commit("Add a sitemap").commit(`Revert "Add gift cards"`),
			},
			[]string{"Add a sitemap (committed, 2 Jul, 3 commits, 50m)", "Add PDF receipts (dropped, 1 Jul, 2 commits, 30m)"},
		},
		"an order that was not carried out": {
			[]*chat{
				chatOn("main", "07-01 09:00").say("Upgrade Django to 5.2", "I tried the upgrade, but django-fsm is incompatible.", "req.txt"),
				chatOn("main", "07-02 09:00").say("Remove the fax integration", "I'll start with the client. Let me look at its callers.", "fax.py"),
			},
			[]string{"Worked on: Upgrade Django to 5.2 (1 Jul, 10m)", "Worked on: Remove the fax integration (2 Jul, 10m)"},
		},
		"praise alone, and work by commands alone": {
			[]*chat{
				chatOn("main", "07-01 09:00").say("Sounds reasonable to me", "Great."),
				chatOn("main", "07-02 09:00").say("Brilliant, that did the trick", "Happy to hear it!"),
				chatOn("main", "07-02 11:00").say("You nailed it", "Thanks!"), chatOn("main", "07-02 13:00").say("bug report only", "Will do."),
				chatOn("main", "07-03 09:00").say("deploy to staging", "Deployed build 88 to staging.").ran("./deploy staging"),
			},
			[]string{"Deployed build 88 to staging (3 Jul, 10m)", "Upkeep and short questions (1–2 Jul, 40m)"},
		},
		"a short request whose verb is not known": {
			[]*chat{chatOn("main", "07-01 09:00").say("memoize tax lookups", "Done.", "tax.py")},
			[]string{"Worked on: Memoize tax lookups (1 Jul, 10m)"},
		},
		"sessions that would read the same": {
			[]*chat{chatOn("main", "07-01 09:00").say("add gift cards", "Done.", "gift.py"), chatOn("main", "07-02 09:00").say("add gift cards", "Done.", "gift.py")},
			[]string{"Add gift cards (1–2 Jul, 20m)"},
		},
		"a correction before the next ticket": {
			[]*chat{chatOn("main", "07-01 09:00").say("add a footer to the shop", "Done.", "page.html").commit("WEB-1: Add a footer").
				say("the footer shows last year", "Done.", "page.html").say("add order notes", "Done.", "notes.py").commit("WEB-2: Add order notes")},
			[]string{"**WEB-1**: Add a footer (committed, 1 Jul, 1 commit, 30m)", "**WEB-2**: Add order notes (committed, 1 Jul, 1 commit, 20m)"},
		},
		"a session that goes on to its branch after the period": {
			[]*chat{chatOn("main", "07-20 09:00").say("how should refunds work?", "By a ledger.").until("08-03 09:00").on("ABC-3-refunds").say("build it", "Done.", "refund.py")},
			[]string{"**ABC-3**: Looked into: How should refunds work? (20 Jul, 10m)"},
		},
		"a terse subject is explained by how the work began, never by a later remark": {
			[]*chat{
				chatOn("main", "07-01 09:00").say("the schedule page takes three seconds", "Done.", "page.py").commit("faster"),
				chatOn("main", "07-02 09:00").say("go", "Done.", "tax.py").say("why not use a counter cache?", "It drifts.").commit("taxes"),
			},
			[]string{"faster: The schedule page takes three seconds (committed, 1 Jul, 1 commit, 20m)", "taxes (committed, 2 Jul, 1 commit, 30m)"},
		},
		"nobody said what it was": {
			[]*chat{chatOn("main", "07-01 09:00").say("src/cart.py", "Done.", "src/cart.py"), chatOn("fix/round-the-totals", "07-02 09:00").say("go", "Done.", "cart.py")},
			[]string{"Made changes to src/cart.py (1 Jul, 10m)", "Round the totals (2 Jul, 10m)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newReportUser(t)
			u.recordChats(test.chats...)
			assert.Equal(t, test.want, bullets(u.Diary("report", "--month", "2026-07")))
		})
	}
}

func TestAReportsJSONKeepsItsKeys(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	u.record(reportWeek()...)
	var o struct {
		Commits int
		Work    []struct {
			Done []struct{ Text, Commit string }
		}
		Entries []struct{ Narrative struct{ Summary []string } }
	}
	require.NoError(t, json.Unmarshal([]byte(u.Diary("weekly", "2026-07-01", "--json")), &o))
	assert.Equal(t, 2, o.Commits)
	assert.Equal(t, "aaaaaaa", o.Work[2].Done[0].Commit)
	assert.Equal(t, []string{"Moved the rounding to REPLY1"}, o.Entries[1].Narrative.Summary)
}

func TestAClientSeesTicketsButNoWordOfTheChat(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	earlier := chatOn("sam/abc-12-HUSH1-rework", "06-30 23:55").say("add HUSH2 support to the cart", "Added HUSH3 to the cart.", "cart.py")
	branch := chatOn("sam/abc-12-HUSH1-rework", "07-01 09:00").say("add HUSH4 to the coupons", "Added HUSH5 rules.", "coupon.py").pull("7", "HUSH6 for coupons")
	asking := chatOn("main", "07-02 09:00").say("why is HUSH7 so slow?", "HUSH8 waits.")
	earlier.id, branch.id = "HUSH9", "HUSH9"
	u.recordChats(earlier, branch, asking)
	for _, command := range [][]string{{"report"}, {"standup"}, {"report", "--detail", "--by", "ticket", "--rate", "90"}, {"report", "--by", "pr"}} {
		for _, format := range []string{"md", "csv", "html", "json"} {
			text := u.Diary(append(command, "--month", "2026-07", "--client-safe", "--format", format)...)
			assert.NotRegexp(t, `(?i)HUSH|sam/|claude|"cost"|tokens`, text, "%s as %s", command, format)
			assert.Regexp(t, `ABC-12|#7`, text)
		}
	}
	assert.Equal(t, []string{"**ABC-12**: Made changes to coupon.py (open #7, 1 Jul, 25m)", "Investigation and review (2 Jul, 10m)"},
		bullets(u.Diary("report", "--month", "2026-07", "--client-safe")))
}

func TestTicketAndPullRequestChooseTheirWholePiece(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	u.recordChats(
		chatOn("main", "07-01 09:00").say("how do coupons stack?", "They don't.").on("coupons").say("let them", "Done.", "coupon.py"),
		chatOn("coupons", "07-02 09:00").commit("ABC-12: Let coupons stack").pull("7", "Stack coupons"),
		chatOn("abc-123-tax", "07-02 12:00").say("add the tax", "Done.", "tax.py"),
	)
	count := func(args ...string) int {
		return strings.Count(u.Diary(append([]string{"log", "--json"}, args...)...), `"kind":`)
	}
	assert.Equal(t, []int{4, 2, 1, 0, 4, 1}, []int{
		count("--ticket", "abc-12"), count("--ticket", "ABC-12", "--to", "2026-07-01"), count("--ticket", "ABC-123"), count("--ticket", "ABC-1"),
		count("--pr", "7"), count("--pr", "#7", "--branch", "main"),
	})
	assert.Contains(t, u.TryDiary("log", "--pr", "8").Stderr, "no recorded work is on pull request 8")
}

// realMonths is a user who has backfilled a year of real-shaped work.
func realMonths(t *testing.T) sandbox.Machine {
	t.Helper()
	m := newReportUser(t).Machine
	_, err := corpus.Write(m.Path("corpus"), corpus.Options{Total: 900, Seed: 19, Lean: true, Light: true})
	require.NoError(t, err)
	m.Diary("backfill", "--transcripts", m.Path("corpus"))
	return m
}

func TestRealShapedMonthsCanBeSentAndAddUp(t *testing.T) {
	t.Parallel()
	m := realMonths(t)
	chatter := regexp.MustCompile(`(?i)^(\*\*\S+\*\*: )?(Looked into: |Worked on: )?((yes|yeah|yep|ok|sure|done|perfect|great|you're|go ahead|do it|no,|\d)\b|\S+ \()`)
	for _, month := range []string{"2025-02", "2025-07", "2025-11"} {
		text := m.Diary("report", "--month", month)
		items, turns := bullets(text), strings.Count(m.Diary("log", "--json", "-n", "0", "--month", month), `"kind":"turn"`)
		assert.NotEmpty(t, items)
		assert.LessOrEqual(t, len(items)*3, turns, month)
		assert.Empty(t, lists.Keep(items, chatter.MatchString))
		assert.NotRegexp(t, `and \d+ more`, text)
	}
	total := timesheetOf(t, m, "--month", "2025-07", "--hours").Hours
	require.Positive(t, total)
	for _, key := range strings.Fields("day month project branch session ticket pr model agent member") {
		sheet := timesheetOf(t, m, "--month", "2025-07", "--by", key)
		assert.InDelta(t, total, sheet.Hours, 1e-9, key)
		assert.InDelta(t, total, sheet.sum(), 1e-9, key)
	}
}
