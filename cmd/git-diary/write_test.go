package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func writeNote(t *testing.T, m sandbox.Machine, args ...string) *entry.Entry {
	t.Helper()
	return jsonValue[*entry.Entry](t, m.Diary(append([]string{"write", "--json"}, args...)...))
}

func TestWriteInput(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	const input = `{"session_id": "s1", "user_prompts": "Add 할인", "summary_hints": ["Added it"], "errors": ["One test failed"],
		"files_created": ["src/a.py"], "files_modified": "README.md", "commands_run": ["pytest"], "categories": ["feature"],
		"git_info": {"branch": "topic", "commits": [{"hash": "abc1234", "message": "Add it"}]}, "code_stats": {"added": 5, "deleted": 2}}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(input, "\n", "\r\n"))
	require.NoError(t, err)
	for _, saved := range []string{input, "\uFEFF" + input, wide} {
		e := writeNote(t, m, "--input", m.Write("../note.json", saved))
		assert.Equal(t, []string{"s1", "shop", "topic"}, []string{e.Session, e.Project, e.Branch})
		assert.Equal(t, [][]string{{"Add 할인"}, {"Added it"}, {"One test failed"}, {"feature"}}, [][]string{e.Prompts, e.Summary, e.Errors, e.Categories})
		assert.Equal(t, []entry.File{{Path: "src/a.py", Change: entry.Created}, {Path: "README.md", Change: entry.Modified}}, e.Files)
		assert.Equal(t, []entry.Command{{Command: "pytest"}}, e.Commands)
		assert.Equal(t, []entry.Commit{{Hash: "abc1234", Subject: "Add it"}}, e.Commits)
		assert.EqualValues(t, 5, e.Fields[entry.LinesAddedField])
	}

	assert.Empty(t, writeNote(t, m.Stdin(`{"summary": "No start, so no commits"}`), "--input", "-").Commits)
	commits := writeNote(t, m.Stdin(`{"summary": "Since then", "session_start": "2020-01-01 09:00"}`), "--input", "-").Commits
	require.Len(t, commits, 1)
	assert.Equal(t, m.Git("rev-parse", "HEAD"), commits[0].Hash)
}

func TestWriteObeysSkipRules(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	acme := m.Project("acme")
	m.Diary("config", "--add", "skip.project", "acme")
	newCaptureSession(t, acme).unannounced("Hidden")
	for _, result := range []sandbox.Result{
		m.With("GIT_DIARY_SKIP=1").TryDiary("write", "-m", "Hidden"),
		acme.In("src").TryDiary("write", "-m", "Hidden"),
		acme.TryDiary("write"),
		acme.Stdin(`{"project": "other", "summary": "Hidden"}`).TryDiary("write", "--input", "-"),
		m.Stdin(`{"files_modified": "acme/README.md"}`).TryDiary("write", "--input", "-"),
	} {
		assert.Zero(t, result.Exit)
		assert.Contains(t, strings.ToLower(result.Stderr), "nothing was recorded")
	}
	assert.Empty(t, captureCommits(m))
}

func TestBareWriteRecordsThisProjectsSession(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	shop := m.Project("shop")
	s := newCaptureSession(t, shop)
	s.unannounced("Finished")
	s.prompt("Running")
	other := newCaptureSession(t, m.Project("other"))
	other.unannounced("Newer, but elsewhere")

	result := m.Project("third").TryDiary("write")
	assert.Equal(t, 1, result.Exit)
	assert.Contains(t, result.Stderr, "-m TEXT")

	shop.In("src").Diary("write")
	assert.Equal(t, []string{"Finished", "Running"}, capturePrompts(t, m))
	assert.Contains(t, shop.TryDiary("write").Stderr, "recorded already")

	// Inside an agent, its own session counts, wherever the command runs.
	shop.With("CLAUDE_CODE_SESSION_ID=" + other.id).Diary("write")
	require.NoError(t, os.Remove(other.path))
	s.reply("Now done")
	s.hook("Stop")
	assert.Equal(t, []string{"Finished", "Newer, but elsewhere", "Running"}, capturePrompts(t, m))
	assert.Len(t, captureCommits(m), 4)
}
