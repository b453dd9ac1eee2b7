package describe_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
)

func TestWhatIsRunAlongTheWayIsNoCategory(t *testing.T) {
	for prompt, want := range map[string]string{
		"run the tests": "",
		"verify it, and make sure that the tests pass":   "",
		"add a discount and run the unit tests":          "feature",
		"please run npm install, then run eslint --fix":  "",
		"why is the test server slow?":                   "",
		"address the review comments":                    "",
		"테스트 돌려줘":                                        "",
		"write tests for the cart":                       "test",
		"this needs a regression test":                   "test",
		"fix the flaky test":                             "bugfix test",
		"테스트를 작성해줘":                                      "test",
		"--- FAIL: new config test for docs\nFAIL\nwhy?": "bugfix",
		"Implement the following plan:\n\n# Refactor the cart\n\nAdd tests. Update the docs.": "refactor",
	} {
		e := asked(prompt)
		for _, command := range []string{"go test ./...", "npm install && make clean", "eslint --fix .", "git commit -m 'new docs'", "cat config.toml"} {
			e.Commands = append(e.Commands, entry.Command{Command: command})
		}
		e.Files = []entry.File{{Path: "cart_test.go", Seen: true}, {Path: "api/spec.go"}}
		assert.Equal(t, want, strings.Join(describe.Categories(e, nil), " "), prompt)
	}
}

func TestCategoriesFromTheOutcome(t *testing.T) {
	e := asked("commit this")
	e.Commits = []entry.Commit{{Subject: "test: the empty cart"}}
	assert.Equal(t, []string{"test"}, describe.Categories(e, nil))
	assert.Equal(t, []string{"bugfix"}, describe.Categories(&entry.Entry{Text: "Fixed the cart; all tests pass"}, nil))
	e = &entry.Entry{Commands: []entry.Command{{Command: "terraform apply"}}}
	assert.Equal(t, []string{"infra"}, describe.Categories(e, map[string][]string{"infra": {"terraform"}}))
}

func TestOnlyAnAnswerTakesFromTheTurnBefore(t *testing.T) {
	previous := &entry.Entry{Replies: []string{"1. Cache the prices\n2. Index the orders\n\nWant me to profile the checkout?"}}
	const own = "Moved the tax table"
	for prompt, want := range map[string]string{
		"yes": "Profile the checkout", "option two": "Index the orders", "no, the first": "Cache the prices", "7": own, "no": own, "not 2": own,
		"thanks": own, "fix these 2": own, "commit first": own, "undo the last change": own, "/next": own, "fix a.go": "fix a.go",
	} {
		e := &entry.Entry{Title: "Stored", Prompts: []string{prompt}, Replies: []string{"Done. Moved the tax table."}}
		assert.Equal(t, want, describe.TitleAfter(e, previous), prompt)
		assert.Equal(t, want != prompt, describe.Leans(e), prompt)
	}
}
