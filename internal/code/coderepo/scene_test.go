package coderepo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// scene plays an agent: it really runs commands, and notes what a transcript would.
type scene struct {
	sandbox.Machine
	t        *testing.T
	turn     agent.Turn
	baseline Baseline
}

// project makes a repository whose user the code under test can see too.
func project(m sandbox.Machine) sandbox.Machine {
	m = m.Project("shop")
	m.Git("config", "user.name", "Dev")
	m.Git("config", "user.email", "dev@example.com")
	return m
}

func begin(t *testing.T, m sandbox.Machine) *scene {
	time.Sleep(10 * time.Millisecond) // file times lag behind the clock
	s := &scene{Machine: m, t: t, turn: agent.Turn{Cwd: m.Dir, Start: time.Now()}}
	s.baseline = NewFinder(m.Home).Snapshot(t.Context(), m.Dir)
	time.Sleep(10 * time.Millisecond)
	return s
}

func (s *scene) sh(text string) {
	command := agent.Command{Text: text, Dir: s.Dir, Start: time.Now()}
	result := s.Try("bash", "-c", text)
	command.End, command.Exit = time.Now(), &result.Exit
	for _, match := range regexp.MustCompile(`(?m)^\[.* ([0-9a-f]{7,})\] (.*)$`).FindAllStringSubmatch(result.Stdout, -1) {
		command.Commits = append(command.Commits, entry.Commit{Hash: match[1], Subject: match[2]})
	}
	s.turn.Commands = append(s.turn.Commands, command)
}

func (s *scene) create(path string, lines ...string) {
	path = s.Write(path, strings.Join(lines, "\n")+"\n")
	s.turn.Edits = append(s.turn.Edits, agent.Edit{Path: path, Change: entry.Created, Added: lines})
}

func (s *scene) live() Work {
	s.turn.End = time.Now()
	return NewFinder(s.Home).Work(s.t.Context(), &s.turn, &Live{From: s.turn.Start, To: s.turn.End, Baseline: s.baseline})
}

func (s *scene) backfill() Work {
	s.turn.End = time.Now()
	return NewFinder(s.Home).Work(s.t.Context(), &s.turn, nil)
}

func subjects(work Work) []string {
	var all []string
	for _, commit := range work.Commits {
		all = append(all, commit.Subject)
	}
	return all
}

func files(work Work) []string {
	var all []string
	for _, file := range work.Files {
		text := fmt.Sprintf("%s %s +%d -%d", file.Change, file.Path, file.Added, file.Removed)
		if file.Shell {
			text += " shell"
		}
		if file.Seen {
			text += " seen"
		}
		all = append(all, text)
	}
	return all
}

// countGit returns a function that tells how often the code under test has started git.
func countGit(t *testing.T) func() int {
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "git"), fmt.Appendf(nil, "#!/bin/sh\necho >>'%s'\nexec '%s' \"$@\"\n", log, program), 0o755))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return func() int {
		content, _ := os.ReadFile(log)
		return len(content)
	}
}
