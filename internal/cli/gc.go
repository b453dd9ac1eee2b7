package cli

import (
	"context"

	"github.com/urfave/cli/v2"
)

func gcCommand() *cli.Command {
	return &cli.Command{
		Name: "gc", Category: groupUpkeep, Usage: "Pack the diaries as tightly as git can",
		Description: "Light packing happens by itself. This one drops nothing either, and is safe beside running agents.",
		Flags:       []cli.Flag{diaryFlag("")}, Action: noArguments(runGC),
	}
}

func runGC(ctx context.Context, c *commandLine) error {
	packed, err := c.app.Pack(ctx, c.diaryOrAll())
	for _, name := range packed {
		c.say("Packed diary %s.", name)
	}
	return err
}
