package view_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
)

func TestResume(t *testing.T) {
	for session, want := range map[string]string{
		"a-1": "git diary resume a-1", "--dangerously-skip-permissions": "", "a; rm b": "", "manual": "", "": "",
	} {
		assert.Equal(t, want, view.Resume(&entry.Entry{Kind: entry.KindTurn, Agent: "claude", Session: session, Cwd: "~/shop"}))
	}
	assert.Empty(t, view.Resume(&entry.Entry{Kind: entry.KindReflection, Session: "a-1"}))
}
