package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/assist/reflection"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
)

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
	provider, badProvider := cfg.Strict(config.ConsultProvider)
	redactor, badRules := a.shelf.Rules.Redactor()
	if err := errors.Join(badProvider, badRules); err != nil {
		return nil, err
	}
	return llm.New(llm.Settings{
		Provider: provider, Model: model, URL: cfg.Get(config.ConsultURL), Key: cfg.Get(config.ConsultKey), Timeout: ConsultTimeout,
	}, redactor)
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
