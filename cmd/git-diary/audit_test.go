package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestAuditListsTheHistory(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	assert.Contains(t, m.TryDiary("audit").Stderr, "Nothing is recorded yet")
	first, second := trustNote(t, m, "First"), trustNote(t, m, "Second \x1b[31mred")
	m.Diary("delete", first, "--yes")

	events := jsonLines[diary.Event](t, m.Diary("audit", "--json"))
	require.Len(t, events, 3)
	key := m.Diary("config", "user.key")
	for i, want := range [][2]string{{"delete", first}, {"add", second}, {"add", first}} {
		assert.Equal(t, want, [2]string{events[i].Op, events[i].ID})
		assert.Equal(t, []any{3 - i, "alice", key}, []any{events[i].Seq, events[i].Member, events[i].Key})
	}
	lines := strings.Split(m.Diary("audit", "-n", "2"), "\n")
	require.Len(t, lines, 2)
	assert.Regexp(t, `^`+events[1].Commit[:12]+`  \S+ \S+  alice  add +`+second+`  `+key[24:]+`  .*Second[^\x1b]*$`, lines[1])
	assert.Contains(t, m.Diary("audit", "--roster"), "Start the diary")

	for _, args := range [][]string{{"-n", "-1"}, {"--verify", "-n", "1"}, {"--since", "yesterday"}, {"--since", ""}, {"extra"}} {
		assert.Equal(t, 2, m.TryDiary(append([]string{"audit"}, args...)...).Exit, args)
	}
	assert.Contains(t, m.TryDiary("audit", "--diary", "nope").Stderr, `no diary called "nope"`)
}

func TestAuditNamesAForgeryThatNoRewriteWillSign(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	honest, forged := trustNote(t, m, "An honest word"), trustNote(t, m, "The truth")
	commit := trustReplaceLast(m, "lies")

	result := m.TryDiary("audit", "--verify")
	assert.Equal(t, 1, result.Exit)
	assert.Contains(t, result.Stdout, "commit "+commit[:12]+": entry "+forged+": the entry's content was changed")
	assert.NotContains(t, result.Stdout, "Checkpoint:")

	result = m.TryDiary("audit", "--verify", "--json")
	verdict := jsonValue[diary.Verdict](t, result.Stdout)
	assert.Equal(t, 1, result.Exit)
	assert.False(t, verdict.OK)
	assert.Equal(t, []string{commit, forged}, []string{verdict.Problems[0].Commit, verdict.Problems[0].Entry})

	for _, args := range [][]string{{"delete", honest, "--purge", "--yes"}, {"encrypt"}} {
		assert.Contains(t, m.TryDiary(args...).Stderr, "does not verify")
	}
	assert.Equal(t, commit, m.Diary("git", "rev-parse", "HEAD"))

	m.Diary("git", "update-ref", "refs/heads/log/alice", "refs/marks/log/alice")
	trustVerify(t, m)
}

func TestAuditSinceACheckpoint(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	m.Diary("init", "--diary", "acme", "--no-install")
	trustNote(t, m, "First")
	trustNote(t, m, "Second")
	checkpoint, output := trustVerify(t, m).Checkpoint, m.Diary("audit", "--verify")
	wide := []byte{0xff, 0xfe}
	for _, char := range []byte(strings.ReplaceAll(output+"\n", "\n", "\r\n")) {
		wide = append(wide, char, 0)
	}
	forms := []string{checkpoint, checkpoint[:70] + "\n " + checkpoint[70:], m.Write("saved.txt", output), m.Write("wide.txt", string(wide))}
	for _, since := range forms {
		m.Diary("audit", "--since", since)
	}
	m.Diary("audit", "--since", checkpoint, "--diary", "acme")
	m.Diary("init", "--diary", "later")
	m.Diary("audit", "--since", checkpoint)
	assert.Contains(t, m.TryDiary("audit", "--since", checkpoint, "--diary", "later").Stdout, "it was replaced")

	m.Diary("git", "update-ref", "refs/marks/log/alice", "HEAD^")
	m.Diary("git", "update-ref", "HEAD", "HEAD^")
	trustVerify(t, m)
	for _, since := range forms {
		result := m.TryDiary("audit", "--verify", "--since", since)
		assert.Equal(t, 1, result.Exit)
		assert.Contains(t, result.Stdout, "cut short")
	}

	result := newUser(t, "Alice").TryDiary("audit", "--since", checkpoint)
	assert.Equal(t, 1, result.Exit)
	assert.Contains(t, result.Stdout, "it was replaced")
}

func TestAuditSaysThatADiaryIsUnsigned(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice", "--no-sign")
	m.Diary("delete", trustNote(t, m, "Note"), "--purge", "--yes")
	assert.Contains(t, m.Diary("audit", "--verify"), "not signed")
	assert.Contains(t, m.TryDiary("audit").Stderr, "not signed")
	assert.Len(t, trustVerify(t, m).Notes, 1)
}

