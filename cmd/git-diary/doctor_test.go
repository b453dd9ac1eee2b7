package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func setupStatus(t *testing.T, m sandbox.Machine) app.Status {
	t.Helper()
	return jsonValue[app.Status](t, m.Diary("status", "--json"))
}

func TestStatusCountsWhatIsRecorded(t *testing.T) {
	t.Parallel()
	m := setupMachine(t)
	keyRefused(t, m, 1, "git diary init", "status")
	m.Diary("init", "--encrypt")
	assert.Regexp(t, `(?s)personal \(signed, encrypted\).*none of yours yet.*No agent is connected`, m.Diary("status"))

	m.Diary("init", "--diary", "acme", "--no-sign")
	m.Diary("install", "--agent", "gemini")
	trustNote(t, m, "Stays")
	m.Diary("delete", trustNote(t, m, "Goes"), "--yes")
	assert.Regexp(t, `(?s)1 of yours.*acme \(unsigned\).*Recording Gemini CLI\.\nTurns are kept with their steps\.\nNo turn is waiting\.$`, m.Diary("status"))
	personal := setupStatus(t, m).Diaries[0]
	assert.Equal(t, []any{"alice", m.Diary("path"), 1}, []any{personal.Member, personal.Path, personal.Entries})
	assert.WithinDuration(t, time.Now(), personal.Newest, 10*time.Minute)
}

func TestDoctorFindsNothingOnASoundMachine(t *testing.T) {
	t.Parallel()
	m := setupMachine(t, "claude", "gemini")
	assert.Equal(t, 1, m.TryDiary("doctor").Exit)
	m.Diary("init")
	newCaptureSession(t, m.Project("shop")).turn("Hello")
	output := m.Diary("doctor")
	assert.NotRegexp(t, `(?m)^(warn|fail)`, output)
	assert.Contains(t, output, "hooks in "+filepath.Join("~", ".claude", "settings.json"))
	assert.NotContains(t, output, m.Home)
}

func TestDoctorNamesEachFault(t *testing.T) {
	t.Parallel()
	const settings = ".claude/settings.json"
	replace := func(file, old, text string) func(*testing.T, sandbox.Machine) {
		return func(_ *testing.T, m sandbox.Machine) { m.Write(file, strings.Replace(m.Read(file), old, text, 1)) }
	}
	run := func(args ...string) func(*testing.T, sandbox.Machine) {
		return func(_ *testing.T, m sandbox.Machine) { m.Diary(args...) }
	}
	for _, fault := range []struct {
		level        health.Level
		what, remedy string
		cause        func(*testing.T, sandbox.Machine)
	}{
		{health.Fail, "no git-diary hook", "git diary install --agent claude", run("uninstall")},
		{health.Fail, "all hooks turned off", "disableAllHooks", replace(settings, "{", `{"disableAllHooks": true,`)},
		{health.Fail, "may ignore all of", "that hook", replace(settings, `"Stop"`, `"PreToolUse": [{"hooks": "lint"}], "Stop"`)},
		{health.Fail, "settings cannot be read", "Correct that file", replace(settings, "{", "{{")},
		{health.Warn, "not approved yet", "/hooks", run("install", "--agent", "codex")},
		{health.Fail, "Nothing can be recorded", "git diary config", replace(configFile, "", "[redact]\npattern = (\n")},
		{health.Fail, "did you mean redact.pattern", "git diary config", replace(configFile, "", "[redact]\npatern = x\n")},
		{health.Warn, "is not a setting", "git diary config", replace(configFile, "", "[ui]\ncolour = x\n")},
		{health.Fail, "config:1: a section", "", replace(configFile, "", "[redact\n")},
		{health.Fail, "key import", "", func(t *testing.T, m sandbox.Machine) { require.NoError(t, os.RemoveAll(m.Path(keyFolder))) }},
		{health.Warn, "will delete the oldest in 2 days", "git diary backfill", func(t *testing.T, m sandbox.Machine) {
			replace(settings, "{", `{"cleanupPeriodDays": 10,`)(t, m)
			s, then := newCaptureSession(t, m), time.Now().Add(-180*time.Hour)
			s.unannounced("Never recorded")
			require.NoError(t, os.Chtimes(s.path, then, then))
		}},
	} {
		t.Run(fault.what, func(t *testing.T) {
			t.Parallel()
			m := setupMachine(t, "claude")
			m.Diary("init")
			fault.cause(t, m)
			result := m.TryDiary("doctor", "--json")
			assert.Equal(t, fault.level == health.Fail, result.Exit == 1)
			for _, finding := range jsonLines[health.Finding](t, result.Stdout) {
				if strings.Contains(finding.What, fault.what) {
					assert.Equal(t, fault.level, finding.Level)
					assert.Contains(t, finding.Remedy, fault.remedy)
					return
				}
			}
			t.Errorf("not found in:\n%s", result.Stdout)
		})
	}
}
