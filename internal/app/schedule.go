package app

import (
	"context"
	"slices"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/schedule"
)

// Schedule has the system run this program, with the variables that say where
// things are. It returns the files that it wrote or, in a dry run, what they would say.
func (a *App) Schedule(ctx context.Context, job schedule.Job, dryRun bool) (files []string, preview string, err error) {
	if job.Program, err = programPath(); err != nil {
		return nil, "", err
	}
	job.Env = append(job.Env, "GIT_DIARY_HOME="+a.config.Root)
	for _, name := range slices.Concat(config.XDGVariables(), a.agents.HomeVariables(), []string{"GNUPGHOME", "TZ"}) {
		if value := a.Getenv(name); value != "" {
			job.Env = append(job.Env, name+"="+value)
		}
	}
	scheduler := schedule.Scheduler{Home: a.config.Home}
	if dryRun {
		preview, err = scheduler.Preview(job)
	} else {
		files, err = scheduler.Install(ctx, job)
	}
	return files, preview, err
}

// Unschedule ends a job, if there is one of that name.
func (a *App) Unschedule(ctx context.Context, name string, dryRun bool) (found bool, err error) {
	paths, err := a.Paths()
	if err != nil {
		return false, err
	}
	scheduler := schedule.Scheduler{Home: paths.Home}
	found = scheduler.Installed(name)
	if found && !dryRun {
		err = scheduler.Remove(ctx, name)
	}
	return found, err
}
