package copilot

import (
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

func (r *reader) Survey(path string) agent.Survey {
	return transcript.Survey(path, func(line jsonl.Value) (transcript.Verdict, string) {
		data := line.Get("data")
		return verdictOn(line.Get("type"), data), data.Get("copilotVersion").Text()
	})
}

// verdictOn counts only the messages as taken, since the tools' many lines would hide their loss.
func verdictOn(kind, data jsonl.Value) transcript.Verdict {
	passedWith := func(member jsonl.Value) transcript.Verdict {
		if member.Exists() {
			return transcript.Passed
		}
		return transcript.Unread
	}
	switch kind.Text() {
	case "user.message", "assistant.message":
		return transcript.TakenIf(data.Get("content").IsText())
	case "tool.execution_start":
		return passedWith(data.Get("toolName"))
	case "tool.execution_complete":
		return passedWith(data.Get("success"))
	case "session.usage_record":
		return passedWith(data.Get("usage").Get("model"))
	}
	switch family, _, _ := strings.Cut(kind.Text(), "."); family {
	case "model": // a trace of a request beside the conversation
		return passedWith(data.Get("kind"))
	case "session", "hook", "permission", "skill", "subagent", "system", "mcp", "external_tool", "tool_search", "human_response":
		return transcript.Passed
	}
	return transcript.PassedIf(kind, `abort assistant.turn_start assistant.turn_end assistant.reasoning tool.user_requested
		assistant.fusion_phase_completed assistant.fusion_phase_failed`)
}
