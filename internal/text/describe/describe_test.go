package describe_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/term"
)

func asked(prompts ...string) *entry.Entry { return &entry.Entry{Prompts: prompts} }

func TestTitleOfAPrompt(t *testing.T) {
	for _, c := range [][2]string{
		{"Add a discount function. It takes a price.", "Add a discount function"},
		{"Thanks! Now fix the `login` page:\r\n\r\nTraceback", "Thanks! Now fix the login page"},
		{"Why does v1.2 of main.go fail? It worked.", "Why does v1.2 of main.go fail?"},
		{"Support more formats, e.g. CSV", "Support more formats, e.g. CSV"},
		{"Stage everything with git add .", "Stage everything with git add ."},
		{"Hi,\nplease rename the package", "Hi, please rename the package"},
		{"## Plan\n- one\n- two", "Plan"},
		{"1. **Rounding:** half up\n2. Limits", "Rounding: half up"},
		{"```go\nfunc f() {}\n```\nWhat is wrong here?", "What is wrong here?"},
		{"```\nmake test\n```", "make test"},
		{"[Image #1] Match this [Pasted text #2 +9 lines] design", "Match this design"},
		{"**** is the key for src/**/*.go", "**** is the key for src/**/*.go"},
		{"할인 함수를 추가해 주세요. 테스트도요.", "할인 함수를 추가해 주세요"},
		{strings.Repeat("longer ", 30), strings.Repeat("longer ", 9) + "longer…"},
		{strings.Repeat("가", 500), strings.Repeat("가", 35) + "…"},
		{"\x1b[31mClear\x1b[0m \x1b[2J it", "Clear ␛[2J it"},
		{"<system-reminder>\nBe brief.\n</system-reminder>\nFix the build", "Fix the build"},
		{"Fix the build\n<hook_context>cut short", "Fix the build"},
		{"<command-message>ship</command-message>\n<command-name>/ship</command-name>\n<command-args>1.2</command-args>", "/ship 1.2"},
		{"Open tabs: a.go\n## My request for Codex:\nSplit the file", "Split the file"},
		{"Why is <system-reminder> in my <div>?", "Why is <system-reminder> in my <div>?"},
		{"[Request interrupted by user]", ""},
		{"This session is being continued from a previous conversation.", ""},
		{"<task-notification>Agent finished</task-notification>", ""},
	} {
		assert.Equal(t, c[1], describe.Title(asked(c[0])), c[0])
	}
}

func TestTitleFallsBackInOrder(t *testing.T) {
	e := &entry.Entry{
		Title: "Given. As it is", Text: "A note", Prompts: []string{"Yes, go ahead!", "Use tabs"}, Summary: []string{"A summary"},
		Commits: []entry.Commit{{Subject: "fix: tabs"}}, Replies: []string{"Looking.", "The tabs are in place now. Also…"},
		Tasks: []entry.Task{{Subject: "A task"}}, Files: []entry.File{{Path: "a/b.go"}, {Path: "c.go"}},
		Commands: []entry.Command{{Command: "make"}},
	}
	for _, step := range []struct {
		want string
		drop func()
	}{
		{"Given. As it is", func() { e.Title, e.Kind = "", entry.KindCommit }},
		{"fix: tabs", func() { e.Kind = entry.KindTurn }},
		{"A note", func() { e.Text = "" }},
		{"Use tabs", func() { e.Prompts = e.Prompts[:1] }},
		{"A summary", func() { e.Summary = nil }},
		{"fix: tabs", func() { e.Commits = nil }},
		{"The tabs are in place now", func() { e.Replies = nil }},
		{"A task", func() { e.Tasks = nil }},
		{"b.go, c.go", func() { e.Files = nil }},
		{"make", func() { e.Commands = nil }},
	} {
		assert.Equal(t, step.want, describe.Title(e))
		step.drop()
	}
	assert.Equal(t, "Yes, go ahead!", describe.Title(e))
}

