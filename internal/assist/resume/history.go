// Package resume makes of a recorded session what an agent needs to go on
// with it: a conversation or a handover, a folder, and what has changed there.
package resume

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// authorField names whose an imported entry was, if not the user's.
const authorField = "author"

// Turn is an entry of a session.
type Turn struct {
	index.Item
	// Author is "" for the user. Anyone else's text is quoted.
	Author string
}

// History is a session after all those that it continues.
type History struct {
	session.Session
	Turns []Turn // oldest first; there is at least one

	Broken   bool // a session that it continues is in no diary here
	Withheld int  // the turns that today's rules skip
}

// Load reads a session, which was found with its steps, and follows its links back.
func Load(ctx context.Context, x *index.Index, s session.Session) (*History, error) {
	h := &History{Session: s}
	met, within := map[session.Key]bool{}, index.Filter{Steps: true}
	for until := (time.Time{}); !met[s.Key]; {
		met[s.Key] = true
		turns, err := turnsOf(ctx, x, s, until)
		if err != nil {
			return nil, err
		}
		h.Turns = append(turns, h.Turns...)
		link := slices.IndexFunc(turns, func(t Turn) bool { return t.Continues != "" })
		if link < 0 {
			break
		}
		// Someone else's link could name any session of the user's. It reaches only what they can read too.
		if !s.Own {
			within.Diary = turns[link].Diary
		}
		earlier, found, err := predecessor(ctx, x, within, s, turns[link].Continues)
		if err != nil {
			return nil, err
		}
		isImported := s.Own && turns[link].Author != ""
		if !found || isImported {
			h.Broken = true
			break
		}
		// The earlier one may have gone its own way since.
		s, until = earlier, turns[link].Time
	}
	if len(h.Turns) == 0 {
		return nil, session.ErrNotFound
	}
	return h, nil
}

// turnsOf returns what a session had by some time, or for the zero time all. Without turns, its notes and journal stand in.
func turnsOf(ctx context.Context, x *index.Index, s session.Session, until time.Time) (turns []Turn, err error) {
	items, err := s.Entries(ctx, x)
	for _, item := range items {
		standsIn := s.Turns == 0 && (!item.Kind.Personal() || item.Kind == entry.KindJournal)
		if item.Kind != entry.KindTurn && !standsIn || !until.IsZero() && item.Time.After(until) {
			continue
		}
		turns = append(turns, TurnOf(item, s.Own))
	}
	return turns, err
}

// TurnOf returns an entry of the user's, or of a teammate's, with its author.
func TurnOf(item index.Item, own bool) Turn {
	author, _ := item.Fields[authorField].(string)
	if !own {
		author = cmp.Or(item.Member, "unknown")
	}
	return Turn{Item: item, Author: author}
}

// HasSeveralHolders reports whether a session's id is not enough to name it.
func HasSeveralHolders(ctx context.Context, x *index.Index, id string) bool {
	rows, err := x.SessionRows(ctx, index.Filter{}, []string{id})
	return err != nil || slices.ContainsFunc(rows, func(row index.Row) bool { return row.Member != rows[0].Member })
}

// predecessor returns the session with an id in another's project: the same member's, else the user's, else anyone's.
func predecessor(ctx context.Context, x *index.Index, f index.Filter, of session.Session, id string) (best session.Session, found bool, err error) {
	holders, err := session.Of(ctx, x, f, []string{id})
	rank := func(s session.Session) string {
		switch {
		case s.Member == of.Member:
			return "0"
		case s.Own:
			return "1"
		}
		return "2" + s.Member
	}
	for _, s := range holders {
		if s.Project == of.Project && (!found || rank(s) < rank(best)) {
			best, found = s, true
		}
	}
	return best, found, err
}

// Last is the newest turn.
func (h *History) Last() Turn { return h.Turns[len(h.Turns)-1] }

// Masked returns the history under today's rules, which are those of each turn's diary. It may have no turns.
func (h *History) Masked(rules map[string]*redact.Redactor) *History {
	masked := *h
	masked.Turns = nil
	for _, turn := range h.Turns {
		turn.Entry = turn.Clone()
		if !rules[turn.Diary].Entry(turn.Entry) {
			masked.Withheld++
			continue
		}
		redact.Strings(turn.Entry, term.Clean)
		turn.Author, _ = rules[turn.Diary].Text(turn.Author)
		masked.Turns = append(masked.Turns, turn)
	}
	return &masked
}

// Successor returns the newest of the user's sessions that continues this one, or "".
func (h *History) Successor(me string) string {
	for _, sequel := range slices.Backward(h.Sequels) {
		if sequel.Member == me && sequel.ID != h.ID {
			return sequel.ID
		}
	}
	return ""
}

// OpenTasks returns the subjects of the tasks that the turns left open, and that nobody has closed since.
func (h *History) OpenTasks(ctx context.Context, x *index.Index, now time.Time) (subjects []string, err error) {
	keys, turnsOf := lists.Group(h.Turns, func(t Turn) session.Key { return session.KeyOf(t.Item) })
	for _, key := range keys {
		current, err := tasks.Current(ctx, x, index.Filter{Session: key.ID, Member: key.Member}, now)
		if err != nil {
			return nil, err
		}
		for _, task := range current {
			if task.Open() && task.Subject != "" && slices.ContainsFunc(turnsOf[key], func(t Turn) bool { return t.ID == task.Entry }) {
				subjects = lists.Union(subjects, task.Subject)
			}
		}
	}
	return subjects, nil
}
