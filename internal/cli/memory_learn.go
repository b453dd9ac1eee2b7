package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/git-diary/git-diary/internal/assist/remember"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/term"
)

func runMemoryLearn(ctx context.Context, c *commandLine) error {
	filter, err := c.filter()
	if err != nil {
		return err
	}
	settings, err := c.settings().Model(config.MemoryModel)
	if err != nil {
		return err
	}
	if settings, err = c.chooseModel(settings); err != nil {
		return err
	}
	m, err := c.memory(ctx)
	if err != nil {
		return err
	}
	var since time.Time
	if !filter.HasPeriod() && filter.Session == "" {
		since = c.app.Now().AddDate(0, 0, -7)
	}
	return c.app.Learn(ctx, m, filter, since, func(lessons []*remember.Lesson) error {
		switch {
		case len(lessons) == 0:
			c.note("There are no new turns to learn from. --days N looks further back.")
			return nil
		case c.Bool("dry-run"):
			return listLessons(c, lessons)
		case diary.SwitchedOff():
			return diary.ErrSwitchedOff
		}
		model, err := c.app.Model(settings)
		if err != nil {
			return err
		}
		return learnLessons(ctx, c, m, model, lessons)
	})
}

func listLessons(c *commandLine, lessons []*remember.Lesson) error {
	defer c.note("%s new turns.", plural(len(lessons), "session has", "sessions have"))
	return printTable(c, atMost(c, lessons), term.Table{Width: term.Width(c.stdout)}, func(l *remember.Lesson) []string {
		return []string{l.Time.Local().Format(minute), l.Agent, l.Project, plural(l.Turns, "turn", "turns"), l.Session, l.Title}
	})
}

func learnLessons(ctx context.Context, c *commandLine, m *remember.Memory, model *llm.Client, lessons []*remember.Lesson) error {
	var sessions, turns, failed int
	for _, l := range lessons {
		changes, err := m.Learn(ctx, model, l)
		for _, change := range changes {
			if !c.Bool("json") {
				c.say("%-9s  %s  %s", change.What, change.Name(), withContexts(change.Preference))
			} else if err := c.json(change); err != nil {
				return err
			}
		}
		if err != nil && ctx.Err() != nil {
			return err
		}
		if err != nil {
			c.warn("session %s stays pending: %v", l.Session, err)
			failed++
			continue
		}
		sessions++
		turns += l.Turns
		if sessions == c.Int("limit") {
			break
		}
	}
	if sessions > 0 {
		c.note("%s read %s of %s.", model.Name(), plural(turns, "turn", "turns"), plural(sessions, "session", "sessions"))
	}
	if failed > 0 {
		return fmt.Errorf("%s could not be learnt from: `git diary memory learn` tries again", plural(failed, "session", "sessions"))
	}
	return nil
}
