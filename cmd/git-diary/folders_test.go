package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

const foldersFile = ".local/state/git-diary/folders"

func withFolders(m sandbox.Machine, dir string, kinds ...string) sandbox.Machine {
	for _, kind := range kinds {
		m = m.With("XDG_" + kind + "_HOME=" + filepath.Join(m.Home, dir, kind))
	}
	return m
}

func enablePlugin(m sandbox.Machine) {
	m.Write(".claude/settings.json", `{"enabledPlugins": {"git-diary@git-diary": true}}`)
}

// recordsLikeTheShell has a hook, a server and a slash command write without the shell's variables.
func recordsLikeTheShell(t *testing.T, bare, shell sandbox.Machine) {
	t.Helper()
	bare = bare.In("shop")
	newCaptureSession(t, bare).turn("A falcon. From a hook.")
	mcpClaude(t, bare).call("welfare_volunteer", `{"text":"A falcon. From a server."}`)
	bare.Diary("write", "-m", "A falcon. From a command.")
	stored := shell.Diary("git", "log", "--all", "-p")
	assert.NotContains(t, stored, "falcon")
	for _, source := range []string{"hook", "server", "command"} {
		assert.Contains(t, stored, "From a "+source)
	}
}

func TestAProcessWithOnlyHomeFindsTheShellsFolders(t *testing.T) {
	t.Parallel()
	usual := map[string]string{"CONFIG": configFile, "DATA": ".local/share/git-diary", "STATE": ".local/state/git-diary/spool", "CACHE": ".cache/git-diary"}
	for _, kinds := range [][]string{{"CONFIG"}, {"DATA"}, {"STATE"}, {"CACHE"}, {"CONFIG", "DATA", "STATE", "CACHE"}} {
		for _, upgraded := range []bool{false, true} {
			t.Run(filepath.Join(kinds...), func(t *testing.T) {
				t.Parallel()
				bare := setupMachine(t)
				shell := withFolders(bare, "mine", kinds...)
				shell.Diary("init", "--no-install")
				shell.Diary("config", "redact.word", "falcon")
				if upgraded { // from a version that remembered nothing
					shell.Diary("log")
					require.NoError(t, os.RemoveAll(bare.Path(foldersFile)))
					newCaptureSession(t, shell).hook("SessionStart")
				}
				recordsLikeTheShell(t, bare, shell)
				bare.Diary("log")
				for _, kind := range kinds {
					_, err := os.Stat(bare.Path(usual[kind]))
					assert.ErrorIs(t, err, os.ErrNotExist, kind)
				}
			})
		}
	}
}

func TestADiaryWithoutItsSettingsTakesNothingIn(t *testing.T) {
	t.Parallel()
	bare := setupMachine(t)
	shell := withFolders(bare, "mine", "CONFIG")
	shell.Diary("init", "--no-install")
	shell.Diary("config", "redact.word", "falcon")
	require.NoError(t, os.RemoveAll(bare.Path(foldersFile)))

	mcpClaude(t, bare).refuses("welfare_volunteer", `{"text":"A falcon."}`, "XDG_CONFIG_HOME")
	newCaptureSession(t, bare).turn("A falcon. It waits.")
	assert.Equal(t, []string{"[REDACTED] It waits."}, capturePrompts(t, shell))
}

func TestSettingsThatMoveAreFollowed(t *testing.T) {
	t.Parallel()
	bare := newUser(t, "Alice")
	bare.Diary("config", "redact.word", "falcon")
	usual, moved := bare.Path(".config"), bare.In("mine").Path("CONFIG")
	require.NoError(t, os.Rename(usual, moved))
	shell := withFolders(bare, "mine", "CONFIG")
	shell.Diary("status")
	recordsLikeTheShell(t, bare, shell)

	require.NoError(t, os.Rename(moved, usual))
	assert.Equal(t, bare.Path(configFile), bare.Diary("config", "--file"))
}

func TestAPluginFindsTheHomeThatWasConnected(t *testing.T) {
	t.Parallel()
	bare := setupMachine(t)
	enablePlugin(bare)
	shell := bare.With("GIT_DIARY_HOME=" + bare.Path("first"))
	shell.Diary("init", "--no-install")
	shell.Diary("config", "redact.word", "falcon")
	bare.Diary("--home", "second", "init")
	bare.Project("code").Diary("--home", "../second", "install", "--agent", "git")
	recordsLikeTheShell(t, bare, shell)
	keyRefused(t, bare, 1, "git diary init", "log")

	assert.Regexp(t, `warn .*plugin.*first`, bare.TryDiary("--home", "second", "doctor").Stdout)
	bare.Diary("--home", "second", "install")
	assert.NotContains(t, bare.TryDiary("--home", "second", "doctor").Stdout, "first")
	withFolders(bare, "app", "CACHE").Diary("write", "-m", "Into the second")
	assert.Contains(t, bare.Diary("--home", "second", "log"), "Into the second")

	bare.Diary("init")
	bare.Diary("write", "-m", "Into the usual one")
	assert.Contains(t, bare.Diary("log"), "Into the usual one")
}

func TestATrialRedirectsNothing(t *testing.T) {
	t.Parallel()
	for _, kinds := range [][]string{nil, {"CONFIG", "DATA"}} {
		bare := setupMachine(t)
		enablePlugin(bare)
		shell := withFolders(bare, "mine", kinds...)
		shell.Diary("init")
		shell.Diary("config", "redact.word", "falcon")
		for _, trial := range []sandbox.Machine{
			shell.With("GIT_DIARY_HOME=" + bare.Path("trial")), withFolders(shell, "all", "CONFIG", "DATA", "STATE", "CACHE"),
			withFolders(shell, "settings", "CONFIG"),
		} {
			trial.Diary("init")
			trial.Diary("write", "-m", "A trial")
		}
		withFolders(shell, "once", "CACHE").Diary("log")
		require.NoError(t, os.RemoveAll(bare.Path("once")))
		recordsLikeTheShell(t, bare, shell)
		bare.Diary("log")
		assert.NoDirExists(t, bare.Path("once"))
	}
}

func TestDoctorFindsProcessesThatWouldLookElsewhere(t *testing.T) {
	t.Parallel()
	bare := setupMachine(t, "claude")
	bare.Diary("init")
	shell := withFolders(bare, "mine", "CONFIG")
	shell.Diary("config", "redact.word", "falcon")
	assert.Regexp(t, `warn .*~.\.config.git-diary.config.*\n.*git diary install`, shell.TryDiary("doctor").Stdout)
	shell.Diary("install")
	assert.NotRegexp(t, `(?m)^(warn|fail)`, shell.Diary("doctor"))
	recordsLikeTheShell(t, bare, shell)
}
