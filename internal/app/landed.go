package app

import (
	"context"

	"github.com/git-diary/git-diary/internal/answer/landed"
)

// Landed returns what asks this machine's code repositories about recorded work. The caller closes it.
func (a *App) Landed(ctx context.Context) (*landed.Finder, error) {
	x, err := a.Index(ctx)
	if err != nil {
		return nil, err
	}
	return landed.New(x, a.config.Paths, a.shelf), nil
}
