package cli

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/assist/prose"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/markup"
)

// writeFlags returns a command's own flags, followed by those that [commandLine.writeProse] reads.
func writeFlags(own ...cli.Flag) []cli.Flag {
	return modelFlags(append(own, &cli.BoolFlag{Name: "write", Usage: "have your model write it as prose"})...)
}

func (c *commandLine) checkWriteFlags() error {
	for _, name := range []string{"provider", "model"} {
		if c.IsSet(name) && !c.Bool("write") {
			return usagef("--%s names who writes the prose, so it goes with --write", name)
		}
	}
	_, err := c.chooseModel(llm.Settings{})
	return err
}

// ruledOut returns the ids of the entries that a model may not be sent, and says if there are any.
func (c *commandLine) ruledOut(items []index.Item) (map[string]bool, error) {
	ids, err := c.app.RuledOut(items)
	if len(ids) > 0 {
		c.warn("the model is not sent the work of %s that your privacy rules now skip", plural(len(ids), "entry", "entries"))
	}
	return ids, err
}

// writeProse returns none if there is no material, or if the model fails: the plain document, which has a name, then stands.
// Its only error is an interruption.
func (c *commandLine) writeProse(ctx context.Context, doc prose.Document, name string) (markup.Prose, error) {
	if len(doc.Sections) == 0 {
		return nil, nil
	}
	text, err := c.askForProse(ctx, doc, name)
	if err != nil && ctx.Err() == nil {
		c.warn("the model could not write the %s, so this is the plain one: %v", name, err)
	}
	return text, ctx.Err()
}

func (c *commandLine) askForProse(ctx context.Context, doc prose.Document, name string) (markup.Prose, error) {
	settings, err := c.settings().Model(config.ReportModel)
	if err != nil {
		return nil, err
	}
	if settings, err = c.chooseModel(settings); err != nil {
		return nil, err
	}
	model, err := c.app.Model(settings)
	if err != nil {
		return nil, err
	}
	return prose.Write(ctx, model, doc, func(parts int) {
		if parts == 1 {
			c.note("Asking %s to write the %s.", model.Name(), name)
		} else {
			c.note("Asking %s to write the %s, from %d parts.", model.Name(), name, parts)
		}
	})
}
