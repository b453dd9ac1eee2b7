package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func TestShowGivesTheWholeTurnAndListsDoNot(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{nil, {"--encrypt"}} {
		m := newUser(t, "Ada", flags...).Project("shop")
		s := newCaptureSession(t, m)
		s.turn("Round the prices", func() {
			s.result("Read", map[string]string{"file_path": m.Path("cart.py")}, "the okapi that was read", nil)
			s.wrote("cart.py", "digits = 2\n")
			s.printed("pytest -q", "\x1b[32m4 passed\x1b[0m, said the aardvark\n")
		})
		steps := stepsOf(t, m)
		for i := range steps {
			assert.WithinDuration(t, time.Now(), steps[i].Time, time.Hour)
			steps[i].Time = time.Time{}
		}
		assert.Equal(t, []entry.Step{
			{Type: entry.StepPrompt, Text: "Round the prices"},
			{Type: entry.StepRead, Path: "cart.py"},
			{Type: entry.StepEdit, Path: "cart.py", Change: entry.Created, Diff: "@@ -0,0 +1 @@\n+digits = 2\n"},
			{Type: entry.StepCommand, Command: "pytest -q", Exit: new(0), Output: "4 passed, said the aardvark"},
			{Type: entry.StepReply, Text: "Done"},
		}, steps)
		hasOnly(t, "the page", m.Diary("show", "--steps"), "│ 4 passed, said the aardvark", "okapi")
		hasOnly(t, "the search", m.Diary("search", "aardvark", "prices"), "said the aardvark")
		hasOnly(t, "the search", m.Diary("search", "digits"), "digits = 2")
		hasOnly(t, "the history", m.Diary("show", "--history", "--steps"), "aardvark")

		m.Diary("mirror", m.Path("../mirror"))
		m.Diary("dashboard", "-o", m.Path("../page.html"))
		hasOnly(t, "the files", m.Run("grep", "-rh", "", m.Path("../mirror"), m.Path("../page.html")), "Round the prices", "aardvark")
		for _, command := range []string{
			"log --json", "show", "show --json", "show --history", "show --history --json", "search aardvark --json", "report --detail",
			"export --format jsonl --no-steps", "export --format jsonl -p shop", "export --format csv", "export --format markdown", "try",
		} {
			hasOnly(t, command, m.Diary(strings.Fields(command)...), "Round the prices", "aardvark", `"steps"`)
		}
		trustVerify(t, m, "--sources")
	}
}

func TestABackupRestoresSteps(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada").Project("shop")
	stepsTurn(t, m, "Build it", "aardvark")
	other := newUser(t, "Ada")
	other.Diary("import", other.Write("diary.jsonl", m.Diary("export", "--format", "jsonl")))
	assert.Equal(t, "aardvark", stepsOf(t, other)[1].Output)
	assert.Equal(t, stepsOf(t, m), stepsOf(t, other))

	unwilling := newUser(t, "Ada", "--no-steps")
	unwilling.Diary("import", other.Path("diary.jsonl"))
	hasOnly(t, "the diary", everyObject(unwilling), "Build it", "aardvark")
}

func TestPatchOfATurnAndOfASessionApplies(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada").Project("shop")
	m.Write("dos.txt", "a\r\nb\r\n")
	m.Git("add", ".")
	m.Git("commit", "-qm", "Start")
	m.Git("clone", "-q", ".", "../copy")
	files := map[string]string{"dos.txt": "a\r\nc\r\n", "a folder/가게 1.py": "\tno end", "empty": "", "ticks.md": "```\n## Files\n</details>\n"}
	s := newCaptureSession(t, m)
	s.turn("First", func() { s.wrote("ticks.md", "one\n") })
	s.turn("Second", func() {
		s.wrote("ticks.md", "two\n")
		for path, content := range files {
			s.wrote(path, content)
		}
		s.wrote(filepath.Join(m.Home, ".claude", "plans", "plan.md"), "# Plan\n")
	})
	clone := m.In("../copy")
	for _, patches := range [][][]string{{{turnWith(t, m, "First")}, {}}, {{"--session", s.id[:8]}}, {{s.id}}} {
		clone.Git("reset", "-q", "--hard")
		clone.Git("clean", "-qfd")
		for _, args := range patches {
			made := m.TryDiary(append([]string{"show", "--patch"}, args...)...)
			require.Zero(t, made.Exit, made.Stderr)
			clone.Stdin(made.Stdout).Git("apply")
		}
		for path, content := range files {
			assert.Equal(t, content, clone.Read(path), "%s by %v", path, patches)
		}
	}
}

