package opencode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	// openTurns is how many of the latest turns can still gain from a subagent in the background.
	openTurns  = 8
	maxNesting = 16
)

// cursor names the first turn that may still grow. Rows change in place, so that one is always read again.
type cursor struct {
	From   int64    `json:"from"`
	Key    uint64   `json:"key"`
	Before int64    `json:"before"`         // how many messages come before it
	Seen   []uint64 `json:"seen,omitempty"` // the states of the turns from there on
	End    int64    `json:"end"`            // when the last message was created
}

// reading is one read of a session.
type reading struct {
	store
	session session
	old     cursor
	badRows int
	newest  int64
}

func read(from store, s session, saved agent.Cursor, emit func(*agent.Turn) error) (progress agent.Progress, err error) {
	r := &reading{store: from, session: s}
	if json.Unmarshal(saved, &r.old) != nil {
		r.old = cursor{}
	}
	start, err := r.start()
	if err != nil {
		return progress, err
	}
	turns, err := r.exchanges(s.id, start)
	if err != nil {
		return progress, err
	}
	if err := r.addSubagents(turns, s.id, start, maxNesting); err != nil {
		return progress, err
	}
	next, err := r.emit(turns, emit)
	if err != nil {
		return progress, err
	}
	if next.Before, err = r.countBefore(s.id, next.From); err != nil {
		return progress, err
	}
	next.End = max(r.newest, r.old.End)
	saved, err = json.Marshal(next)
	return agent.Progress{Cursor: saved, BadLines: r.badRows}, err
}

// start returns the time from which messages are read. Those that are older than
// their session are copies: a fork's, or those of a conversation that was rebuilt.
func (r *reading) start() (int64, error) {
	if r.old.From < r.session.created {
		return r.session.created, nil
	}
	first, err := r.messages(r.session.id, r.old.From, 1)
	if err != nil {
		return 0, err
	}
	before, err := r.countBefore(r.session.id, r.old.From)
	if len(first) == 0 || transcript.Hash(first[0].id) != r.old.Key || before != r.old.Before {
		return r.session.created, err
	}
	return r.old.From, err
}

// addSubagents gives each run of a subagent to the turn during which it began.
func (r *reading) addSubagents(turns []*exchange, parent string, from int64, depth int) error {
	if depth == 0 || len(turns) == 0 {
		return nil
	}
	children, err := r.children(parent, from)
	if err != nil {
		return err
	}
	for _, child := range children {
		runs, err := r.exchanges(child, from)
		if err != nil {
			return err
		}
		for _, run := range runs {
			after, _ := slices.BinarySearchFunc(turns, run.start()+1, func(x *exchange, at int64) int { return cmp.Compare(x.start(), at) })
			if after > 0 && !run.isPrivate() {
				turns[after-1].runs = append(turns[after-1].runs, run)
			}
		}
		if err := r.addSubagents(turns, child, from, depth-1); err != nil {
			return err
		}
	}
	return nil
}

// emit passes on the turns that have changed, and returns where the next read starts.
func (r *reading) emit(turns []*exchange, emit func(*agent.Turn) error) (next cursor, err error) {
	var continues *string
	for i, x := range turns {
		turn, working, err := r.turn(x)
		if err != nil {
			return next, err
		}
		isLast := i == len(turns)-1
		if next.Key == 0 && (isLast || working && len(turns)-i <= openTurns) {
			next.From, next.Key = x.start(), transcript.Hash(x.messages[0].id)
		}
		if turn == nil {
			continue
		}
		turn.Done = turn.Done || !isLast
		state := transcript.Hash(fmt.Sprint(turn.Key, turn.Extent(), turn.Done))
		if next.Key != 0 {
			next.Seen = append(next.Seen, state)
		}
		if slices.Contains(r.old.Seen, state) {
			continue
		}
		if continues == nil {
			earlier, err := r.continues()
			if err != nil {
				return next, err
			}
			continues = &earlier
		}
		turn.Continues = cmp.Or(turn.Continues, *continues)
		if err := emit(turn); err != nil {
			return next, err
		}
	}
	return next, nil
}

// turn may return none. working is set if more may come of it.
func (r *reading) turn(x *exchange) (turn *agent.Turn, working bool, err error) {
	if x.isPrivate() {
		return nil, false, nil
	}
	d, err := r.draft(x)
	if err != nil {
		return nil, false, err
	}
	working = !d.Done
	runs := make([]*transcript.Draft, len(x.runs))
	for i, run := range x.runs {
		if runs[i], err = r.draft(run); err != nil {
			return nil, false, err
		}
		runs[i].Caller, working = run.session, working || !runs[i].Done
	}
	return d.Finish(runs), working, nil
}

// continues returns the session that this one was forked or rebuilt from, or "".
func (r *reading) continues() (string, error) {
	origin, err := r.origin(r.session)
	if origin != "" || err != nil {
		return origin, err
	}
	first, err := r.messages(r.session.id, 0, 1)
	if len(first) == 0 || first[0].created >= r.session.created {
		return "", err
	}
	parts, err := r.parts(first[0].id)
	if len(parts) == 0 {
		return "", err
	}
	return agent.Continued(parts[0].Get("text").Text()), err
}

// partsOf leaves out those that cannot be read.
func (r *reading) partsOf(m *message) ([]part, error) {
	all, err := r.parts(m.id)
	parts := slices.DeleteFunc(all, func(p part) bool { return !p.Exists() })
	r.countBad(m, len(all)-len(parts))
	return parts, err
}

func (r *reading) countBad(m *message, rows int) {
	r.newest = max(r.newest, m.created)
	if m.created > r.old.End {
		r.badRows += rows
	}
}
