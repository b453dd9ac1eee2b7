package app

import (
	"context"

	"github.com/git-diary/git-diary/internal/answer/landed"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/config"
)

// WorkSources returns what pieces of work are made from. The caller closes them.
func (a *App) WorkSources(ctx context.Context) (s work.Sources, err error) {
	if s.Index, err = a.Index(ctx); err != nil {
		return s, err
	}
	if s.Tickets, err = a.config.Tickets(); err != nil {
		return s, err
	}
	s.Idle, s.Landed = a.config.Duration(config.ReportIdle), landed.New(s.Index, a.config.Paths, a.shelf)
	return s, nil
}
