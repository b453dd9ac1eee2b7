// Package schedule has the system run a job for the user at set times: by a
// systemd timer, cron, launchd or Windows Task Scheduler.
package schedule

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Scheduler manages one user's jobs.
type Scheduler struct {
	Home   string // the user's home folder
	System string // "systemd", "cron", "launchd" or "windows"; empty for the one that this machine has
}

// system is one way to run jobs.
type system interface {
	files(p plan) ([]file, error)
	// activate puts a job into effect once its files are written.
	activate(ctx context.Context, p plan) error
	installed(ctx context.Context, id string) (bool, error)
	remove(ctx context.Context, id string) error
	// variables reads back what files wrote, as NAME=value.
	variables(id string) []string
}

type file struct {
	path, text string
	encode     func(string) []byte // nil for UTF-8
}

// systems lists the ones that may hold a job, best first.
func (s Scheduler) systems() ([]system, error) {
	if !filepath.IsAbs(s.Home) || unprintable(s.Home) {
		return nil, fmt.Errorf("cannot keep a schedule under %q: set HOME to an absolute path", s.Home)
	}
	switch name := s.System; {
	case name == "launchd", name == "" && runtime.GOOS == "darwin":
		return []system{launchd{s.Home}}, nil
	case name == "windows", name == "" && runtime.GOOS == "windows":
		return []system{taskScheduler{s.Home}}, nil
	case name == "systemd":
		return []system{systemd{s.Home}}, nil
	case name == "cron":
		return []system{cron{s.Home}}, nil
	case name == "":
		return []system{systemd{s.Home}, cron{s.Home}}, nil
	}
	return nil, fmt.Errorf("unknown scheduler %q: choose systemd, cron, launchd or windows", s.System)
}

// prepare checks a job, chooses its system and renders its files.
func (s Scheduler) prepare(ctx context.Context, job Job) (plan, system, []file, error) {
	p, err := job.plan()
	if err != nil {
		return p, nil, nil, err
	}
	systems, err := s.systems()
	if err != nil {
		return p, nil, nil, err
	}
	chosen := systems[0]
	if len(systems) > 1 && systemctl(ctx, "show-environment") != nil {
		chosen = systems[1] // systemd runs no manager for this user
	}
	files, err := chosen.files(p)
	return p, chosen, files, err
}

// Preview shows what [Scheduler.Install] would write, and changes nothing.
func (s Scheduler) Preview(job Job) (string, error) {
	p, chosen, files, err := s.prepare(context.Background(), job)
	if err != nil {
		return "", err
	}
	if c, ok := chosen.(cron); ok {
		files = append(files, file{path: "crontab", text: c.line(p)})
	}
	var parts []string
	for _, f := range files {
		parts = append(parts, "==> "+f.path+" <==\n"+strings.ReplaceAll(f.text, "\r\n", "\n"))
	}
	return strings.Join(parts, "\n"), nil
}

// Install schedules a job in place of any of the same name, and returns the
// files that it wrote. If the system refuses the job, they are put back as they were.
func (s Scheduler) Install(ctx context.Context, job Job) ([]string, error) {
	p, chosen, files, err := s.prepare(ctx, job)
	if err != nil {
		return nil, err
	}
	paths, undo, err := writeAll(files)
	if err == nil {
		err = chosen.activate(ctx, p)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot schedule %s: %w", job.Name, err), undo())
	}
	// An earlier choice may have fallen on another system, and the job would run twice.
	systems, err := s.systems()
	for _, other := range systems {
		if other == chosen {
			continue
		}
		if found, _ := other.installed(ctx, p.id); found {
			err = errors.Join(err, other.remove(ctx, p.id))
		}
	}
	return paths, err
}

// Remove takes a job off the schedule. It is no error if there is none.
func (s Scheduler) Remove(ctx context.Context, name string) error {
	id, holders, err := s.find(ctx, name)
	for _, holder := range holders {
		err = errors.Join(err, holder.remove(ctx, id))
	}
	return err
}

// Installed reports whether a job is scheduled.
func (s Scheduler) Installed(name string) bool {
	_, holders, _ := s.find(context.Background(), name)
	return len(holders) > 0
}

// Variables returns those that a job is started with, or nil if it is not scheduled.
func (s Scheduler) Variables(ctx context.Context, name string) map[string]string {
	id, err := jobID(name)
	systems, badSystem := s.systems()
	if err != nil || badSystem != nil {
		return nil
	}
	for _, candidate := range systems {
		assignments := candidate.variables(id)
		if len(assignments) == 0 {
			continue
		}
		if found, _ := candidate.installed(ctx, id); !found {
			continue
		}
		variables := map[string]string{}
		for _, assignment := range assignments {
			name, value, _ := strings.Cut(assignment, "=")
			variables[name] = value
		}
		return variables
	}
	return nil
}

func (s Scheduler) find(ctx context.Context, name string) (id string, holders []system, err error) {
	if id, err = jobID(name); err != nil {
		return "", nil, err
	}
	systems, err := s.systems()
	var unknown error
	for _, candidate := range systems {
		found, err := candidate.installed(ctx, id)
		unknown = errors.Join(unknown, err)
		if found {
			holders = append(holders, candidate)
		}
	}
	if len(holders) == 0 {
		err = errors.Join(err, unknown)
	}
	return id, holders, err
}

// run calls a scheduler's own program. Its error holds what the program said, in English.
func run(ctx context.Context, stdin, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "LC_ALL=C"), strings.NewReader(stdin), &stderr, time.Second
	output, err := cmd.Output()
	if said := strings.TrimSpace(stderr.String()); err != nil && said != "" {
		return "", fmt.Errorf("%s %s: %s (%w)", program, strings.Join(args, " "), said, err)
	}
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, strings.Join(args, " "), err)
	}
	return string(output), nil
}

// writeAll writes files for the user alone, since a job's variables may be secret.
func writeAll(files []file) (paths []string, undo func() error, err error) {
	earlier := map[string][]byte{}
	undo = func() (err error) {
		for _, path := range paths {
			if content, existed := earlier[path]; existed {
				err = errors.Join(err, safefile.Write(path, content, 0o600))
			} else {
				err = errors.Join(err, removeFiles(path))
			}
		}
		return err
	}
	for _, f := range files {
		if content, err := os.ReadFile(f.path); err == nil {
			earlier[f.path] = content
		}
		content := []byte(f.text)
		if f.encode != nil {
			content = f.encode(f.text)
		}
		if err := safefile.Write(f.path, content, 0o600); err != nil {
			return paths, undo, err
		}
		paths = append(paths, f.path)
	}
	return paths, undo, nil
}

func removeFiles(paths ...string) (err error) {
	for _, path := range paths {
		if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// readBack returns what a pattern's group matches in each line of a file, unescaped.
func readBack(path, pattern string, unescape func(string) string) (found []string) {
	text, _ := os.ReadFile(path) // no file, no lines
	for _, match := range regexp.MustCompile(`(?m)^`+pattern+`\r?$`).FindAllStringSubmatch(string(text), -1) {
		found = append(found, unescape(match[1]))
	}
	return found
}

func fileExists(path string) (bool, error) {
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
