package cli

import (
	"context"

	"github.com/git-diary/git-diary/internal/system/schedule"
)

// schedule has the system run a job. when completes "It runs …".
func (c *commandLine) schedule(ctx context.Context, job schedule.Job, when string) error {
	files, preview, err := c.app.Schedule(ctx, job, c.Bool("dry-run"))
	if c.Bool("dry-run") {
		c.say("%s", preview)
	} else if err == nil {
		c.say("The %s now runs %s. `git diary %[1]s --unschedule` ends that.", job.Name, when)
		for _, file := range files {
			c.say("  wrote %s", c.settings().Shorten(file))
		}
	}
	return err
}

func (c *commandLine) unschedule(ctx context.Context, name string) error {
	found, err := c.app.Unschedule(ctx, name, c.Bool("dry-run"))
	switch {
	case err != nil:
	case !found:
		c.say("The %s is not scheduled.", name)
	default:
		c.say("The %s %s scheduled.", name, c.would("is no longer", "would no longer be"))
	}
	return err
}
