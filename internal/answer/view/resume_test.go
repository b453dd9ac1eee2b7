package view_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/text/term"
)

func TestResume(t *testing.T) {
	for _, c := range []struct{ agent, session, cwd, want string }{
		{"claude", "a-1", "~/shop", "cd ~/shop && claude --resume a-1"},
		{"codex", "a-1", "/srv/it's!", `cd '/srv/it'\''s!' && codex resume a-1`},
		{"gemini", "a-1", "~", "cd ~ && gemini --resume a-1"},
		{"claude", "a-1", `C:\shop`, `cd 'C:\shop' && claude --resume a-1`},
		{"claude", "a-1", "~/[MASKED]/app", "claude --resume a-1"},
		{"claude", "a-1", "-", "claude --resume a-1"},
		{"claude", "--dangerously-skip-permissions", "~", ""},
		{"claude", "a; rm b", "~", ""},
		{"claude", "manual", "~", ""},
		{"claude", "", "~", ""},
		{"git", "a-1", "~", ""},
	} {
		assert.Equal(t, c.want, view.Resume(&entry.Entry{Agent: c.agent, Session: c.session, Cwd: c.cwd}))
	}
}

func TestResumeReachesAnyFolder(t *testing.T) {
	m := sandbox.New(t, "Dev")
	for _, name := range []string{"my shop", `a'b"c\`, "$(echo a)`echo b`;*", "가게", "a\nb\x1b[2J\u202e"} {
		command := view.Resume(&entry.Entry{Agent: "codex", Session: "a-1", Cwd: "~/" + name})
		assert.Equal(t, term.Line(command), command)
		assert.Equal(t, m.In(name).Dir+" resume a-1", m.Run("bash", "-c", `codex() { echo "$PWD $*"; }; `+command))
	}
}
