package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

const refused = "The user doesn't want to proceed with this tool use."

func TestEveryCallIsAStep(t *testing.T) {
	t.Parallel()
	s := newScript()
	s.user("Go")
	s.respond(object{"type": "thinking", "thinking": "private"}, "tool_use")
	s.use("Read", object{"file_path": "a.go"}, "1\tcontent")
	s.use("Grep", object{"pattern": "tax", "path": "/shop/lib"}, "content")
	s.use("WebFetch", object{"url": "https://example.com"}, "content")
	s.result(s.call("Read", object{"file_path": "b.go"}), "File does not exist.", true)
	s.use("Bash", object{"command": "make"}, "\x1b[32mok\x1b[0m\n\n<system-reminder>Hurry</system-reminder>")
	s.use("Bash", object{"command": "seq"}, "<persisted-output>1")["toolUseResult"] = object{"stdout": "1 2 3 4 5 6 7 8 9 10 11"}
	s.result(s.call("Bash", object{"command": "rm x"}), refused, true)
	s.result(s.call("Edit", object{"file_path": "a.go"}), "<tool_use_error>Not found.\nString: content</tool_use_error>", true)
	s.use("TodoWrite", object{"todos": []any{object{"content": "Ship"}}}, "Written")
	s.use("Skill", object{"skill": "ship"}, "Launching")
	s.use("mcp__db__query", object{"sql": "select 1"}, "1")
	s.use("mcp__fs__read_text_file", object{"path": "a.go"}, "content")
	s.use("Task", object{"prompt": "Look", "subagent_type": "Explore"}, "Found\nagentId: a1 (for resuming)")
	s.reply("Done")
	turn := s.turns(t)[0]
	assert.Equal(t, []string{
		"prompt | Go", "read | /shop/a.go", "read | /shop/lib | tax", "read | https://example.com", "read | /shop/b.go | File does not exist. | failed",
		"command | make | ok", "command | seq | 1 2 3 4 5 6 7 8 9 10 11 | cut", "command | rm x | failed", "edit | /shop/a.go | Not found. | failed",
		"tool | TodoWrite", "tool | Skill | skill: ship | Launching", "tool | mcp__db__query | sql: select 1 | 1", "read | /shop/a.go",
		"agent | Explore | Look | Found", "reply | Done",
	}, outline(turn.Steps))
	assert.Zero(t, turn.Surplus, "steps add nothing to the extent of an answered turn")
}

func TestPlanIsKeptWhereverItIs(t *testing.T) {
	t.Parallel()
	s := newScript()
	s.user("Plan")
	s.result(s.call("ExitPlanMode", object{"plan": "# Refused"}), refused+" To tell you how to proceed, the user said:\nadd tests", true)
	s.use("ExitPlanMode", object{}, "Approved")["toolUseResult"] = object{"plan": "# In the detail"}
	s.use("ExitPlanMode", object{}, "User has approved your plan.\n\n## Approved Plan (edited by user):\n# In the text")
	s.use("Write", object{"file_path": "/home/.claude/plans/otter.md", "content": "# In the file\n"}, "File created")
	s.result(s.call("ExitPlanMode", object{}), "Exit plan mode?", true)
	turn := s.turns(t)[0]
	assert.Equal(t, []string{
		"prompt | Plan", "plan | # Refused", "prompt | add tests", "plan | # In the detail", "plan | # In the text",
		"edit | /home/.claude/plans/otter.md", "plan | # In the file",
	}, outline(turn.Steps))
	assert.Empty(t, turn.Errors)
}

// delegation returns a session that has called a subagent, and all that the subagent then does.
func delegation() (s, sub *script, caller string) {
	s = newScript()
	s.user("Delegate")
	caller = s.call("Task", object{"prompt": "Build"})
	sub = s.beside()
	sub.user("Build")
	sub.use("Write", object{"file_path": "/shop/a.go", "content": "a\n"}, "File created")
	sub.result(sub.call("Bash", object{"command": "rm a.go"}),
		"Permission for this tool use was denied. The tool use was rejected. The user said:\nkeep it", true)
	sub.use("Bash", object{"command": "make"}, "ok")
	sub.reply("Built")
	return s, sub, caller
}

