package journal

import (
	"strings"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
)

// What makes a session substantial, in the user's messages and their characters.
const (
	enoughMessages = 2
	enoughTogether = 200
	enoughAlone    = 1500
)

// How much of a session the model reads, in characters.
const (
	maxPrompt = 700
	maxReply  = 400
	budget    = 24000
	keptHead  = budget * 60 / 100
	keptTail  = budget * 35 / 100
)

const gap = "\n\n[… the middle of the session is left out …]\n\n"

// messages returns what the user typed in a turn. The requests that nightcap
// made of Claude Code are in the transcripts too, and so in a backfilled diary.
func messages(turn *entry.Entry) (typed []string) {
	for _, prompt := range turn.Prompts {
		prompt = strings.TrimSpace(prompt)
		if prompt != "" && !strings.HasPrefix(prompt, "NIGHTCAP-SUMMARIZER") && !strings.HasPrefix(prompt, "JOURNAL-SWEEP-SUMMARIZER") {
			typed = append(typed, prompt)
		}
	}
	return typed
}

// substance counts the user's messages, and says whether they deserve an entry.
func substance(turns []*entry.Entry) (count int, substantial bool) {
	var size int
	for _, turn := range turns {
		for _, message := range messages(turn) {
			count, size = count+1, size+utf8.RuneCountInString(message)
		}
	}
	return count, count >= enoughMessages && size >= enoughTogether || size >= enoughAlone
}

// condense writes masked turns as a dialogue that fits the budget.
func condense(turns []*entry.Entry, speaker string) string {
	var lines []string
	for _, turn := range turns {
		for _, message := range messages(turn) {
			lines = append(lines, speaker+": "+cut(message, maxPrompt))
		}
		for _, reply := range turn.Replies {
			if reply = strings.TrimSpace(reply); reply != "" {
				lines = append(lines, strings.ToUpper(agentName(turn.Agent))+": "+cut(reply, maxReply))
			}
		}
	}
	text := []rune(strings.Join(lines, "\n\n"))
	if len(text) > budget {
		return string(text[:keptHead]) + gap + string(text[len(text)-keptTail:])
	}
	return string(text)
}

func cut(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + " […]"
	}
	return text
}

func agentName(agent string) string {
	switch agent {
	case "claude":
		return "Claude Code"
	case "codex":
		return "Codex"
	case "gemini":
		return "Gemini CLI"
	case "":
		return "Agent"
	}
	return agent
}
