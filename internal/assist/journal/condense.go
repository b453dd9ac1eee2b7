package journal

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/text/clip"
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
// made of its agent are in the transcripts too, and so in a backfilled diary.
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
			lines = append(lines, speaker+": "+clip.Cut(message, maxPrompt, clip.Runes, " […]"))
		}
		for _, reply := range turn.Replies {
			reply = strings.TrimSpace(reply)
			if reply != "" {
				lines = append(lines, strings.ToUpper(agentName(turn.Agent))+": "+clip.Cut(reply, maxReply, clip.Runes, " […]"))
			}
		}
	}
	return clip.Middle(strings.Join(lines, "\n\n"), budget, keptHead, keptTail, gap)
}

func agentName(agent string) string {
	return cmp.Or(all.Agents().Title(agent), "Agent")
}
