package cli

import (
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/text/when"
)

// readHoursFlags reads the flags of a timesheet, any of which asks for one. It returns the pause of --idle.
func (c *commandLine) readHoursFlags(o *report.Options) (idle time.Duration, err error) {
	o.Hours = c.Bool("hours") || slices.ContainsFunc([]string{"idle", "by", "rate", "round"}, c.IsSet)
	if c.IsSet("by") {
		if o.By, err = work.ParseKey(c.String("by")); err != nil {
			return 0, usagef("--by %v", err)
		}
		if o.ClientSafe && !report.ClientMaySee(o.By) {
			return 0, usagef("--client-safe shows no %s: use --by ticket, pr, day or month", o.By)
		}
	}
	if c.IsSet("rate") {
		if o.Rate, err = report.ParseRate(c.String("rate")); err != nil {
			return 0, usagef("--rate %v", err)
		}
	}
	if o.Round, err = c.durationFlag("round", time.Minute, "15m"); err != nil {
		return 0, err
	}
	return c.durationFlag("idle", 0, "30m")
}

// durationFlag reads up to a day. It is 0 if the flag is not set.
func (c *commandLine) durationFlag(name string, least time.Duration, example string) (time.Duration, error) {
	if !c.IsSet(name) || c.String(name) == "0" {
		return 0, nil
	}
	d, err := when.ParseDuration(c.String(name))
	if err != nil || d < least || d > 24*time.Hour {
		return 0, usagef("--%[1]s cannot be %[2]q: give from %[3]dm up to 24h, as in --%[1]s %[4]s", name, c.String(name), least/time.Minute, example)
	}
	return d, nil
}
