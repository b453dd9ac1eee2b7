package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/team"
)

func runKeyAdd(ctx context.Context, c *call) error {
	if c.Bool("recovery") == (c.NArg() > 0) || c.NArg() > 1 && !isFingerprint(c) {
		return usagef("give one fingerprint or key file, or --recovery")
	}
	diaries, err := c.diaries(ctx)
	if err != nil {
		return err
	}
	if c.Bool("recovery") {
		return c.addRecoveryKey(ctx, diaries)
	}
	if _, err := os.Stat(c.Args().First()); err == nil {
		keys, err := c.readKeys(c.Args().First())
		if err != nil {
			return err
		}
		return c.addKey(ctx, diaries, keys[0])
	}
	fingerprint, err := c.fingerprint()
	if err != nil {
		return err
	}
	if answered, err := c.answerRequests(ctx, diaries, fingerprint); answered || err != nil {
		return err
	}
	key, err := c.opened.Keys.Find(fingerprint)
	if err != nil {
		return err
	}
	return c.addKey(ctx, diaries, key)
}

// fingerprint joins the arguments, since gpg prints one in groups.
func (c *call) fingerprint() (string, error) {
	fingerprint, err := diary.ParseFingerprint(strings.Join(c.Args().Slice(), ""))
	if err != nil {
		return "", usageError{err}
	}
	return fingerprint, nil
}

func isFingerprint(c *call) bool {
	_, err := c.fingerprint()
	return err == nil
}

// answerRequests admits a machine to the diaries that it has asked to join as the user.
func (c *call) answerRequests(ctx context.Context, diaries []*diary.Diary, fingerprint string) (answered bool, err error) {
	for _, d := range withRemote(slices.Clone(diaries)) {
		c.refresh(ctx, d)
		info, badInfo := d.Info()
		roster, badRoster := d.Roster()
		requests, badRequests := d.Requests()
		if err := errors.Join(badInfo, badRoster, badRequests); err != nil {
			return answered, err
		}
		i := slices.IndexFunc(requests, func(r team.Request) bool { return r.Fingerprint() == fingerprint })
		switch owner := roster.Owner(fingerprint); {
		case owner != nil && owner.ID == info.Member && !c.opened.Keys.Holds(fingerprint):
			if err := c.opened.Keys.Confirm(ctx, fingerprint); err != nil {
				return answered, err
			}
			answered = true
			c.say("Diary %s has that key already. With the next `git diary sync`, it gets your rules and erasures.", d.Name)
		case i < 0:
		case requests[i].Member.ID != info.Member:
			return answered, fmt.Errorf("that key asks to join diary %s as %s, not as you: use `git diary team add-member`", d.Name, requests[i].Member.ID)
		default:
			if err := c.changed(d.AddKeys(ctx, requests[i].Keys...)); err != nil {
				return answered, fmt.Errorf("diary %s: %w", d.Name, err)
			}
			answered = true
			c.say("Diary %s has admitted key %s. Run `git diary sync` on that machine.", d.Name, fingerprint)
		}
	}
	return answered, nil
}

// addKey goes on after a diary that fails.
func (c *call) addKey(ctx context.Context, diaries []*diary.Diary, key *crypt.Key) (err error) {
	for _, d := range diaries {
		if failure := c.changed(d.AddKeys(ctx, team.Credential{Key: key, Reads: true})); failure != nil {
			err = errors.Join(err, fmt.Errorf("diary %s: %w", d.Name, failure))
		} else {
			c.note("Diary %s has admitted key %s.", d.Name, key.Fingerprint())
		}
	}
	return err
}

func (c *call) addRecoveryKey(ctx context.Context, diaries []*diary.Diary) error {
	key, err := c.opened.Keys.New(" - recovery")
	if err != nil {
		return err
	}
	// First: a key that is admitted but was never saved would pass for a backup.
	if err := c.printKey(key.Secret()); err != nil {
		return err
	}
	if err := c.addKey(ctx, diaries, key); err != nil {
		return err
	}
	c.note("Keep it away from this machine, which has no copy. It restores a diary with: git diary init --repo URL --key FILE")
	return nil
}

func runKeyRemove(ctx context.Context, c *call) error {
	if c.NArg() == 0 {
		return c.wantArgs(1, 1)
	}
	fingerprint, err := c.fingerprint()
	if err != nil {
		return err
	}
	diaries, err := c.diaries(ctx)
	if err != nil {
		return err
	}
	diaries = slices.DeleteFunc(diaries, func(d *diary.Diary) bool {
		c.refresh(ctx, d)
		roster, err := d.Roster()
		return err == nil && roster.Owner(fingerprint) == nil
	})
	if len(diaries) == 0 {
		return fmt.Errorf("no diary has key %s: `git diary key list` shows yours", fingerprint)
	}
	if c.interactive() {
		if err := c.confirm("Remove key " + fingerprint + "? It can never come back."); err != nil {
			return err
		}
	}
	for _, d := range diaries {
		stillReads, failure := d.RemoveKey(ctx, fingerprint)
		if failure = c.changed(failure); failure != nil {
			err = errors.Join(err, fmt.Errorf("diary %s: %w", d.Name, failure))
			continue
		}
		c.say("Diary %s accepts nothing more from key %s.", d.Name, fingerprint)
		c.warnStillReads(d.Name, stillReads)
	}
	return err
}

func (c *call) warnStillReads(name string, stillReads bool) {
	if stillReads {
		c.warn("the old key can still read new entries of diary %s, until an admin runs `git diary key rotate`", name)
	}
}

func runKeyRotate(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	shelf, err := c.current(ctx)
	if err != nil {
		return err
	}
	old, _ := shelf.Keys.Own(ctx) // a missing key is the rotation's to report
	fingerprint, rotations, err := shelf.Keys.Rotate(ctx)
	if err != nil {
		return err
	}
	c.say("This machine's key is now %s.", fingerprint)
	if len(old) > 0 && old[0].InGnuPG() {
		c.note("It is a file of git-diary's, where the old one was in GnuPG.")
	}
	if len(old) > 1 {
		c.note("Key %s still reads. To replace that too, use `git diary key import`, `add` and `remove`.", old[1].Fingerprint())
	}
	for _, rotation := range rotations {
		if failure := c.changed(rotation.Err); failure != nil {
			err = errors.Join(err, fmt.Errorf("diary %s still uses the old key; rotate again later: %w", rotation.Diary, failure))
		}
		c.warnStillReads(rotation.Diary, rotation.StillReads && rotation.Err == nil)
	}
	if unsaved, _ := shelf.Keys.Unsaved(ctx); len(unsaved) > 0 {
		c.note("Old entries stay readable, but your backup cannot read new ones. Make another: %s", backupCommand)
	}
	return err
}
