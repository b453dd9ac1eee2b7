package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
	"github.com/git-diary/git-diary/internal/text/ticket"
)

// workSources is [commandLine.index] with all else that pieces of work are made from. The caller closes them.
func (c *commandLine) workSources(ctx context.Context) (work.Sources, error) {
	if _, err := c.index(ctx); err != nil {
		return work.Sources{}, err
	}
	if _, err := c.settings().Tickets(); err != nil {
		return work.Sources{}, usageError{err}
	}
	return c.app.WorkSources(ctx)
}

// filterPieces narrows a filter to the entries of --ticket and --pr.
func (c *commandLine) filterPieces(ctx context.Context, f index.Filter) (index.Filter, error) {
	number, err := strconv.ParseUint(strings.TrimLeft(c.String("pr"), "#!"), 10, 31)
	if c.IsSet("pr") && (err != nil || number == 0) {
		return f, usagef("--pr cannot be %q: give a pull request's number, as in --pr 325", c.String("pr"))
	}
	if c.IsSet("ticket") && strings.TrimSpace(c.String("ticket")) == "" {
		return f, usagef("--ticket needs an id, as in --ticket ABC-123")
	}
	sources, err := c.workSources(ctx)
	if err != nil {
		return f, err
	}
	defer sources.Close()
	pieces, err := sources.PiecesWhere(ctx, f, func(p *work.Piece) bool {
		return (!c.IsSet("pr") || p.Pull == int(number)) && (!c.IsSet("ticket") || ticket.Same(c.String("ticket"), p.Ticket))
	})
	if err == nil && c.IsSet("pr") {
		pieces, err = c.ofOneProject(ctx, sources.Index, f, pieces)
	}
	if err == nil && c.IsSet("pr") && len(pieces) == 0 && !f.HasPeriod() {
		err = fmt.Errorf("no recorded work is on pull request %[1]d here: try `git diary why '#%[1]d'`, or --branch", number)
	}
	f.IDs = work.IDs(pieces)
	return f, err
}

// ofOneProject keeps the pieces of the filter's project, or else of the current folder's, or else of the only one among them.
func (c *commandLine) ofOneProject(ctx context.Context, x *index.Index, f index.Filter, pieces []*work.Piece) ([]*work.Piece, error) {
	dir, _ := os.Getwd() // without one, any project's will do
	if project := c.app.ProjectAt(ctx, dir); f.Project == "" && project.CommonDir != "" {
		here, err := x.Projects(ctx, project.Origin)
		if err != nil {
			return nil, err
		}
		pieces = lists.Keep(pieces, func(p *work.Piece) bool {
			return slices.ContainsFunc(here, func(project index.Project) bool { return project.Name == p.Project })
		})
	}
	if names, _ := lists.Group(pieces, func(p *work.Piece) string { return p.Project }); len(names) > 1 {
		return nil, fmt.Errorf("several projects have a pull request %d: add -p with one of %s", pieces[0].Pull, term.Line(strings.Join(names, ", ")))
	}
	return pieces, nil
}
