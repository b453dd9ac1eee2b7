package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/fix"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

const queryArgument = "QUERY"

func searchCommand() *cli.Command {
	return &cli.Command{
		Name: "search", Category: groupRead, Usage: "Find entries by their words or by a question, best first", ArgsUsage: queryArgument,
		Description: "Finds the entries that hold every word, in any case and with any accent. If none\n" +
			"does, shows the closest ones, as --loose would. For an error it first shows what\n" +
			"changed before the same command passed. A QUERY of - is read from standard input.\n\n" +
			"git diary search discount rounding\ngit diary search --loose 'why did we drop redis in May?'\n" +
			"git diary search '\"connection refused\"' -p shop\ngit diary search 'migrat*'\ngit diary search -- push --force\n" +
			"pytest 2>&1 | git diary search -",
		Flags: filterFlags(
			&cli.BoolFlag{Name: "loose", Usage: "the best answers to a question, or to half-remembered words"},
			limitFlag(20), privateFlag(), jsonFlag(),
		),
		Action: takes(1, math.MaxInt, runSearch),
	}
}

func runSearch(ctx context.Context, c *commandLine) error {
	app.CollectRarely() // most searches then end before the first collection
	problem, err := c.problem()
	if err != nil {
		return err
	}
	x, f, err := c.query(ctx)
	if err != nil {
		return err
	}
	limit := f.Limit
	if limit > 0 && !c.IsSet("limit") {
		f.Limit++ // to learn whether there are more
	}
	f.Steps = true
	hits, found, err := c.findAnswers(ctx, x, f, problem)
	switch {
	case errors.Is(err, index.ErrLongQuery):
		return usageError{err}
	case err != nil || len(hits) == 0 && found == nil:
		return err
	case limit > 0 && len(hits) > limit:
		hits = hits[:limit]
		c.atClose = append(c.atClose, func() { c.note("These are the best %d; -n shows more.", limit) }) // after the pager
	}
	groups, opts := index.BySession(found.Others(hits, limit)), c.listDisplay(x)
	if err := c.printFix(ctx, found, opts, len(groups) > 0); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, lists.Map(slices.Concat(groups...), func(hit index.Hit) index.Item { return hit.Item }))
	}
	return printGroups(ctx, c, x, f, groups, opts)
}

// findAnswers says so if nothing matches. A script gets no guesses that it did not ask for.
func (c *commandLine) findAnswers(ctx context.Context, x *index.Index, f index.Filter, p *fix.Problem) (hits []index.Hit, found *fix.Fix, err error) {
	if c.Bool("loose") {
		hits, err = x.Ask(ctx, p.Query(), c.app.Now(), f)
	} else {
		hits, err = x.Search(ctx, p.Query(), f)
	}
	if err == nil {
		found, err = c.findFix(ctx, x, f, p, hits)
	}
	if err != nil || len(hits) > 0 || found != nil {
		return hits, found, err
	}
	hasWords := strings.ContainsFunc(p.Query(), func(r rune) bool { return unicode.In(r, unicode.L, unicode.Nd) }) // else every entry was read already
	if hasWords && !c.Bool("loose") && !c.Bool("json") {
		hits, err = x.Ask(ctx, p.Query(), c.app.Now(), f)
	}
	if shown := term.Truncate(term.Line(p.Query()), 80); len(hits) > 0 {
		c.note("No entries match %s exactly. These come closest, as with --loose:", shown)
	} else if err == nil {
		c.note("No entries match %s.", shown)
	}
	return hits, nil, err
}

func printGroups(ctx context.Context, c *commandLine, x *index.Index, f index.Filter, groups [][]index.Hit, opts view.Options) error {
	ids := slices.DeleteFunc(lists.Map(groups, func(group []index.Hit) string { return group[0].Item.Session }), func(id string) bool { return !index.IsSession(id) })
	sessions, err := session.Of(ctx, x, f, ids)
	if err != nil {
		return err
	}
	c.page(ctx)
	texts := lists.Map(groups, func(group []index.Hit) string {
		hits := strings.Join(lists.Map(group, func(hit index.Hit) string { return hitLines(hit, opts) }), "")
		if s, found := sessions[session.KeyOf(group[0].Item)]; found {
			return sessionHeading(s, opts) + hits
		}
		return hits
	})
	_, err = fmt.Fprint(c.stdout, strings.Join(texts, "\n"))
	return err
}

func sessionHeading(s session.Session, opts view.Options) string {
	const least = 10
	style := opts.Style
	lead := style.Dim(opts.Lang.T("Session", "세션")) + " " + style.Yellow(term.Line(s.Short)) + "  "
	size := ""
	if s.Turns > 1 {
		size = style.Dim(opts.Lang.Count(s.Turns, "turn", "turns", "%s턴"))
	}
	return lead + opts.Fit(style.Bold(term.Line(s.Title)), size, term.Columns(lead), least) + "\n"
}

func hitLines(hit index.Hit, opts view.Options) string {
	style, headline := opts.Style, opts.Headline("", hit.Item)+"\n"
	if hit.Excerpt.Text == "" { // it was found by its date
		return headline
	}
	const indent = "          "
	label, excerpt := term.Line(hit.Excerpt.Field)+": ", hit.Excerpt.Paint(
		func(match string) string { return style.Highlight(term.Clean(match)) }, term.Clean)
	return headline + indent + style.Dim(label) + excerpt + "\n"
}
