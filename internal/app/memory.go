package app

import (
	"context"
	"time"

	"github.com/git-diary/git-diary/internal/assist/remember"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/memory"
)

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
	a.changed = true
	return m.Forget(ctx, m.User, name)
}

// ForgetConversation removes the summary of a session.
func (a *App) ForgetConversation(ctx context.Context, m *remember.Memory, session string) error {
	a.changed = true
	return m.ForgetConversation(ctx, m.User, session)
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
	a.changed = a.changed || len(lessons) > 0
	return learn(lessons)
}
