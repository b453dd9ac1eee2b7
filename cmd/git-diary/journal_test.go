//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

const (
	journalSecret  = "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"
	journalSession = "11111111-1111-4111-8111-111111111111"
)

// journalUser has had one substantial session, whose transcript is gone.
func journalUser(t *testing.T) sandbox.Machine {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	var transcript []byte
	for i, text := range []string{
		"Why is the total off? My token is " + journalSecret, "It rounds twice.", strings.Repeat("I always want tests. ", 10), "Added.",
	} {
		role := []string{"user", "assistant"}[i%2]
		line, err := json.Marshal(map[string]any{
			"type": role, "uuid": entry.NewID(), "sessionId": journalSession, "cwd": m.Dir, "timestamp": time.Now().Add(time.Duration(i-30) * time.Hour),
			"message": map[string]any{"role": role, "stop_reason": "end_turn", "content": []any{map[string]any{"type": "text", "text": text}}},
		})
		require.NoError(t, err)
		transcript = append(append(transcript, line...), '\n')
	}
	path := m.Write(filepath.Join(m.Home, ".claude/projects/shop", journalSession+".jsonl"), string(transcript))
	require.Contains(t, m.Diary("backfill"), "2 turns")
	require.NoError(t, os.Remove(path))
	return m
}

// journalClaude installs a stand-in for claude, which keeps what it was asked in the file asked.
func journalClaude(t *testing.T, m sandbox.Machine, script string) string {
	path := m.Write(filepath.Join(m.Home, "bin/claude"), "#!/bin/sh\n{ echo \"$@\"; cat; } >> '"+m.Path("asked")+"'\n"+script+"\n")
	require.NoError(t, os.Chmod(path, 0o700))
	m.Diary("config", "model.program", path)
	return path
}

func TestJournalIsWrittenFromTheDiary(t *testing.T) {
	m := journalUser(t)
	journalClaude(t, m, "echo 'I chased half a cent.'")
	m.Diary("config", "journal.voice", "Like a ship's log")
	assert.Regexp(t, `claude +shop +2 messages +`+journalSession, m.Diary("journal", "--dry-run"))
	assert.Empty(t, m.Diary("journal", "--days", "0.5"))
	assert.Empty(t, m.With("GIT_DIARY_SKIP=1").Diary("journal"))
	assert.NoFileExists(t, m.Path("asked"))

	written := jsonValue[entry.Entry](t, m.Diary("journal", "--json"))
	assert.Equal(t, "I chased half a cent.", written.Text)
	assert.Regexp(t, `(?s)--model=opus.*Alice.*ship's log.*USER: Why is the total off.*CLAUDE CODE: It rounds twice`, m.Read("asked"))
	assert.NotContains(t, m.Read("asked"), journalSecret)
	assert.Equal(t, 1, strings.Count(m.Diary("show", written.ID), "git diary resume "+journalSession))
	assert.Empty(t, m.Diary("journal"))
}

func TestJournalFailureExitsOneAndShowsInStatus(t *testing.T) {
	m := journalUser(t)
	journalClaude(t, m, "echo 'Error: usage limit reached' >&2; exit 1")
	result := m.TryDiary("journal")
	assert.Equal(t, 1, result.Exit)
	assert.Contains(t, result.Stderr, "usage limit reached")
	assert.Contains(t, m.TryDiary("status").Stdout, "could not be written up")

	journalClaude(t, m, "echo Done.")
	assert.Contains(t, m.Diary("journal", "--limit", "1"), "shop")
	assert.NotContains(t, m.TryDiary("status").Stdout, "could not be written up")
	for _, args := range [][]string{{"--days", "-1"}, {"--days", "NaN"}, {"--limit", "-1"}, {"--provider", "hal"}, {"--at", "23:00"}, {"today"}} {
		assert.Equal(t, 2, m.TryDiary(append([]string{"journal"}, args...)...).Exit, args)
	}
}

func TestJournalTakesNightcapsSettings(t *testing.T) {
	m := journalUser(t)
	program := journalClaude(t, m, "echo Done.")
	m.Diary("config", "--unset", "model.program")
	m.Write("broken.json", `{"name": `)
	assert.Contains(t, m.TryDiary("journal", "--config", "broken.json").Stderr, "broken.json: not a JSON object")

	m.Write("nightcap.json", "\uFEFF{\r\n"+`"name": "Al", "speaker_label": "AL", "voice": "", "model": "haiku", "journal_dir": "~/notes",
		"claude_bin": "`+program+`", "unknown": 1}`)
	m.With("NIGHTCAP_CONFIG=nightcap.json").Diary("journal")
	assert.Regexp(t, `(?s)--model=haiku.*belongs to Al,.*AL: Why`, m.Read("asked"))
	files, err := filepath.Glob(filepath.Join(m.Home, "notes/*/*-claude-shop.md"))
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestJournalScheduleCarriesItsFlagsAndHome(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	m = m.With("GIT_DIARY_HOME=" + m.Path("elsewhere"))
	m.Diary("init", "--no-install")
	m.Diary("config", "model.program", m.Path("nowhere/claude"))
	assert.Contains(t, m.TryDiary("journal", "--schedule", "--dry-run").Stderr, "nothing was scheduled")

	journalClaude(t, m, "true")
	preview := m.Diary("journal", "--schedule", "--dry-run", "--limit", "5", "--at", "22:15")
	for _, want := range []string{"--limit=5", "GIT_DIARY_HOME", m.Path("elsewhere"), "22"} {
		assert.Contains(t, preview, want)
	}
}
