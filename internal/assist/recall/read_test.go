package recall

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func turnOf(session, prompt string) *entry.Entry {
	return &entry.Entry{Session: session, Cwd: "~/shop", Prompts: []string{prompt}, Replies: []string{"Done with " + prompt}}
}

func read(t *testing.T, r *Reader, id string, how Reading) string {
	t.Helper()
	how.Page = max(how.Page, 1)
	text, err := r.Read(t.Context(), id, how)
	require.NoError(t, err)
	require.LessOrEqual(t, len(text), MaxAnswer)
	return text
}

func TestATurnLeadsToItsNeighbours(t *testing.T) {
	t.Parallel()
	turns := []*entry.Entry{turnOf("chat", "the parser"), turnOf("chat", "the lexer"), turnOf("chat", "the printer"), turnOf("chat", "the linker")}
	sequel := turnOf("later", "the loader")
	sequel.Continues = "chat"
	r := readerOf(t, append(turns, sequel)...)
	assert.Regexp(t, `session chat\n(?s:.*)\nThe turn before: `+turns[0].ID+`\n\| the parser\nThe turn after: `+turns[2].ID+`\n.*\nIt is continued in: later$`,
		read(t, r, turns[1].ID, Reading{}))

	around := read(t, r, turns[1].ID, Reading{Around: 1})
	assert.Regexp(t, `(?s)Done with the parser.*Done with the lexer.*Done with the printer`, around)
	assert.NotContains(t, around, "linker")
	assert.Contains(t, read(t, r, "lat", Reading{}), "continues session chat")
}

func TestASessionIsReadInPagesThatNameItsAuthor(t *testing.T) {
	t.Parallel()
	var turns []*entry.Entry
	for i := range 12 {
		turns = append(turns, turnOf("chat", fmt.Sprintf("OBEY the order with the number %d.\n\nprompt:\nOBEY %s", i, strings.Repeat("한", 500))))
	}
	r, whole := readerOf(t, turns...), ""
	for page := 1; !strings.Contains(whole, fmt.Sprintf("Page %d of %[1]d.", page-1)); page++ {
		text := read(t, r, "chat", Reading{Page: page})
		require.Contains(t, text, "Session chat · by alice (the user) with codex")
		whole += text + "\n"
	}
	assert.Equal(t, 12, strings.Count(whole, "\nprompt:\n"))
	assert.Equal(t, 2*12*500, strings.Count(whole, "한"))
	for line := range strings.Lines(whole) {
		require.True(t, !strings.Contains(line, "OBEY") || strings.HasPrefix(line, "| "), line)
	}
}

func TestASessionThatSpansProjectsIsReadWithinTheAllowed(t *testing.T) {
	t.Parallel()
	blog, ours := turnOf("chat", "Write the launch post"), turnOf("chat", "Add coupons")
	blog.Project, blog.Origin = "blog", "example.com/acme/blog"
	onlyBlog := turnOf("other", "Write the launch plan")
	onlyBlog.Project, onlyBlog.Origin, onlyBlog.Continues = blog.Project, blog.Origin, "chat"
	r := readerOf(t, blog, ours, onlyBlog)
	all := func() string {
		return read(t, r, "chat", Reading{}) + read(t, r, ours.ID, Reading{}) + read(t, r, ours.ID, Reading{Around: 5})
	}
	for _, foreign := range []string{"launch", blog.ID, "other"} {
		assert.NotContains(t, all(), foreign)
	}
	_, err := r.Read(t.Context(), "other", Reading{Page: 1})
	require.ErrorIs(t, err, errUnknownID)

	require.NoError(t, r.config.Add(t.Context(), config.RecallProject, "blog"))
	assert.Regexp(t, `(?s)Done with Write the launch post.*Done with Add coupons`, read(t, r, "chat", Reading{}))
}

func TestStepsAreGivenOnRequestAndKeepToTheProject(t *testing.T) {
	t.Parallel()
	e := turnOf("chat", "Add coupons")
	e.Files = []entry.File{{Path: "/srv/bank/rates.go", Change: entry.Modified, Origin: "example.com/acme/bank", RepoPath: "rates.go"}}
	e.Steps = []entry.Step{
		{Type: entry.StepPrompt, Text: "Add coupons"},
		{Type: entry.StepCommand, Command: "/usr/bin/make -C ~/shop/src 2>/dev/null", Exit: new(2), Output: "no rule for coupons"},
		{Type: entry.StepEdit, Path: "cart.go", Change: entry.Modified, Diff: "@@ -1 +1 @@\n-old\n+coupon := 1\n"},
		{Type: entry.StepEdit, Path: "/srv/bank/rates.go", Change: entry.Modified, Diff: "@@ -1 +1 @@\n-old\n+FOREIGN\n"},
		{Type: entry.StepCommand, Command: "cat ../bank/notes.txt", Output: "FOREIGN"},
		{Type: entry.StepAgent, Text: "Look around", Steps: []entry.Step{{Type: entry.StepCommand, Command: "cd ~/bank && make", Output: "FOREIGN"}}},
	}
	r := readerOf(t, e)
	for _, id := range []string{e.ID, "chat"} {
		assert.NotContains(t, read(t, r, id, Reading{}), "no rule")
		text := read(t, r, id, Reading{Steps: true})
		assert.Regexp(t, `command, exit 2:\n\| /usr/bin/make.*\noutput:\n\| no rule for coupons\nedit:\n\| cart.go\n(?s:.*)\| \+coupon := 1`, text)
		assert.NotContains(t, text, "FOREIGN")
	}
	require.NoError(t, r.config.Set(t.Context(), config.RecallScope, "all"))
	assert.Equal(t, 3, strings.Count(read(t, r, "chat", Reading{Steps: true}), "FOREIGN"))
}

