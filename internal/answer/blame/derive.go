package blame

import (
	"context"
	"slices"

	"github.com/git-diary/git-diary/internal/text/source"
)

// derive works out the hunks of commands that replaced or copied text, from the lines that were there for them.
// A command from before the base was committed has had its effect already, and what repeats that is someone else's.
func (c *change) derive(ctx context.Context, edits []*edit) (map[*edit][]*hunk, error) {
	if !slices.ContainsFunc(edits, func(e *edit) bool { return len(e.swaps)+len(e.copies) > 0 && c.isRecent(e) }) {
		return nil, nil
	}
	derived, lines := map[*edit][]*hunk{}, slices.Clone(c.lost)
	for _, e := range slices.Backward(edits) {
		if !c.isRecent(e) {
			continue
		}
		for _, from := range e.copies {
			copied, err := c.linesAt(ctx, c.parent(), from)
			if err != nil {
				return nil, err
			}
			derived[e] = append(derived[e], written(copied, true, func(*source.Line) bool { return true }))
		}
		lines = append(lines, e.added...)
		for i := 0; i < len(lines) && len(e.swaps) > 0; i++ {
			if h := c.swap(e, lines[i]); h != nil {
				derived[e] = append(derived[e], h)
				lines = slices.Replace(lines, i, i+1, h.after...)
				i += len(h.after) - 1
			}
		}
	}
	return derived, nil
}

// swap returns what an edit's replacements make of a line, or nil if they leave it.
func (c *change) swap(e *edit, line *source.Line) *hunk {
	const longest = 1 << 16 // replacements can multiply a text
	text := line.Text
	for _, swap := range e.swaps {
		// Which lines an address picked shows only in the result.
		if made := swap.Apply(text); len(made) < longest && (!swap.Some || c.fresh.Has(c.table.Line(made).Key)) {
			text = made
		}
	}
	if text == line.Text || text == "" {
		return nil
	}
	h := &hunk{near: -1, byCommand: !e.hasDiff || e.file.Shell, isDerived: true}
	h.remove(line)
	for _, made := range c.table.Split(text) {
		h.add(made)
	}
	return h
}
