package cli

import (
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/when"
)

func (c *commandLine) noteDuration() (time.Duration, error) {
	if !c.IsSet("duration") {
		return 0, nil
	}
	length, err := when.ParseDuration(c.String("duration"))
	switch length = length.Round(time.Second); {
	case err != nil:
		return 0, usagef("--duration %w", err)
	case length == 0 || length > 24*time.Hour:
		return 0, usagef("--duration cannot be %q: give more than nothing and at most 24h, as in 45m", c.String("duration"))
	}
	return length, nil
}

func (c *commandLine) noteStart() (at when.Moment, err error) {
	if !c.IsSet("at") {
		return at, nil
	}
	if err := c.app.NeedDays(); err != nil {
		return at, err
	}
	now := c.app.Now()
	switch at, err = when.ParseMoment(c.String("at"), now); {
	case err != nil:
		return at, usagef("--at %w", err)
	case at.After(now):
		return at, usagef("--at %s is in the future: give the time at which the work began, as in 'yesterday 14:00'", at.Format(minute))
	case at.Unix() < 0:
		return at, usagef("--at %s is before git's first date, in 1970: give a time such as 'yesterday 14:00'", at.Format(minute))
	}
	return at, nil
}

// describeSpan says when a note's work was done, and the branch for which it counts.
func describeSpan(e *entry.Entry) string {
	start, end := e.Time.Local(), e.End.Local()
	text := start.Format(minute)
	if !e.End.IsZero() {
		layout := minute
		if end.YearDay() == start.YearDay() {
			layout = "15:04"
		}
		text += " to " + end.Format(layout) + ", " + lang.English.Duration(end.Sub(start))
	}
	if e.Branch != "" {
		text += ", on " + e.Branch
	}
	return text
}
