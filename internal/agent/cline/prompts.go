package cline

import (
	"strings"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// notices start the messages that Cline sends in the user's name. The work on one belongs to the turn before.
var notices = []string{
	"[SYSTEM] This run is not complete", "[SYSTEM] You still have team obligations", "[TASK RESUMPTION]", "<hook_context",
	"System-delivered teammate async run updates:", "The user approved switching to act mode. Continue with the approved plan now.",
}

// typed returns what the user entered, or "" for a message that is not the user's.
func typed(content jsonl.Value) string {
	text := strings.TrimSpace(transcript.Text(content))
	if rest, isWrapped := strings.CutPrefix(text, "<user_input"); isWrapped {
		_, rest, _ = strings.Cut(rest, ">")
		text = strings.TrimSuffix(rest, "</user_input>")
	}
	if strings.HasPrefix(text, "<mode_notice>") {
		_, text, _ = strings.Cut(text, "</mode_notice>")
	}
	text = withoutCommand(strings.TrimSpace(text))
	if transcript.HasPrefix(text, notices...) {
		return ""
	}
	for _, part := range content.Items() {
		if text == "" && part.Get("type").Is("image") {
			return "[image]"
		}
	}
	return text
}

// withoutCommand puts back the name of our command, which Cline has replaced by the whole file.
func withoutCommand(text string) string {
	command := transcript.Invoked(text)
	_, rest, _ := strings.Cut(text, install.SealWords)
	_, arguments, isWhole := strings.Cut(rest, "-->")
	if command == "" || !isWhole {
		return text
	}
	return command + arguments
}
