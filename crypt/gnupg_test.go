package crypt_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// gpg runs gpg, which must succeed, and answers for a passphrase.
func gpg(m sandbox.Machine, passphrase string, args ...string) string {
	args = append([]string{"--batch", "--pinentry-mode=loopback", "--passphrase=" + passphrase}, args...)
	return m.Run("gpg", args...)
}

func TestStockGPGAgrees(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice").WithGnuPG()
	key := generate(t)
	secret, err := key.Secret()
	require.NoError(t, err)
	gpg(m.Stdin(string(secret)), "", "--import")

	signature, err := key.Sign([]byte("ours"))
	require.NoError(t, err)
	gpg(m, "", "--verify", m.Write("ours.asc", signature), m.Write("ours", "ours"))
	_, err = crypt.Verify([]byte("theirs"), gpg(m.Stdin("theirs"), "", "--armor", "--detach-sign"), key)
	require.NoError(t, err)

	for _, weak := range []string{"--textmode", "--digest-algo=SHA1"} {
		_, err = crypt.Verify([]byte("theirs"), gpg(m.Stdin("theirs"), "", weak, "--armor", "--detach-sign"), key)
		require.ErrorIs(t, err, crypt.ErrBadSignature, weak)
	}

	message, err := key.Encrypt([]byte("ours"))
	require.NoError(t, err)
	assert.Equal(t, "ours", gpg(m.Stdin(string(message)), "", "--decrypt"))

	gpg(m.Stdin("theirs"), "", "--trust-model=always", "-r", key.Fingerprint(), "-o", "theirs.gpg", "--encrypt")
	opened, err := crypt.Decrypt([]byte(m.Read("theirs.gpg")), key)
	require.NoError(t, err)
	assert.Equal(t, "theirs", string(opened))

	gpg(m.Stdin("only stored"), "", "-o", "stored.gpg", "--store")
	_, err = crypt.Decrypt([]byte(m.Read("stored.gpg")), key)
	require.ErrorIs(t, err, crypt.ErrDamaged)
}

func TestKeysInGnuPG(t *testing.T) {
	m := sandbox.New(t, "Alice").WithGnuPG()
	t.Setenv("GNUPGHOME", m.Run("gpgconf", "--list-dirs", "homedir"))
	create := func(name, passphrase string, options ...string) *crypt.Key {
		gpg(m, passphrase, append(options, "--quick-generate-key", name+" <"+name+"@example.com>", "future-default", "default", "2d")...)
		key, err := crypt.FromGnuPG(name + "@example.com")
		require.NoError(t, err)
		return key
	}
	open, guarded := create("open", ""), create("guarded", "pw")

	t.Run("signs and decrypts", func(t *testing.T) {
		assert.True(t, open.SignsUnattended())
		require.NoError(t, open.CheckRecipient())
		signature, err := open.Sign([]byte("text"))
		require.NoError(t, err)
		_, err = crypt.Verify([]byte("text"), signature, publicHalf(t, open))
		require.NoError(t, err)
		message, err := open.Encrypt([]byte("text"))
		require.NoError(t, err)
		opened, err := crypt.Decrypt(message, open)
		require.NoError(t, err)
		assert.Equal(t, "text", string(opened))
		_, err = open.Secret()
		require.ErrorContains(t, err, "--export-secret-keys")
	})
	t.Run("a remembered passphrase is still one", func(t *testing.T) {
		gpg(m.Stdin("text"), "pw", "--local-user", guarded.Fingerprint(), "--armor", "--detach-sign")
		assert.False(t, guarded.SignsUnattended())
	})
	t.Run("an exported key stays locked", func(t *testing.T) {
		key, err := crypt.Parse([]byte(gpg(m, "pw", "--armor", "--export-secret-keys", guarded.Fingerprint())))
		require.NoError(t, err)
		saved, err := key.Secret()
		require.NoError(t, err)
		key, err = crypt.Parse(saved)
		require.NoError(t, err)
		assert.True(t, key.Locked())
		assert.False(t, key.SignsUnattended())
		require.ErrorContains(t, key.Unlock([]byte("wrong")), key.Fingerprint())
		require.NoError(t, key.Unlock([]byte("pw")))
		message, err := guarded.Encrypt([]byte("text"))
		require.NoError(t, err)
		_, err = crypt.Decrypt(message, key)
		require.NoError(t, err)
	})
	t.Run("a name must choose one key", func(t *testing.T) {
		_, err := crypt.FromGnuPG("example.com")
		require.ErrorContains(t, err, guarded.Fingerprint())
		_, err = crypt.FromGnuPG("nobody")
		require.ErrorContains(t, err, "no secret key")
	})
	t.Run("an expired key gets no message", func(t *testing.T) {
		expired := create("expired", "", "--faked-system-time=20200101T000000")
		require.ErrorContains(t, expired.CheckRecipient(), "expired")
	})
	t.Run("nor does a subkey whose secret is elsewhere", func(t *testing.T) {
		listing := gpg(m, "", "--with-colons", "--list-secret-keys", open.Fingerprint())
		subkey := regexp.MustCompile(`(?s)\nssb:.*\nfpr:+(\w+):`).FindStringSubmatch(listing)[1]
		gpg(m, "", "--yes", "--delete-secret-keys", subkey+"!")
		require.ErrorContains(t, open.CheckRecipient(), "is not on this machine")
	})
}
