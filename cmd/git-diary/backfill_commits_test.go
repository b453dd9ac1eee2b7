//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// history is a code repository in which each use of git happens an hour after the last.
type history struct {
	sandbox.Machine
	t   *testing.T
	now *time.Time
}

func newHistory(t *testing.T) history {
	t.Parallel()
	m := newUser(t, "alice").With("TZ=UTC")
	m.Git("init", "-q", "shop")
	h := history{m.In("shop"), t, new(time.Date(2025, 7, 1, 8, 0, 0, 0, time.UTC))}
	h.commit("Start", "--author", "Bob <bob@example.com>")
	return h
}

func (h history) git(args ...string) {
	*h.now = h.now.Add(time.Hour)
	date := h.now.Format(time.RFC3339)
	h.With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).Git(args...)
}

func (h history) commit(subject string, flags ...string) {
	h.Write(strings.ReplaceAll(subject, " ", "-")+".txt", "the code to "+subject+"\n")
	h.Git("add", "-A")
	h.git(append([]string{"commit", "-qm", subject}, flags...)...)
}

// forget leaves what another clone would have.
func (h history) forget() {
	h.Git("reflog", "expire", "--expire=now", "--all")
	h.Git("gc", "-q", "--prune=now")
}

func (h history) backfill(flags ...string) capture.CommitTally {
	return jsonValue[capture.CommitTally](h.t, h.Diary(append([]string{"backfill", "--agent", "git", "--json"}, flags...)...))
}

func (h history) entries() map[string]entry.Entry {
	byTitle := map[string]entry.Entry{}
	for _, e := range jsonLines[entry.Entry](h.t, h.Diary("log", "--json", "-n", "0")) {
		require.NotContains(h.t, byTitle, e.Title)
		byTitle[e.Title] = e
	}
	return byTitle
}

func (h history) branches() map[string]string {
	branches := map[string]string{}
	for title, e := range h.entries() {
		branches[title] = e.Branch
	}
	return branches
}

// withAndWithoutReflog runs a test that calls settle wherever time may have passed.
func withAndWithoutReflog(t *testing.T, test func(t *testing.T, h history, settle func())) {
	t.Parallel()
	t.Run("reflog", func(t *testing.T) { test(t, newHistory(t), func() {}) })
	t.Run("none", func(t *testing.T) {
		h := newHistory(t)
		test(t, h, h.forget)
	})
}

func TestPastCommitsAreRecordedAsTheHookWould(t *testing.T) {
	h := newHistory(t)
	h.commit("Add coupons", "-m", "With DB_PASSWORD=tr0ub4dor")
	h.Diary("backfill")
	assert.Equal(t, 1, h.backfill("--dry-run").Added)
	assert.Empty(t, h.entries())
	assert.Equal(t, "Recorded 1 commit from ~/shop (1 place masked).", strings.TrimSpace(h.Diary("backfill", "--agent", "git")))

	other := history{newUser(t, "alice").With("TZ=UTC").In(h.Path(".")), t, h.now}
	other.Diary("hook", "git", "--wait")
	want, got := other.entries()["Add coupons"], h.entries()["Add coupons"]
	require.NotEmpty(t, want.Files[0].LineHashes)
	want.Cwd, want.Origin, want.CloneID = got.Cwd, got.Origin, got.CloneID // its home is elsewhere
	assert.Equal(t, want, got)

	h.commit("Add refunds", "--date", "2025-06-01T10:00:00Z")
	h.Diary("hook", "git", "--wait")
	tally := h.backfill()
	assert.Equal(t, [2]int{0, 2}, [2]int{tally.Added, tally.Unchanged})
}

func TestOnlyOnesOwnCommitsAreBackfilled(t *testing.T) {
	h := newHistory(t)
	h.Write(".mailmap", "<alice@example.com> <alice@old.example.com>\n")
	h.commit("Mine")
	h.commit("Mine of old", "--author", "A <Alice@old.example.com>")
	h.git("checkout", "-qb", "bobs")
	h.commit("His", "--author", "Bob <bob@example.com>")
	h.git("checkout", "-qb", "entire/checkpoints/v1")
	h.commit("Checkpoint")
	h.git("checkout", "-q", "main")
	h.git("cherry-pick", "bobs")
	h.git("merge", "-q", "--no-ff", "--no-edit", "bobs")
	h.Write("Mine.txt", "unfinished")
	h.git("stash")
	h.git("notes", "add", "-m", "A note")
	h.commit("Mine lately")

	assert.Equal(t, 1, h.backfill("--since", "2025-07-01", "--limit", "1").Added)
	assert.Equal(t, map[string]string{"Mine": "main"}, h.branches())
	assert.Contains(t, h.Diary("backfill", "--agent", "git", "--since", "2025-08-01"), "no commits by alice@example.com")
	h.backfill()
	assert.Equal(t, map[string]string{"Mine": "main", "Mine of old": "main", "Mine lately": "main"}, h.branches())
}

