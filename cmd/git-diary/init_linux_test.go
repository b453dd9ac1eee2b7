package main

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/all"
)

func TestInitShowsTheFilesAndAsksOnce(t *testing.T) {
	t.Parallel()
	m := setupMachine(t)
	for _, a := range all.Agents() {
		require.NoError(t, os.MkdirAll(a.Dir(m.Home), 0o700))
	}
	m.Write(".claude/settings.json", "{}\n") // of which a copy is kept
	agentsFiles := func() map[string]string {
		files := setupFiles(t, m, ".")
		maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains(name, "/git-diary/") })
		return files
	}
	before := agentsFiles()
	offered, printed := typedInto(t, m, "n\n", "init")
	assert.Equal(t, before, agentsFiles())
	assert.Contains(t, printed, "No agent's file was changed")
	assert.NotContains(t, printed, "Start a new session")
	assert.Equal(t, 1, strings.Count(offered, "[Y/n]"))
	typedInto(t, m, "\x04", "init")
	assert.Equal(t, before, agentsFiles(), "the end of input is no consent")

	_, printed = typedInto(t, m, "\n", "init")
	assert.Equal(t, len(all.Agents()), strings.Count(printed, " is connected."))
	changed := 0
	for name, content := range agentsFiles() {
		if content != before[name] {
			assert.Contains(t, offered, "    ~/"+name+"\r\n")
			changed++
		}
	}
	assert.Equal(t, changed, strings.Count(offered, "    ~/"))

	again, _ := typedInto(t, m, "", "init")
	assert.NotContains(t, again, "[Y/n]", "there is nothing to change")
}
