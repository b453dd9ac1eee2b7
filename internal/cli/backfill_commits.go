package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/git-diary/git-diary/internal/capture"
)

// backfillCommits first records the turns of any agents that are named too, since they hold their own commits.
func (c *commandLine) backfillCommits(ctx context.Context, b capture.Backfill) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	var turns capture.Tally
	var unread error
	if len(b.Agents) > 0 {
		turns, unread = c.app.Backfill(ctx, b)
	}
	commits, err := c.app.BackfillCommits(ctx, dir, b)
	err = errors.Join(unread, err)
	if c.Bool("json") {
		commits.Add(turns)
		return errors.Join(err, c.json(commits))
	}
	if len(b.Agents) > 0 {
		c.say("%s", describeTally(turns, b.DryRun))
	}
	if len(commits.Repositories) > 0 {
		c.say("%s", c.describeCommits(commits))
	}
	if commits.Awaiting > 0 && len(b.Agents) == 0 {
		c.note("`git diary backfill` records those turns, with their commits.")
	}
	return err
}

func (c *commandLine) describeCommits(t capture.CommitTally) string {
	where := strings.Join(t.Repositories, ", ")
	leftOut := asides(
		aside{t.Unchanged, "was recorded before", "were recorded before"},
		aside{t.InTurns, "is in a recorded turn", "are in recorded turns"},
		aside{t.Awaiting, "was made by a turn that is not recorded yet", "were made by turns that are not recorded yet"},
		aside{t.Copies, "is a copy or squash of another", "are copies or squashes of others"},
		aside{t.Skipped, "is skipped by your rules", "are skipped by your rules"},
		aside{t.Deleted, "stays deleted", "stay deleted"},
		aside{t.Masked, "place masked", "places masked"},
	)
	switch {
	case t.Added > 0:
		return fmt.Sprintf("%s %s from %s%s.", c.would("Recorded", "Would record"), plural(t.Added, "commit", "commits"), where, leftOut)
	case leftOut != "":
		return fmt.Sprintf("No new commits to record in %s%s.", where, leftOut)
	case c.IsSet("since"):
		where += " since " + c.String("since")
	}
	return fmt.Sprintf("Found no commits by %s in %s. If you commit under another address, join the two in .mailmap.", strings.Join(t.Emails, " or "), where)
}
