package export

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/notion"
)

// Notion gets a row of the work log for each entry.
var Notion = define(Destination{
	Name: "notion", Title: "Notion", open: newNotion,
	Options: []Option{
		{Setting: notion.TokenSetting, Flag: "token", Usage: "the integration's `TOKEN`", Question: "Token of the Notion integration"},
		{Setting: notion.PageSetting, Flag: "page", Usage: "the `LINK` of the page", Question: "Link of the Notion page"},
	},
})

// workLog needs no ledger to avoid doubles: it looks each row up in Notion.
type workLog struct{ notion.Workspace }

func newNotion(e *Exporter) (target, error) {
	w, err := notion.Open(e.config, e.shelf.Rules)
	if err == nil && !w.Configured() {
		err = notion.ErrNotConfigured
	}
	return workLog{w}, err
}

func (w workLog) check(ctx context.Context) (string, error) {
	access, err := w.Check(ctx)
	return fmt.Sprintf("the page %q in %s", access.PageTitle, access.Workspace), err
}

func (w workLog) send(ctx context.Context, b batch) error {
	result, err := w.Push(ctx, b.items, notion.PushOptions{})
	return errors.Join(err, b.ledger.noteRows(result))
}

// NoteRows remembers the rows of a push, so that an erasure can name them.
func NoteRows(paths config.Paths, result notion.Result) error {
	ledger, err := ReadLedger(paths, Notion.Name)
	if err != nil {
		return err
	}
	return ledger.noteRows(result)
}

func (l *Ledger) noteRows(result notion.Result) error {
	ids := map[string][]string{}
	for _, row := range result.Rows {
		state := unsure
		if row.Outcome != notion.Failed {
			state, l.arrived[row.ID] = sent, true
		}
		if !l.Has(row.ID) {
			ids[state] = append(ids[state], row.ID)
		}
	}
	return errors.Join(l.noteIDs(sent, ids[sent]...), l.noteIDs(unsure, ids[unsure]...))
}
