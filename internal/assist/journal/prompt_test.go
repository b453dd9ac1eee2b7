package journal

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func TestSubstance(t *testing.T) {
	text := func(n int) string { return strings.Repeat("가", n) }
	for i, c := range []struct {
		prompts []string
		want    bool
	}{
		{[]string{text(100), text(100)}, true},
		{[]string{text(100), text(99)}, false},
		{[]string{text(1500)}, true},
		{[]string{text(1499), " \n"}, false},
		{[]string{"NIGHTCAP-SUMMARIZER " + text(2000)}, false},
		{[]string{"JOURNAL-SWEEP-SUMMARIZER " + text(2000), text(300)}, false},
	} {
		_, got := substance([]*entry.Entry{{Prompts: c.prompts, Replies: []string{text(2000)}}})
		assert.Equal(t, c.want, got, i)
	}
}

func TestCondense(t *testing.T) {
	turn := &entry.Entry{Agent: "claude", Prompts: []string{strings.Repeat("가", 701)}, Replies: []string{strings.Repeat("나", 400), strings.Repeat("다", 401)}}
	one := "ME: " + strings.Repeat("가", 700) + " […]\n\nCLAUDE CODE: " + strings.Repeat("나", 400) + "\n\nCLAUDE CODE: " + strings.Repeat("다", 400) + " […]"
	assert.Equal(t, one, condense([]*entry.Entry{turn}, "ME"))

	var turns []*entry.Entry
	for range 30 {
		turns = append(turns, turn)
	}
	whole := []rune(strings.TrimSpace(strings.Repeat(one+"\n\n", 30)))
	assert.Equal(t, string(whole[:14400])+gap+string(whole[len(whole)-8400:]), condense(turns, "ME"))
}

func TestAnAnswerIsHeldToTheForm(t *testing.T) {
	got, err := narrative("# Monday\r\n\r\nOne.\r\n \r\nTwo, #2.\n\n---\n\nThree.\n\nFour.\n")
	require.NoError(t, err)
	assert.Equal(t, "One.\n\nTwo, #2.\n\nThree. Four.", got)
	for _, answer := range []string{"# Only a title", strings.Repeat("word ", 2000)} {
		_, err := narrative(answer)
		require.Error(t, err)
	}
}