func TestAPatchThatIsNotWholeSaysSo(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada").Project("shop")
	m.Diary("config", "--add", "redact.pattern", "ACME-[0-9]+")
	s := newCaptureSession(t, m)
	s.turn("Write three files", func() {
		s.wrote("plain.txt", "fine\n")
		s.wrote("ticket.txt", "first\n")
		s.wrote("ticket.txt", "for ACME-1234\n")
		s.wrote("generated.txt", strings.Repeat("a generated line\n", 100_000))
	})
	made := m.TryDiary("show", "--patch")
	assert.Equal(t, 1, made.Exit)
	for _, stream := range []string{made.Stdout, made.Stderr} {
		assert.Contains(t, stream, "not whole")
		assert.Contains(t, stream, "ticket.txt: a diff was masked")
		assert.Contains(t, stream, "generated.txt: a diff was cut")
	}
	assert.Equal(t, "1\t0\tplain.txt", m.Stdin(made.Stdout).Git("apply", "--numstat"))
}

func TestAHugeTurnIsCutWithMarksAndRecorded(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada").Project("shop")
	s := newCaptureSession(t, m)
	s.prompt("Try everything")
	s.printed("make", "aardvark\n"+strings.Repeat("a line of a long log\n", 50_000)+"zebra")
	s.printed("./dump", strings.Repeat("\x00\x01PK\x00", 4000))
	for i := range 5000 {
		s.printed(fmt.Sprint("./try ", i), strings.Repeat(fmt.Sprintf("result %d\n", i), 200))
		if i == 2000 {
			s.wrote("middle.txt", "kept\n")
		}
	}
	s.reply("None of them works")
	m.Diary("backfill")

	steps := stepsOf(t, m)
	assert.Len(t, steps, 2000)
	assert.Regexp(t, `^aardvark\n(?s:.*)bytes cut(?s:.*)\nzebra$`, steps[1].Output)
	assert.Equal(t, []entry.Flaw{entry.Cut, entry.Cut}, []entry.Flaw{steps[1].Flaw, steps[2].Flaw})
	assert.Contains(t, steps[2].Output, "not text")
	assert.Equal(t, "./try 4999", steps[len(steps)-2].Command)
	assert.Regexp(t, `\[cut: \d+ of the turn's calls\]`, m.Diary("show", "--steps"))
	assert.Contains(t, m.Diary("show", "--patch"), "+kept")
	assert.Len(t, captureEntries(t, m)[0].Commands, 5002)
}

func TestBackfillAddsStepsOnceTheyAreSwitchedOn(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada", "--no-steps")
	main := cloneOf(m, "shop")
	main.Git("commit", "-q", "--allow-empty", "-m", "Start")
	main.Git("worktree", "add", "-q", "-b", "coupons", "../2")
	s := newCaptureSession(t, main.In("../2"))
	s.turn("Add coupons", func() { s.wrote("coupon.py", "aardvark = 1\n") })
	before := captureEntries(t, m)
	assert.Contains(t, m.Diary("backfill", "--again"), "Nothing new")
	assert.Contains(t, m.TryDiary("show", "--steps").Stderr, "record.steps true")
	hasOnly(t, "the diary", everyObject(m), "Add coupons", "aardvark")

	main.Git("worktree", "remove", "--force", "../2")
	m.Diary("config", "record.steps", "true")
	s.m = main
	s.turn("Thanks for those")
	assert.Contains(t, m.Diary("backfill"), "Recorded 1 turn")
	assert.Equal(t, before[0], captureEntries(t, m)[0], "it is where it was, though its folder is gone")
	assert.Contains(t, m.Diary("show", before[0].ID, "--patch"), "+++ b/coupon.py\n@@ -0,0 +1 @@\n+aardvark = 1")
	assert.Contains(t, m.Diary("backfill", "--again"), "Nothing new")

	m.Diary("config", "record.steps", "false")
	assert.Contains(t, m.Diary("backfill", "--again"), "Nothing new")
	assert.NotEmpty(t, stepsOf(t, m, before[0].ID))
}

func TestATitleTakesItsPointFromTheTurnBeforeUntilThatIsPurged(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada").Project("shop")
	s := newCaptureSession(t, m)
	s.prompt("How could the cart be faster?")
	s.reply("There are two ways:\n\n1. Cache the aardvark totals\n2. Batch the queries\n\nWhich shall I do?")
	s.ahead = time.Minute
	s.prompt("yes, do the first one")
	s.reply("Done.")
	m.Diary("backfill")
	assert.Equal(t, "Cache the aardvark totals", captureEntries(t, m)[1].Title)
	assert.Contains(t, m.Diary("report", "-p", "shop", "--days", "2", "--json"), "Cache the aardvark totals")

	purge(m, turnWith(t, m, "faster"))
	readsOnly(t, m, "the first one", "aardvark")
	hasOnly(t, "the diary", everyObject(m), "the first one", "aardvark")
}
