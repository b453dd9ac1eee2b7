package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/assist/journal"
	"github.com/git-diary/git-diary/internal/assist/remember"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/system/schedule"
	"github.com/git-diary/git-diary/memory"
)

// JournalJob names the journal's lock, failures and schedule.
const JournalJob = "journal"

// JournalRequest says which sessions to write up, and how.
type JournalRequest struct {
	journal.Settings
	Window time.Duration // 0 is the usual one
	Limit  int
}

func (a *App) journal(settings journal.Settings) *journal.Journal {
	return &journal.Journal{
		Settings: settings, Config: a.config, Shelf: a.shelf, Recorder: a, Index: a.index, Now: a.Now, Readers: a.agents.Readers(a.config.Home),
	}
}

// JournalDue lists the sessions that wait for an entry.
func (a *App) JournalDue(ctx context.Context, r JournalRequest) ([]journal.Session, error) {
	if _, err := a.Index(ctx); err != nil {
		return nil, err
	}
	return a.journal(r.Settings).Due(ctx, r.Window)
}

// WriteJournal has the model write up each session that is due, and then updates the journal's folder.
func (a *App) WriteJournal(ctx context.Context, r JournalRequest, each func(journal.Session, *entry.Entry, error)) (tally journal.Tally, err error) {
	if _, err := a.Index(ctx); err != nil {
		if !errors.Is(err, diary.ErrNoDiary) {
			background.Note(a.config.State, JournalJob, err)
		}
		return tally, err
	}
	if diary.SwitchedOff() {
		return tally, diary.ErrSwitchedOff
	}
	err = background.Run(ctx, a.config.State, JournalJob, func() (err error) {
		tally, err = a.journal(r.Settings).Sweep(ctx, r.Window, r.Limit, each)
		if r.Dir != "" && ctx.Err() == nil {
			err = errors.Join(err, a.run(ctx, a.journalFolderAt(r.Dir)))
		}
		if tally.Failed > 0 {
			// The causes are left out, since this is kept in the clear and a model may quote an entry.
			err = errors.Join(err, fmt.Errorf("%s could not be written up: `git diary journal` tries again, and says why",
				plural(tally.Failed, "session", "sessions")))
		}
		return err
	})
	return tally, err
}

func (a *App) journalFolderFollowUp() followUp {
	return a.journalFolderAt(a.config.Expand(a.config.Get(config.JournalDir)))
}

func (a *App) journalFolderAt(dir string) followUp {
	return followUp{
		name:    "journal folder",
		enabled: func(context.Context) bool { return dir != "" },
		work: func(ctx context.Context) error {
			return a.withIndex(ctx, func(x *index.Index) error { return journal.Mirror(ctx, x, dir) })
		},
	}
}

func (a *App) checkJournal() []health.Finding {
	if !(schedule.Scheduler{Home: a.config.Home}).Installed(JournalJob) {
		return nil
	}
	settings, badSettings := journal.SettingsOf(a.config)
	model, err := a.Model(settings.Model)
	if err = cmp.Or(badSettings, err); err != nil {
		return []health.Finding{warned("The journal is scheduled, but "+err.Error(),
			"Set model.provider or model.program with `git diary config`, or run `git diary journal --unschedule`.")}
	}
	return []health.Finding{passed("The journal is scheduled, and " + model.Name() + " is at hand")}
}

// Memory returns a user's memory, or for "" the usual one.
func (a *App) Memory(ctx context.Context, user string) (*remember.Memory, error) {
	x, err := a.IndexAsItStands(ctx)
	if err != nil {
		return nil, err
	}
	return remember.Open(a.config, a.shelf, a, x, user)
}

// Forget removes a preference.
func (a *App) Forget(ctx context.Context, m *remember.Memory, name string) (memory.Preference, error) {
	forgotten, err := m.Forget(ctx, m.User, name)
	a.changed = a.changed || err == nil
	return forgotten, err
}

// ForgetConversation removes the summary of a session.
func (a *App) ForgetConversation(ctx context.Context, m *remember.Memory, session string) error {
	err := m.ForgetConversation(ctx, m.User, session)
	a.changed = a.changed || err == nil
	return err
}

// Learn gives learn the sessions with turns that are new to the memory. Only one learns at a time, so no turn is learnt twice.
func (a *App) Learn(ctx context.Context, m *remember.Memory, f index.Filter, since time.Time, learn func([]*remember.Lesson) error) error {
	unlock, err := background.Lock(ctx, a.config.State, remember.LearnLock)
	if err != nil {
		return err
	}
	defer unlock()
	lessons, err := m.Lessons(ctx, f, since)
	if err != nil {
		return err
	}
	return learn(lessons)
}

// Model returns a model that is at hand, and gets only masked text.
func (a *App) Model(settings llm.Settings) (*llm.Client, error) { return a.shelf.Rules.Model(settings) }
