package crypt

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	signDeadline   = 30 * time.Second
	promptDeadline = 5 * time.Minute
)

// FromGnuPG finds a secret key in the user's GnuPG by its fingerprint, key id
// or user id. The secret half stays there.
func FromGnuPG(name string) (*Key, error) {
	var fingerprints []string
	for _, part := range secretParts(name) {
		if part.primary {
			fingerprints = append(fingerprints, part.fingerprint)
		}
	}
	if len(fingerprints) == 0 {
		return nil, fmt.Errorf("GnuPG has no secret key %q: see `gpg --list-secret-keys`", name)
	}
	if len(fingerprints) > 1 {
		return nil, fmt.Errorf("%q names several GnuPG keys; choose one of %s", name, strings.Join(fingerprints, ", "))
	}
	public, err := gpg(signDeadline, nil, "--export-options=export-minimal", "--export", fingerprints[0])
	if err != nil {
		return nil, err
	}
	key, err := Parse(public)
	if err != nil {
		return nil, err
	}
	return key.WithGnuPG(), nil
}

// WithGnuPG returns the key as one whose secret half GnuPG holds.
func (k *Key) WithGnuPG() *Key {
	return &Key{entity: k.entity, inGnuPG: true}
}

// InGnuPG reports whether GnuPG holds the secret half.
func (k *Key) InGnuPG() bool {
	return k.inGnuPG
}

// secretPart is a primary key or subkey in gpg's listing of secret keys.
type secretPart struct {
	primary, signs, present  bool
	keyID, fingerprint, grip string
}

// secretParts reads gpg's colon listing, which its doc/DETAILS describes.
func secretParts(name string) []secretPart {
	listing, _ := gpg(signDeadline, nil, "--with-colons", "--with-keygrip", "--list-secret-keys", "--", name)
	var parts []secretPart
	for line := range strings.Lines(string(listing)) {
		field := strings.Split(line, ":")
		switch last := len(parts) - 1; {
		case len(field) > 14 && (field[0] == "sec" || field[0] == "ssb"):
			parts = append(parts, secretPart{
				primary: field[0] == "sec", keyID: field[4],
				signs: strings.Contains(field[11], "s"), present: field[14] != "#",
			})
		case len(field) > 9 && last >= 0 && field[0] == "fpr":
			parts[last].fingerprint = field[9]
		case len(field) > 9 && last >= 0 && field[0] == "grp":
			parts[last].grip = field[9]
		}
	}
	return parts
}

func (k *Key) gnuPGHolds(keyID string) bool {
	return slices.ContainsFunc(secretParts(k.Fingerprint()), func(part secretPart) bool { return part.keyID == keyID && part.present })
}

// guardedInGnuPG reports whether signing needs a passphrase or a card. A trial
// signature cannot tell, since the agent may remember the passphrase for now.
func (k *Key) guardedInGnuPG() bool {
	for _, part := range secretParts(k.Fingerprint()) {
		if !part.signs || !part.present {
			continue
		}
		info, _ := run(signDeadline, nil, "gpg-connect-agent", "KEYINFO "+part.grip, "/bye")
		const storage, protection = 3, 7
		if field := strings.Fields(string(info)); len(field) <= protection || field[storage] != "D" || field[protection] != "C" {
			return true
		}
	}
	return false
}

func gpg(deadline time.Duration, stdin []byte, args ...string) ([]byte, error) {
	return run(deadline, stdin, "gpg", append([]string{"--batch", "--quiet", "--no-tty"}, args...)...)
}

func run(deadline time.Duration, stdin []byte, program string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(stdin), &stderr, time.Second
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", program, err, strings.Join(strings.Fields(stderr.String()), " "))
	}
	return output, nil
}
