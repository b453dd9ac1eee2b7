package claude

import (
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const remarks = "agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route api-request-shape " +
	"atis-latch attachment call-started cost-state custom-title file-history-delta file-history-snapshot last-prompt mode " +
	"permission-mode pr-link progress queue-operation summary system tag tools-used worktree-state"

func (r *reader) Survey(path string) agent.Survey {
	return transcript.Survey(path, func(line jsonl.Value) (transcript.Verdict, string) {
		kind, version := line.Get("type"), line.Get("version").Text()
		if kind.Is("user") || kind.Is("assistant") {
			content := line.Get("message").Get("content")
			return transcript.TakenIf(content.IsText() || content.IsList()), version
		}
		return transcript.PassedIf(kind, remarks), version
	})
}
