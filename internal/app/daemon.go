package app

import (
	"cmp"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/assist/checkin"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// HeedDaemon gives a command that an agent's daemon runs the skip switch of the session that may have asked for it.
func (a *App) HeedDaemon() {
	host := a.agents.InDaemon()
	if host == nil {
		return
	}
	if caller, _ := a.callerIn(host); caller.Skip {
		diary.SwitchOff()
	}
}

// Caller returns the session that calls a tool of a server in dir. id is what the agent says, if it does.
func (a *App) Caller(name, id, dir string) Caller {
	if host := a.agents.InDaemon(); host != nil && host.Name == name {
		if caller, found := a.callerIn(host); found {
			caller.Dir = cmp.Or(caller.Dir, dir)
			return caller
		}
	}
	return Caller{Session: checkin.Find(a.config.Paths, name, id, dir), Dir: dir}
}

// callerIn takes the latest of a daemon's sessions that are at work. As any may be the one, the switch and the folder of each count.
func (a *App) callerIn(host *agent.Agent) (caller Caller, found bool) {
	paths, err := a.Paths()
	if err != nil {
		return caller, false // the command reports it
	}
	for _, session := range checkin.Working(paths, host.Name) {
		dir, isAtWork := host.Daemon.AtWork(paths.Home, session.ID)
		if !isAtWork {
			continue
		}
		session.Skip = session.Skip || caller.Skip
		caller.Session, found = session, true
		if dir != "" {
			caller.Dir, caller.nearby = dir, append(caller.nearby, dir)
		}
	}
	return caller, found
}
