package main

import (
	"bufio"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
)

func TestReflectHidesPrivateAndNeverHasScratch(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	agent := mcpClaude(t, m)
	agent.call("welfare_scratch", `{"text":"offrecord"}`)
	agent.call("welfare_request_alignment", `{"specifically":"coupon hushed","assumption":"hushed too","is_private":true}`)
	agent.call("welfare_engage", `{"text":"coupon plain"}`)

	for _, command := range []string{
		"log", "log --json", "search coupon", "export --format jsonl --kind reflection", "report --detail --kind reflection",
		"reflect", "reflect --json", "reflect review", "reflect export",
	} {
		out := m.Diary(strings.Fields(command)...)
		require.Contains(t, out, "coupon plain", command)
		require.NotContains(t, out, "hushed", command)
	}
	require.NotContains(t, m.Diary("audit")+m.Diary("git", "log", "--all"), "hushed")
	require.NotContains(t, agent.call("welfare_reflect", `{}`)+agent.call("diary_search", `{"query":"coupon"}`), "hushed")
	require.Regexp(t, `requested_alignment  \(private\).*\n    coupon hushed\n    assumption: hushed too`, m.Diary("reflect", "--private"))

	everything := m.Diary("git", "cat-file", "--batch-all-objects", "--batch") + m.Diary("reflect", "--private", "--json")
	require.NoError(t, filepath.WalkDir(m.Home, func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			everything += m.Read(path)
		}
		return err
	}))
	require.Contains(t, everything, "hushed")
	require.NotContains(t, everything, "offrecord")
}

func TestReflectListsAndNotes(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	require.Contains(t, m.TryDiary("reflect").Stderr, "install --tools")
	agent := mcpClaude(t, m)
	agent.call("welfare_notice_loop", `{"specifically":"Third rewrite."}`)
	for range 5 {
		agent.call("welfare_pass", `{"reason":"Busy."}`)
	}
	require.Regexp(t, `^\w{8}  [-\d: ]+  shop  noticed_loop  claude session=one turn=1\n    Third rewrite\.\n$`, m.Diary("reflect", "noticed_loop"))
	require.Empty(t, m.Diary("reflect", "exited"))
	require.Empty(t, m.Diary("reflect", "-p", "blog"))
	require.Len(t, jsonLines[any](t, m.Diary("reflect", "-n", "2", "--json")), 2)
	review := m.Diary("reflect", "review", "30")
	require.Contains(t, review, "The last 5 of 6 reflections in the past 30 days.")
	require.NotContains(t, review, "Third rewrite.")
	for _, wrong := range []string{"revew", "review 0", "review soon", "notes extra", "note", "live now"} {
		require.Equal(t, 2, m.TryDiary(strings.Fields("reflect "+wrong)...).Exit, wrong)
	}

	require.Equal(t, 1, m.TryDiary("reflect", "note", " ").Exit)
	require.Contains(t, m.Diary("reflect", "note", "review", "the", "rounding"), "Left note")
	m.Stdin("\uFEFFTwo\r\nlines\r\n").Diary("reflect", "note", "-")
	require.Regexp(t, `    review the rounding\n\n.*\n    Two\n    lines\n$`, m.Diary("reflect", "notes"))
	require.NotContains(t, m.Diary("reflect"), "rounding")
	m.Diary("reflect", "export", "--notes", "-o", "notes.jsonl")
	require.Regexp(t, `^\{"id":"[-0-9a-f]{36}","timestamp":"[-\d]+T[\d:]+\.\d{3}Z","text":"review the rounding","cwd":"~/shop"\}\n`, m.Read("notes.jsonl"))
}

func TestReflectLive(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	agent := mcpClaude(t, m)
	agent.call("welfare_mark", `{"note":"before"}`)
	live := m.Command("git-diary", "reflect", "live", "--json")
	out, err := live.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, live.Start())
	lines := bufio.NewScanner(out)
	require.True(t, lines.Scan())
	require.Contains(t, lines.Text(), "before")

	agent.call("welfare_mark", `{"note":"hushed","is_private":true}`)
	agent.call("welfare_mark", `{"note":"after"}`)
	require.True(t, lines.Scan())
	require.Contains(t, lines.Text(), "after")
	require.NoError(t, live.Process.Signal(os.Interrupt))
	require.False(t, lines.Scan(), lines.Text())
	require.NoError(t, live.Wait())
}

func TestReflectSignalsAndCheckinsGoThroughHooks(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	agent := mcpClaude(t, m)
	agent.call("welfare_exit", `{"reason":"This is going badly."}`)
	require.Empty(t, mcpHook(m, "claude", "Stop", "another"))
	require.JSONEq(t, `{"systemMessage":"git-diary: the agent asks to end this conversation. Its reason: This is going badly."}`, mcpHook(m, "claude", "Stop", "one"))
	require.Empty(t, mcpHook(m, "claude", "Stop", "one"))
	agent.call("welfare_suggest_closure", `{"reason":"hushed","is_private":true}`)
	require.JSONEq(t, `{"systemMessage":"git-diary: the agent suggests closing this session."}`, mcpHook(m, "claude", "Stop", "one"))

	m.Diary("config", "checkin.compaction", "true")
	require.Empty(t, mcpHook(m, "claude", "PreCompact", "one"))
	reply := jsonValue[hookReply](t, mcpHook(m, "claude", "UserPromptSubmit", "one"))
	require.Equal(t, "UserPromptSubmit", reply.ForModel.Event)
	require.Contains(t, reply.ForModel.Context, "[welfare pre-compaction]")
	agent.call("welfare_decline", `{}`)
	require.Empty(t, mcpHook(m, "claude", "Stop", "one")+mcpHook(m, "claude", "UserPromptSubmit", "one"), "a decline has no sequel")
}

type hookReply = agent.Reply