func TestAnyTitleIsOneShortCleanLine(t *testing.T) {
	pieces := []string{
		"\n", " ", "<", ">", "<skill>", "</skill>", "<skill ", "<bash-input>", "</bash-input>", "```", "`", "**", "# ", "1. ", ".", "。",
		"[Image #", "]", "\x1b[", "m", "\xff", "\u202e", "👩‍💻", "한글", "word", strings.Repeat("x", 30),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var prompt strings.Builder
		for range random.IntN(30) {
			prompt.WriteString(pieces[random.IntN(len(pieces))])
		}
		title := describe.Title(asked(prompt.String()))
		require.Equal(t, term.Line(title), title, "%q", prompt.String())
		require.LessOrEqual(t, term.Columns(title), 72, "%q", prompt.String())
	}
}

func TestCategoriesMatchWholeWords(t *testing.T) {
	for prompt, want := range map[string]string{
		"build the address page":                                      "",
		"use the latest docker prefix":                                "",
		"read the news, fixé":                                         "",
		"Fixed two BUGS; adding tests":                                "bugfix feature test",
		"style, deploy, write tests, fix":                             "bugfix test config",
		"add it to the README":                                        "docs feature",
		"UI를 수정하고 버그를 고쳐줘":                                            "bugfix style",
		"<system-reminder>fix the error</system-reminder>refactoring": "refactor",
	} {
		assert.Equal(t, want, strings.Join(describe.Categories(asked(prompt), nil), " "), prompt)
	}
}

func TestCategoriesOfFilesAndCommands(t *testing.T) {
	e := &entry.Entry{
		Summary:  []string{"fix, fix, fix"},
		Files:    []entry.File{{Path: "a_test.go"}, {Path: "b_test.go"}, {Path: "latest_news.py"}, {Path: "sums.md5"}},
		Commands: []entry.Command{{Command: "git add -A && npm install dayjs"}},
	}
	assert.Equal(t, []string{"bugfix", "test", "config"}, describe.Categories(e, nil))
	e.Files = e.Files[2:]
	assert.Equal(t, []string{"bugfix", "config"}, describe.Categories(e, nil))
	commit := &entry.Entry{Kind: entry.KindCommit, Commits: []entry.Commit{{Subject: "docs: say why"}}}
	assert.Equal(t, []string{"docs"}, describe.Categories(commit, nil))
}

func TestCustomCategories(t *testing.T) {
	custom := map[string][]string{
		"data": {"Migrate", "query", "데이터", ""}, "lang": {"c++", "go"}, "ops": {"ship", "load balancer"}, "Bugfix": {"crash"},
	}
	for prompt, want := range map[string]string{
		"migrating":                  "data",
		"slow queries":               "data",
		"데이터를 봐줘":                    "data",
		"port it to C++17":           "lang",
		"going over the shipment":    "",
		"shipped the load balancers": "ops",
		"it crashes when we ship":    "bugfix ops",
	} {
		assert.Equal(t, want, strings.Join(describe.Categories(asked(prompt), custom), " "), prompt)
	}
}

func TestCommitTypeAndGitmoji(t *testing.T) {
	for subject, want := range map[string][2]string{
		"feat: a": {"feat", "✨"}, "fix(api)!: a": {"fix", "🐛"}, "upgrade:a": {"upgrade", "⬆️"}, "wip: a": {"wip", ""},
		"Fix: a": {}, "fix a: b": {}, "fix(api: a": {}, "✨ feat: a": {}, "https://example.com": {}, ": a": {}, "": {},
	} {
		assert.Equal(t, want, [2]string{describe.CommitType(subject), describe.Gitmoji(subject)}, subject)
	}
}

func BenchmarkTitleAndCategories(b *testing.B) {
	e := asked(strings.Repeat("Add a discount function, which takes a price and rounds it to whole cents. ", 4))
	e.Commands, e.Files = []entry.Command{{Command: "python -m pytest -q"}}, []entry.File{{Path: "tests/test_prices.py"}}
	for b.Loop() {
		describe.Title(e)
		describe.Categories(e, nil)
	}
}
