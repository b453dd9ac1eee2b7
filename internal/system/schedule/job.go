package schedule

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const day = 24 * time.Hour

// Job is a program that runs unattended. Set either Every or At.
type Job struct {
	Name    string // lowercase letters, digits and hyphens, such as "sync"
	Program string // an absolute path
	Args    []string
	Every   time.Duration // minutes that divide an hour, or hours that divide a day
	At      string        // a local time each day, such as "23:30"
	Env     []string      // NAME=value; without PATH, the job gets the present one
}

// plan is a job that has been checked.
type plan struct {
	id      string   // the job's name in the system
	command []string // the program and its arguments
	env     []string
	every   time.Duration
	first   time.Time // the first run of a day
}

func jobID(name string) (string, error) {
	if !regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,63}$`).MatchString(name) {
		return "", fmt.Errorf("%q cannot name a job: use up to 64 lowercase letters, digits and hyphens", name)
	}
	return "git-diary-" + strings.TrimPrefix(name, "git-diary-"), nil
}

func (j Job) plan() (p plan, err error) {
	p = plan{command: append([]string{j.Program}, j.Args...), env: j.Env, every: j.Every}
	if p.id, err = jobID(j.Name); err != nil {
		return p, err
	}
	if !filepath.IsAbs(j.Program) && !regexp.MustCompile(`^[A-Za-z]:[\\/]`).MatchString(j.Program) {
		return p, fmt.Errorf("a scheduled job needs the absolute path of its program, not %q", j.Program)
	}
	if n := slices.IndexFunc(p.command, unprintable); n >= 0 {
		return p, fmt.Errorf("a scheduled job cannot hold %q: use printable characters", p.command[n])
	}
	assignment := regexp.MustCompile(`^[A-Za-z_]\w*=`)
	for _, variable := range j.Env {
		if name, _, _ := strings.Cut(variable, "="); !assignment.MatchString(variable) || unprintable(variable) {
			return p, fmt.Errorf("a scheduled job cannot set %q: use NAME=value, in printable characters", name)
		}
	}
	switch {
	case (j.At == "") == (j.Every == 0):
		return p, errors.New("a scheduled job needs either an interval or a time of day")
	case j.At != "":
		p.every = day
		if p.first, err = time.Parse("15:04", strings.TrimSpace(j.At)); err != nil {
			return p, fmt.Errorf("%q is not a time of day: write it like 23:30", j.At)
		}
	case !fitsClock(j.Every):
		return p, fmt.Errorf("cannot run a job every %s: choose 1, 2, 3, 4, 5, 6, 10, 12, 15, 20 or 30 minutes, or 1, 2, 3, 4, 6, 8, 12 or 24 hours", j.Every)
	}
	return p, nil
}

func unprintable(text string) bool {
	return strings.ContainsFunc(text, unicode.IsControl) || !utf8.ValidString(text)
}

// fitsClock reports whether an interval can be written as times of day. Cron
// knows nothing else, and systemd and launchd catch up only on those.
func fitsClock(every time.Duration) bool {
	if every < time.Hour {
		return every > 0 && every%time.Minute == 0 && time.Hour%every == 0
	}
	return every%time.Hour == 0 && day%every == 0
}

// clock lists the hours and minutes at which the job runs. No hours means every hour.
func (p plan) clock() (hours, minutes []int) {
	for at := time.Duration(0); at < time.Hour; at += p.every {
		minutes = append(minutes, p.first.Minute()+int(at/time.Minute))
	}
	for at := time.Duration(0); p.every > time.Hour && at < day; at += p.every {
		hours = append(hours, p.first.Hour()+int(at/time.Hour))
	}
	return hours, minutes
}

// field writes hours or minutes as cron and systemd do.
func field(values []int, format string) string {
	if len(values) == 0 {
		return "*"
	}
	texts := make([]string, len(values))
	for n, value := range values {
		texts[n] = fmt.Sprintf(format, value)
	}
	return strings.Join(texts, ",")
}

// envWithPath adds the present PATH, since the one that a Unix scheduler gives
// lacks the folders where git's helpers and the agents usually are.
func (p plan) envWithPath() []string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || unprintable(dir)
	})
	if len(dirs) == 0 || slices.ContainsFunc(p.env, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") }) {
		return p.env
	}
	return append(slices.Clone(p.env), "PATH="+strings.Join(dirs, ":"))
}
