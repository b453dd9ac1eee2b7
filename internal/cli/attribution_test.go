package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/exchange/agenttrace"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func codeLines(name string, count int) (lines []string) {
	for i := range count {
		lines = append(lines, fmt.Sprintf("%s_%d = compute_%s(%d)", name, i, name, i))
	}
	return lines
}

// attributedShop has, after the tag start: 3 lines by Claude Code and 1 by nobody known in a file that was renamed later;
// 2 by Codex in one that was renamed before its first commit; 2 by Cursor and 1 by hand, says git-ai; and a binary file.
func attributedShop(t *testing.T) user {
	u := newUser(t, "Alice")
	shop := u.Project("shop")
	shop.Git("remote", "add", "origin", "git@example.com:acme/shop.git")
	commit := func(path string, lines ...string) {
		shop.Write(path, strings.Join(lines, "\n")+"\n")
		shop.Git("add", "-A")
		shop.Git("commit", "-qm", "Change "+path)
	}
	turn := func(agent, model, path string, lines []string) *entry.Entry {
		return &entry.Entry{
			Kind: entry.KindTurn, Time: time.Now().Add(-time.Hour), Agent: agent, Session: "private-session", Prompts: []string{"A private prompt"},
			Project: "shop", Origin: "example.com/acme/shop", Cwd: "~/private-folder", Tokens: []entry.Tokens{{Model: model, Output: 1}},
			Files: []entry.File{{Path: path, Change: entry.Created, Added: len(lines), LineHashes: lists.Map(lines, entry.LineHash)}},
		}
	}
	cart, tax := codeLines("cart", 3), codeLines("tax", 2)
	u.record(turn("claude", "claude-opus-4-5", "cart.py", cart), turn("codex", "gpt-5", "draft.py", tax))
	shop.Git("rm", "-qr", ".")
	commit("old.txt", "one", "two")
	shop.Git("tag", "start")
	commit("cart.py", cart[0], "typed_by_someone = True", cart[1], cart[2])
	commit("src/tax.py", tax...)
	shop.Git("mv", "cart.py", "src/cart.py")
	commit("logo.png", "\x00")
	commit("noted.py", codeLines("noted", 3)...)
	shop.Git("notes", "--ref=ai", "add", "-m", "noted.py\n  s_1::t_1 1,3\n  h_1 2\n---\n"+`{"schema_version":"authorship/3.0.0",
		"sessions":{"s_1":{"agent_id":{"tool":"cursor","id":"private-chat","model":"gpt-5"},"human_author":"Sam <sam@example.com>"}}}`)
	return shop
}

func TestBlameStat(t *testing.T) {
	shop := attributedShop(t)
	shares := func(list []blame.Share) string {
		return strings.Join(lists.Map(list, func(s blame.Share) string { return fmt.Sprint(s.Kind, ":", s.Key, " ", s.Lines, " ", s.Share) }), ", ")
	}
	stat := func(u user, args ...string) blame.Stat {
		return jsonValue[blame.Stat](t, u.Diary(append([]string{"blame", "--stat", "--json"}, args...)...))
	}
	tree := stat(shop.In("src"))
	require.Equal(t, "agent:claude 3 27.3, agent:codex 2 18.2, agent:cursor 2 18.2, person: 1 9.1, unknown: 3 27.2", shares(tree.ByAgent))
	require.Equal(t, "agent:gpt-5 4 36.3, agent:claude-opus-4-5 3 27.3, person: 1 9.1, unknown: 3 27.3", shares(tree.ByModel))
	require.Contains(t, shares(tree.ByMember), "agent:alice 5 45.4, agent:Sam 2 18.2")
	require.Equal(t, 9, stat(shop, "start..").Lines)
	require.Equal(t, 3, stat(shop, "HEAD~2..HEAD").Lines, "a rename adds nothing")
	require.Equal(t, 2, stat(shop, "start").Lines)
	require.Equal(t, "agent:codex 2 33.3, hidden: 3 50, unknown: 1 16.7", shares(stat(shop.In("src"), ".", "--agent", "codex").ByAgent))

	text := shop.TryDiary("blame", "--stat")
	require.Regexp(t, `\(no known writer\) +3 +27\.2%`, text.Stdout)
	require.Equal(t, "Left out 1 binary file: logo.png", strings.TrimSpace(text.Stderr))
	require.Contains(t, shop.TryDiary("blame", "--stat", "nothing").Stderr, "there is no file, folder or commit nothing")
	require.Contains(t, shop.TryDiary("blame", "--stat", "nothing..HEAD").Stderr, `cannot find the commit "nothing"`)
}

func TestExportAgentTrace(t *testing.T) {
	shop := attributedShop(t)
	export := func(args ...string) string {
		return shop.Diary(append([]string{"export", "--format", "agent-trace"}, args...)...)
	}
	summary := func(output string) (conversations []string) {
		for _, record := range jsonLines[agenttrace.Record](t, output) {
			require.Regexp(t, `^[0-9a-f]{8}-[0-9a-f]{4}-8[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`, record.ID)
			for _, c := range record.Files[0].Conversations {
				conversations = append(conversations, fmt.Sprint(record.Files[0].Path, " ", c.Contributor, c.Ranges))
			}
		}
		return conversations
	}
	whole := export()
	want := []string{
		"cart.py {ai anthropic/claude-opus-4-5} [{1 1} {3 4}]",
		"src/tax.py {ai openai/gpt-5} [{1 2}]",
		"noted.py {ai openai/gpt-5} [{1 1} {3 3}]",
		"noted.py {human } [{2 2}]",
	}
	require.Equal(t, want, summary(whole))
	require.NotRegexp(t, "private|Sam|alice", whole)
	require.Equal(t, want[2:], summary(export("HEAD~2..HEAD")))
	require.Equal(t, want[1:2], summary(export("--agent", "codex")))
	export("-o", "../trace.jsonl")
	require.Equal(t, whole, strings.TrimSpace(shop.Read("../trace.jsonl")))
}
