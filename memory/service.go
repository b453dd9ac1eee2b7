package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-diary/git-diary/internal/redact"
)

const defaultCap = 100

// ErrNotFound is a preference or conversation that the user does not have.
var ErrNotFound = errors.New("not found")

// Category is a kind of preference. The model cannot add any.
type Category struct {
	Name        string
	Description string // tells the model what belongs in it
}

// Options set up a [Service]. Only Store and Categories are required.
type Options struct {
	Store      Store
	Categories []Category
	Model      Model  // needed by Update alone
	Schema     string // a name for this set of categories, stored with the memory
	Guidance   string // further instructions for the model

	MaxPreferences   int // in each category; 100 if zero
	MaxConversations int // 100 if zero

	// Mask takes out what must be neither stored nor shown to a model. If it
	// is nil, keys, tokens and passwords are masked.
	Mask func(string) string
	Now  func() time.Time // time.Now if nil
}

// Service reads and changes memories. It is safe for concurrent use.
type Service struct {
	options  Options
	updating userLocks
}

// New returns a service.
func New(o Options) (*Service, error) {
	if o.Store == nil || len(o.Categories) == 0 {
		return nil, errors.New("a memory service needs a store and at least one category")
	}
	if o.MaxPreferences < 0 || o.MaxConversations < 0 {
		return nil, errors.New("the caps of a memory service cannot be negative")
	}
	for i, c := range o.Categories {
		repeated := slices.ContainsFunc(o.Categories[:i], func(other Category) bool { return other.Name == c.Name })
		if !plainName(c.Name) || strings.Contains(c.Name, "/") || repeated {
			return nil, fmt.Errorf("invalid category %q: each needs a name of its own, without slashes", c.Name)
		}
	}
	o.MaxPreferences, o.MaxConversations = cmp.Or(o.MaxPreferences, defaultCap), cmp.Or(o.MaxConversations, defaultCap)
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Mask == nil {
		redactor, err := redact.New(redact.Rules{})
		if err != nil {
			return nil, err
		}
		o.Mask = func(text string) string {
			masked, _ := redactor.Text(text)
			return masked
		}
	}
	return &Service{options: o}, nil
}

// Preferences returns a user's preferences, by category and id.
func (s *Service) Preferences(ctx context.Context, user string) ([]Preference, error) {
	m, err := s.load(ctx, user)
	return m.Preferences, err
}

// Conversations returns a user's latest conversations, newest first: all of
// them if limit is zero.
func (s *Service) Conversations(ctx context.Context, user string, limit int) ([]Conversation, error) {
	m, err := s.load(ctx, user)
	if limit > 0 && limit < len(m.Conversations) {
		return m.Conversations[:limit], err
	}
	return m.Conversations, err
}

// EnsureSession starts a conversation, and reports whether it is new.
// [Service.Update] does so by itself.
func (s *Service) EnsureSession(ctx context.Context, user, session string) (created bool, err error) {
	if err := checkSession(session); err != nil {
		return false, err
	}
	err = s.update(ctx, user, func(m *Memory) error {
		created = m.conversation(session) == nil
		m.open(session, s.now(), s.options.MaxConversations)
		return nil
	})
	return created && err == nil, err
}

// Save adds, rewrites or confirms a preference, without a model.
func (s *Service) Save(ctx context.Context, user string, c Change) (saved Saved, err error) {
	err = s.update(ctx, user, func(m *Memory) error {
		saved, err = s.apply(m, c, s.now())
		return err
	})
	return saved, err
}

// Forget removes and returns the preference with a name such as
// likes/pref001. The id alone will do if only one category has it.
func (s *Service) Forget(ctx context.Context, user, name string) (forgotten Preference, err error) {
	err = s.update(ctx, user, func(m *Memory) error {
		p, err := m.find("", name)
		if err == nil {
			forgotten = *p
			m.remove(forgotten)
		}
		return err
	})
	return forgotten, err
}

// ForgetConversation removes the summary of a session.
func (s *Service) ForgetConversation(ctx context.Context, user, session string) error {
	return s.update(ctx, user, func(m *Memory) error {
		if m.conversation(session) == nil {
			return fmt.Errorf("conversation %.60q %w", session, ErrNotFound)
		}
		m.Conversations = slices.DeleteFunc(m.Conversations, func(c Conversation) bool { return c.Session == session })
		return nil
	})
}

func (s *Service) load(ctx context.Context, user string) (Memory, error) {
	if err := CheckUser(user); err != nil {
		return Memory{}, err
	}
	m, err := s.options.Store.Load(ctx, user)
	m.sort()
	return m, err
}

func (s *Service) update(ctx context.Context, user string, change func(*Memory) error) error {
	if err := CheckUser(user); err != nil {
		return err
	}
	return s.options.Store.Update(ctx, user, func(m *Memory) error {
		m.Schema = cmp.Or(m.Schema, s.options.Schema)
		return change(m)
	})
}

func (s *Service) now() time.Time { return s.options.Now().UTC() }

func checkSession(session string) error {
	if !plainName(session) {
		return fmt.Errorf("invalid session id %.40q: use 1 to %d bytes, without control characters", session, maxName)
	}
	return nil
}

// userLocks is a mutex for each user, which can be given up on.
type userLocks struct {
	mu   sync.Mutex
	last map[string]chan struct{} // closed when the last in line is done
}

// lock waits for those who came earlier.
func (l *userLocks) lock(ctx context.Context, user string) (unlock func(), err error) {
	done := make(chan struct{})
	l.mu.Lock()
	if l.last == nil {
		l.last = map[string]chan struct{}{}
	}
	ahead := l.last[user]
	l.last[user] = done
	l.mu.Unlock()

	unlock = func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.last[user] == done {
			delete(l.last, user)
		}
		close(done)
	}
	if ahead == nil {
		return unlock, nil
	}
	select {
	case <-ahead:
		return unlock, nil
	case <-ctx.Done():
		go func() { // those behind must still wait for those ahead
			<-ahead
			unlock()
		}()
		return nil, context.Cause(ctx)
	}
}
