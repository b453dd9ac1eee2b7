package why

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/lists"
)

const noteAuthors = `---
{"schema_version":"authorship/3.0.0","base_commit_sha":"",
 "prompts":{"0123456789abcdef":{"agent_id":{"tool":"amp","id":"t-9","model":"unknown"},"human_author":null}},
 "sessions":{"s_1":{"agent_id":{"tool":"cursor","id":"c-7","model":"gpt-5"},"human_author":"Sam <sam@example.com>"},
             "s_2":{"agent_id":{"tool":"claude","id":"s-1","model":"m"}}},
 "humans":{"h_1":{"author":"Kim <kim@example.com>"}}}`

// note gives the last commit one of git-ai's.
func (w *world) note(text string) {
	w.Stdin(text).Git("notes", "--ref=ai", "add", "-F-", "HEAD")
}

// credits returns what JSON has of each line's writer, in short.
func (w *world) credits(path string) (credits []string) {
	for _, line := range w.ask(path + ":1-100").File.Lines {
		c := line.Credit()
		credits = append(credits, strings.Join(lists.Union([]string{string(c.Link), c.Agent, c.Model, c.Session, c.Person}), " "))
	}
	return credits
}

func numbered(name string, count int) (texts []string) {
	for i := range count {
		texts = append(texts, fmt.Sprintf("%s_%d = compute_%s(%d)", name, i, name, i))
	}
	return texts
}

func TestNotesNameWhatNoTurnWrote(t *testing.T) {
	w := newWorld(t)
	w.turn("Begin", write("my cart.py", lines("total = sum_of_prices(cart)")))
	w.Write("my cart.py", w.Read("my cart.py")+lines(numbered("tax", 5)...))
	w.sh("git add . && git commit -qm Cart")
	w.note("\"my cart.py\"\n  s_1::t_1 1-4\n  h_1 3\n  s_2::t_2 4\n  0123456789abcdef 6\n" + noteAuthors)
	w.Write("my cart.py", lines("# The cart")+w.Read("my cart.py"))
	w.sh("git mv 'my cart.py' cart.py && git commit -qam Move")

	require.Equal(t, []string{"", "content claude m", "git-ai cursor gpt-5", "Kim", "git-ai claude m s-1", "", "git-ai amp"}, w.credits("cart.py"))
	var out strings.Builder
	answer := w.ask("cart.py:3-6")
	require.NoError(t, answer.Write(&out, view.Options{}))
	require.NoError(t, answer.File.Write(&out, view.Options{}))
	for _, want := range []string{"Link: git-ai", "Prompted by: Sam", "Kim wrote it by hand", "log --session s-1", "Line 6: no entry", "git-ai   cursor gpt-5", "by hand: Kim"} {
		require.Contains(t, out.String(), want)
	}
	data, err := json.Marshal(w.ask("cart.py:3-4").NotedAgents())
	require.NoError(t, err)
	require.JSONEq(t, `[{"link":"git-ai","agent":"cursor","model":"gpt-5","lines":[3]}]`, string(data))

	w.filter.Agent = "cursor"
	require.Equal(t, []string{"", "", "git-ai cursor gpt-5", "", "", "", ""}, w.credits("cart.py"), "a hidden turn's line goes to no note")
	w.filter.Branch = "main"
	require.Empty(t, strings.Join(w.credits("cart.py"), ""))
}

func TestBadNotesStopNoOther(t *testing.T) {
	w := newWorld(t)
	const noAuthors = "---\n{\"schema_version\":\"authorship/3.0.0\",\"prompts\":{}}"
	notes := []string{
		"other.py\n  s_1 1\n" + noteAuthors,
		"a.py\n  0123456789abcdef 2\n" + noAuthors,
		"a.py\n  s_1 3-x\n" + noteAuthors,
		"a.py\n  s_1 4\n---\n{\"schema",
		"a.py\n  s_9 5\n" + noAuthors,
		"a.py\n  s_1 6\n" + strings.Replace(noteAuthors, "3.0.0", "4.0.0", 1),
		"a.py\n  s_1 7-99999999999\n" + noteAuthors,
	}
	for i, note := range notes {
		w.Write("a.py", lines(numbered("tax", i+1)...))
		w.sh("git add . && git commit -qm More")
		w.note(note)
	}
	// As in a clone with many notes, which has only fetched them.
	w.sh(`export GIT_INDEX_FILE=.git/notes-index
		git ls-tree refs/notes/ai | sed -E 's|\t(..)(..)|\t\1/\2/|' | git update-index --index-info
		git update-ref refs/notes/ai-remote/origin $(git commit-tree -m Notes $(git write-tree)) && git update-ref -d refs/notes/ai`)

	require.Equal(t, []string{"git-ai cursor gpt-5"}, w.credits("a.py")[6:])
	require.Len(t, w.ask("a.py:7").Noted(), 1)
	require.Equal(t, []string{"", "git-ai amp", "", "", "", ""}, w.credits("a.py")[:6])
	caveats := strings.Join(w.ask("a.py:1-7").File.Caveats(), "\n")
	for _, want := range []string{"its line 2 is not", "its JSON is damaged", `who "s_9" is`, "authorship/4.0.0"} {
		require.Contains(t, caveats, want)
	}
}
