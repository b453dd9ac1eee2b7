package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDoctorNamesAnAgentWhoseNewLinesGoUnread(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{
		"a new kind":  `{"type":"exchange","version":"3.0.1","text":"Hello"}`,
		"a new shape": `{"type":"assistant","version":"3.0.1","message":{"blocks":[]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := setupMachine(t, "claude").Project("shop")
			m.Diary("init")
			s := newCaptureSession(t, m)
			for range 40 {
				s.unannounced("Before the upgrade")
			}
			s.append(line + "\n")
			s.hook("Stop")
			assert.NotContains(t, m.TryDiary("doctor").Stdout, "go unread")

			s.append(strings.Repeat(line+"\n"+`{"type":"last-prompt"}`+"\n"+`{"type":"system"}`+"\n", 19))
			s.hook("Stop")
			newCaptureSession(t, m).append(`{"type":"mode"}` + "\n") // opened and closed
			assert.Contains(t, m.TryDiary("doctor").Stdout, "Claude Code 3.0.1 writes lines that git-diary does not know: 20 of the last 30")
		})
	}
}

func TestDoctorNamesAnAgentThatWasUsedWhileNothingWasRecorded(t *testing.T) {
	t.Parallel()
	m := setupMachine(t, "claude").Project("shop")
	bin := strings.TrimPrefix(m.Env[len(m.Env)-1], "PATH=")
	require.NoError(t, os.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\necho '4.1.0 (Claude Code)'\n"), 0o700))
	m.Diary("init")
	moved := newCaptureSession(t, m)
	moved.hook("SessionStart")
	moved.with("GIT_DIARY_SKIP=1").hook("Stop")
	assert.NotContains(t, m.TryDiary("doctor").Stdout, "has been used")

	moved.hook("Stop")
	moved.hook("Stop")
	assert.Contains(t, m.TryDiary("doctor").Stdout, "Claude Code 4.1.0 has been used, but nothing was recorded: no transcript was found for 2 turns")
	newCaptureSession(t, m).turn("Found again")
	assert.NotContains(t, m.TryDiary("doctor").Stdout, "has been used")

	unhooked := newCaptureSession(t, m)
	unhooked.unannounced("No hook fired")
	unhooked.append(`{"type":"system","version":"4.0.7"}` + "\n")
	assert.Contains(t, m.TryDiary("doctor").Stdout, "Claude Code 4.0.7 has been used, but its hooks have missed 1 recent turn")
	m.Diary("backfill")
	assert.NotContains(t, m.TryDiary("doctor").Stdout, "has been used")
}
