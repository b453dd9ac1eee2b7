package gemini

import (
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// Survey finds no version, since no line has it.
func (r *reader) Survey(path string) agent.Survey {
	return transcript.Survey(path, func(line jsonl.Value) (transcript.Verdict, string) {
		switch kind := line.Get("type"); {
		case kind.Is("user"), kind.Is("gemini"):
			return transcript.TakenIf(line.Get("content").Exists() || line.Get("toolCalls").Exists()), ""
		case kind.Exists():
			return transcript.PassedIf(kind, "info warning error"), ""
		case line.Get("$set").Exists(), line.Get("$patch").Exists(), line.Get("$rewindTo").Exists(), line.Get("projectHash").Exists():
			return transcript.Passed, ""
		}
		return transcript.Unread, ""
	})
}
