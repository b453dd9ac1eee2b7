package cline

import (
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

func (r *reader) Survey(path string) agent.Survey {
	survey := transcript.Survey(path, func(message jsonl.Value) (transcript.Verdict, string) {
		role, content := message.Get("role"), message.Get("content")
		hasShape := content.IsList() || content.IsText()
		for _, part := range content.Items() {
			hasShape = hasShape && isKnown(part)
		}
		return transcript.TakenIf(hasShape && (role.Is("user") || role.Is("assistant"))), ""
	})
	survey.Version = head(path).Get("origin.version").Str
	return survey
}

func isKnown(part jsonl.Value) bool {
	kind := part.Get("type")
	switch {
	case kind.Is("text"):
		return part.Get("text").IsText()
	case kind.Is("tool_use"):
		return part.Get("name").IsText()
	case kind.Is("tool_result"):
		return part.Get("tool_use_id").IsText()
	}
	return transcript.PassedIf(kind, "thinking redacted_thinking image media file") == transcript.Passed
}
