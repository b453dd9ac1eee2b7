package pi

import (
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// Survey gives no version, since a session does not name Pi's.
func (r *reader) Survey(path string) agent.Survey {
	const remarks = "session model_change thinking_level_change usage compaction branch_summary context_edit custom custom_message label session_info"
	return transcript.Survey(path, func(line jsonl.Value) (transcript.Verdict, string) {
		if line.Get("type").Is("message") {
			return verdictOn(line.Get("message")), ""
		}
		return transcript.PassedIf(line.Get("type"), remarks), ""
	})
}

func verdictOn(message jsonl.Value) transcript.Verdict {
	role, content := message.Get("role"), message.Get("content")
	switch {
	case role.Is("user"):
		return transcript.TakenIf(typed(content) != "")
	case role.Is("assistant"):
		return transcript.TakenIf(content.IsList() && message.Get("usage").Get("output").Exists())
	case role.Is("toolResult"):
		return transcript.TakenIf(content.IsList() && message.Get("toolCallId").IsText())
	}
	return transcript.PassedIf(role, "system bashExecution custom hookMessage")
}
