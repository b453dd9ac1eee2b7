package fix

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/failure"
)

const (
	// maxTurns is how many later turns are read for a pass, and horizon how long after the error another session may begin.
	maxTurns = 40
	horizon  = 14 * 24 * time.Hour
	// maxRows bounds the project's turns among which those are chosen.
	maxRows = 400
	// fewTurns is how many later turns are read if the command is not known, or the error is a frequent one.
	fewTurns = 2
)

// trail is what happened after a meeting.
type trail struct {
	meeting
	failing *command // the meeting's, or the one that a pasted error names
	pending []job    // its jobs that have not passed yet
	changes []Change
	retries []*entry.Step // the later runs of the command
	stashed int

	end     *command // the run that passed, or was quiet
	endTurn *turn
	shown   int // how many of the changes came before it
	outcome result
}

func (f *finder) follow(ctx context.Context, m meeting) (*trail, error) {
	t := &trail{meeting: m, failing: m.run}
	if m.run == nil {
		t.failing = pastedCommand(m)
	}
	if t.failing != nil && t.failing.Command != "" {
		t.pending = t.failing.suspects(m.spot)
	}
	for _, step := range m.steps[:m.at] {
		if !m.hasSteps && step.Type == entry.StepEdit { // it may as well have come later
			t.note(m.turn, step, "")
		}
	}
	t.read(f, m.turn, m.at+1)
	if t.isOver() || f.followed >= maxCompared {
		return t, nil
	}
	later, err := f.laterTurns(ctx, t)
	joined := map[string]bool{}
	for i, row := range later {
		if t.isOver() || !t.hasCommand() && i == fewTurns {
			break
		}
		next, err := f.turn(ctx, row.ID, row.Member)
		if err != nil {
			return nil, err
		}
		if t.isNear(row) || joined[row.Session] || t.isNamed(next) {
			joined[row.Session] = index.IsSession(row.Session)
			t.read(f, next, 0)
		}
	}
	return t, err
}

// pastedCommand returns the command that stands above a pasted error, after a shell's prompt.
func pastedCommand(m meeting) *command {
	for _, line := range slices.Backward(m.spot.lines[:m.spot.matched[0]]) {
		if startsWithAny(line.Text, "$ ", "% ", "❯ ") {
			_, text, _ := strings.Cut(line.Text, " ")
			return newCommand(&entry.Step{Type: entry.StepCommand, Command: text}, m.turn)
		}
	}
	return nil
}

func (t *trail) hasCommand() bool { return len(t.pending) > 0 || t.end != nil }

// isOver is asked after each turn. Without a command to pass, the first turn that edits anything is the answer.
func (t *trail) isOver() bool {
	return t.end != nil || !t.hasCommand() && slices.ContainsFunc(t.changes, Change.isEdit)
}

// isNear reports whether a turn worked on the same code: in the session, or as the same member on the branch.
// A pass anywhere else may never have had the error.
func (t *trail) isNear(row index.Row) bool {
	return t.isOf(row.Session, row.Member) || row.Member == t.Member && row.Branch == t.Branch
}

// isNamed reports whether a turn changed a file to which the error points.
func (t *trail) isNamed(other *turn) bool {
	return slices.ContainsFunc(other.Files, func(file entry.File) bool { return slices.Contains(t.spot.files, path.Base(file.Path)) })
}

// laterTurns lists, in order, the rest of the session and the project's other turns that may hold the fix.
func (f *finder) laterTurns(ctx context.Context, t *trail) (rows []index.Row, err error) {
	filter := f.filter
	filter.Project, filter.From, filter.Oldest = cmp.Or(filter.Project, t.Project), t.Time, true
	if index.IsSession(t.Session) {
		own := filter
		own.Session, own.Limit = t.Session, maxTurns+1
		if f.followed >= maxFollowed {
			own.Limit = fewTurns + 1
		}
		rows, err = index.Collect(f.index.Rows(ctx, own))
	}
	if err == nil && t.hasCommand() && f.followed < maxFollowed {
		var all []index.Row
		filter.To, filter.Limit = t.Time.Add(horizon), maxRows
		all, err = index.Collect(f.index.Rows(ctx, filter))
		rows = append(rows, t.othersAmong(all)...)
	}
	rows = slices.DeleteFunc(rows, func(row index.Row) bool { return row.ID == t.ID || row.Project != t.Project })
	slices.SortStableFunc(rows, func(a, b index.Row) int { return a.Time.Compare(b.Time) })
	return rows, err
}

