package schedule

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// cron runs a job from the user's crontab. The line only names a script, since
// cron limits a command to about 1,000 bytes, which a PATH can pass alone.
type cron struct{ home string }

func (c cron) path(name string) string {
	return filepath.Join(c.home, ".local", "state", "git-diary", "schedule", name)
}

func (c cron) files(p plan) ([]file, error) {
	script := "#!/bin/sh\n# Written by git-diary, and run from your crontab.\n"
	for _, variable := range p.envWithPath() {
		script += "export " + quoteShell(variable) + "\n"
	}
	script += "exec"
	for _, word := range p.command {
		script += " " + quoteShell(word)
	}
	script += " </dev/null >" + quoteShell(c.path(p.id+".log")) + " 2>&1\n"
	return []file{{path: c.path(p.id + ".sh"), text: script}}, nil
}

func (c cron) variables(id string) []string {
	return readBack(c.path(id+".sh"), `export '(.*)'`, strings.NewReplacer(`'\''`, "'").Replace)
}

func quoteShell(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func (c cron) line(p plan) string {
	// Most crons end the command at a bare %, and they differ on backslashes.
	// These forms come out the same whether cron or the shell reads the escape.
	script := strings.NewReplacer("'", `'"'"'`, "%", `'\%'`, `\`, `'"$(printf '\134')"'`).Replace(c.path(p.id + ".sh"))
	hours, minutes := p.clock()
	return fmt.Sprintf("%s %s * * * /bin/sh '%s' # %s\n", field(minutes, "%d"), field(hours, "%d"), script, p.id)
}

// readCrontab fails rather than take a table that it could not read for an empty one.
func readCrontab(ctx context.Context) ([]string, error) {
	table, err := run(ctx, "", "crontab", "-l")
	if err != nil {
		said := err.Error()
		busyBoxHasNone := strings.Contains(said, "can't open") && strings.Contains(said, "No such file")
		if !strings.Contains(said, "no crontab for") && !busyBoxHasNone {
			return nil, err
		}
	}
	return slices.Collect(strings.Lines(table)), nil
}

func writeCrontab(ctx context.Context, lines []string) error {
	_, err := run(ctx, strings.Join(lines, ""), "crontab", "-")
	return err
}

func runsJob(id string) func(string) bool {
	return func(line string) bool {
		line = strings.TrimSpace(line)
		return strings.HasSuffix(line, " # "+id) && !strings.HasPrefix(line, "#")
	}
}

func (c cron) activate(ctx context.Context, p plan) error {
	if _, err := exec.LookPath("crontab"); err != nil {
		return errors.New("there is no crontab program on PATH: install cron, or use a systemd login session")
	}
	lines, err := readCrontab(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(lines, runsJob(p.id))
	if at < 0 {
		at = len(lines)
		if at > 0 && !strings.HasSuffix(lines[at-1], "\n") {
			lines[at-1] += "\n"
		}
	}
	return writeCrontab(ctx, slices.Insert(slices.DeleteFunc(lines, runsJob(p.id)), at, c.line(p)))
}

func (cron) installed(ctx context.Context, id string) (bool, error) {
	if _, err := exec.LookPath("crontab"); err != nil {
		return false, nil
	}
	lines, err := readCrontab(ctx)
	return slices.ContainsFunc(lines, runsJob(id)), err
}

func (c cron) remove(ctx context.Context, id string) error {
	lines, err := readCrontab(ctx)
	if err != nil {
		return err
	}
	if err := writeCrontab(ctx, slices.DeleteFunc(lines, runsJob(id))); err != nil {
		return err
	}
	return removeFiles(c.path(id+".sh"), c.path(id+".log"))
}
