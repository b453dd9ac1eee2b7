package cli

import (
	"context"
	"slices"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
)

const beyondRecall = "Copies that a git host, a backup or a person has kept cannot be recalled"

func (c *commandLine) nameStrays(strays []string) {
	if len(strays) > 0 {
		c.note("Erasing also removes these, since they could keep the text alive:")
	}
	for _, stray := range strays {
		c.note("  %s", stray)
	}
}

// erase asks the question, erases, and says how far that has got. sayDone speaks of this machine.
func (c *commandLine) erase(ctx context.Context, plan *app.Erasure, question string, sayDone func()) error {
	c.nameStrays(plan.Strays)
	if c.Bool("dry-run") {
		return nil
	}
	if err := c.confirm(question); err != nil {
		return err
	}
	done, err := c.app.Erase(ctx, plan)
	if done.Here {
		sayDone()
	}
	c.notes(done.SyncNotes)
	for _, name := range done.Remotes {
		if slices.ContainsFunc(plan.Teammates, func(h diary.Holder) bool { return h.Diary == name }) {
			c.say("It is gone from your log on the remote of diary %s.", name)
		} else {
			c.say("It is gone from the remote of diary %s. Other clones drop it when they sync.", name)
		}
	}
	c.notes(done.Copies)
	return err
}
