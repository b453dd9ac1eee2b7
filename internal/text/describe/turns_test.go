package describe_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/term"
)

// The turns are model-written and model-labelled. A line holds,
// between "¦": the words that a good title has ("+" for and, "/" for or), the prompt, the reply before it, the turn's own
// replies (between "¶"), its commit and its file.
func TestTitlesOfVariedTurns(t *testing.T) {
	content, err := os.ReadFile("testdata/turns.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(content)) {
		fields := strings.Split(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(line)+"¦¦", "¦")
		for i := range fields {
			fields[i] = strings.TrimSpace(fields[i])
		}
		e := &entry.Entry{Kind: entry.KindTurn, Prompts: fields[1:2], Replies: strings.Split(fields[3], "¶")}
		if fields[4] != "" {
			e.Commits = []entry.Commit{{Subject: fields[4]}}
		}
		if fields[5] != "" {
			e.Files = []entry.File{{Path: fields[5]}}
		}
		title := describe.TitleAfter(e, &entry.Entry{Kind: entry.KindTurn, Replies: fields[2:3]})
		assert.True(t, isGood(strings.ToLower(title), strings.ToLower(fields[0])), "%q lacks %s", title, fields[0])
	}
}

func isGood(title, wanted string) bool {
	for words := range strings.SplitSeq(wanted, "+") {
		if !slices.ContainsFunc(strings.Split(words, "/"), func(word string) bool { return strings.Contains(title, word) }) {
			return false
		}
	}
	return !slices.ContainsFunc([]string{"done", "perfect", "you're right", "you're abs", "here's", "plan:", "want me", "shall i", "option a", "option b"},
		func(filler string) bool { return strings.HasPrefix(title, filler) })
}

func TestAnyAnswerGivesOneShortCleanLine(t *testing.T) {
	pieces := []string{
		"\n", " ", "1. ", "2. ", "a) ", "- ", "# ", "**", "|", "Option ", "Plan:", "want me to ", " or ", "?", "Done, ", "```", "\xff", "\x1b[", "번", "할까요", "word",
	}
	prompts := []string{"yes", "2", "b", "last", "fix it", "Implement the following plan:", "$ ", "해줘 번째"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func(most int) (text string) {
		for range random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 5000 {
		e := &entry.Entry{Prompts: []string{prompts[random.IntN(len(prompts))] + text(4)}, Replies: []string{text(20)}}
		title := describe.TitleAfter(e, &entry.Entry{Replies: []string{text(30)}})
		require.Equal(t, term.Line(title), title, "%q", e.Prompts)
		require.LessOrEqual(t, term.Columns(title), 72)
		describe.Categories(e, nil)
	}
}
