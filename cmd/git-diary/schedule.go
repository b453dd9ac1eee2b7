package main

import (
	"context"
	"os"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/schedule"
)

// schedule has the system run this program, with the variables that say where things are.
// when completes "It runs …".
func (c *call) schedule(ctx context.Context, job schedule.Job, when string) error {
	paths, err := c.paths()
	if err != nil {
		return err
	}
	if job.Program, err = programPath(); err != nil {
		return err
	}
	job.Env = append(job.Env, "GIT_DIARY_HOME="+paths.Root)
	for _, name := range append(config.XDGVariables(), "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "GNUPGHOME", "TZ") {
		if value := os.Getenv(name); value != "" {
			job.Env = append(job.Env, name+"="+value)
		}
	}
	scheduler := schedule.Scheduler{Home: paths.Home}
	if c.Bool("dry-run") {
		preview, err := scheduler.Preview(job)
		c.say("%s", preview)
		return err
	}
	files, err := scheduler.Install(ctx, job)
	if err != nil {
		return err
	}
	c.say("The %s now runs %s. `git diary %[1]s --unschedule` ends that.", job.Name, when)
	for _, file := range files {
		c.say("  wrote %s", paths.Shorten(file))
	}
	return nil
}

func (c *call) unschedule(ctx context.Context, name string) error {
	paths, err := c.paths()
	if err != nil {
		return err
	}
	switch scheduler := (schedule.Scheduler{Home: paths.Home}); {
	case !scheduler.Installed(name):
		c.say("The %s is not scheduled.", name)
	case c.Bool("dry-run"):
		c.say("The %s would no longer be scheduled.", name)
	default:
		if err = scheduler.Remove(ctx, name); err == nil {
			c.say("The %s is no longer scheduled.", name)
		}
	}
	return err
}
