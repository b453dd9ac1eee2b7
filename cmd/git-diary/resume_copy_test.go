package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/app"
)

func TestAnAgentThatLoadsNoSessionGetsAHandover(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada").Project("shop")
	old := recordTurns(t, m, "Feed the walrus")
	m.Diary("resume", old.id, "--agent", "cursor", "--dry-run")
	assert.NoDirExists(t, m.Home+"/.local/state/git-diary/handovers")

	r := jsonValue[app.Resumption](t, m.Diary("resume", old.id, "--agent", "cursor", "--json"))
	command := strings.Join(r.Command, " ")
	assert.Equal(t, old.id, r.Continues)
	assert.Contains(t, m.Read(r.Handover), "Feed the walrus")
	assert.Contains(t, command, r.Handover)
	assert.NotContains(t, command, "walrus", "other users can see a program's arguments")

	m.Diary("delete", "--session", old.id, "--purge", "--yes")
	assert.NoFileExists(t, r.Handover)
}

func TestASessionThatAnAgentHasImportedIsNamedOnErasing(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada").Project("shop")
	old := recordTurns(t, m, "Feed the walrus")
	program := m.Write(m.Home+"/bin/opencode", "#!/bin/sh\n[ -e ~/refuse ] && echo Busy && exit 1\ncp \"$2\" ~/imported\n")
	require.NoError(t, os.Chmod(program, 0o700))
	m = m.With("PATH=" + m.Home + "/bin:" + os.Getenv("PATH"))
	resume := []string{"resume", old.id, "--agent", "opencode", "--json"}

	r := jsonValue[app.Resumption](t, m.Diary(resume...))
	assert.Contains(t, m.Read(m.Home+"/imported"), "Feed the walrus")
	m.Write(m.Home+"/refuse", "")
	assert.Contains(t, m.TryDiary(resume...).Stderr, "opencode did not load the session: exit status 1: Busy")
	assert.Empty(t, setupFiles(t, m, m.Home+"/.local/state/git-diary/handovers"))

	erased := m.TryDiary("delete", "--session", old.id, "--purge", "--yes")
	assert.Contains(t, erased.Stdout+erased.Stderr, "opencode's session "+r.Session)
}
