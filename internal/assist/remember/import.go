package remember

import (
	"context"
	"fmt"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/memory"
)

// Import adds another tool's memory of a user to what the diary has, and
// returns an outcome for each preference and conversation. A second import
// writes only what the source has updated, and brings back nothing that was forgotten.
func (s *Store) Import(ctx context.Context, source, user string, m memory.Memory) ([]diary.Outcome, error) {
	unlock, err := background.Lock(ctx, s.config.State, storeLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	drafts, err := s.Drafts(ctx, source, user, m)
	if err != nil {
		return nil, err
	}
	return s.recorder.Record(ctx, drafts...)
}

// Drafts returns what [Store.Import] would record, and changes nothing.
func (s *Store) Drafts(ctx context.Context, source, user string, m memory.Memory) ([]diary.Draft, error) {
	h, err := s.read(ctx, user)
	if err != nil {
		return nil, err
	}
	return h.drafts(source, user, m), nil
}

// FreshDrafts is [Store.Drafts] where there is no diary yet.
func FreshDrafts(source, user string, m memory.Memory) []diary.Draft {
	return new(holding).drafts(source, user, m)
}

func (h *holding) drafts(source, user string, m memory.Memory) []diary.Draft {
	byID := map[string]*entry.Entry{}
	for _, e := range h.entries {
		byID[e.ID] = e
	}
	for _, p := range m.Preferences {
		h.Reserve(p.Category, p.ID)
	}
	var drafts []diary.Draft
	for _, e := range entriesOf(user, m) {
		e.ID, e.Source = entry.DeriveID("memory", fmt.Sprint(user, "/", keyOf(e), "/", e.Time.Unix())), source
		old, namesake := byID[e.ID], h.entries[keyOf(e)]
		switch {
		case isConversation(e) && namesake != nil:
			old, e.ID, e.Time = namesake, namesake.ID, namesake.Time
		case old != nil && !isConversation(e):
			e.Fields[idField] = old.Fields[idField]
		case namesake != nil:
			e.Fields[idField] = h.Add(preferenceOf(e)).ID
		}
		drafts = append(drafts, diary.Draft{Entry: e, Revise: old != nil && !isForgotten(old) && e.End.After(old.End)})
	}
	return drafts
}
