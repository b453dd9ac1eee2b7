package cli

import (
	"context"
	"os"
	"strings"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
)

func runKeyAdd(ctx context.Context, c *commandLine) error {
	fingerprint, badFingerprint := c.fingerprint()
	if c.Bool("recovery") == (c.NArg() > 0) || c.NArg() > 1 && badFingerprint != nil {
		return usagef("give one fingerprint or key file, or --recovery")
	}
	if _, err := c.app.Diaries(ctx, c.diaryOrAll()); err != nil {
		return err
	}
	if c.Bool("recovery") {
		return c.addRecoveryKey(ctx)
	}
	if _, err := os.Stat(c.Args().First()); err == nil {
		keys, err := c.readKeys(c.Args().First())
		if err != nil {
			return err
		}
		return c.addKey(ctx, keys[0])
	}
	if badFingerprint != nil {
		return badFingerprint
	}
	answers, err := c.app.AdmitMachine(ctx, c.diaryOrAll(), fingerprint)
	for _, answer := range answers {
		if answer.WasIn {
			c.say("Diary %s has that key already. With the next `git diary sync`, it gets your rules and erasures.", answer.Diary)
		} else {
			c.say("Diary %s has admitted key %s. Run `git diary sync` on that machine.", answer.Diary, fingerprint)
		}
	}
	if len(answers) > 0 || err != nil {
		return err
	}
	key, err := c.app.FindKey(fingerprint)
	if err != nil {
		return err
	}
	return c.addKey(ctx, key)
}

// fingerprint joins the arguments, since gpg prints one in groups.
func (c *commandLine) fingerprint() (string, error) {
	fingerprint, err := diary.ParseFingerprint(strings.Join(c.Args().Slice(), ""))
	if err != nil {
		return "", usageError{err}
	}
	return fingerprint, nil
}

func (c *commandLine) addKey(ctx context.Context, key *crypt.Key) error {
	admitted, err := c.app.AddKey(ctx, c.diaryOrAll(), key)
	for _, name := range admitted {
		c.note("Diary %s has admitted key %s.", name, key.Fingerprint())
	}
	return err
}

func (c *commandLine) addRecoveryKey(ctx context.Context) error {
	key, err := c.app.NewRecoveryKey()
	if err != nil {
		return err
	}
	// First: a key that is admitted but was never saved would pass for a backup.
	if err := c.printKey(key.Secret()); err != nil {
		return err
	}
	if err := c.addKey(ctx, key); err != nil {
		return err
	}
	c.note("Keep it away from this machine, which has no copy. It restores a diary with: git diary init --repo URL --key FILE")
	return nil
}

func runKeyRemove(ctx context.Context, c *commandLine) error {
	fingerprint, err := c.fingerprint()
	if err != nil {
		return err
	}
	ended, err := c.app.RemoveKey(ctx, c.diaryOrAll(), fingerprint, func() error {
		if !c.interactive() {
			return nil
		}
		return c.confirm("Remove key " + fingerprint + "? It can never come back.")
	})
	for _, name := range ended {
		c.say("Diary %s accepts nothing more from key %s.", name, fingerprint)
	}
	return err
}

func runKeyRotate(ctx context.Context, c *commandLine) error {
	rotated, err := c.app.RotateKey(ctx)
	if rotated.Fingerprint == "" {
		return err
	}
	c.say("This machine's key is now %s.", rotated.Fingerprint)
	if len(rotated.Old) > 0 && rotated.Old[0].InGnuPG() {
		c.note("It is a file of git-diary's, where the old one was in GnuPG.")
	}
	if len(rotated.Old) > 1 {
		c.note("Key %s still reads. To replace that too, use `git diary key import`, `add` and `remove`.", rotated.Old[1].Fingerprint())
	}
	if rotated.NeedsBackup {
		c.note("Old entries stay readable, but your backup cannot read new ones. Make another: %s", app.BackupCommand)
	}
	return err
}
