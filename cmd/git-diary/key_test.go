package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

const keyFolder = ".local/share/git-diary/keys"

// keyUses returns the keys of the personal diary by fingerprint.
func keyUses(t *testing.T, m sandbox.Machine) map[string]diary.KeyUse {
	t.Helper()
	uses := map[string]diary.KeyUse{}
	for _, use := range jsonLines[diary.KeyUse](t, m.Diary("key", "list", "--json")) {
		if use.Diary == diary.Personal {
			uses[use.Fingerprint] = use
		}
	}
	return uses
}

func keyFingerprint(t *testing.T, armored string) string {
	t.Helper()
	key, err := crypt.Parse([]byte(armored))
	require.NoError(t, err)
	return key.Fingerprint()
}

// keyNotes returns the text of every note that the machine can read, oldest first.
func keyNotes(t *testing.T, m sandbox.Machine) (texts []string) {
	t.Helper()
	for _, e := range captureEntries(t, m) {
		texts = append(texts, e.Text)
	}
	return texts
}

// keyHolder returns a machine with a copy of m's diaries, and no key but the given one.
func keyHolder(t *testing.T, m sandbox.Machine, armored string) sandbox.Machine {
	t.Helper()
	const diaries = ".local/share/git-diary/diaries"
	holder := sandbox.New(t, "Holder")
	require.NoError(t, os.CopyFS(holder.Path(diaries), os.DirFS(m.Path(diaries))))
	holder.Stdin(armored).Diary("key", "import", "-")
	return holder
}

func keyRefused(t *testing.T, m sandbox.Machine, exit int, says string, args ...string) {
	t.Helper()
	result := m.TryDiary(args...)
	assert.Equal(t, exit, result.Exit, "%q", args)
	assert.Contains(t, result.Stderr, says, "%q", args)
}

func TestKeyBackupRestoresALostKey(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice", "--encrypt")
	trustNote(t, m, "Old")
	fingerprint, public := m.Diary("key"), m.Diary("key", "export")
	assert.Equal(t, map[string]diary.KeyUse{fingerprint: {
		Fingerprint: fingerprint, Diary: "personal", UserID: "Alice (git-diary) <alice@example.com>", Here: true, Reads: true,
	}}, keyUses(t, m))
	assert.Equal(t, fingerprint, keyFingerprint(t, public))
	assert.NotContains(t, public, "PRIVATE")
	assert.Contains(t, m.TryDiary("doctor").Stdout, "has no backup", "a public half is none")

	m.Run("sh", "-c", "umask 022; "+strings.Replace(app.BackupCommand, "git diary", "git-diary", 1))
	assert.NotContains(t, m.TryDiary("doctor").Stdout, "has no backup")
	if info, err := os.Stat(m.Path("diary-key.asc")); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}

	for name, saved := range setupWindowsForms(m.Read("diary-key.asc")) {
		require.NoError(t, os.RemoveAll(m.Path(keyFolder)))
		keyRefused(t, m, 1, fingerprint, "log")
		m.Diary("key", "import", m.Write("saved.asc", saved))
		assert.Equal(t, []string{"Old"}, keyNotes(t, m), name)
	}
	trustNote(t, m, "New")
	assert.Equal(t, 2, trustVerify(t, m).Commits)
}

func TestKeyRecoveryKeyReadsAllUntilItIsRemoved(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice", "--encrypt")
	trustNote(t, m, "Before")
	recovery := m.Diary("key", "add", "--recovery")
	fingerprint := keyFingerprint(t, recovery)
	assert.True(t, keyUses(t, m)[fingerprint].Reads)
	assert.False(t, keyUses(t, m)[fingerprint].Here)
	assert.NotContains(t, m.TryDiary("doctor").Stdout, "has no backup")

	m.Diary("key", "rotate")
	trustNote(t, m, "During")
	assert.ElementsMatch(t, []string{"Before", "During"}, keyNotes(t, keyHolder(t, m, recovery)))

	m.Diary("key", "remove", strings.ToLower(fingerprint[:20]), fingerprint[20:])
	after := trustNote(t, m, "After")
	assert.True(t, keyUses(t, m)[fingerprint].Removed)
	assert.Contains(t, m.TryDiary("doctor").Stdout, "has no backup")
	assert.ElementsMatch(t, []string{"Before", "During", "After"}, keyNotes(t, m))
	trustVerify(t, m)
	keyRefused(t, m, 1, "cannot come back", "key", "add", m.Write("recovery.asc", recovery))

	thief := keyHolder(t, m, recovery)
	result := thief.TryDiary("log", "--json")
	assert.Contains(t, result.Stdout, "During")
	assert.NotContains(t, result.Stdout, "After")
	assert.Contains(t, result.Stderr, after)
	assert.Equal(t, 1, thief.TryDiary("write", "-m", "Forged").Exit)
}

