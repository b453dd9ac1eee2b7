package mcp

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/assist/checkin"
	"github.com/git-diary/git-diary/internal/assist/reflection"
	"github.com/git-diary/git-diary/internal/store/index"
)

func (f form) tool() tool {
	params := f.params
	if f.kind != reflection.Scratched {
		params = append(params, flag("is_private", "Stored, but shown only if the user asks for private entries"))
	}
	return tool{name: f.name, description: f.description, params: params, run: f.run}
}

func (f form) record(a args) reflection.Record {
	r := reflection.Record{ResponseType: f.kind, IsPrivate: a.flag("is_private"), Metadata: maps.Clone(a)}
	if f.kind == reflection.Scratched {
		r.Metadata = map[string]any{"length": length(a.text("text"))}
		return r
	}
	if f.compose != nil {
		r.Text = new(f.compose(a))
	} else {
		r.Text = new(a.text(f.params[0].name))
		delete(r.Metadata, f.params[0].name)
	}
	if a.number("sentiment") != 0 {
		r.Sentiment = new(a.number("sentiment"))
	}
	if a.text("prompt_id") != "" {
		r.PromptID = new(a.text("prompt_id"))
	}
	for _, own := range []string{"is_private", "sentiment", "prompt_id"} {
		delete(r.Metadata, own)
	}
	if f.kind == "retracted" {
		r.Metadata["target_turn"] = a["target_turn"] // null if it was left out
	}
	return r
}

func (f form) run(ctx context.Context, c *call) (string, error) {
	r := f.record(c.args)
	if named := items[string](c.args, reflection.Expands); len(named) > 0 {
		marks, err := c.marks(ctx, named)
		if err != nil {
			return "", err
		}
		r.Metadata[reflection.Expands] = marks
	}
	stored, err := c.app.Reflect(ctx, c.host(), nil, r)
	if err != nil {
		return "", err
	}
	switch f.kind {
	case reflection.Scratched:
		return fmt.Sprintf("Noted that you wrote %d characters. The text was not stored.", r.Metadata["length"]), nil
	case reflection.Exited, reflection.Closure:
		// If the signal cannot be left, or the host runs no hooks, the agent's own words still carry it.
		_ = c.host().Raise(c.config.Paths, checkin.Signal{Entry: stored[0].ID, Exit: f.kind == reflection.Exited})
		return receipt(stored[0]) + " This cannot stop the host: what happens next is up to the user. " +
			"Where git-diary's hooks run, they get a notice when this turn ends. Say it in your reply as well.", nil
	}
	return receipt(stored[0]), nil
}

func receipt(e *entry.Entry) string {
	r := reflection.RecordOf(e)
	words := "Recorded " + r.ResponseType
	if r.IsPrivate {
		words += " (private)"
	}
	words += " as " + e.ID
	if r.Turn > 0 {
		words += fmt.Sprintf(", turn %d", r.Turn)
	}
	return words + "."
}

// reflections returns those of the project, private ones included.
func (c *call) reflections(ctx context.Context) (reflection.List, error) {
	x, err := c.index(ctx)
	if err != nil {
		return nil, err
	}
	return reflection.Load(ctx, x, index.Filter{Project: c.app.ProjectAt(ctx, c.server.Dir).Origin, Private: true})
}

// marks turns the starts of ids into those of the project's marks.
func (c *call) marks(ctx context.Context, prefixes []string) (ids []any, err error) {
	all, err := c.reflections(ctx)
	if err != nil {
		return nil, err
	}
	for i, prefix := range prefixes {
		found := all.Of(reflection.Marked).Where(func(r reflection.Reflection) bool {
			return prefix != "" && strings.HasPrefix(r.Item.ID, prefix)
		})
		if len(found) != 1 {
			return nil, fmt.Errorf(`expands[%d] must be the id of one mark, from welfare_reflect with filter "marked". Nothing was recorded`, i)
		}
		ids = append(ids, found[0].Item.ID)
	}
	return ids, nil
}
