package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestDeleteChoosesWithCare(t *testing.T) {
	t.Parallel()
	m, truth := trustCorpus(t, newUser(t, "Alice"), 2, 2)
	m.Diary("backfill")
	turn, note := truth.Markers, trustNote(t, m, "The newest")

	for _, args := range [][]string{{}, {""}, {"a"}, {note, "--last"}, {"--session", " "}} {
		assert.Equal(t, 2, m.TryDiary(append([]string{"delete", "--yes"}, args...)...).Exit, args)
	}
	assert.Contains(t, m.TryDiary("delete", note, "ffffffff", "--yes").Stderr, `no entry "ffffffff"`)
	assert.Contains(t, m.TryDiary("delete", "--session", "nope", "--yes").Stderr, `session "nope"`)
	unasked := m.TryDiary("delete", "--last")
	assert.Equal(t, 1, unasked.Exit)
	assert.Contains(t, unasked.Stdout, "The newest")
	assert.Contains(t, unasked.Stderr, "--yes")
	m.Diary("delete", "--last", "--purge", "--yes", "--dry-run")
	require.Len(t, trustEntries(t, m), 5)

	assert.Contains(t, m.TryDiary("delete", "--last", "--yes").Stderr, "delete --purge "+note)
	m.Diary("delete", strings.ToUpper(turn[0].ID[:6]), "--yes")
	assert.Contains(t, m.TryDiary("delete", turn[0].ID, "--yes").Stderr, "deleted before")
	m.Diary("backfill", "--again")
	assert.Len(t, trustEntries(t, m), 3)
	assert.NotEmpty(t, trustPlaces(t, m, turn[0].Word))

	// A session's purge takes the entry that was deleted before, too.
	m.Diary("delete", "--session", turn[0].Session[:8], "--purge", "--yes")
	assert.Empty(t, trustPlaces(t, m, turn[0].Word, turn[1].Word))
	assert.Len(t, trustEntries(t, m), 2)
	assert.Equal(t, 2, trustVerify(t, m).Diaries[0].Erased)
}

func TestDeletePurgesForGood(t *testing.T) {
	t.Parallel()
	m, truth := trustCorpus(t, newUser(t, "Alice"), 2, 8)
	turn := truth.Markers[7]
	trustRecordInTwoSteps(m, turn, func() {})
	trustNote(t, m, "Written later")
	checkpoint, want := trustVerify(t, m).Checkpoint, trustEntries(t, m)
	m.Diary("git", "tag", "kept")
	m.Diary("git", "update-ref", "--create-reflog", "refs/heads/backup", "HEAD")
	before := strings.Join(trustPlaces(t, m, turn.Word), "\n")
	require.Contains(t, before, "personal.git")
	require.Contains(t, before, ".cache")

	result := m.TryDiary("delete", turn.ID, "--purge", "--yes")
	require.Zero(t, result.Exit, result.Stderr)
	assert.Contains(t, result.Stderr, "cannot be recalled")
	assert.Empty(t, trustPlaces(t, m, turn.Word))
	assert.Contains(t, m.Diary("audit", "--since", checkpoint), "the history of 1 entry was erased")
	m.Diary("git", "fsck", "--strict")

	tip := m.Diary("git", "rev-parse", "HEAD")
	m.Diary("delete", turn.ID, "--purge", "--yes")
	require.NoError(t, os.RemoveAll(m.Path(".local/state")))
	trustHook(m, turn)
	m.Diary("backfill", "--again")
	assert.Equal(t, tip, m.Diary("git", "rev-parse", "HEAD"))
	delete(want, turn.ID)
	assert.Equal(t, want, trustEntries(t, m))
	assert.Empty(t, trustPlaces(t, m, turn.Word))
}

// deleteKiller returns a machine whose git kills the git-diary that started it,
// before or after a git command.
func deleteKiller(t *testing.T, m sandbox.Machine, when, command string) sandbox.Machine {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	script := m.Write(filepath.Join(t.TempDir(), "git"), fmt.Sprintf(`#!/bin/sh
case " $* " in *" %s "*) [ %s = after ] && %[3]q "$@"; kill -9 $PPID; exit 1;; esac
exec %[3]q "$@"
`, command, when, git))
	require.NoError(t, os.Chmod(script, 0o700))
	return m.With("PATH=" + filepath.Dir(script) + string(os.PathListSeparator) + os.Getenv("PATH"))
}

func TestDeleteScrubAndEncryptSurviveAKill(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the killing git is a shell script")
	}
	const secret = "zqleakedword"
	origin := newUser(t, "Alice")
	leaky := trustNote(t, origin, "Holds "+secret)
	trustNote(t, origin, "Harmless")
	origin.Diary("git", "config", "remote.origin.url", origin.Path("nowhere"))
	old := trustEntries(t, origin)

	for _, args := range [][]string{{"delete", leaky, "--purge"}, {"scrub"}, {"encrypt"}} {
		for _, point := range []string{"after rev-list", "before update-ref", "after update-ref", "after repack", "after prune"} {
			t.Run(args[0]+" "+point, func(t *testing.T) {
				t.Parallel()
				m := sandbox.New(t, "Alice")
				require.NoError(t, os.Remove(m.Path(".gitconfig")))
				require.NoError(t, os.CopyFS(m.Home, os.DirFS(origin.Home)))
				when, command, _ := strings.Cut(point, " ")
				require.Equal(t, -1, deleteKiller(t, m, when, command).Stdin(secret).TryDiary(append(args, "--yes")...).Exit)

				verdict, now := trustVerify(t, m), trustEntries(t, m)
				deleteCheckSettings(t, m, verdict)
				// A purge has given its order by then, so the next command has finished it.
				if command == "rev-list" && args[0] != "delete" { // before the decision
					assert.Equal(t, old, now)
					return
				}
				assert.Empty(t, trustPlaces(t, m, secret))
				want := maps.Clone(old)
				switch args[0] {
				case "delete":
					delete(want, leaky)
				case "scrub":
					require.Contains(t, now, leaky)
					assert.Equal(t, "Holds ****", now[leaky].Text)
					want[leaky] = now[leaky]
				}
				assert.Equal(t, want, now)
			})
		}
	}
}

// deleteCheckSettings holds the repository's settings against its roster.
func deleteCheckSettings(t *testing.T, m sandbox.Machine, verdict diary.Verdict) {
	settings, encrypted := m.Diary("git", "config", "--local", "--list"), verdict.Diaries[0].Encrypted
	assert.Contains(t, settings, fmt.Sprint("diary.encrypted=", encrypted))
	assert.Equal(t, !encrypted, strings.Contains(settings, "remote.origin.url"))
}
