package remember

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/memory"
)

// LearnLock names the [background.Lock] to hold from [Memory.Lessons] until the
// last [Memory.Learn], so that no turn is learnt twice.
const LearnLock = "memory learn"

// How much one request to the model carries.
const (
	batchTurns = 20
	maxMessage = 256 << 10 // bytes, before the service shortens it
	maxReply   = 1500      // characters; a reply is only the context of the user's next words
)

// Lesson is the turns of a session that have not been learnt from.
type Lesson struct {
	Session string    `json:"session"`
	Agent   string    `json:"agent"`
	Project string    `json:"project,omitempty"`
	Time    time.Time `json:"time"`
	Title   string    `json:"title"`
	Turns   int       `json:"turns"`

	exchanges []memory.Exchange
}

// Lessons returns, oldest first, what is new among the user's turns that a
// filter chooses, in the sessions that have had a turn since a time or whose
// lesson has failed.
func (m *Memory) Lessons(ctx context.Context, f index.Filter, since time.Time) (lessons []*Lesson, err error) {
	conversations, err := m.Conversations(ctx, m.User, 0)
	if err != nil {
		return nil, err
	}
	summarized := map[string]time.Time{}
	for _, c := range conversations {
		summarized[c.Session] = c.Updated
	}
	f.Kinds, f.Own, f.Oldest, f.Limit = []entry.Kind{entry.KindTurn}, true, true, 0
	sessions, lastTurn, err := m.sessions(ctx, f)
	if err != nil {
		return nil, err
	}
	for _, id := range sessions {
		progress := m.bookmark(id)
		reached := slices.MaxFunc([]time.Time{summarized[id], progress.Reached}, time.Time.Compare)
		if !lastTurn[id].After(reached) || lastTurn[id].Before(since) && !progress.Pending {
			continue
		}
		f.Session = id
		l, err := m.lesson(ctx, f, reached)
		if err != nil {
			return nil, err
		}
		if l != nil {
			lessons = append(lessons, l)
		}
	}
	return lessons, nil
}

// sessions returns the sessions of the turns that a filter chooses, and when the last turn of each began.
func (m *Memory) sessions(ctx context.Context, f index.Filter) (ids []string, lastTurn map[string]time.Time, err error) {
	lastTurn = map[string]time.Time{}
	for row, err := range m.index.Rows(ctx, f) {
		if err != nil {
			return nil, nil, err
		}
		if _, met := lastTurn[row.Session]; !met && row.Session != "" {
			ids = append(ids, row.Session)
		}
		lastTurn[row.Session] = row.Time
	}
	return ids, lastTurn, nil
}

// lesson takes a session's turns as today's privacy rules would store them. It is nil if none is left.
func (m *Memory) lesson(ctx context.Context, f index.Filter, after time.Time) (l *Lesson, err error) {
	var drafts []diary.Draft
	for item, err := range m.index.Entries(ctx, f) {
		if err != nil {
			return nil, err
		}
		if len(item.Prompts) > 0 && item.Time.After(after) {
			drafts = append(drafts, diary.Draft{Entry: item.Entry})
		}
	}
	turns, err := m.shelf.Rules.Preview(drafts...)
	for _, turn := range slices.DeleteFunc(turns, func(turn *entry.Entry) bool { return turn == nil }) {
		if l == nil {
			l = &Lesson{Session: f.Session, Agent: turn.Agent, Project: turn.Project, Time: turn.Time, Title: turn.Title}
		}
		message := strings.Join(turn.Prompts, "\n\n")
		e := memory.Exchange{User: m.User, Session: f.Session, Time: turn.Time, Message: clip.Bytes(message, maxMessage)}
		e.Reply = clip.Runes(describe.LastReply(turn), maxReply)
		l.Turns, l.exchanges = l.Turns+1, append(l.exchanges, e)
	}
	return l, err
}

// Learnt is what a lesson did to a preference.
type Learnt struct {
	What string `json:"change"` // added, confirmed, changed or forgotten
	memory.Preference
}

// Learn lets a model read a lesson and edit the memory. After a failure, the
// turns that it did not get through are still a lesson.
func (m *Memory) Learn(ctx context.Context, model *llm.Client, l *Lesson) ([]Learnt, error) {
	before, err := m.Preferences(ctx, m.User)
	if err != nil {
		return nil, err
	}
	failure := m.learn(ctx, model, l)
	after, err := m.Preferences(ctx, m.User)
	if err != nil {
		return nil, cmp.Or(failure, err)
	}
	return compare(before, after), failure
}

func compare(before, after []memory.Preference) (changes []Learnt) {
	for _, p := range after {
		i := slices.IndexFunc(before, func(old memory.Preference) bool { return old.Name() == p.Name() })
		if i < 0 {
			changes = append(changes, Learnt{"added", p})
			continue
		}
		if old := before[i]; old.Text != p.Text || !slices.Equal(old.Contexts, p.Contexts) {
			changes = append(changes, Learnt{"changed", p})
		} else if old.Count != p.Count {
			changes = append(changes, Learnt{"confirmed", p})
		}
		before = slices.Delete(before, i, i+1)
	}
	for _, p := range before {
		changes = append(changes, Learnt{"forgotten", p})
	}
	return changes
}

func (m *Memory) learn(ctx context.Context, model *llm.Client, l *Lesson) error {
	options := m.options
	options.Model = llm.ToolUser[memory.Tool]{Client: model}
	if l.Project != "" {
		options.Guidance += fmt.Sprintf(" This conversation is in the project %q.", l.Project)
	}
	service, err := memory.New(options)
	if err != nil {
		return err
	}
	progress := bookmark{Reached: m.bookmark(l.Session).Reached, Pending: true}
	for rest := l.exchanges; len(rest) > 0; {
		// Progress is kept as a time, so turns of one second stay together.
		n := min(len(rest), batchTurns)
		for n < len(rest) && rest[n].Time.Equal(rest[n-1].Time) {
			n++
		}
		if err := m.keep(l.Session, progress); err != nil {
			return err
		}
		if err := service.Update(ctx, rest[:n]...); err != nil {
			return err
		}
		progress.Reached, rest = rest[n-1].Time, rest[n:]
	}
	return m.keep(l.Session, bookmark{Reached: progress.Reached})
}

// bookmark is how far a session has been learnt on this machine. It outlasts
// the session's summary, so that what was dropped or forgotten is not learnt again.
type bookmark struct {
	Reached time.Time `json:"reached,omitzero"` // the start of the last turn
	Pending bool      `json:"pending,omitempty"`
}

func (m *Memory) bookmark(session string) bookmark {
	progress, _ := safefile.ReadJSON[bookmark](m.bookmarkFile(session)) // without it, the time of the summary counts
	return progress
}

func (m *Memory) keep(session string, progress bookmark) error {
	return safefile.WriteJSON(safefile.Write, m.bookmarkFile(session), progress)
}

func (m *Memory) bookmarkFile(session string) string {
	cfg := m.config
	return filepath.Join(cfg.State, "learnt", entry.DeriveID(cfg.Get(config.MemoryStore), m.User+"/"+session))
}