func TestAPastCommitHasTheBranchItWasMadeOn(t *testing.T) {
	withAndWithoutReflog(t, func(t *testing.T, h history, settle func()) {
		h.commit("On the trunk")
		for branch, subject := range map[string]string{"abc-1": "Merge branch 'abc-1'", "sam/abc-2": "Merge pull request #2 from acme/sam/abc-2"} {
			h.git("checkout", "-qb", branch)
			h.commit("For " + branch[len(branch)-5:])
			h.git("checkout", "-q", "main")
			h.git("merge", "-q", "--no-ff", "-m", subject, branch)
			h.git("branch", "-d", branch)
		}
		h.git("checkout", "-qb", "abc-3")
		h.commit("For abc-3")
		h.git("checkout", "-q", "main")
		h.commit("Meanwhile")
		h.git("checkout", "-q", "abc-3")
		h.git("merge", "-q", "--no-edit", "main")
		h.git("checkout", "-q", "main")
		h.git("merge", "-q", "abc-3")
		h.git("checkout", "-qb", "lower")
		h.commit("Below")
		h.git("checkout", "-qb", "a-upper")
		h.commit("Above")
		h.git("checkout", "-qb", "a-new", "main")
		settle()
		h.backfill()
		assert.Equal(t, map[string]string{
			"On the trunk": "main", "For abc-1": "abc-1", "For abc-2": "sam/abc-2", "For abc-3": "abc-3", "Meanwhile": "main",
			"Below": "lower", "Above": "a-upper",
		}, h.branches())
	})
}

func TestARebasedCommitKeepsItsDateAndBranch(t *testing.T) {
	h := newHistory(t)
	h.git("checkout", "-qb", "abc-1")
	h.commit("Add coupons")
	authored := *h.now
	h.git("checkout", "-q", "main")
	h.git("checkout", "-qb", "abc-2")
	h.commit("Add refunds")
	*h.now = h.now.AddDate(0, 0, 3)
	h.git("rebase", "-q", "abc-2", "abc-1")
	h.git("checkout", "-q", "main")
	h.git("merge", "-q", "abc-1")
	h.git("branch", "-d", "abc-1", "abc-2")
	h.backfill()
	assert.Equal(t, map[string]string{"Add coupons": "abc-1", "Add refunds": "abc-2"}, h.branches())
	assert.Contains(t, h.Diary("log", "--to", authored.Format(time.DateOnly)), "Add coupons")

	// The hook files it under another day, as it would on a second machine.
	h.Diary("hook", "git", "--wait")
	require.Len(t, h.entries(), 2)
	h.Diary("delete", "--purge", "--yes", h.entries()["Add coupons"].ID)
	assert.Equal(t, 1, h.backfill().Deleted)
	assert.NotContains(t, h.entries(), "Add coupons")
}

// rewrites each make a copy of the commits "Add coupons" and "Test coupons" of the branch abc-1.
var rewrites = map[string]func(h history){
	"rebased": func(h history) { h.git("rebase", "-q", "main") },
	"amended": func(h history) { h.commit("Other words", "--amend") },
	"picked": func(h history) {
		h.git("checkout", "-q", "main")
		h.git("cherry-pick", "main..abc-1")
	},
	"squashed by a forge": func(h history) {
		h.git("checkout", "-q", "main")
		h.git("merge", "-q", "--squash", "abc-1")
		h.git("commit", "-qm", "Coupons (#7)", "-m", "* Add coupons", "-m", "* Test coupons")
		h.git("branch", "-D", "abc-1")
	},
	"squashed by git": func(h history) {
		h.git("checkout", "-q", "main")
		h.git("merge", "-q", "--squash", "abc-1")
		h.git("commit", "-q", "--no-edit")
		h.git("branch", "-D", "abc-1")
	},
	"squashed under new words": func(h history) {
		h.git("checkout", "-q", "main")
		h.git("merge", "-q", "--squash", "abc-1")
		h.git("commit", "-qm", "Coupons")
	},
}

func (h history) branchOff() {
	h.git("branch", "abc-1")
	h.commit("Theirs", "--author", "Bob <bob@example.com>")
	h.git("checkout", "-q", "abc-1")
	h.commit("Add coupons")
	h.commit("Test coupons")
}

func TestACopyOfACommitIsNotBackfilled(t *testing.T) {
	t.Parallel()
	for name, rewrite := range rewrites {
		for _, purge := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, purged %t", name, purge), func(t *testing.T) {
				withAndWithoutReflog(t, func(t *testing.T, h history, settle func()) {
					h.branchOff()
					require.Equal(t, 2, h.backfill().Added)
					want := map[string]string{"Add coupons": "abc-1", "Test coupons": "abc-1"}
					if purge {
						h.Diary("delete", "--purge", "--yes", h.entries()["Test coupons"].ID)
						delete(want, "Test coupons")
					}
					rewrite(h)
					h.git("checkout", "-q", "main")
					h.commit("New work")
					want["New work"] = "main"
					settle()
					tally := h.backfill()
					assert.Equal(t, want, h.branches())
					assert.Equal(t, purge, tally.Deleted > 0)
				})
			})
		}
	}
}

