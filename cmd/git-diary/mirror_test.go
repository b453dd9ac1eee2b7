package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func TestMirrorFollowsTheDiary(t *testing.T) {
	t.Parallel()
	u := newReportUser(t, "--encrypt")
	week := reportWeek()
	u.record(week...)
	u.Write("vault/2026-07-02.md", "My own note\n")
	u.Diary("mirror", "vault", "--dry-run")
	assert.NoFileExists(t, u.Path("vault/2026-07-01.md"))
	assert.Contains(t, u.TryDiary("mirror", "vault").Stderr, "the diary is encrypted, but")
	first := u.Read("vault/2026-07-01.md")
	assert.Contains(t, first, "# Wednesday, 1 July 2026\n\n## 09:00 · shop · why is PROMPT1 rounding early?\n")
	assert.Contains(t, first, "**Reply**\n\n> I've moved the rounding to REPLY1. Tests pass.\n\n**Files**\n\n- `cart.py` modified, +10 −2\n")
	second := u.Read("vault/2026-07-02.git-diary.md")
	assert.Contains(t, second, "JOURNAL")
	assert.NotContains(t, second, "PRIVATE")

	week[0].Replies = []string{"An amended reply"}
	later := &entry.Entry{Time: reportTime("07-03 09:00"), Prompts: []string{"A later prompt"}}
	u.record(week[0], later)
	require.NoError(t, os.Remove(u.Path("vault/2026-07-02.git-diary.md")))
	u.Diary("worker")
	assert.Contains(t, u.Read("vault/2026-07-01.md"), "An amended reply")
	assert.Contains(t, u.Read("vault/2026-07-03.md"), "A later prompt")
	assert.Equal(t, second, u.Read("vault/2026-07-02.git-diary.md"))

	u.Write("vault/2026-07-03.md", "\ufeff"+strings.ReplaceAll(u.Read("vault/2026-07-03.md"), "\n", "\r\n"))
	u.Diary("delete", later.ID, "--yes")
	assert.NoFileExists(t, u.Path("vault/2026-07-03.md"))
	u.Diary("delete", week[1].ID, "--purge", "--yes")
	assert.NotContains(t, u.Read("vault/2026-07-01.md"), "REPLY1")
	u.Stdin("An amended reply").Diary("scrub", "--yes")
	assert.NotContains(t, u.Read("vault/2026-07-01.md"), "amended")
	assert.Contains(t, u.Read("vault/2026-07-01.md"), "PROMPT1")

	u.Diary("mirror", "--off")
	u.Diary("delete", week[0].ID, "--yes")
	assert.FileExists(t, u.Path("vault/2026-07-01.md"))
	assert.Equal(t, "My own note\n", u.Read("vault/2026-07-02.md"))
}

func TestMirrorFollowsAWriteWhoseOutputNobodyReads(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	settledRun(t, m, "mirror", "vault")
	unread, output, err := os.Pipe()
	require.NoError(t, err)
	defer output.Close()
	require.NoError(t, unread.Close())
	cmd := m.Command("git-diary", "write", "-m", "Coupons never stack")
	cmd.Stdout = output
	settle := captureStart(t, cmd)
	assert.NoError(t, cmd.Wait())
	settle()
	assert.Contains(t, m.Run("grep", "-r", "Coupons", "vault"), "never stack")
}
