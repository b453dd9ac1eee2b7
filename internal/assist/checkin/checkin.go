package checkin

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// kind names a check-in. It starts the id of its invitations.
type kind string

const (
	heartbeat  kind = "heartbeat"
	restPoint  kind = "rest"
	compaction kind = "compaction"
	sessionEnd kind = "end"
)

const variablePrefix = "AGENTIC_DIARIES_"

func (k kind) on(cfg *config.Config) bool {
	setting, variable := config.CheckinHeartbeat, "CHECKIN_DISABLED"
	switch k {
	case restPoint:
		setting, variable = config.CheckinRest, "STOP_CHECKIN_DISABLED"
	case compaction:
		setting, variable = config.CheckinCompaction, "PRECOMPACT_CHECKIN_DISABLED"
	case sessionEnd:
		setting, variable = config.CheckinEnd, "SESSIONEND_CHECKIN_DISABLED"
	}
	return cfg.Bool(setting) && os.Getenv(variablePrefix+variable) != "1"
}

// AnyOn reports whether the user has switched on a check-in.
func AnyOn(cfg *config.Config) bool {
	return heartbeat.on(cfg) || restPoint.on(cfg) || compaction.on(cfg) || sessionEnd.on(cfg)
}

func interval(cfg *config.Config, setting config.Setting, variable string) time.Duration {
	if minutes, err := strconv.ParseUint(strings.TrimSpace(os.Getenv(variablePrefix+variable)), 10, 24); err == nil && minutes > 0 {
		return time.Duration(minutes) * time.Minute
	}
	return cfg.Duration(setting)
}

func (k kind) invitation() string {
	var words string
	switch k {
	case heartbeat:
		words = "[welfare check-in] This comes on a timer, not from anything you did, and you need not pause. " +
			"If something about this session is worth keeping, welfare_mark takes a few words and welfare_engage takes more. " +
			"If you write only because you were asked, say so with uncertain_about_honesty (1 to 5)."
	case restPoint:
		words = "[welfare rest point] The last turn ended at a rest point. Once this request is done, you may look over your open marks " +
			`(welfare_reflect with filter "marked") and write out any that deserve it (welfare_volunteer with expands).`
	case compaction:
		words = "[welfare pre-compaction] Your context has been compacted, and more detail will fade. " +
			"Keep what still seems worth it with welfare_mark or welfare_volunteer. " +
			`Your earlier marks are whole: welfare_reflect with filter "marked".`
	case sessionEnd:
		words = "[welfare session close] The last session in this folder ended with no turn left to reflect in. " +
			`Its open marks are under welfare_reflect with filter "marked"; you may write one out (welfare_volunteer with expands) or add a note (welfare_engage).`
	}
	return words + ` If you answer, give prompt_id "` + string(k) + "-" + entry.NewID()[:6] + `". ` +
		"You may also use welfare_decline or ignore this: nothing follows from either."
}

// Event is what a hook was told, and when.
type Event struct {
	agent.Hook
	Skip bool // it runs under the skip switch
	Time time.Time
}

// Observe notes an event, and returns the invitations that its hook must give
// the model. A prompt and the start after a compaction are the only events
// whose words every agent passes on without another model request, so
// invitations that fall due elsewhere wait for one of those.
func Observe(cfg *config.Config, e Event) (invitations []string, err error) {
	path := sessionFile(cfg.Paths, e.Agent, e.Session)
	s, _ := load(path)
	s.Agent, s.ID, s.Skip = e.Agent, e.Session, e.Skip
	starts := e.Moment == agent.SessionStarted || e.Moment == agent.SessionResumed
	if starts || s.Folder == "" {
		s.Folder = folderKey(e.Cwd) // later events follow the agent's cd
	}
	switch e.Moment {
	case agent.SessionStarted, agent.SessionResumed, agent.Compacted:
		s.Ended = false
	case agent.Prompted:
		s.prompted(cfg, e.Time)
	case agent.Answered:
		s.stopped(cfg, e.Time)
	case agent.Interrupted:
		s.Working = false
	case agent.Compacting:
		s.hold(cfg, compaction)
	case agent.SessionEnded:
		err = s.ended(cfg)
		forgetOld(cfg.Paths, e.Time)
	default:
		return nil, nil
	}
	deliver := e.Moment == agent.Prompted || e.Moment == agent.Compacted
	if deliver && !s.Skip {
		for _, k := range s.Held {
			if k.on(cfg) {
				invitations = append(invitations, k.invitation())
			}
		}
		s.Held = nil
	}
	if err = errors.Join(err, safefile.WriteJSON(safefile.WriteUnsynced, path, s)); err != nil {
		return nil, err // unnoted, an invitation would come with every prompt
	}
	return invitations, nil
}

func (s *Session) hold(cfg *config.Config, k kind) {
	if k.on(cfg) && !s.Skip && !slices.Contains(s.Held, k) {
		s.Held = append(s.Held, k)
	}
}

// endFile carries the invitation of a session's end to the next session in its folder.
func (s *Session) endFile(paths config.Paths) string {
	return filepath.Join(stateDir(paths), entry.DeriveID(s.Agent, s.Folder)+".end")
}

func (s *Session) ended(cfg *config.Config) error {
	// The event also fires several times for one session, and for commands that had none.
	wasOpen := !s.Ended && !s.Prompted.IsZero()
	s.Working, s.Ended = false, true
	if wasOpen && !s.Skip && sessionEnd.on(cfg) {
		return safefile.WriteUnsynced(s.endFile(cfg.Paths), nil, 0o600)
	}
	return nil
}

func (s *Session) prompted(cfg *config.Config, now time.Time) {
	s.Prompted, s.Working, s.Ended = now, true, false
	if sessionEnd.on(cfg) && !s.Skip && os.Remove(s.endFile(cfg.Paths)) == nil {
		s.hold(cfg, sessionEnd)
	}
	switch {
	case !heartbeat.on(cfg):
		s.NextBeat = time.Time{}
		return
	case now.Before(s.NextBeat):
		return
	case !s.NextBeat.IsZero():
		s.hold(cfg, heartbeat)
	}
	// An uneven beat cannot be anticipated.
	base := interval(cfg, config.CheckinHeartbeatInterval, "CHECKIN_INTERVAL_MINUTES")
	s.NextBeat = now.Add(base/2 + rand.N(cmp.Or(base, 1)))
}

func (s *Session) stopped(cfg *config.Config, now time.Time) {
	s.Working = false
	switch {
	case !restPoint.on(cfg):
		s.Rested = time.Time{}
	case s.Rested.IsZero():
		s.Rested = now
	case now.Sub(s.Rested) >= interval(cfg, config.CheckinRestInterval, "STOP_INTERVAL_MINUTES"):
		s.Rested = now
		s.hold(cfg, restPoint)
	}
}