func TestOfASquashAndItsCommitsOnlyOneSideIsBackfilled(t *testing.T) {
	h := newHistory(t)
	h.branchOff()
	rewrites["squashed under new words"](h)
	assert.Equal(t, 2, h.backfill("--dry-run").Added)
	h.Diary("hook", "git", "--wait")
	assert.Equal(t, 2, h.backfill().Copies)
	assert.Len(t, h.entries(), 1)
}

func TestASquashIsKnownByItsTitleOnceItsBranchIsGone(t *testing.T) {
	h := newHistory(t)
	h.branchOff()
	h.backfill()
	h.git("checkout", "-q", "main")
	h.git("merge", "-q", "--squash", "abc-1")
	h.git("commit", "-qm", "Add coupons (#7)")
	h.git("branch", "-D", "abc-1")
	h.forget()
	tally := h.backfill()
	assert.Equal(t, [2]int{0, 1}, [2]int{tally.Added, tally.Copies})
}

func TestTheSameChangeTwiceIsTwoCommits(t *testing.T) {
	h := newHistory(t)
	h.commit("Add coupons")
	h.git("revert", "--no-edit", "HEAD")
	h.commit("Add coupons")
	assert.Equal(t, 3, h.backfill().Added)
}

func TestATurnsCommitIsNotBackfilled(t *testing.T) {
	h := newHistory(t)
	h.commit("By hand")
	h.commit("By the agent")
	line := func(second int, role, content string) string {
		return fmt.Sprintf(`{"type":%[1]q,"uuid":"u%[2]d","sessionId":"s1","cwd":%[3]q,"gitBranch":"main","timestamp":%[4]q,"message":{"role":%[1]q,"content":%[5]s}}`+"\n",
			role, second+10, h.Path("."), h.now.Add(time.Duration(second)*time.Second).Format(time.RFC3339), content)
	}
	h.Write(h.Home+"/.claude/projects/shop/s1.jsonl", line(-9, "user", `"Commit it"`)+
		line(-1, "assistant", `[{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"git commit -qm 'By the agent'"}}]`)+
		line(1, "user", `[{"type":"tool_result","tool_use_id":"t1","content":""}]`)+line(2, "assistant", `[{"type":"text","text":"Done."}]`))
	tally := h.backfill("--dry-run")
	assert.Equal(t, [2]int{1, 1}, [2]int{tally.Added, tally.Awaiting})
	tally = h.backfill("--agent", "claude")
	assert.Equal(t, [2]int{2, 1}, [2]int{tally.Added, tally.InTurns})

	h.commit("Reworded", "--amend")
	h.forget()
	assert.Zero(t, h.backfill().Added)
	h.Diary("delete", "--purge", "--yes", "--session", "s1")
	tally = h.backfill()
	assert.Equal(t, [2]int{0, 1}, [2]int{tally.Added, tally.Deleted})
}

func TestASkippedCommitIsNotBackfilled(t *testing.T) {
	h := newHistory(t)
	h.commit("In private")
	h.With("GIT_DIARY_SKIP=1").Diary("hook", "git", "--wait")
	h.commit("About Zebra")
	h.commit("In the open")
	h.Diary("config", "redact.mode", "skip")
	h.Diary("config", "--add", "redact.word", "zebra")
	assert.Equal(t, 2, h.backfill("--limit", "1").Skipped)
	assert.Equal(t, map[string]string{"In the open": "main"}, h.branches())
}

func TestOutsideARepositoryThoseWithEntriesAreBackfilled(t *testing.T) {
	h := newHistory(t)
	h.commit("Add coupons")
	home := history{h.In(h.Home), t, h.now}
	home.Project("unrelated")
	failure := home.TryDiary("backfill", "--agent", "git")
	assert.Contains(t, failure.Stderr, "run this in a repository")

	h.Diary("write", "-m", "A note")
	home.Git("clone", "-q", "shop", "clone")
	home.In("clone").Diary("write", "-m", "Another")
	assert.Equal(t, 1, home.backfill("--dry-run").Added)
	assert.ElementsMatch(t, []string{"~/shop", "~/clone"}, home.backfill().Repositories)
	assert.Len(t, h.entries(), 3)

	home.Git("config", "--global", "--unset", "user.email")
	home.TryDiary("config", "--unset", "user.email")
	assert.Contains(t, h.TryDiary("backfill", "--agent", "git").Stderr, "no user.email")
}

func TestAReportCountsACommitThatTheHookRecordedTwiceOnce(t *testing.T) {
	h := newHistory(t)
	h.commit("Charge taxs on orders")
	h.Diary("hook", "git", "--wait")
	h.git("commit", "-q", "--amend", "-m", "Charge tax on orders")
	h.Diary("hook", "git", "--wait")
	report := h.Diary("report", "--month", "2025-07")
	assert.Contains(t, report, "- Charge tax on orders (committed, 1 Jul, 1 commit")
	assert.NotContains(t, report, "taxs")
}