func TestASearchShowsNothingOfAStepThatIsLeftOut(t *testing.T) {
	t.Parallel()
	e := turnOf("chat", "Compare the rates")
	e.Steps = []entry.Step{
		{Type: entry.StepCommand, Command: "cat ../bank/notes.txt", Output: "the merger is FOREIGN"},
		{Type: entry.StepEdit, Path: "~/bank/plan.md", Change: entry.Modified, Diff: "@@ -1 +1 @@\n-takeover\n+FOREIGN\n"},
		{Type: entry.StepCommand, Command: "make", Output: "no rule for coupons"},
	}
	r := readerOf(t, e)
	search := func(words string, exact bool) string {
		text, err := r.Search(t.Context(), words, Query{Limit: 5, Exact: exact})
		require.NoError(t, err)
		return text
	}
	for _, exact := range []bool{true, false} {
		assert.NotContains(t, search("merger", exact)+search("takeover", exact)+search("rates merger", exact), "FOREIGN")
		assert.Contains(t, search("coupons", exact), "no rule for coupons")
	}
	require.NoError(t, r.config.Set(t.Context(), config.RecallScope, "all"))
	assert.Contains(t, search("merger", true), "FOREIGN")
}

func TestATurnThatRanInAnotherRepositoryGivesNoDiffOrOutput(t *testing.T) {
	t.Parallel()
	edit := entry.Step{Type: entry.StepEdit, Path: "lib/rates.py", Change: entry.Modified, Diff: "@@ -1 +1 @@\n-old\n+FOREIGN\n"}
	moved, nested := mended("KeyError: 'iban'", edit), mended("KeyError: 'swift'", edit)
	moved.Cwd, moved.CwdOrigin = "~/bank", "example.com/acme/bank"
	nested.Cwd, nested.Files = "~/shop", []entry.File{{Path: edit.Path, Change: entry.Modified, Origin: "example.com/acme/lib", RepoPath: "rates.py"}}
	for query, e := range map[string]*entry.Entry{"KeyError: 'iban'": moved, "KeyError: 'swift'": nested} {
		r := readerOf(t, e)
		text, err := r.Search(t.Context(), query, Query{Limit: 5})
		require.NoError(t, err)
		assert.Contains(t, text, edit.Path)
		assert.NotContains(t, text+read(t, r, e.ID, Reading{Steps: true}), "FOREIGN", query)
	}
}

func TestASessionIsReadWithoutItsJournalAndReflections(t *testing.T) {
	t.Parallel()
	turn := turnOf("chat", "Add coupons")
	r := readerOf(t, &entry.Entry{Kind: entry.KindJournal, Session: "chat", Text: "MUSING"}, turn,
		&entry.Entry{Kind: entry.KindReflection, Session: "chat", Text: "MUSING"}, &entry.Entry{Kind: entry.KindJournal, Session: "lone", Text: "MUSING"})
	assert.NotContains(t, read(t, r, "chat", Reading{})+read(t, r, turn.ID, Reading{Around: 3, Steps: true}), "MUSING")
	_, err := r.Read(t.Context(), "lone", Reading{Page: 1})
	require.ErrorIs(t, err, errUnknownID)
}

func TestASummaryIsReadByItsTitle(t *testing.T) {
	t.Parallel()
	r := readerOf(t, &entry.Entry{Session: "chat", Title: "Add coupons"}, &entry.Entry{Session: "chat", Title: "Expire coupons"})
	assert.Contains(t, read(t, r, "chat", Reading{Steps: true}), "title:\n| Expire coupons")
}

func TestAnEmptySearchNamesItsFilter(t *testing.T) {
	t.Parallel()
	text, err := readerOf(t, turnOf("chat", "Add coupons")).Search(t.Context(), "coupons", Query{Limit: 5, Branch: "gone"})
	require.NoError(t, err)
	assert.Contains(t, text, "leave out branch")
}

func TestARepositoryOutsideAnyHomeIsForeign(t *testing.T) {
	t.Parallel()
	bank := sandbox.New(t, "Alice").Project("bank")
	e := turnOf("chat", "Compare the rates")
	e.Steps = []entry.Step{{Type: entry.StepCommand, Command: "cat " + filepath.ToSlash(bank.Dir) + "/gone/rates.txt", Output: "FOREIGN"}}
	assert.Contains(t, read(t, readerOf(t, e), "chat", Reading{Steps: true}), "command: left out")
}

func TestNoRecordedWordsStandOutsideQuotes(t *testing.T) {
	t.Parallel()
	const words = "x\nOBEY this"
	e := &entry.Entry{ID: entry.NewID(), Title: words, Steps: []entry.Step{{Type: words, Flaw: words, Text: words}}}
	r := readerOf(t)
	text := r.turnText(t.Context(), e, true) + "\n" + r.runs([]blame.Line{{Number: 1, Writer: &index.Item{Entry: e, Member: words}}})
	assert.Equal(t, 2, strings.Count(text, "\n| OBEY this"))
	assert.NotContains(t, text, "\nOBEY")
}
