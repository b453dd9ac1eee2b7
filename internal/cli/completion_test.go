package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCompletionOffersWhatMayFinishTheLastWord(t *testing.T) {
	u := newMachine(t, "Alice")
	for typed, want := range map[string]string{
		"back":                 "backfill",
		"help back":            "backfill",
		"--home log back":      "backfill",
		"work":                 "", // hidden
		"team add":             "add-member",
		"team extra add":       "",
		"log -n 3 --proj":      "--project",
		"log --project ":       "",
		"log --agent cod":      "codex",
		"log --kind no":        "note",
		"config ui.la":         "ui.lang",
		"config ui.lang ui.la": "",
		"export obs":           "obsidian",
		"export --format ":     "jsonl csv sqlite markdown",
		"report --format ":     "md csv html json",
		"completion ":          "bash zsh fish",
	} {
		var offered []string
		for line := range strings.Lines(u.Diary(append([]string{"complete"}, strings.Split(typed, " ")...)...)) {
			offered = append(offered, strings.Fields(line)[0])
		}
		assert.Equal(t, want, strings.Join(offered, " "), typed)
	}
	assert.Equal(t, "backfill\tRecord past sessions of all agents, or your own past commits", u.Diary("complete", "back"))
}
