package crypt_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func generate(t testing.TB) *crypt.Key {
	t.Helper()
	key, err := crypt.Generate("Alice (work) <x>", "alice@example.com")
	require.NoError(t, err)
	return key
}

func publicHalf(t *testing.T, key *crypt.Key) *crypt.Key {
	t.Helper()
	armored, err := key.Public()
	require.NoError(t, err)
	public, err := crypt.Parse(armored)
	require.NoError(t, err)
	return public
}

func TestSignature(t *testing.T) {
	t.Parallel()
	key, other := generate(t), generate(t)
	signature, err := key.Sign([]byte("a\nb\n"))
	require.NoError(t, err)
	assert.Equal(t, key.Fingerprint(), crypt.Issuer(signature))

	signer, err := crypt.Verify([]byte("a\nb\n"), signature, other, publicHalf(t, key))
	require.NoError(t, err)
	assert.Equal(t, key.Fingerprint(), signer.Fingerprint())

	_, err = crypt.Verify([]byte("a\r\nb\r\n"), signature, key)
	require.ErrorIs(t, err, crypt.ErrBadSignature)
	_, err = crypt.Verify([]byte("a\nb\n"), signature[:len(signature)/2], key)
	require.ErrorIs(t, err, crypt.ErrBadSignature)
	_, err = crypt.Verify([]byte("a\nb\n"), signature, other)
	require.ErrorIs(t, err, crypt.ErrUnknownSigner)
	require.ErrorContains(t, err, key.Fingerprint())

	assert.False(t, publicHalf(t, key).SignsUnattended())
}

func TestEncryption(t *testing.T) {
	t.Parallel()
	key, other := generate(t), generate(t)
	text := []byte("what was said\x00\xff")
	message, err := publicHalf(t, key).Encrypt(text)
	require.NoError(t, err)
	assert.NotContains(t, string(message), "what was said")

	opened, err := crypt.Decrypt(message, other, key)
	require.NoError(t, err)
	assert.Equal(t, text, opened)

	for _, wrong := range []*crypt.Key{other, publicHalf(t, key)} {
		_, err = crypt.Decrypt(message, wrong)
		require.ErrorIs(t, err, crypt.ErrNoKey)
	}
	_, err = crypt.Decrypt(text, key)
	require.ErrorIs(t, err, crypt.ErrDamaged)
}

func TestAMessageIsCompressed(t *testing.T) {
	t.Parallel()
	text := bytes.Repeat([]byte("a line of output\n"), 1000)
	message, err := publicHalf(t, generate(t)).Encrypt(text, generate(t))
	require.NoError(t, err)
	assert.Less(t, len(message), len(text)/10)
}

func TestDamageNeverYieldsOtherText(t *testing.T) {
	t.Parallel()
	key := generate(t)
	text := []byte("what was said")
	message, err := key.Encrypt(text)
	require.NoError(t, err)
	for i := range message {
		_, err := crypt.Decrypt(message[:i], key)
		require.Error(t, err, "cut at %d", i)

		flipped := bytes.Clone(message)
		flipped[i] ^= 0x10
		if opened, err := crypt.Decrypt(flipped, key); err == nil {
			require.Equal(t, text, opened, "flipped at %d", i)
		}
	}
}

func TestKeyFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	key := generate(t)
	secret, err := key.Secret()
	require.NoError(t, err)
	crlf := strings.ReplaceAll(string(secret), "\n", "\r\n")
	wide := []byte{0xff, 0xfe} // what > makes of it in Windows PowerShell
	for _, char := range []byte(crlf) {
		wide = append(wide, char, 0)
	}
	for name, text := range map[string]string{
		"clean": string(secret), "CRLF": crlf, "BOM": "\ufeff" + string(secret), "UTF-16": string(wide),
		"in a letter": "My key:\n\n" + string(secret) + "\nKeep it safe.\n", "no last newline": strings.TrimSpace(string(secret)),
	} {
		parsed, err := crypt.Parse([]byte(text))
		require.NoError(t, err, name)
		assert.Equal(t, key.Fingerprint(), parsed.Fingerprint(), name)
		assert.True(t, parsed.SignsUnattended(), name)
	}

	_, err = crypt.Parse(append(secret, secret...))
	require.ErrorContains(t, err, "found 2")
	for _, text := range []string{"", "ssh-ed25519 AAAA", string(secret[:len(secret)/2])} {
		_, err = crypt.Parse([]byte(text))
		require.ErrorContains(t, err, "OpenPGP key")
	}
	_, err = publicHalf(t, key).Secret()
	require.ErrorContains(t, err, "no secret half")
}

func FuzzForeignBytes(f *testing.F) {
	key := generate(f)
	signature, _ := key.Sign([]byte("signed"))
	message, _ := key.Encrypt([]byte("hidden"))
	public, _ := key.Public()
	for _, seed := range [][]byte{[]byte(signature), message, public, nil} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = crypt.ParseAll(data)
		_, _ = crypt.Decrypt(data, key)
		_, err := crypt.Verify([]byte("never signed"), string(data), key)
		require.Error(t, err)
	})
}
