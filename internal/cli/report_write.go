package cli

import (
	"context"

	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/assist/prose"
	"github.com/git-diary/git-diary/internal/store/index"
)

func (c *commandLine) checkReportWrite(r documentRequest) error {
	if c.Bool("write") && r.format == report.CSV {
		return usagef("CSV has no place for prose: with --write use md, html or json, as in --write -o report.html")
	}
	return c.checkWriteFlags()
}

// addProse has the model write up a report, if --write asks for that.
func (c *commandLine) addProse(ctx context.Context, x *index.Index, r documentRequest, built *report.Report) error {
	if !c.Bool("write") || built.IsEmpty() {
		return nil
	}
	items, err := index.Collect(x.Entries(ctx, index.Filter{IDs: built.EntryIDs(), Diary: r.filter.Diary, Private: true}))
	if err != nil {
		return err
	}
	withheld, err := c.ruledOut(items)
	if err != nil {
		return err
	}
	doc, name := prose.Document{Kind: prose.Report, Lang: r.options.Lang, Sections: built.Material(withheld)}, "report"
	switch {
	case r.options.ClientSafe:
		doc.Kind = prose.ClientReport
	case !r.filter.Own:
		doc.Kind = prose.TeamReport
	case c.Command.Name == "standup":
		doc.Kind, name = prose.Standup, "stand-up"
	}
	text, err := c.writeProse(ctx, doc, name)
	built.SetProse(text, withheld)
	return err
}