func TestAuditLeavesANewerFormatUntouched(t *testing.T) {
	t.Parallel()
	m, truth := trustCorpus(t, newUser(t, "Alice"), 1, 2)
	id := trustNote(t, m, "Written before")
	git, key := m.In(m.Diary("path")).WithGnuPG(), m.Diary("config", "user.key")
	git.Run("gpg", "--batch", "--import", m.Path(".local/share/git-diary/keys/"+key+".asc"))
	old := git.Git("rev-parse", "roster:roster.json")
	newer := git.Stdin(strings.Replace(git.Git("show", old), `"format": 1`, `"format": 3`, 1)).Git("hash-object", "-w", "--stdin")
	tree := git.Stdin(strings.Replace(git.Git("ls-tree", "roster"), old, newer, 1)).Git("mktree")
	git.Git("update-ref", "refs/heads/roster", git.Git("commit-tree", "-S"+key, "-p", "roster", "-m", "Upgrade", tree))
	state := func() string {
		return git.Git("for-each-ref") + git.Git("count-objects", "-v") + git.Read("config")
	}
	before := state()

	for _, args := range [][]string{
		{"write", "-m", "More"}, {"backfill"}, {"log"}, {"audit"}, {"audit", "--verify"}, {"gc"},
		{"delete", id, "--yes"}, {"delete", id, "--purge", "--yes"}, {"scrub", "--yes"}, {"encrypt"},
	} {
		result := m.Stdin("Written").TryDiary(args...)
		assert.Equal(t, 1, result.Exit, args)
		assert.Contains(t, result.Stderr, "upgrade git-diary", args)
	}
	trustHook(m, truth.Markers[0])
	assert.Equal(t, before, state())
}

func TestAuditSources(t *testing.T) {
	t.Parallel()
	m, truth := trustCorpus(t, newUser(t, "Alice", "--encrypt"), 4, 3)
	mismatches := func() map[string]string {
		result := m.TryDiary("audit", "--sources", "--json")
		found := map[string]string{}
		for _, mismatch := range jsonValue[struct {
			Sources struct {
				Mismatches []struct{ Kind, Entry string }
			}
		}](t, result.Stdout).Sources.Mismatches {
			found[mismatch.Entry] = mismatch.Kind
		}
		assert.Equal(t, min(len(found), 1), result.Exit)
		return found
	}
	turn := truth.Markers
	assert.Len(t, mismatches(), len(turn))

	// Masking, by rules of then or now, is no difference. Nor is a deleted entry or a transcript that was cleaned up.
	m.Diary("config", "redact.word", turn[0].Word)
	m.Diary("backfill")
	m.Diary("config", "redact.word", turn[1].Word)
	m.Stdin(turn[2].Word).Diary("scrub", "--yes")
	m.Diary("delete", turn[3].ID, "--purge", "--yes")
	require.NoError(t, os.Remove(turn[11].Transcript))
	assert.Empty(t, mismatches())
	assert.Contains(t, m.Diary("audit", "--sources", "--verify"), "8 entries the same, 3 without a transcript")

	m.Write(turn[4].Transcript, strings.ReplaceAll(m.Read(turn[4].Transcript), turn[4].Word, "doctored"))
	whole := m.Read(turn[8].Transcript)
	m.Write(turn[8].Transcript, whole[:strings.LastIndex(whole[:strings.Index(whole, turn[8].Word)], "\n")+1])
	assert.Equal(t, map[string]string{turn[4].ID: "changed", turn[8].ID: "gone"}, mismatches())
	assert.Contains(t, m.TryDiary("audit", "--sources").Stdout, filepath.Base(turn[4].Transcript))
}

func TestAuditSourcesAndHistoryOfATurnThatGrew(t *testing.T) {
	t.Parallel()
	m, truth := trustCorpus(t, newUser(t, "Alice", "--encrypt"), 1, 1)
	turn := truth.Markers[0]
	trustRecordInTwoSteps(m, turn, func() {
		result := m.TryDiary("audit", "--sources")
		assert.Equal(t, 1, result.Exit)
		assert.Contains(t, result.Stdout, "grown: entry "+turn.ID)
	})
	m.Diary("audit", "--sources")

	m.Diary("delete", turn.ID, "--yes")
	assert.Regexp(t, `(?s) add .*`+turn.Word+`.* amend .*\{\+.*\+\}.* delete `, m.Diary("show", turn.ID[:8], "--history"))
	m.Diary("delete", turn.ID, "--purge", "--yes")
	history := m.Diary("show", turn.ID, "--history")
	assert.Equal(t, 3, strings.Count(history, "was erased"))
	assert.NotContains(t, history, turn.Word)
}

func TestAnyoneCanAuditARemote(t *testing.T) {
	t.Parallel()
	host, outsider := newSyncHost(t), sandbox.New(t, "Auditor")
	assert.Contains(t, outsider.TryDiary("audit", "--repo", host.url).Stderr, "holds no diary")
	alice := host.found("alice", "--encrypt")
	for _, text := range []string{"One", "Two"} {
		alice.Diary("write", "-m", text)
	}
	alice.Diary("sync")
	verdict := trustVerify(t, outsider, "--repo", host.url)
	assert.Equal(t, 2, verdict.Commits)
	assert.Empty(t, verdict.Notes)
	outsider.Diary("audit", "--repo", host.url, "--since", verdict.Checkpoint)

	host.Git("update-ref", "refs/heads/log/alice", "log/alice~")
	assert.Equal(t, 1, outsider.TryDiary("audit", "--repo", host.url, "--since", verdict.Checkpoint).Exit)
	host.commit("log/alice", "forged.md", "Forged")
	assert.Equal(t, 1, outsider.TryDiary("audit", "--repo", host.url).Exit)
}
