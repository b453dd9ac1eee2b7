package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func aliasUser(t *testing.T) sandbox.Machine {
	t.Helper()
	sandbox.Need(t, "ssh")
	m := newUser(t, "Alice")
	m.Write(".ssh/config", "Include hosts.d/*\nHost work\n  HostName github.com\nHost *.gh\n  HostName ssh.github.com\n"+
		"Host lab github.com-lab\n  HostName gitlab.com\nMatch originalhost shared user hub\n  HostName github.com\n")
	m.Write(".ssh/hosts.d/more", "Host included\n  HostName github.com\n")
	m.Write("other config", "Host elsewhere\n  HostName github.com\n")
	m.Git("config", "--global", "url.work:.insteadOf", "gh:")
	m.Git("config", "--global", "url.https://mirror.example/.insteadOf", "https://github.com/")
	return m
}

func TestSkipByAddressKnowsEveryNameOfARemote(t *testing.T) {
	t.Parallel()
	const acme, origin = "github.com/acme", "remote.origin.url="
	for _, c := range []struct {
		rule     string
		settings []string
		skipped  bool
	}{
		{acme, []string{origin + "work:acme/app.git"}, true},
		{acme, []string{origin + "ssh://git@work:2222/Acme/app"}, true},
		{acme, []string{origin + "included:acme/app"}, true},
		{acme, []string{origin + "git@a.gh:acme/app"}, true},
		{acme, []string{origin + "hub@shared:acme/app"}, true},
		{acme, []string{origin + "git@github.com-work:acme/app"}, true},
		{acme, []string{origin + "elsewhere:acme/app", `core.sshCommand=ssh -i key -F "$HOME/other config"`}, true},
		{acme, []string{origin + "any:acme/app", "core.sshCommand=ssh -o HostName=github.com"}, true},
		{acme, []string{origin + "gh:acme/app"}, true},
		{acme, []string{origin + "https://github.com/acme/app"}, true},
		{acme, []string{origin + "git@github.com:alice/app", "remote.upstream.url=work:acme/app"}, true},
		{acme, []string{origin + "lab:alice/app", "remote.origin.pushurl=work:acme/app"}, true},
		{"work:acme", []string{origin + "git@github.com:acme/app"}, true},
		{"work/acme/a*", []string{origin + "included:acme/app"}, true},
		{"gh:acme/app.git", []string{origin + "git@github.com:acme/app"}, true},
		{"work:", []string{origin + "work:acme/app"}, true},

		{"work:", []string{origin + "git@github.com:alice/app"}, false},
		{acme, []string{origin + "work:alice/app"}, false},
		{acme, []string{origin + "lab:acme/app"}, false},
		{acme, []string{origin + "git@github.com-lab:acme/app"}, false},
		{acme, []string{origin + "https://work/acme/app"}, false},
		{acme, []string{origin + "elsewhere:acme/app"}, false},
	} {
		t.Run(c.rule+" "+strings.Join(c.settings, " "), func(t *testing.T) {
			t.Parallel()
			m := aliasUser(t).Project("clone")
			for _, setting := range c.settings {
				key, value, _ := strings.Cut(setting, "=")
				m.Git("config", key, value)
			}
			m.Diary("config", "skip.project", c.rule)
			newCaptureSession(t, m.In("src")).turn("Hello")
			assert.Equal(t, c.skipped, len(captureEntries(t, m)) == 0)
		})
	}
}

func TestOnlyARuleByAddressAsksSSHAndNoOriginChanges(t *testing.T) {
	t.Parallel()
	m := aliasUser(t)
	m.Write(".ssh/config", "Match exec \"touch '"+m.Path("asked")+"'\"\nHost work\n  HostName github.com\n")
	clone := m.Project("clone")
	clone.Git("remote", "add", "origin", "work:acme/app")
	m.Diary("config", "skip.project", "other")
	m.Diary("config", "--add", "skip.project", "~/clients")
	clone.Diary("write", "-m", "One")
	assert.NoFileExists(t, m.Path("asked"))

	m.Diary("config", "--add", "skip.project", "github.com/other")
	clone.Diary("write", "-m", "Two")
	require.NoError(t, os.Remove(m.Path("asked")))
	entries := captureEntries(t, m)
	require.Len(t, entries, 2)
	assert.Equal(t, []string{"work/acme/app", "work/acme/app"}, []string{entries[0].Origin, entries[1].Origin})
}
