package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// backUp copies the repository, and returns what puts that copy in its place.
func (h syncHost) backUp() (restore func()) {
	saved := filepath.Join(h.t.TempDir(), "saved")
	require.NoError(h.t, os.CopyFS(saved, os.DirFS(h.url)))
	return func() {
		require.NoError(h.t, os.RemoveAll(h.url))
		require.NoError(h.t, os.CopyFS(h.url, os.DirFS(saved)))
	}
}

func (h syncHost) unplug() (plugIn func()) {
	require.NoError(h.t, os.Rename(h.url, h.url+".away"))
	return func() { require.NoError(h.t, os.Rename(h.url+".away", h.url)) }
}

// holdsOnly checks what a clone would get. The text that must be there shows that the search can find one.
func (h syncHost) holdsOnly(kept string, gone ...string) {
	h.t.Helper()
	hasOnly(h.t, "the remote", h.reachable(), kept, gone...)
}

// readsOnly checks the entries that a machine shows.
func readsOnly(t *testing.T, m sandbox.Machine, kept string, gone ...string) {
	t.Helper()
	hasOnly(t, "the log", m.Diary("log", "--json", "-n", "0"), kept, gone...)
}

func hasOnly(t *testing.T, place, content, kept string, gone ...string) {
	t.Helper()
	assert.Positive(t, strings.Count(content, kept), "%s lacks %q", place, kept)
	for _, text := range gone {
		assert.Zero(t, strings.Count(content, text), "%s holds %q", place, text)
	}
}

// foundWith starts a team on a machine that has a diary already.
func (h syncHost) foundWith(m sandbox.Machine) {
	h.t.Helper()
	m.Diary("team", "init", "--repo", h.url, "--name", "ada", "--no-install")
}

// reinstall loses all of git-diary's files, and starts again from the key's backup. Projects and transcripts stay.
func (h syncHost) reinstall(m sandbox.Machine, flags ...string) {
	h.t.Helper()
	key := m.Write(filepath.Join(h.t.TempDir(), "key.asc"), m.Diary("key", "export", "--secret"))
	data, config := dataFolder(m), m.Diary("config", "--file")
	for _, folder := range []string{".local", ".config", ".cache"} {
		require.NoError(h.t, os.RemoveAll(filepath.Join(m.Home, folder)))
	}
	require.NoDirExists(h.t, data)
	require.NoFileExists(h.t, config)
	m.Diary(append([]string{"init", "--no-install", "--repo", h.url, "--key", key}, flags...)...)
}

func dataFolder(m sandbox.Machine) string { return filepath.Dir(filepath.Dir(m.Diary("path"))) }

// cloneOf returns the machine working in a project that has the same origin on every machine.
func cloneOf(m sandbox.Machine, name string) sandbox.Machine {
	m = m.In(m.Home).Project(name)
	m.Git("remote", "add", "origin", "https://example.com/acme/"+filepath.Base(name)+".git")
	return m
}

// recordTurns records one session, without the cost of its hooks.
func recordTurns(t *testing.T, m sandbox.Machine, prompts ...string) captureSession {
	t.Helper()
	s := newCaptureSession(t, m)
	for _, prompt := range prompts {
		s.unannounced(prompt)
	}
	m.Diary("backfill")
	return s
}

// copyTo puts the transcript on another machine, as a tool that syncs folders would.
func (s captureSession) copyTo(m sandbox.Machine) {
	m.Write(strings.Replace(s.path, s.m.Home, m.Home, 1), strings.ReplaceAll(s.m.Read(s.path), s.m.Home, m.Home))
}

// turnWith returns the id of the one turn that has a word.
func turnWith(t *testing.T, m sandbox.Machine, word string) string {
	t.Helper()
	return jsonValue[struct{ ID string }](t, m.Diary("search", word, "--kind", "turn", "--json")).ID
}

func purge(m sandbox.Machine, id string) { m.Diary("delete", "--purge", "--yes", id) }

func scrub(m sandbox.Machine, text string) { m.Stdin(text).Diary("scrub", "--yes") }

func statusText(m sandbox.Machine) string { return m.TryDiary("status").Stdout }

// syncOrRepair does what a refused sync advises. Only the last round of a fork can succeed, so it checks nothing.
func syncOrRepair(machines ...sandbox.Machine) {
	for _, m := range machines {
		if m.TryDiary("sync").Exit != 0 {
			m.TryDiary("sync", "--repair")
		}
	}
}