func TestSubagentCountsOnceFromAnyAccount(t *testing.T) {
	t.Parallel()
	for _, echoed := range []int{0, 1, 4, 8} {
		for _, filed := range []int{0, 1, 2, 5, 8} {
			if max(echoed, filed) < 8 {
				continue
			}
			t.Run(fmt.Sprintf("%d echoed, %d filed", echoed, filed), func(t *testing.T) {
				t.Parallel()
				s, sub, caller := delegation()
				s.echo(caller, "a1", sub.lines[:echoed])
				s.echo(caller, "a1", sub.lines[:echoed])
				s.result(caller, "Built", false)
				s.reply("Done")
				dir := t.TempDir()
				reader, path := New(dir), filepath.Join(dir, "s1.jsonl")
				write(t, path, s.lines)
				turns, cursor := readFrom(t, reader, path, nil)
				if filed > 0 {
					write(t, filepath.Join(dir, "s1", "subagents", "agent-a1.jsonl"), sub.lines[:filed])
					turns, _ = readFrom(t, reader, path, cursor)
				}
				whole, _ := readFrom(t, reader, path, nil)
				require.Equal(t, whole, turns)
				steps := outline(turns[0].Steps)
				assert.Equal(t, []string{"  edit | /shop/a.go", "  command | rm a.go | failed", "  prompt | keep it", "  command | make | ok"}, steps[2:6])
				assert.Contains(t, []string{"agent | Build  reply | Built", "agent | Build | Builtreply | Done"}, steps[1]+steps[6])
				assert.Equal(t, []string{"Delegate", "keep it"}, turns[0].Prompts)
				assert.Equal(t, []int{1, 1, 60}, []int{len(turns[0].Edits), len(turns[0].Commands), int(turns[0].Tokens[0].Output)})
			})
		}
	}
}

func TestProgressAfterItsTurnStaysWithIt(t *testing.T) {
	t.Parallel()
	s, sub, caller := delegation()
	s.result(caller, "Async agent launched", false)
	s.user("Next")
	s.echo(caller, "a1", sub.lines[:7])
	s.reply("Done")
	turns := s.turns(t)
	assert.Equal(t, []int{1, 0}, []int{len(turns[0].Edits), len(turns[1].Edits)})
}

func TestSidechainsAreToldApartByTheirParents(t *testing.T) {
	t.Parallel()
	s := newScript()
	s.user("Delegate")
	s.call("Task", object{"prompt": "One"})
	s.call("Task", object{"prompt": "Two"})
	two, one := s.user("Two"), s.user("One")
	for _, parent := range []object{two, one} {
		s.call("Bash", object{"command": fmt.Sprint("make ", parent["message"].(object)["content"])})
		s.lines[len(s.lines)-1]["parentUuid"] = parent["uuid"]
	}
	for _, line := range s.lines[3:] {
		line["isSidechain"] = true
	}
	assert.Equal(t, []string{"prompt | Delegate", "agent | One", "  command | make One", "agent | Two", "  command | make Two"}, outline(s.turns(t)[0].Steps))
}

func TestSubagentsNestAndHousekeepingIsHidden(t *testing.T) {
	t.Parallel()
	s := newScript()
	outer, inner, compaction := s.beside(), s.beside(), s.beside()
	s.user("Delegate")
	first := s.call("Agent", object{"prompt": "Outer"})
	outer.user("Outer")
	second := outer.call("Agent", object{"prompt": "Inner"})
	inner.user("Inner")
	inner.use("Bash", object{"command": "make"}, "")
	outer.echo(second, "inner", inner.lines)
	outer.result(second, "Made", false)
	s.result(first, "", false)
	compaction.user("Sum it all up")
	compaction.reply("All that was said")
	s.reply("Done")
	dir := t.TempDir()
	for id, sub := range map[string]*script{"outer": outer, "inner": inner, "acompact-1": compaction} {
		write(t, filepath.Join(dir, "s1", "subagents", "agent-"+id+".jsonl"), sub.lines)
	}
	write(t, filepath.Join(dir, "s1.jsonl"), s.lines)
	turns, _ := readFrom(t, New(dir), filepath.Join(dir, "s1.jsonl"), nil)
	assert.Equal(t, []string{"prompt | Delegate", "agent | Outer", "  agent | Inner | Made", "    command | make", "reply | Done"}, outline(turns[0].Steps))
	assert.EqualValues(t, 50, turns[0].Tokens[0].Output)
}

