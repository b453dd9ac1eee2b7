// Package remember joins package memory to the diary: it keeps memories as
// entries, sets the service up from the user's settings, and learns from
// recorded turns.
package remember

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/memory"
)

const storeLock = "memory"

// Store is a [memory.Store] in the personal diary. Each preference and each
// conversation is an entry, so a change is a signed commit, and what two
// machines change between syncs does not collide.
type Store struct {
	config   *config.Config
	shelf    *diary.Shelf
	recorder diary.Recorder
	index    *index.Index
}

// NewStore returns the store of a shelf, which it reads through an index.
func NewStore(cfg *config.Config, shelf *diary.Shelf, recorder diary.Recorder, x *index.Index) *Store {
	return &Store{config: cfg, shelf: shelf, recorder: recorder, index: x}
}

// holding is what the diary has of one user.
type holding struct {
	memory.Memory
	entries map[string]*entry.Entry // by [keyOf], forgotten ones too
	spares  map[string][]string     // the ids of older entries for the same conversation
}

// Load implements [memory.Store].
func (s *Store) Load(ctx context.Context, user string) (memory.Memory, error) {
	h, err := s.read(ctx, user)
	return h.Memory, err
}

// EntryID returns the id of the entry that holds, or held, a preference such as likes/pref001.
func (s *Store) EntryID(ctx context.Context, user, name string) (string, error) {
	h, err := s.read(ctx, user)
	if e := h.entries[name]; e != nil {
		return e.ID, nil
	}
	return "", err
}

// Users lists those of whom something is remembered.
func (s *Store) Users(ctx context.Context) ([]string, error) {
	entries, err := s.all(ctx)
	users := map[string]bool{}
	for _, e := range entries {
		if !isForgotten(e) {
			users[field[string](e, userField)] = true
		}
	}
	return slices.Sorted(maps.Keys(users)), err
}

func (s *Store) all(ctx context.Context) (entries []*entry.Entry, err error) {
	if _, err := s.index.Refresh(ctx); err != nil {
		return nil, err
	}
	for item, err := range s.index.Entries(ctx, index.Filter{Kinds: []entry.Kind{entry.KindMemory}, Own: true, Oldest: true}) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, item.Entry)
	}
	return entries, nil
}

func (s *Store) read(ctx context.Context, user string) (holding, error) {
	if err := memory.CheckUser(user); err != nil {
		return holding{}, err
	}
	entries, err := s.all(ctx)
	if err != nil {
		return holding{}, fmt.Errorf("read the memory: %w", err)
	}
	h := holding{entries: map[string]*entry.Entry{}, spares: map[string][]string{}}
	for _, e := range entries {
		if e.Fields[userField] == user {
			h.hold(e)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(h.entries)) {
		e := h.entries[key]
		h.Schema = cmp.Or(h.Schema, field[string](e, schemaField))
		if isConversation(e) {
			h.Conversations = append(h.Conversations, conversationOf(e))
			continue
		}
		p := preferenceOf(e)
		h.Reserve(p.Category, p.ID)
		if !isForgotten(e) {
			h.Preferences = append(h.Preferences, p)
		}
	}
	return h, nil
}

// hold settles a name that two machines gave out between syncs. Both
// preferences stay, and the later summary of a conversation counts.
func (h *holding) hold(e *entry.Entry) {
	key := keyOf(e)
	switch other := h.entries[key]; {
	case other == nil:
	case !isConversation(e):
		e.Fields[idField] = field[string](e, idField) + "-" + e.ID[:6]
	case e.End.After(other.End):
		h.spares[key] = append(h.spares[key], other.ID)
	default:
		h.spares[key] = append(h.spares[key], e.ID)
		return
	}
	h.entries[keyOf(e)] = e
}

// Update implements [memory.Store].
func (s *Store) Update(ctx context.Context, user string, change func(*memory.Memory) error) error {
	unlock, err := background.Lock(ctx, s.config.State, storeLock)
	if err != nil {
		return err
	}
	defer unlock()
	h, err := s.read(ctx, user)
	if err != nil {
		return err
	}
	gone := map[string]*entry.Entry{}
	for _, e := range entriesOf(user, h.Memory) {
		gone[keyOf(e)] = e
	}
	if err := change(&h.Memory); err != nil {
		return err
	}
	var changed []*entry.Entry
	for _, e := range entriesOf(user, h.Memory) {
		if !reflect.DeepEqual(gone[keyOf(e)], e) {
			changed = append(changed, e)
		}
		delete(gone, keyOf(e))
	}
	var dropped []string
	for _, key := range slices.Sorted(maps.Keys(gone)) {
		if p := preferenceOf(gone[key]); !isConversation(gone[key]) {
			changed = append(changed, forgottenEntry(user, p.Category, p.ID))
		} else {
			dropped = append(append(dropped, h.entries[key].ID), h.spares[key]...)
		}
	}
	if err := s.write(ctx, h, append(changed, h.unclaimed(user, changed)...)); err != nil || dropped == nil {
		return err
	}
	return s.shelf.Eraser.Erase(ctx, orders.Delete, dropped...)
}

// unclaimed returns entries for the highest ids that are used up but have none.
func (h *holding) unclaimed(user string, written []*entry.Entry) (stubs []*entry.Entry) {
	var claimed memory.Memory
	for _, e := range slices.AppendSeq(slices.Clone(written), maps.Values(h.entries)) {
		claimed.Reserve(field[string](e, categoryField), field[string](e, idField))
	}
	for _, category := range slices.Sorted(maps.Keys(h.LastIDs)) {
		if last := h.LastIDs[category]; last > claimed.LastIDs[category] {
			stubs = append(stubs, forgottenEntry(user, category, fmt.Sprintf("pref%03d", last)))
		}
	}
	return stubs
}

// write records all of the entries, or none that a privacy rule would make unfindable.
func (s *Store) write(ctx context.Context, h holding, entries []*entry.Entry) error {
	var drafts []diary.Draft
	for _, e := range entries {
		if old := h.entries[keyOf(e)]; old != nil {
			e.ID, e.Time, e.Source = old.ID, old.Time, old.Source
		}
		sources, err := s.sources(ctx, e)
		if err != nil {
			return err
		}
		drafts = append(drafts, diary.Draft{Entry: e, Sources: sources, Revise: true})
	}
	previews, err := s.shelf.Rules.Preview(drafts...)
	if err != nil {
		return err
	}
	for i, e := range previews {
		if e == nil || keyOf(e) != keyOf(entries[i]) || e.Fields[userField] != entries[i].Fields[userField] {
			return errors.New("the memory was not changed: your privacy rules skip the text, or mask the name of its user, category or session")
		}
	}
	outcomes, err := s.recorder.Record(ctx, drafts...)
	for i, outcome := range outcomes {
		if !outcome.Written() {
			return fmt.Errorf("entry %s was deleted, or scrubbed on another machine, and cannot be changed here: "+
				"`git diary delete` removes it", entries[i].ID)
		}
	}
	return err
}

// sources are the turns that a conversation's summary tells of. A preference is the user's own, wherever it was learnt.
func (s *Store) sources(ctx context.Context, e *entry.Entry) (sources []diary.Source, err error) {
	if !isConversation(e) || e.Session == "" {
		return nil, nil
	}
	for turn, err := range s.index.Rows(ctx, index.Filter{Kinds: []entry.Kind{entry.KindTurn}, Session: e.Session, Own: true}) {
		if err != nil {
			return nil, err
		}
		if turn.Session == e.Session {
			sources = append(sources, diary.Source{ID: turn.ID, Diary: turn.Diary})
		}
	}
	return sources, nil
}
