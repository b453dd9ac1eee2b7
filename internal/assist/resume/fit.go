package resume

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/lang"
)

// tokensIn errs on the high side: code takes a token for about three bytes, and other scripts one for two.
func tokensIn(messages ...agent.Message) (tokens int) {
	const envelope = 20
	for _, m := range messages {
		sixths := 0
		for _, b := range []byte(m.Text + m.Output) {
			sixths += 2
			if b >= utf8.RuneSelf {
				sixths++
			}
		}
		tokens += envelope + sixths/6
	}
	return tokens
}

// teller returns the messages of a turn.
type teller func(Turn, detail) []agent.Message

// fitting chooses how much of each turn is told.
type fitting struct {
	sizes   [][whole + 1]int // in tokens, by turn and detail
	details []detail
	left    int
}

// fit spends the room on what matters most: where the work stopped, what it set out
// to do, then the thread of all between, and last the steps, from the newest back.
func fit(turns []Turn, room int, tell teller) (details []detail, shortened int) {
	f := &fitting{sizes: make([][whole + 1]int, len(turns)), details: make([]detail, len(turns)), left: room}
	total := 0
	for i, turn := range turns {
		for d := gist; d <= whole; d++ {
			f.sizes[i][d] = tokensIn(tell(turn, d)...)
		}
		total += f.sizes[i][whole]
	}
	if total <= room {
		return slices.Repeat([]detail{whole}, len(turns)), 0
	}
	last := len(turns) - 1
	f.details[last], f.left = gist, room-f.sizes[last][gist]
	for d := words; d <= whole; d++ {
		f.raise(last, d, room/2)
	}
	f.raise(0, gist, 0)
	f.raise(0, words, f.left/2)
	spared := f.left / 2
	for i := last; i >= 0; i-- {
		if !f.raise(i, gist, spared) {
			break
		}
	}
	for d := words; d <= whole; d++ {
		for i := last; i >= 0 && f.details[i] > omitted; i-- {
			f.raise(i, d, 0)
		}
	}
	for i, d := range f.details {
		if d > omitted && d < whole && !slices.Equal(tell(turns[i], d), tell(turns[i], whole)) {
			shortened++
		}
	}
	return f.details, shortened
}

// raise tells more of a turn, if that leaves some room to spare. It reports whether the turn has that detail now.
func (f *fitting) raise(turn int, to detail, spare int) bool {
	cost := f.sizes[turn][to] - f.sizes[turn][f.details[turn]]
	if to > f.details[turn] && cost <= f.left-spare {
		f.details[turn], f.left = to, f.left-cost
	}
	return f.details[turn] >= to
}

// fitted returns the turns as messages within some tokens, and in sentences what they lack.
func (h *History) fitted(room int, tell teller) (messages []agent.Message, lacks []string) {
	details, shortened := fit(h.Turns, room, tell)
	left, stepless := 0, 0
	for i, turn := range h.Turns {
		switch {
		case details[i] == omitted:
			left++
			continue
		case len(turn.Steps) == 0:
			stepless++
		}
		if i > 0 && details[i-1] == omitted {
			messages = append(messages, agent.Message{Role: agent.User, Text: "[git-diary] " + countOf(left) + " left out here."})
		}
		messages = append(messages, tell(turn, details[i])...)
	}
	lack := func(n int, format string) {
		if n > 0 {
			lacks = append(lacks, fmt.Sprintf(format, countOf(n)))
		}
	}
	lack(left, fmt.Sprintf("Of %d, %%s left out, to make it fit.", len(h.Turns)))
	lack(shortened, "To make it fit, %s shortened: output, diffs and long texts are cut or left out.")
	lack(stepless, "%s kept without steps, and so without output and diffs.")
	lack(h.Withheld, "%s left out by a privacy rule.")
	if h.Broken {
		lacks = append(lacks, "It continues an earlier session, which is left out: no diary here has it in this project.")
	}
	return messages, lacks
}

func countOf(turns int) string { return lang.English.Count(turns, "turn is", "turns are", "") }