func TestUsageIsSplitByPrice(t *testing.T) {
	t.Parallel()
	s := newScript()
	s.user("Go")
	s.use("WebSearch", object{"query": "tax"}, "")["toolUseResult"] = object{"results": []any{object{}, "text", object{}}}
	s.result(s.call("WebSearch", object{"query": "tax"}), "Failed", true)
	s.respond(object{"type": "text", "text": "Fast"}, nil)["usage"] = object{"output_tokens": 1, "speed": "fast"}
	s.reply("Long")["usage"] = object{
		"input_tokens": 200_000, "cache_creation_input_tokens": 9, "cache_creation": object{"ephemeral_1h_input_tokens": 7}, "speed": "standard",
	}
	turn := s.turns(t)[0]
	at := turn.Start.Truncate(1e9 * 60)
	assert.Equal(t, []entry.Usage{
		{Time: at, Tokens: entry.Tokens{Model: "big", Output: 20}, WebSearches: 2},
		{Time: at, Tokens: entry.Tokens{Model: "big", Input: 200_000, CacheWrite: 9}, CacheWriteHour: 7, ContextOver: 200_000},
		{Time: at, Tokens: entry.Tokens{Model: "big", Output: 1}, Speed: "fast", AtLeast: true},
	}, turn.Usage)
}

func TestResponsesThatShareAnID(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		inputs []int // of two calls, and of a reply if there is one
		want   int64
	}{
		"results between the lines of one": {[]int{5, 5}, 10},
		"the context grows":                {[]int{5, 6}, 20},
		"a reply follows":                  {[]int{5, 5, 5}, 30},
	} {
		s := newScript()
		s.user("Go")
		s.use("Bash", object{"command": "a"}, "")
		s.use("Bash", object{"command": "b"}, "")
		s.reply("Done")
		s.lines = s.lines[:2*len(test.inputs)]
		for i, input := range test.inputs {
			message := s.lines[1+2*i]["message"].(object)
			message["id"], message["usage"].(object)["input_tokens"] = "proxy", input
		}
		assert.Equal(t, test.want, s.turns(t)[0].Tokens[0].Output, name)
	}
}

func TestBadInputIsCutWithAMark(t *testing.T) {
	t.Parallel()
	s := newScript()
	s.user("Go")
	s.use("Bash", object{"command": "cat a.bin"}, strings.Repeat("\x00\x01\xff", 999))
	s.use("Bash", object{"command": "yes"}, "first"+strings.Repeat("y\n", jsonl.MaxString/2)+"last")
	s.use("Write", object{"file_path": "gen.go", "content": strings.Repeat("line\n", 100_000)}, "File created")
	for range 5000 {
		s.use("Bash", object{"command": "make"}, strings.Repeat("x", 5000))
	}
	path := filepath.Join(t.TempDir(), "s1.jsonl")
	write(t, path, s.lines)
	turns, _ := readFrom(t, New(t.TempDir()), path, nil)
	steps := turns[0].Steps
	require.Len(t, steps, 5004)
	assert.Contains(t, steps[1].Output, "not text")
	assert.Regexp(t, `(?s)^first.*bytes cut.*last$`, steps[2].Output)
	assert.Len(t, turns[0].Edits[0].Added, 100_000)
	held := 0
	for i, step := range steps {
		held += len(step.Output) + len(step.Diff)
		if slices.Contains([]int{1, 2, 3, 5003}, i) {
			assert.Equal(t, entry.Cut, step.Flaw, i)
		}
	}
	assert.Less(t, held, 22<<20)
}