func TestKeyRecoveryKeyRestoresADiaryFromItsRemote(t *testing.T) {
	t.Parallel()
	remote := filepath.Join(t.TempDir(), "diary.git")
	sandbox.New(t, "Host").Git("init", "-q", "--bare", remote)
	m := newUser(t, "Alice", "--encrypt", "--repo", remote)
	trustNote(t, m, "Old")
	recovery := m.Write("recovery.asc", m.Diary("key", "add", "--recovery"))

	restored := newUser(t, "Alice", "--repo", remote, "--key", recovery)
	trustNote(t, restored, "New")
	assert.ElementsMatch(t, []string{"Old", "New"}, keyNotes(t, restored))
	restored.Diary("key", "remove", m.Diary("key"))
	assert.Equal(t, 2, trustVerify(t, restored).Commits)
}

func TestKeyAddAdmitsAPublicKey(t *testing.T) {
	t.Parallel()
	m, other := newUser(t, "Alice", "--encrypt"), newUser(t, "Alice")
	m.Diary("init", "--diary", "acme", "--encrypt")
	trustNote(t, m, "Old")
	fingerprint := other.Diary("key")
	keyRefused(t, m, 1, "key import", "key", "add", fingerprint)

	imported := m.Stdin(other.Diary("key", "export")).TryDiary("key", "import", "-")
	assert.Contains(t, imported.Stderr, "git diary key add "+fingerprint)
	m.Diary("key", "add", fingerprint, "--diary", "acme")
	assert.NotContains(t, keyUses(t, m), fingerprint)
	m.Diary("key", "add", fingerprint)
	assert.Equal(t, []string{"Old"}, keyNotes(t, keyHolder(t, m, other.Diary("key", "export", "--secret"))))
	trustVerify(t, m)
}

func TestKeyRotationKeepsOldEntriesAndShutsOutTheOldKey(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice", "--encrypt")
	m.Diary("init", "--diary", "acme")
	trustNote(t, m, "Old")
	old, backup, checkpoint := m.Diary("key"), m.Diary("key", "export", "--secret"), trustVerify(t, m).Checkpoint

	assert.Contains(t, m.TryDiary("key", "rotate").Stderr, app.BackupCommand)
	assert.Contains(t, m.TryDiary("doctor").Stdout, "has no backup")
	trustNote(t, m, "New")
	uses := jsonLines[diary.KeyUse](t, m.Diary("key", "list", "--json"))
	require.Len(t, uses, 4)
	for _, use := range uses {
		assert.Equal(t, use.Fingerprint == old, use.Removed, use.Diary)
	}
	trustVerify(t, m, "--since", checkpoint)
	assert.ElementsMatch(t, []string{"Old", "New"}, keyNotes(t, keyHolder(t, m, m.Diary("key", "export", "--secret"))))
	assert.NotContains(t, keyHolder(t, m, backup).TryDiary("log", "--json").Stdout, "New")

	m.Diary("delete", "--last", "--purge", "--yes") // it signs again what the old key signed
	trustVerify(t, m, "--since", checkpoint)
}

func TestKeyRotationSurvivesAKill(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the killing git is a shell script")
	}
	for point, rotated := range map[string]bool{"before update-ref": false, "after update-ref": true, "after --replace-all": true} {
		t.Run(point, func(t *testing.T) {
			t.Parallel()
			m := newUser(t, "Alice", "--encrypt")
			m.Diary("init", "--diary", "acme", "--encrypt")
			trustNote(t, m, "Old")
			old := m.Diary("key")
			when, command, _ := strings.Cut(point, " ")
			require.Equal(t, -1, deleteKiller(t, m, when, command).TryDiary("key", "rotate").Exit)

			trustNote(t, m, "New")
			assert.Equal(t, 2, trustVerify(t, m).Commits)
			assert.Equal(t, rotated, keyUses(t, m)[old].Removed)
			assert.Equal(t, rotated, m.Diary("key") != old, "a removed key is not the machine's")
			restored := keyHolder(t, m, m.Diary("key", "export", "--secret"))
			assert.ElementsMatch(t, []string{"Old", "New"}, keyNotes(t, restored))
			assert.Equal(t, 2, strings.Count(restored.TryDiary("doctor").Stdout, "can be written and read"))

			m.Diary("key", "rotate")
			now := m.Diary("key")
			for _, use := range jsonLines[diary.KeyUse](t, m.Diary("key", "list", "--json")) {
				assert.Equal(t, use.Fingerprint != now, use.Removed, use.Diary)
			}
			trustVerify(t, m)
		})
	}
}

func TestKeyRotationCountsOnceTheRemoteHasIt(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		script  string
		rotated bool
	}{
		"the push is refused":      {"exit 1", false},
		"only the view is refused": {`[ "$1" != refs/heads/main ]`, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			desk, laptop := syncTwoMachines(host)
			old := desk.Diary("key")
			trustNote(t, desk, "Old")
			mend := host.hook("update", test.script)
			result := desk.TryDiary("key", "rotate", "--yes")
			assert.Equal(t, test.rotated, result.Exit == 0, result.Stderr)
			assert.Equal(t, test.rotated, desk.Diary("key") != old)
			mend()

			trustNote(t, desk, "New")
			syncAll(desk, laptop)
			assert.Equal(t, test.rotated, keyUses(t, laptop)[old].Removed)
			assert.Equal(t, []string{"New", "Old"}, syncTitles(t, laptop))
			trustVerify(t, laptop)
		})
	}
}
