// Package all lists the agents. It is the only place outside an agent's own folder that names one.
package all

import (
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/claude"
	"github.com/git-diary/git-diary/internal/agent/cline"
	"github.com/git-diary/git-diary/internal/agent/codex"
	"github.com/git-diary/git-diary/internal/agent/copilot"
	"github.com/git-diary/git-diary/internal/agent/cursor"
	"github.com/git-diary/git-diary/internal/agent/droid"
	"github.com/git-diary/git-diary/internal/agent/gemini"
	"github.com/git-diary/git-diary/internal/agent/opencode"
	"github.com/git-diary/git-diary/internal/agent/pi"
	"github.com/git-diary/git-diary/internal/agent/qwen"
)

// Agents returns them in the order in which they are named to the user.
func Agents() agent.List {
	return agent.List{
		claude.Agent,
		codex.Agent,
		gemini.Agent,
		copilot.Agent,
		opencode.Agent,
		cursor.Agent,
		pi.Agent,
		qwen.Agent,
		droid.Agent,
		cline.Agent,
	}
}
