package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// syncHost is a bare repository, on a machine that holds nothing else.
type syncHost struct {
	sandbox.Machine
	t   *testing.T
	url string
}

func newSyncHost(t *testing.T) syncHost {
	t.Helper()
	m := sandbox.New(t, "Host").In("diary.git")
	m.Git("init", "-q", "--bare", "--template=")
	m.Git("config", "receive.autoGC", "false")
	return syncHost{Machine: m, t: t, url: m.Dir}
}

func (h syncHost) hook(name, script string) (remove func()) {
	path := h.Write("hooks/"+name, "#!/bin/sh\n"+script+"\n")
	require.NoError(h.t, os.Chmod(path, 0o755))
	return func() { require.NoError(h.t, os.Remove(path)) }
}

// reachable is all that a clone would get.
func (h syncHost) reachable() string {
	objects := h.Git("rev-list", "--all", "--objects")
	return objects + h.Stdin(objects+"\n").Git("cat-file", "--batch=%(objectname)%(rest)")
}

// commit adds an unsigned commit to a branch, as anyone who may push could.
func (h syncHost) commit(branch, path, content string) {
	git := h.With("GIT_INDEX_FILE=" + filepath.Join(h.t.TempDir(), "index"))
	args := []string{"commit-tree", "-m", "Change " + path}
	if h.Try("git", "rev-parse", "--verify", branch).Exit == 0 {
		git.Git("read-tree", branch)
		args = append(args, "-p", branch)
	}
	git.Git("update-index", "--add", "--cacheinfo", "100644", h.Stdin(content).Git("hash-object", "-w", "--stdin"), path)
	h.Git("update-ref", "refs/heads/"+branch, h.Git(append(args, git.Git("write-tree"))...))
}

// found starts a team, and returns its admin, working in a shared project.
func (h syncHost) found(name string, flags ...string) sandbox.Machine {
	h.t.Helper()
	m := sandbox.New(h.t, name).Project("shop")
	m.Diary(append([]string{"team", "init", "--repo", h.url, "--name", name, "--no-install"}, flags...)...)
	m.Diary("team", "share", "--yes")
	return m
}

// ask returns a new machine that has asked to join, and the command that it printed for whoever admits it.
func (h syncHost) ask(name string) (m sandbox.Machine, admit []string) {
	h.t.Helper()
	m = sandbox.New(h.t, name).Project("shop")
	admit = syncNextStep(h.t, m.Diary("team", "join", "--repo", h.url, "--name", name, "--no-install"))
	m.Diary("team", "share", "--yes")
	return m, admit
}

// join returns a new machine that is in the team. by is an admin, or the same member.
func (h syncHost) join(name string, by sandbox.Machine) sandbox.Machine {
	h.t.Helper()
	m, admit := h.ask(name)
	by.Diary(append(admit, "--yes")...)
	m.Diary("sync")
	return m
}

// syncNextStep returns the arguments of the first command that an output sets on a line of its own.
func syncNextStep(t *testing.T, output string) []string {
	t.Helper()
	_, rest, found := strings.Cut(output, "\n  git diary ")
	require.True(t, found, output)
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields(line)
}

// syncTwoMachines returns two machines with one personal diary.
func syncTwoMachines(h syncHost) (desk, laptop sandbox.Machine) {
	h.t.Helper()
	desk = newUser(h.t, "Ada", "--repo", h.url)
	laptop = sandbox.New(h.t, "Ada")
	desk.Diary(append(syncNextStep(h.t, laptop.Diary("init", "--no-install", "--repo", h.url)), "--yes")...)
	laptop.Diary("sync")
	return desk, laptop
}

func syncAll(machines ...sandbox.Machine) {
	for _, m := range slices.Concat(machines, machines[:len(machines)-1]) {
		m.Diary("sync")
	}
}

// syncTitles lists a machine's entries, in the order of the alphabet.
func syncTitles(t *testing.T, m sandbox.Machine, flags ...string) (titles []string) {
	t.Helper()
	for _, e := range jsonLines[*entry.Entry](t, m.Diary(append([]string{"log", "--json"}, flags...)...)) {
		titles = append(titles, e.Title)
	}
	slices.Sort(titles)
	return titles
}

func syncIDs(t *testing.T, m sandbox.Machine) []string {
	t.Helper()
	return slices.Sorted(maps.Keys(trustEntries(t, m)))
}

// syncRefused runs a command that must end with status 1, and returns its message.
func syncRefused(t *testing.T, m sandbox.Machine, args ...string) string {
	t.Helper()
	result := m.TryDiary(args...)
	require.Equal(t, 1, result.Exit, "%s%s", result.Stdout, result.Stderr)
	return result.Stderr
}
