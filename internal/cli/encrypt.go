package cli

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/store/diary"
)

func encryptCommand() *cli.Command {
	return &cli.Command{
		Name: "encrypt", Category: groupTrust, Usage: "Rebuild a plain diary as an encrypted one",
		Description: "Keeps every entry with its history, and destroys the plain copies on this machine. The result is a\n" +
			"new diary: it has only this machine's keys, no remote and new checkpoints. A lost key is a lost diary.",
		Flags:  []cli.Flag{diaryFlag(diary.Personal), yesFlag()},
		Action: noArguments(runEncrypt),
	}
}

func runEncrypt(ctx context.Context, c *commandLine) error {
	name := c.diaryName()
	plan, err := c.app.PlanEncryption(ctx, name)
	if err != nil {
		return err
	}
	if plan == nil {
		c.note("Diary %s is encrypted already.", name)
		return nil
	}
	// Only a remote makes this cost anything but a backup of the key.
	if plan.HasRemote {
		c.note("Diary %s has a remote, which it will leave. Your other machines then send nothing more to that.", name)
	}
	c.nameStrays(plan.Strays)
	if plan.HasRemote || c.interactive() {
		if err := c.confirm("Encrypt diary " + name + "? Without its key, nobody can read it again."); err != nil {
			return err
		}
	}
	leftOut, err := c.app.Encrypt(ctx, plan)
	if err != nil {
		return err
	}
	c.say("Diary %s is now encrypted, and its plain copies on this machine are destroyed.", name)
	c.adviseBackup()
	for _, fingerprint := range leftOut {
		c.note("Key %s is not in the new diary. Admit it again with `git diary key add`.", fingerprint)
	}
	if plan.HasRemote {
		c.note("The old remote still holds the plain diary: delete it there, and set an empty one with `git diary remote URL`.")
	}
	c.note("%s. Earlier checkpoints no longer apply.", beyondRecall)
	return nil
}
