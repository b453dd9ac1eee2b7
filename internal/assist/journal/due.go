package journal

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

// Session is a substantial session whose entry is missing or out of date.
type Session struct {
	ID       string    `json:"id"` // of its entry
	Agent    string    `json:"agent"`
	Session  string    `json:"session"`
	Project  string    `json:"project,omitempty"`
	Title    string    `json:"title"`
	Time     time.Time `json:"time"`
	End      time.Time `json:"end"`
	Turns    int       `json:"turns"`
	Messages int       `json:"messages"`
	Update   bool      `json:"update"` // it has an entry, and went on
}

var (
	ownTurns    = index.Filter{Kinds: []entry.Kind{entry.KindTurn}, Own: true, Oldest: true}
	ownJournals = index.Filter{Kinds: []entry.Kind{entry.KindJournal}, Own: true}
)

// EntryID is the id of a session's entry.
func EntryID(agent, session string) string { return entry.DeriveID("journal", agent+"/"+session) }

// Due lists the sessions that are to be written, oldest first: those that were
// active within the window or since the last run, and those still pending. A
// window of zero is the usual one.
func (j *Journal) Due(ctx context.Context, window time.Duration) ([]Session, error) {
	last, err := j.lastRun(ctx, window == 0)
	if err != nil {
		return nil, err
	}
	return j.due(ctx, last, cmp.Or(window, usualWindow))
}

func (j *Journal) due(ctx context.Context, last run, window time.Duration) ([]Session, error) {
	sessions, err := j.sessions(ctx)
	if err != nil {
		return nil, err
	}
	var due []Session
	var ids []string
	done := readSettled(j.Config.Paths)
	for _, s := range sessions {
		if !last.reaches(s, j.Now().Add(-window)) || done.covers(s) {
			continue
		}
		wanted, err := j.wants(ctx, s)
		if err != nil {
			return nil, err
		}
		if wanted {
			due, ids = append(due, *s), append(ids, s.ID)
		}
	}
	if due == nil {
		return nil, nil
	}
	held, err := j.Shelf.Reader.Locate(ctx, ids...)
	return slices.DeleteFunc(due, func(s Session) bool {
		return slices.ContainsFunc(held, func(h diary.Removal) bool { return h.ID == s.ID && h.Deleted })
	}), err
}

// sessions groups all of the user's turns, in the order in which the sessions began.
func (j *Journal) sessions(ctx context.Context) (sessions []*Session, err error) {
	known := map[[2]string]*Session{}
	for row, err := range j.Index.Rows(ctx, ownTurns) {
		if err != nil {
			return nil, err
		}
		if row.Session == "" {
			continue
		}
		s := known[[2]string{row.Agent, row.Session}]
		if s == nil {
			s = &Session{
				ID: EntryID(row.Agent, row.Session), Agent: row.Agent, Session: row.Session,
				Project: row.Project, Title: row.Title, Time: row.Time,
			}
			known[[2]string{row.Agent, row.Session}], sessions = s, append(sessions, s)
		}
		s.Turns++
		s.End = slices.MaxFunc([]time.Time{s.End, row.Time, row.End}, time.Time.Compare)
	}
	return sessions, nil
}

// wants reports whether a session is due, and fills in the rest of it.
func (j *Journal) wants(ctx context.Context, s *Session) (bool, error) {
	old, err := j.Index.Get(ctx, s.ID, ownJournals)
	if err != nil && !errors.Is(err, index.ErrNotFound) {
		return false, err
	}
	s.Update = err == nil
	if s.Update && covers(old.Entry, s) {
		return false, nil
	}
	turns, _, err := j.turns(ctx, *s)
	var substantial bool
	s.Messages, substantial = substance(turns)
	return substantial, err
}

func covers(journal *entry.Entry, s *Session) bool {
	if turns, counted := journal.Fields[turnsField].(float64); counted {
		return !s.End.After(journal.End) && s.Turns <= int(turns)
	}
	return s.End.Before(journal.End.Add(time.Minute)) // nightcap's times have no seconds
}

// turns returns a session's turns as today's privacy rules would store them,
// since a rule may be newer than the turn.
func (j *Journal) turns(ctx context.Context, s Session) (turns []*entry.Entry, sources []diary.Source, err error) {
	filter := ownTurns
	filter.Agent, filter.Session = s.Agent, s.Session
	var drafts []diary.Draft
	for item, err := range j.Index.Entries(ctx, filter) {
		if err != nil {
			return nil, nil, err
		}
		drafts, sources = append(drafts, diary.Draft{Entry: item.Entry}), append(sources, diary.Source{ID: item.ID, Diary: item.Diary})
	}
	turns, err = j.Shelf.Rules.Preview(drafts...)
	return slices.DeleteFunc(turns, func(turn *entry.Entry) bool { return turn == nil }), sources, err
}
