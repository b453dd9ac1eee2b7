package schedule

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// systemd runs a job by a timer of the user's own service manager.
type systemd struct{ home string }

const serviceUnit = `[Unit]
Description=%s

[Service]
Type=oneshot
TimeoutStartSec=1h
%sExecStart=%s
`

const timerUnit = `[Unit]
Description=Timer for %s

[Timer]
OnCalendar=*-*-* %s:%s:00
Persistent=true

[Install]
WantedBy=timers.target
`

// path asks where systemd looks, since it may have started without the shell's XDG_CONFIG_HOME.
func (s systemd) path(unit string) string {
	usual := filepath.Join(s.home, ".config", "systemd", "user")
	moved := filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "systemd", "user")
	if !filepath.IsAbs(moved) || moved == usual {
		return filepath.Join(usual, unit)
	}
	searched, _ := run(context.Background(), "", "systemctl", "--user", "show", "--property=UnitPath", "--value")
	if strings.Contains(searched, usual) && !strings.Contains(searched, moved) {
		return filepath.Join(usual, unit)
	}
	return filepath.Join(moved, unit)
}

func (s systemd) files(p plan) ([]file, error) {
	var env string
	for _, variable := range p.envWithPath() {
		env += "Environment=" + quoteUnit(variable) + "\n"
	}
	command := p.command
	if strings.ContainsAny(command[0], `"'\$*?[`) {
		// systemd takes these in an argument, but not in the program's own path.
		command = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, command...)
	}
	var words []string
	for _, word := range command {
		words = append(words, quoteUnit(strings.ReplaceAll(word, "$", "$$")))
	}
	hours, minutes := p.clock()
	return []file{
		{path: s.path(p.id + ".service"), text: fmt.Sprintf(serviceUnit, p.id, env, strings.Join(words, " "))},
		{path: s.path(p.id + ".timer"), text: fmt.Sprintf(timerUnit, p.id, field(hours, "%02d"), field(minutes, "%02d"))},
	}, nil
}

func (s systemd) variables(id string) []string {
	return readBack(s.path(id+".service"), `Environment="(.*)"`, strings.NewReplacer(`\\`, `\`, `\"`, `"`, "%%", "%").Replace)
}

func quoteUnit(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(word) + `"`
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, "", "systemctl", append([]string{"--user"}, args...)...)
	return err
}

func (systemd) activate(ctx context.Context, p plan) error {
	if err := systemctl(ctx, "daemon-reload"); err != nil {
		return err
	}
	// Restarting comes first, so that a timer that cannot run is never left enabled.
	if err := systemctl(ctx, "restart", p.id+".timer"); err != nil {
		return err
	}
	return systemctl(ctx, "enable", p.id+".timer")
}

func (s systemd) installed(_ context.Context, id string) (bool, error) {
	return fileExists(s.path(id + ".timer"))
}

func (s systemd) remove(ctx context.Context, id string) error {
	if err := systemctl(ctx, "disable", "--now", id+".timer"); err != nil {
		return fmt.Errorf("the timer is still there; try again from a login session: %w", err)
	}
	if err := removeFiles(s.path(id+".timer"), s.path(id+".service")); err != nil {
		return err
	}
	return systemctl(ctx, "daemon-reload")
}
