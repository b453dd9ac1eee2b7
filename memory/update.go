package memory

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"
)

// maxExchange limits an exchange's two texts together, in bytes.
const maxExchange = 1 << 20

// Exchange is a user's message and the reply to it.
type Exchange struct {
	User    string    `json:"user"`
	Session string    `json:"session"`
	Message string    `json:"message"`
	Reply   string    `json:"reply"`
	Time    time.Time `json:"time"` // now, if zero
}

// Update lets the model read one or more exchanges of a session and edit the
// user's memory. If it fails, nothing has changed. Updates of one user run one
// after another; Save and Forget do not wait for them.
func (s *Service) Update(ctx context.Context, exchanges ...Exchange) error {
	var prepared []Exchange
	for _, e := range exchanges {
		if e.User != exchanges[0].User || e.Session != exchanges[0].Session {
			return errors.New("the exchanges of one update must be of one user and session")
		}
		e, err := s.prepare(e)
		if err != nil {
			return err
		}
		prepared = append(prepared, e)
	}
	if prepared == nil {
		return nil
	}
	return s.learn(ctx, prepared)
}

// prepare checks an exchange, and makes it fit to be queued or shown to a model.
func (s *Service) prepare(e Exchange) (Exchange, error) {
	if s.options.Model == nil {
		return e, errors.New("the memory service has no model")
	}
	if err := errors.Join(CheckUser(e.User), checkSession(e.Session)); err != nil {
		return e, err
	}
	if size := len(e.Message) + len(e.Reply); size > maxExchange {
		return e, fmt.Errorf("the exchange has %d bytes, and the limit is %d: shorten it", size, maxExchange)
	}
	e.Time = e.Time.UTC()
	if e.Time.IsZero() {
		e.Time = s.now()
	}
	e.Message, e.Reply = shorten(s.options.Mask(e.Message)), shorten(s.options.Mask(e.Reply))
	return e, nil
}

func (s *Service) learn(ctx context.Context, exchanges []Exchange) error {
	first, last := exchanges[0], exchanges[len(exchanges)-1]
	unlock, err := s.updating.lock(ctx, first.User)
	if err != nil {
		return err
	}
	defer unlock()
	before, err := s.load(ctx, first.User)
	if err != nil {
		return err
	}
	d := &draft{service: s, Memory: before.clone(), session: first.Session, now: last.Time, mistakes: map[string]error{}}
	d.current = d.open(first.Session, first.Time, s.options.MaxConversations)
	d.current.Turns += len(exchanges)
	if err := s.options.Model.Run(ctx, s.instructions(), d.input(exchanges), d.tools()); err != nil {
		return err
	}
	if err := d.mistake(); err != nil {
		return err
	}
	return s.update(ctx, first.User, func(m *Memory) error {
		m.merge(before, d.Memory)
		c := m.open(first.Session, first.Time, s.options.MaxConversations)
		c.Turns += len(exchanges)
		c.Updated = later(c.Updated, last.Time)
		if d.summarized {
			c.Summary, c.Keywords = d.current.Summary, d.current.Keywords
		}
		return nil
	})
}

// merge makes in m the changes that turned before into after. The store is not
// locked while the model thinks, so m may have moved on since before.
func (m *Memory) merge(before, after Memory) {
	for _, old := range before.Preferences {
		if after.preference(old.Name()) == nil {
			m.remove(old)
		}
	}
	for _, p := range after.Preferences {
		old, current := before.preference(p.Name()), m.preference(p.Name())
		if old == nil {
			m.Add(p)
		} else if current != nil && !reflect.DeepEqual(*old, p) {
			current.Count += p.Count - old.Count
			current.Updated, current.UpdatedBy = later(current.Updated, p.Updated), p.UpdatedBy
			if p.Text != old.Text {
				current.Text = p.Text
			}
			if !reflect.DeepEqual(p.Contexts, old.Contexts) {
				current.Contexts = p.Contexts
			}
		}
	}
}
