package capture

import (
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
)

// A hook may fire before the turn's last reply has reached the transcript.
const (
	holdFor   = time.Second      // the turn is kept back this long, to be written whole
	lingerFor = 10 * time.Second // and is then watched this long, to be completed
	pollEvery = 50 * time.Millisecond

	abandonedAfter = 10 * time.Minute // an unfinished turn that nobody has announced
)

// isAhead reports whether a transcript that lags has not been written since the hook, or still is.
func (j *job) isAhead(now time.Time) bool {
	const quiet = 300 * time.Millisecond
	if !j.Lags || now.Sub(j.Time).Abs() >= lingerFor {
		return false
	}
	written := stampOf(j.Path).time()
	return !written.After(j.Time) || now.Sub(written).Abs() < quiet
}

// awaits reports whether the answer that ended the job's turn is missing from the transcript.
func (j *job) awaits(last closure) bool {
	if j.Reply > 0 {
		return !slices.Contains(last.Letters, j.Reply)
	}
	return j.Stopped && !last.Done
}

// lingers reports whether a job that has been done is to be done again, for what its transcript has yet to get.
func (j *job) lingers(paths config.Paths, last closure, age time.Duration) bool {
	return j.isEarly || age < lingerFor && (j.awaits(last) || j.Stopped && len(j.wordsBefore(paths)) > 0)
}

// claimsOf leaves a turn its words while its end is on its way. The job may be nil.
func (j *job) claimsOf(turn *agent.Turn) []string {
	if !turn.Done && j != nil && j.Stopped && time.Since(j.Time).Abs() < lingerFor {
		return nil
	}
	return turn.Claims
}

// holds reports whether a transcript's last turn is better recorded later.
func (j *job) holds(turn *agent.Turn, marks marks) bool {
	if j.Ended {
		return !turn.Done && j.awaits(closureOf(turn)) && time.Since(j.Time).Abs() < holdFor
	}
	return !over(turn) || marks.hookIsDue(turn)
}

func over(turn *agent.Turn) bool {
	return turn.Done || time.Since(turn.End) > abandonedAfter
}
