package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/assist/checkin"
	"github.com/git-diary/git-diary/internal/assist/reflection"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
)

// Caller is an agent's session that writes through the MCP server.
type Caller struct {
	checkin.Session
	Dir    string   // of its project
	nearby []string // of other sessions that may be the one
}

// ErrSkipped is a write by an agent that the user's rules do not let in.
var ErrSkipped = errors.New("nothing was recorded, since the user's privacy rules leave out this project or this text")

// drafts ties entries to the caller's session and project.
func (a *App) drafts(ctx context.Context, caller Caller, entries []*entry.Entry) []diary.Draft {
	drafts := make([]diary.Draft, len(entries))
	for i, e := range entries {
		e.Agent, e.Session = caller.Agent, cmp.Or(e.Session, caller.ID)
		drafts[i] = diary.DraftIn(ctx, a.config.Home, caller.Dir, e)
		drafts[i].Work.Dirs = append(drafts[i].Work.Dirs, caller.nearby...)
	}
	return drafts
}

// Admits returns an error unless the user's switch and rules would let all the entries in.
func (a *App) Admits(ctx context.Context, caller Caller, entries ...*entry.Entry) error {
	return a.admits(caller, a.drafts(ctx, caller, entries))
}

func (a *App) admits(caller Caller, drafts []diary.Draft) error {
	// The session's hooks are asked too, since an agent may keep GIT_DIARY_SKIP from its servers.
	if diary.SwitchedOff() || caller.Skip {
		return diary.ErrSwitchedOff
	}
	previews, err := a.shelf.Rules.Preview(drafts...)
	if slices.Contains(previews, nil) {
		return ErrSkipped
	}
	return err
}

// Reflect numbers records within the caller's session, writes all or none, and returns
// them as they were stored. Numbers and budgets come from the stored entries, under a lock,
// so that they hold across restarts and servers. allow, unless nil, sees those entries and may refuse.
func (a *App) Reflect(ctx context.Context, caller Caller, allow func(earlier reflection.List) error, records ...reflection.Record) ([]*entry.Entry, error) {
	unlock, err := background.Lock(ctx, a.config.State, "reflection")
	if err != nil {
		return nil, err
	}
	defer unlock()
	earlier, unread := a.reflectionsOf(ctx, caller.ID)
	if allow != nil {
		if unread != nil {
			return nil, unread
		}
		if err := allow(earlier); err != nil {
			return nil, err
		}
	}
	turn := 0
	for _, r := range earlier {
		turn = max(turn, r.Turn)
	}
	entries := make([]*entry.Entry, len(records))
	for i, r := range records {
		r.ID, r.SessionID, r.Timestamp.Time = reflection.NewID(), caller.ID, a.Now()
		// A diary that cannot be read can still be written: the entry matters more than its number.
		if unread == nil {
			r.Turn = turn + i + 1
		}
		for key, value := range r.Metadata {
			if n, whole := value.(int); whole {
				r.Metadata[key] = float64(n)
			}
		}
		if entries[i], err = r.Entry(); err != nil {
			return nil, err
		}
	}
	return a.recordAll(ctx, caller, a.drafts(ctx, caller, entries))
}

// reflectionsOf leaves time for the write, even if the index has to be built anew.
func (a *App) reflectionsOf(ctx context.Context, session string) (reflection.List, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	x, err := a.IndexAsItStands(ctx)
	if err == nil {
		_, err = x.Refresh(ctx)
	}
	if err != nil {
		return nil, err
	}
	list, err := reflection.Load(ctx, x, index.Filter{Session: session, Private: true})
	return list.Where(func(r reflection.Reflection) bool { return r.SessionID == session }), err
}

func (a *App) recordAll(ctx context.Context, caller Caller, drafts []diary.Draft) (stored []*entry.Entry, err error) {
	if err := a.admits(caller, drafts); err != nil {
		return nil, err
	}
	outcomes, err := a.Record(ctx, drafts...)
	if err != nil {
		return nil, err
	}
	for _, outcome := range outcomes {
		if !outcome.Written() {
			return nil, ErrSkipped
		}
		stored = append(stored, outcome.Entry)
	}
	return stored, nil
}

// What a consultation is called in its record, and how long its answer may take.
const (
	Consultation   = "consult_model"
	ConsultTimeout = 2 * time.Minute
)

// Consult asks another model one question for an agent, within the user's
// limit, and records r with the reply. It returns the reply, and that entry.
func (a *App) Consult(ctx context.Context, caller Caller, model, question string, r reflection.Record) (string, *entry.Entry, error) {
	partner, err := a.partner(model)
	if err != nil {
		return "", nil, err
	}
	// What the diary would not keep is not sent either: it could not be counted, nor seen later.
	if err := a.Admits(ctx, caller, &entry.Entry{Kind: entry.KindReflection, Text: *r.Text + "\n" + question}); err != nil {
		return "", nil, fmt.Errorf("no model was asked: %w", err)
	}
	unlock, err := background.Lock(ctx, a.config.State, "consultation")
	if err != nil {
		return "", nil, err
	}
	defer unlock()
	if err := a.mayConsult(ctx); err != nil {
		return "", nil, err
	}
	reply, err := partner.Ask(ctx, llm.Request{Prompt: question, MaxTokens: 1024})
	if err != nil {
		return "", nil, err
	}
	r.Metadata["reply"] = reply
	stored, err := a.Reflect(ctx, caller, nil, r)
	if errors.Is(err, ErrSkipped) {
		r.Metadata["reply"] = "[left out by the user's privacy rules]"
		stored, err = a.Reflect(ctx, caller, nil, r)
	}
	if err != nil {
		return "", nil, err
	}
	return reply, stored[0], nil
}

func (a *App) partner(model string) (*llm.Client, error) {
	cfg := a.config
	switch allowed := cfg.All(config.ConsultModel); {
	case len(allowed) == 0:
		return nil, errors.New("consult_model is off. The user can switch it on with `git diary config --add consult.model MODEL`")
	case !slices.Contains(allowed, model):
		return nil, fmt.Errorf("partner must be one of %s", strings.Join(allowed, ", "))
	}
	provider, err := cfg.Strict(config.ConsultProvider)
	if err != nil {
		return nil, err
	}
	return a.Model(llm.Settings{
		Provider: provider, Model: model, URL: cfg.Get(config.ConsultURL), Key: cfg.Get(config.ConsultKey), Timeout: ConsultTimeout,
	})
}

// mayConsult counts over all sessions and projects, so that no restart lifts the limit.
func (a *App) mayConsult(ctx context.Context) error {
	x, err := a.IndexAsItStands(ctx)
	if err != nil {
		return err
	}
	recent, err := reflection.Load(ctx, x, index.Filter{From: a.Now().Add(-24 * time.Hour)})
	used := recent.Where(func(r reflection.Reflection) bool { return r.Metadata["kind"] == Consultation })
	if limit := a.config.Int(config.ConsultLimit); len(used) >= limit {
		return fmt.Errorf("the limit of %d consultations in 24 hours is reached. The user sets it with consult.limit", limit)
	}
	return err
}
