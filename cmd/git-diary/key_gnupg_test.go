package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func keyGPG(m sandbox.Machine, passphrase string, args ...string) string {
	return m.Run("gpg", append([]string{"--batch", "--pinentry-mode=loopback", "--passphrase=" + passphrase}, args...)...)
}

// keyInGnuPG makes a key in the machine's GnuPG.
func keyInGnuPG(m sandbox.Machine, address, passphrase string, options ...string) (fingerprint string) {
	keyGPG(m, passphrase, append(options, "--quick-generate-key", "Alice <"+address+">", "future-default", "default", "2d")...)
	return regexp.MustCompile(`\nfpr:+(\w+):`).FindStringSubmatch(keyGPG(m, "", "--with-colons", "--list-keys", address))[1]
}

// keyWithPassphrase returns the file of a key that is in no GnuPG of m's.
func keyWithPassphrase(t *testing.T, m sandbox.Machine, passphrase string) (file, fingerprint string) {
	maker := sandbox.New(t, "Alice").WithGnuPG()
	fingerprint = keyInGnuPG(maker, "alice@example.com", passphrase)
	return m.Write(fingerprint+".asc", keyGPG(maker, passphrase, "--armor", "--export-secret-keys")), fingerprint
}

func TestKeyWithAPassphraseOnlyReads(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	file, reader := keyWithPassphrase(t, m, "sésame")
	assert.Contains(t, m.Diary("init", "--no-install", "--encrypt", "--key", file), reader+" cannot sign unattended")
	unlocked := m.With("GIT_DIARY_PASSPHRASE=sésame")
	assert.False(t, keyUses(t, m)[m.Diary("key")].Reads)

	s := newCaptureSession(t, m.Project("shop"))
	s.turn("Recorded with nobody there")
	assert.Equal(t, 1, trustVerify(t, m).Commits)
	assert.Contains(t, m.TryDiary("doctor").Stdout, "can be written and read")
	assert.Equal(t, []string{"Recorded with nobody there"}, capturePrompts(t, unlocked))
	keyRefused(t, m, 1, "GIT_DIARY_PASSPHRASE", "log") // nor does the index open
	keyRefused(t, m.With("GIT_DIARY_PASSPHRASE=wrong"), 1, reader, "log")

	signer := m.Diary("key")
	keyRefused(t, m, 1, "GIT_DIARY_PASSPHRASE", "key", "rotate")
	assert.Equal(t, signer, m.Diary("key"))
	unlocked.Diary("key", "rotate")
	assert.False(t, keyUses(t, m)[m.Diary("key")].Reads)
	s.turn("Rotated")

	holder := keyHolder(t, m, unlocked.Diary("key", "export", "--secret"))
	keyRefused(t, holder, 1, "GIT_DIARY_PASSPHRASE", "log")
	assert.Len(t, captureEntries(t, holder.With("GIT_DIARY_PASSPHRASE=sésame")), 2)
}

func TestKeyThatReadsIsReplaced(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	oldFile, old := keyWithPassphrase(t, m, "old")
	newFile, successor := keyWithPassphrase(t, m, "new")
	m.Diary("init", "--no-install", "--encrypt", "--key", oldFile)
	trustNote(t, m, "Old")
	withOld, withNew := m.With("GIT_DIARY_PASSPHRASE=old"), m.With("GIT_DIARY_PASSPHRASE=new")
	keyRefused(t, withOld, 1, "no key left that can read", "key", "remove", old)
	assert.Equal(t, []string{"Old"}, keyNotes(t, withOld))

	m.Diary("key", "import", newFile)
	withOld.Diary("key", "add", successor)
	withNew.Diary("key", "remove", old)
	assert.Equal(t, []string{"Old"}, keyNotes(t, withNew))

	m.Diary("init", "--diary", "acme", "--encrypt")
	assert.NotContains(t, m.Diary("git", "--diary", "acme", "show", "roster:roster.json"), old)
	assert.Contains(t, m.Diary("git", "--diary", "acme", "show", "roster:roster.json"), successor)
	trustVerify(t, m)
}

