package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestEncryptedHomeGivesNothingAway(t *testing.T) {
	t.Parallel()
	m, truth := trustCorpus(t, newUser(t, "Alice", "--encrypt"), 12, 3)
	project := m.Project(filepath.Join(t.TempDir(), "zqproject"))
	project.Git("switch", "-qc", "zqbranch")
	project.Write("zqdirty.txt", "changed")
	trustHook(project, truth.Markers[0])
	project.Diary("hook", "git", "--wait")
	trustNote(t, project, "A note on zqtopic")
	m.Diary("backfill")
	m.Diary("delete", truth.Markers[1].ID, "--yes")
	require.Contains(t, m.Diary("search", truth.Markers[9].Word), truth.Markers[9].ID[:8])
	require.Contains(t, m.Diary("log", "--branch", "zqbranch"), "zqtopic")

	assert.Empty(t, trustPlaces(t, m, append(trustWords(truth), "zqproject", "zqbranch", "zqdirty", "zqtopic", "Initial commit")...))
}

func TestEncryptKeepsAllAndLeavesNothingPlain(t *testing.T) {
	t.Parallel()
	m, truth := trustCorpus(t, newUser(t, "Alice"), 3, 3)
	turn := truth.Markers
	trustRecordInTwoSteps(m, turn[2], func() {})
	m.Diary("delete", turn[0].ID, "--yes")
	m.Diary("delete", turn[1].ID, "--purge", "--yes")
	m.Stdin(turn[4].Word).Diary("scrub", "--yes")
	before := trustEntries(t, m)
	require.NotEmpty(t, trustPlaces(t, m, trustWords(truth)...))

	m.Diary("git", "config", "remote.origin.url", m.Path("nowhere"))
	assert.Contains(t, m.TryDiary("encrypt").Stderr, "--yes")
	result := m.TryDiary("encrypt", "--yes")
	require.Zero(t, result.Exit, result.Stderr)
	assert.Contains(t, result.Stdout, "A lost key is a lost diary")
	assert.Contains(t, result.Stderr, "The old remote still holds the plain diary")
	assert.Empty(t, trustPlaces(t, m, trustWords(truth)...))

	m.Diary("backfill", "--again")
	assert.Equal(t, before, trustEntries(t, m))
	assert.Len(t, jsonLines[any](t, m.Diary("show", turn[2].ID, "--history", "--json")), 2)
	assert.True(t, trustVerify(t, m).Diaries[0].Encrypted)
	assert.Empty(t, trustPlaces(t, m, trustWords(truth)...))
	assert.Contains(t, m.TryDiary("encrypt").Stderr, "encrypted already")
}

func TestEncryptedDamageIsNamedAndHidesNoOtherEntry(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice", "--encrypt")
	trustNote(t, m, "Still readable")
	id := trustNote(t, m, "Soon damaged")
	last := func(m sandbox.Machine) []byte {
		return []byte(m.TryDiary("git", "show", "HEAD:"+m.Diary("git", "show", "--format=", "--name-only")).Stdout)
	}
	other := newUser(t, "Bob", "--encrypt")
	trustNote(t, other, "For another key")
	flipped := last(m)
	flipped[len(flipped)-30] ^= 1

	for want, message := range map[string][]byte{"the encrypted message is damaged": flipped, "none of the keys here can decrypt it": last(other)} {
		trustReplaceLast(m, string(message))
		result := m.TryDiary("log")
		assert.Contains(t, result.Stdout, "Still readable")
		assert.Contains(t, result.Stderr, "entry "+id+": "+want)
		result = m.TryDiary("show", id)
		assert.Equal(t, 1, result.Exit)
		assert.Contains(t, result.Stderr, "entry "+id+": "+want)
	}
}

func TestEncryptedWithoutItsKey(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice", "--encrypt")
	trustNote(t, m, "Hidden")
	m.Diary("log")
	fingerprint := m.Diary("config", "user.key")
	file := m.Path(".local/share/git-diary/keys/" + fingerprint + ".asc")
	key := m.Read(file)
	other := newUser(t, "Bob")

	for _, spoil := range []func(){
		func() {
			m.Write(file, other.Read(".local/share/git-diary/keys/"+other.Diary("config", "user.key")+".asc"))
		},
		func() { m.Write(file, key[:len(key)/2]) },
		func() { require.NoError(t, os.Remove(file)) },
	} {
		spoil()
		result := m.TryDiary("log")
		assert.Equal(t, 1, result.Exit)
		assert.Contains(t, result.Stderr, fingerprint)
		assert.Empty(t, result.Stdout)
		assert.Equal(t, 1, trustVerify(t, m).Commits)
	}
	m.Write(file, key)
	assert.Contains(t, m.Diary("log"), "Hidden")
}

func TestEncryptedDiaryIsRecoveredAsTheManualSays(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/security.md")
	require.NoError(t, err)
	steps := regexp.MustCompile("(?s)## Recovery with stock git and gpg.*?```sh\n(.*?)```").FindSubmatch(manual)
	require.NotNil(t, steps)

	m, truth := trustCorpus(t, newUser(t, "Alice", "--encrypt"), 2, 3)
	trustRecordInTwoSteps(m, truth.Markers[2], func() {})
	m.Diary("delete", truth.Markers[0].ID, "--purge", "--yes")
	trustNote(t, m, "A note")

	rescuer := sandbox.New(t, "Rescuer").WithGnuPG().In("empty").With("DIARY=" + m.Diary("path"))
	rescuer.Write("diary-key.asc", m.Read(".local/share/git-diary/keys/"+m.Diary("config", "user.key")+".asc"))
	rescuer.Run("sh", "-ec", string(steps[1]))

	files, err := filepath.Glob(rescuer.Path("log/alice/*/*/*/*.md"))
	require.NoError(t, err)
	want := trustEntries(t, m)
	require.Len(t, want, 6)
	require.Len(t, files, len(want))
	for _, file := range files {
		e, err := entry.Parse([]byte(rescuer.Read(file)))
		require.NoError(t, err)
		require.Contains(t, want, e.ID)
		assert.Equal(t, []any{want[e.ID].Text, want[e.ID].Prompts, want[e.ID].Replies}, []any{e.Text, e.Prompts, e.Replies})
	}
	signatures := strings.Split(strings.TrimSpace(rescuer.Read("log/alice/signatures.txt")), "\n")
	assert.Len(t, signatures, trustVerify(t, m).Commits)
	for _, line := range signatures {
		assert.Regexp(t, `^[GU] [0-9A-F]{40} `, line)
	}
}
