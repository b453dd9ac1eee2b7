package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/store/diary"
)

func init() {
	register(&cli.Command{
		Name: "encrypt", Category: groupTrust, Usage: "Rebuild a plain diary as an encrypted one",
		Description: "Keeps every entry with its history, and destroys the plain copies on this machine. The result is a\n" +
			"new diary: it has only this machine's keys, no remote and new checkpoints. A lost key is a lost diary.",
		Flags:  []cli.Flag{diaryFlag(diary.Personal), yesFlag()},
		Action: action(runEncrypt),
	})
}

func runEncrypt(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	d, err := c.diary(ctx)
	if err != nil {
		return err
	}
	info, err := d.Info()
	if err != nil {
		return err
	}
	before, err := d.Roster()
	if err != nil {
		return err
	}
	if before.Encrypted {
		c.note("Diary %s is encrypted already.", d.Name)
		return nil
	}
	if err := d.CanEncrypt(); err != nil {
		return err
	}
	// Only a remote makes this cost anything but a backup of the key.
	if info.Remote != "" {
		c.note("Diary %s has a remote, which it will leave. Your other machines then send nothing more to that.", d.Name)
	}
	if err := c.nameStrays(ctx, c.opened, []diary.Removal{{Diary: d.Name}}); err != nil {
		return err
	}
	if info.Remote != "" || c.interactive() {
		if err := c.confirm("Encrypt diary " + d.Name + "? Without its key, nobody can read it again."); err != nil {
			return err
		}
	}
	if err := d.Encrypt(ctx); err != nil {
		return err
	}
	if d.Name == diary.Personal && c.opened.Exists(diary.Withheld) {
		withheld, err := c.opened.Diary(ctx, diary.Withheld)
		if err == nil {
			err = withheld.Encrypt(ctx)
		}
		if err != nil {
			return err
		}
	}
	after, err := d.Roster()
	if err != nil {
		return err
	}
	c.wrote(ctx, c.opened)
	c.say("Diary %s is now encrypted, and its plain copies on this machine are destroyed.", d.Name)
	c.adviseBackup()
	for _, key := range before.Members[0].ValidKeys() {
		if after.Owner(key.Fingerprint) == nil {
			c.note("Key %s is not in the new diary. Admit it again with `git diary key add`.", key.Fingerprint)
		}
	}
	if info.Remote != "" {
		c.note("The old remote still holds the plain diary: delete it there, and set an empty one with `git diary remote URL`.")
	}
	c.note("%s. Earlier checkpoints no longer apply.", beyondRecall)
	return nil
}