func TestKeyInGnuPGSignsAndReads(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice").WithGnuPG()
	fingerprint := keyInGnuPG(m, "alice@example.com", "")
	m.Diary("init", "--no-install", "--encrypt", "--key", "alice@example.com")
	assert.Equal(t, fingerprint, m.Diary("key"))
	newCaptureSession(t, m.Project("shop")).turn("Signed by gpg")
	assert.Equal(t, []string{"Signed by gpg"}, capturePrompts(t, m))
	m.Diary("git", "verify-commit", "HEAD")

	backup := m.TryDiary("key", "export", "--secret")
	assert.Empty(t, backup.Stdout)
	assert.Contains(t, backup.Stderr, "gpg --armor --export-secret-keys "+fingerprint)
	assert.Empty(t, trustPlaces(t, m, "PRIVATE KEY"))

	without := m.WithGnuPG()
	keyRefused(t, without, 1, fingerprint, "write", "-m", "Lost")
	keyRefused(t, without, 1, fingerprint, "log")
	assert.Regexp(t, "fail .*"+fingerprint, without.TryDiary("doctor").Stdout)

	assert.Contains(t, m.TryDiary("key", "rotate").Stderr, "in GnuPG")
	assert.Equal(t, []string{"Signed by gpg"}, capturePrompts(t, without))
	trustVerify(t, without)
}

func TestKeyInGnuPGAsksOnceAndNeverInAHook(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the pinentry is a shell script")
	}
	m := sandbox.New(t, "Alice").WithGnuPG()
	fingerprint := keyInGnuPG(m, "alice@example.com", "pw")
	asked := m.Write("asked", "")
	pinentry := m.Write("pinentry", fmt.Sprintf(`#!/bin/sh
echo OK
while read -r command _; do
  [ "$command" = GETPIN ] && printf x >> %q && echo "D pw"
  echo OK
done
`, asked))
	require.NoError(t, os.Chmod(pinentry, 0o700))
	m.Write(filepath.Join(m.Run("gpgconf", "--list-dirs", "homedir"), "gpg-agent.conf"), "s2k-count 65536\npinentry-program "+pinentry+"\n")
	m.Run("gpgconf", "--reload", "gpg-agent")

	m.Diary("init", "--no-install", "--encrypt", "--key", fingerprint)
	s := newCaptureSession(t, m.Project("shop"))
	s.turn("One")
	s.turn("Two")
	assert.Equal(t, 2, trustVerify(t, m).Commits)
	assert.Contains(t, m.TryDiary("doctor").Stdout, "can be written and read")
	assert.Empty(t, m.Read(asked))
	assert.Equal(t, []string{"One", "Two"}, capturePrompts(t, m))
	assert.Equal(t, "x", m.Read(asked))
}

func TestKeyInGnuPGIsARecoveryKey(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice", "--encrypt").WithGnuPG()
	trustNote(t, m, "Old")
	m.Diary("key", "add", keyInGnuPG(m, "alice@example.com", ""))
	require.NoError(t, os.RemoveAll(m.Path(keyFolder)))
	m.Diary("key", "import", "alice@example.com")
	trustNote(t, m, "New")
	assert.ElementsMatch(t, []string{"Old", "New"}, keyNotes(t, m))
	trustVerify(t, m)
}

func TestKeyThatCannotReadIsRefused(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice").WithGnuPG()
	expired := keyInGnuPG(m, "expired@example.com", "", "--faked-system-time=20200101T000000")
	keyGPG(m, "", "--quick-generate-key", "signs@example.com", "ed25519", "sign")
	public := m.Write("public.asc", keyGPG(m, "", "--armor", "--export", keyInGnuPG(m, "alice@example.com", "")))
	for key, says := range map[string]string{expired: "expired", "signs@example.com": "encrypt", public: "only the public half", "nobody": "no secret key"} {
		keyRefused(t, m, 1, says, "init", "--no-install", "--encrypt", "--key", key)
		keyRefused(t, m, 1, "no diary yet", "path")
	}
	m.Diary("init", "--no-install", "--encrypt")
	keyRefused(t, m, 1, "expired", "key", "add", expired)
	assert.Len(t, keyUses(t, m), 1)
}
