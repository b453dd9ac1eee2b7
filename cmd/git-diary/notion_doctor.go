package main

import (
	"context"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/exchange/notion"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/health"
)

func init() {
	doctorCommand.Flags = append(doctorCommand.Flags, &cli.BoolFlag{Name: "notion", Usage: "also ask Notion about the token, the page and this year's database"})
	checks = append(checks, checkNotion)
}

// checkNotion uses the network only with --notion.
func checkNotion(ctx context.Context, c *call, shelf *diary.Shelf) []health.Finding {
	finding := func(level health.Level, what, remedy string) []health.Finding {
		return []health.Finding{{Level: level, What: what, Remedy: remedy}}
	}
	const setUp = "Run `git diary notion init`."
	switch w, err := notion.Open(shelf.Config(), shelf.Rules); {
	case !c.Bool("notion") && w.Client.Token == "" && w.Page == "":
		return nil
	case err != nil:
		return finding(health.Fail, "Notion: "+err.Error(), "")
	case !w.Configured() && c.Bool("notion"):
		return finding(health.Fail, "Notion needs a token and a page", setUp)
	case !w.Configured():
		return finding(health.Warn, "Notion needs a token and a page, and has only one of them", setUp)
	case c.Bool("notion"):
		return w.Diagnose(ctx, time.Now().Year())
	}
	return finding(health.OK, "Notion has a token and a page; `git diary doctor --notion` tries them", "")
}
