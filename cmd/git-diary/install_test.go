package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"
)

func TestInstalledHookRecordsIntoItsOwnHome(t *testing.T) {
	t.Parallel()
	agent := setupMachine(t, "claude").Project("shop")
	m := agent.With("GIT_DIARY_HOME=" + filepath.Join(agent.Home, "Alice's diary"))
	m.Diary("init")
	s := newCaptureSession(t, agent)
	s.unannounced("Through the installed line")
	line := gjson.Get(m.Read("../.claude/settings.json"), "hooks.Stop.0.hooks.0.command").Str
	captureRun(t, agent.Stdin(s.payload("Stop", "")).Command("sh", "-c", line))
	assert.Equal(t, []string{"Through the installed line"}, capturePrompts(t, m))
}