// othersAmong picks the turns of other sessions that began after the error. Those
// elsewhere have a share of their own, so that a busy team does not crowd out the branch.
func (t *trail) othersAmong(all []index.Row) []index.Row {
	var near, far []index.Row
	edits := map[string]bool{}
	for _, row := range all {
		switch {
		case row.Session == t.Session && index.IsSession(t.Session), row.Time.Before(t.steps[t.at].Time):
		case t.isNear(row):
			near = append(near, row)
		case (row.Files > 0 || edits[row.Session]) && len(t.spot.files) > 0:
			edits[row.Session] = true
			far = append(far, row)
		}
	}
	return slices.Concat(near[:min(len(near), maxTurns)], far[:min(len(far), maxTurns/2)])
}

// read goes through a turn from one of its steps, until the command has passed.
func (t *trail) read(f *finder, in *turn, from int) {
	for _, step := range in.steps[from:] {
		switch {
		case t.outcome == passed:
			return
		case step.Type == entry.StepEdit:
			t.note(in, step, "")
		case step.Type == entry.StepCommand && step.Command != "":
			t.readCommand(f, in, newCommand(step, in))
		}
	}
}

func (t *trail) readCommand(f *finder, in *turn, run *command) {
	made, taken := run.stashes()
	aside := t.stashed+made > 0 // the run says nothing of the work in hand
	t.stashed = max(t.stashed+made-taken, 0)
	left := slices.DeleteFunc(slices.Clone(t.pending), func(j job) bool { return t.isRepeated(j, run) })
	if len(left) == len(t.pending) || aside && t.pending[0].isCheck() {
		if run.changes() || !t.hasCommand() && !run.looks {
			t.note(in, run.Step, resultNames()[run.result()])
		}
		return
	}
	t.retries = append(t.retries, run.Step)
	outcome := run.result()
	switch {
	case f.errorOf(run) != nil:
		t.end, t.outcome = nil, unknown
		t.note(in, run.Step, SameError)
	case outcome == failed:
		t.end, t.outcome = nil, unknown
		t.note(in, run.Step, Failed)
		t.changes[len(t.changes)-1].Error = failure.Read(run.Output).Line()
	case outcome == unknown:
	case len(left) > 0:
		t.pending = left
		t.note(in, run.Step, resultNames()[outcome])
	case outcome == passed || t.end == nil:
		t.end, t.endTurn, t.shown, t.outcome = run, in, len(t.changes), outcome
	}
}

func resultNames() map[result]Result { return map[result]Result{failed: Failed, passed: Passed} }

func (t *trail) isRepeated(failed job, run *command) bool {
	scripted := t.failing.scriptJobs(failed)
	for _, j := range run.jobs {
		repeatsScript := len(scripted) == 1 && j.repeats(scripted[0], t.spot)
		runsIt := slices.ContainsFunc(run.scriptJobs(j), func(inner job) bool { return inner.repeats(failed, t.spot) })
		if j.repeats(failed, t.spot) || repeatsScript || runsIt {
			return true
		}
	}
	return false
}

func (t *trail) note(in *turn, step *entry.Step, result Result) {
	t.changes = append(t.changes, Change{
		Entry: in.ID, Type: step.Type, Path: step.Path, From: step.From, Change: step.Change, Diff: step.Diff, Flaw: step.Flaw,
		Command: step.Command, Result: result, in: in,
	})
}

// fullWorth is that of a pass after a change.
const fullWorth = 5

func (t *trail) worth() int {
	changed := slices.ContainsFunc(t.between(), Change.isWork) || t.end != nil && t.end.Command != t.failing.Command
	switch {
	case changed && t.outcome == passed:
		return fullWorth
	case changed && t.outcome == quiet:
		return fullWorth - 1
	case changed && !t.hasCommand():
		return fullWorth - 2
	case t.end != nil:
		return fullWorth - 3
	}
	return score(t.run != nil)
}

func (t *trail) between() []Change {
	if t.end == nil {
		return t.changes
	}
	return t.changes[:t.shown]
}

// continues reports whether the trail is only the end of an older one, whose first attempts may be part of the fix.
func (t *trail) continues(older *trail) bool {
	sameEnd := t.end == nil && older.end == nil || t.end != nil && older.end != nil && t.end.Step == older.end.Step
	return t.run != nil && older.run != nil && t.isOf(older.Session, older.Member) && sameEnd && slices.Contains(older.retries, t.run.Step)
}
