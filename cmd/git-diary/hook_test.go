package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func hookStatus(t *testing.T, m sandbox.Machine) app.Status {
	t.Helper()
	return jsonValue[app.Status](t, m.Diary("status", "--json"))
}

func TestHookIgnoresWhatItCannotUse(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	folder := m.In("folder.jsonl").Dir
	for _, payload := range []string{
		"", "\x00\xff garbage", "[1]", "null", "{", `{"session_id":5,"transcript_path":[]}`, strings.Repeat("[", 100_000),
		`{"session_id":"../..","transcript_path":"nowhere.jsonl"}`,
		`{"session_id":"s","transcript_path":"a\u0000.jsonl"}`,
		`{"transcript_path":"` + folder + `"}`,
		`{"transcript_path":"` + m.Path(".gitconfig") + `"}`,
		`{"hook_event_name":"Stop","cursor_version":"2.0","session_id":"s","transcript_path":null}`,
	} {
		captureHook(t, m, "claude", payload, "--wait")
	}
	captureHook(t, m, "git", "") // outside a repository
	state := hookStatus(t, m)
	assert.Empty(t, state.Waiting)
	assert.Empty(t, state.Failures)
	assert.Empty(t, captureCommits(m))
}

func TestHookDoesNotWaitForTheEndOfItsInput(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	s := newCaptureSession(t, m)
	s.unannounced("One")
	for _, sent := range []string{"", s.payload("Stop", "Done")} {
		input, client, err := os.Pipe()
		require.NoError(t, err)
		_, err = client.WriteString(sent)
		require.NoError(t, err)
		cmd := m.Command("git-diary", "hook", "claude")
		cmd.Stdin = input
		captureRun(t, cmd)
		input.Close()
		client.Close()
	}
	assert.Len(t, captureCommits(m), 1)
}

func TestHookTakesAPayloadAsShellsPassItOn(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	s := newCaptureSession(t, m)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s.payload("Stop", "Done") + "\r\n")
	require.NoError(t, err)
	for i, payload := range []string{"\uFEFF" + s.payload("Stop", "Done"), wide, `{"transcript_path":"` + s.path + `"}`} {
		s.unannounced("Go")
		captureHook(t, m, "claude", payload, "--wait")
		assert.Len(t, captureCommits(m), i+1)
	}
}

func TestLateReplyCompletesTheLastTurn(t *testing.T) {
	t.Parallel()
	for name, announced := range map[string]string{"named by the hook": "All done", "not named": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newUser(t, "Alice")
			s := newCaptureSession(t, m)
			s.prompt("Go")
			hook := m.Stdin(s.payload("Stop", announced)).Command("git-diary", "hook", "claude")
			settle := captureStart(t, hook)
			require.NoError(t, hook.Wait())
			require.Eventually(t, func() bool { return len(captureCommits(m)) == 1 }, time.Minute, 100*time.Millisecond)
			s.reply("All done")
			settle()
			require.Len(t, captureCommits(m), 2)
			assert.Equal(t, []string{"All done"}, captureEntries(t, m)[0].Replies)
			assert.Empty(t, hookStatus(t, m).Waiting)
		})
	}
}

func TestTranscriptIsFoundByItsSession(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	s := newCaptureSession(t, m)
	s.unannounced("In a worktree")
	require.NoError(t, os.Chtimes(s.path, time.Time{}, time.Now().Add(-time.Hour))) // too old for catching up
	s.path = m.Path(".claude/projects/worktree/" + s.id + ".jsonl")
	s.hook("Stop")
	assert.Equal(t, []string{"In a worktree"}, capturePrompts(t, m))
}

func TestBadLinesAreCountedInStatus(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	s := newCaptureSession(t, m)
	s.turn("One", func() { s.append("[1]\n{\"type\":\"assis\n") })
	s.turn("Two")
	assert.Equal(t, []string{"One", "Two"}, capturePrompts(t, m))
	assert.Equal(t, 2, hookStatus(t, m).BadLines)
}

func TestJobWaitsUntilTheSettingsAreMended(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct{ text, told string }{
		"a rule that does not compile": {"[redact]\n\tpattern = (unclosed\n", "(unclosed"},
		"an unknown mode":              {"[redact]\n\tmode = sometimes\n", "redact.mode"},
		"a file that does not parse":   {"[redact\n", "config"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newUser(t, "Alice")
			const file = ".config/git-diary/config"
			good, log := m.Read(file), []string{"--git-dir", m.Diary("path"), "rev-list", "--branches=log"}
			m.Write(file, good+fault.text)
			s := newCaptureSession(t, m)
			s.turn("One")
			s.turn("Two")
			assert.Empty(t, m.Git(log...))
			told := m.TryDiary("status")
			assert.Contains(t, told.Stdout+told.Stderr, fault.told)
			assert.Contains(t, told.Stdout+told.Stderr, "waiting")

			m.Write(file, good)
			assert.Equal(t, []string{"One", "Two"}, capturePrompts(t, m))
			state := hookStatus(t, m)
			assert.Empty(t, state.Waiting)
			assert.Empty(t, state.Failures)
		})
	}
}

func TestHookBeforeInitLosesNothing(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	newCaptureSession(t, m).turn("Early")
	m.Diary("init", "--no-install")
	assert.Equal(t, []string{"Early"}, capturePrompts(t, m))
}

// A limit of no bytes for any file stands in for a full disk.
func TestHookOnAFullDisk(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	s := newCaptureSession(t, m)
	s.unannounced("While it was full")
	for _, command := range []string{"hook claude", "hook claude --wait"} {
		captureRun(t, m.Stdin(s.payload("Stop", "Done")).Command("sh", "-c", "ulimit -f 0; git-diary "+command))
	}
	assert.Contains(t, m.Run("sh", "-c", "ulimit -f 0; git-diary status"), "file too large")
	s.turn("With room again")
	assert.Equal(t, []string{"While it was full", "With room again"}, capturePrompts(t, m))
}

func TestHookWhereNothingCanBeCreated(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	s := newCaptureSession(t, m)
	blocked := m.Write("a-file", "")
	s.with("XDG_STATE_HOME=" + blocked).turn("No spool")
	assert.Contains(t, m.With("XDG_STATE_HOME="+blocked).Diary("status"), "not a directory")

	if os.Getuid() > 0 {
		require.NoError(t, os.Chmod(m.In("read-only").Dir, 0o500))
		s.with("HOME=" + m.Path("read-only")).hook("Stop")
	}

	// With a spool but no room in the diary, the job waits.
	objects := m.Diary("path") + "/objects"
	var blockers []string
	for i := range 256 {
		path := fmt.Sprintf("%s/%02x", objects, i)
		if _, err := os.Stat(path); err != nil {
			blockers = append(blockers, m.Write(path, ""))
		}
	}
	s.turn("No objects")
	waiting := hookStatus(t, m).Waiting
	require.Len(t, waiting, 1)
	assert.Contains(t, waiting[0].Why, "not a directory")
	for _, path := range blockers {
		require.NoError(t, os.Remove(path))
	}
	assert.Equal(t, []string{"No objects", "No spool"}, capturePrompts(t, m))
}
