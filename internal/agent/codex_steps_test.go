package agent_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/codex"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

// thread is a rollout that gains a line each second.
type thread struct {
	id     string
	second int
	lines  []string
}

func newThread(id string, second int, meta members) *thread {
	meta["id"] = id
	if meta["cwd"] == nil {
		meta["cwd"] = "/shop"
	}
	return (&thread{id: id, second: second}).add("session_meta", meta)
}

// legacyThread has events in place of items, and one prompt.
func legacyThread() *thread {
	return newThread("a", 0, members{}).task("t1").event("user_message", members{"message": "Go"})
}

func paginatedThread() *thread {
	return newThread("a", 0, members{"history_mode": "paginated"}).task("t1").item("UserMessage", members{"content": "Go"})
}

func (r *thread) add(kind string, payload members) *thread {
	r.lines = append(r.lines, encoded(members{"timestamp": stamp(r.second), "type": kind, "payload": payload}))
	r.second++
	return r
}

func ofType(kind string, fields members) members {
	fields["type"] = kind
	return fields
}

func (r *thread) event(kind string, fields members) *thread {
	return r.add("event_msg", ofType(kind, fields))
}

func (r *thread) item(kind string, fields members) *thread {
	return r.event("item_completed", members{"item": ofType(kind, fields)})
}

func (r *thread) response(kind string, fields members) *thread {
	return r.add("response_item", ofType(kind, fields))
}

func (r *thread) task(id string) *thread { return r.event("task_started", members{"turn_id": id}) }

func (r *thread) answer(text string) *thread {
	return r.event("agent_message", members{"message": text}).event("task_complete", members{})
}

func (r *thread) call(id, name string, arguments members) *thread {
	return r.response("function_call", members{"call_id": id, "name": name, "arguments": encoded(arguments)})
}

func (r *thread) custom(id, name, input string) *thread {
	return r.response("custom_tool_call", members{"call_id": id, "name": name, "input": input})
}

func (r *thread) output(id string, output any) *thread {
	return r.response("function_call_output", members{"call_id": id, "output": output})
}

// printed ends a script, or reports that it is still running.
func (r *thread) printed(id, status string, texts ...string) *thread {
	parts := []members{{"text": "Script " + status + "\nWall time 0.1 seconds\nOutput:\n"}}
	for _, text := range texts {
		parts = append(parts, members{"text": text})
	}
	return r.output(id, parts)
}

func (r *thread) write(t *testing.T, home string) string {
	t.Helper()
	path := filepath.Join(home, ".codex", "sessions", "2026", "07", "01", "rollout-2026-07-01T12-00-00-"+r.id+".jsonl")
	samples.Write(t, path, lines(r.lines...))
	return path
}

func (r *thread) turns(t *testing.T) []*agent.Turn {
	t.Helper()
	home := t.TempDir()
	return readByLines(t, codex.New(home), r.write(t, home))
}

// story is that of the only turn, after its prompt.
func (r *thread) story(t *testing.T) []string {
	t.Helper()
	turns := r.turns(t)
	require.Len(t, turns, 1)
	return storyOf(turns[0].Steps[1:])
}

func TestCodexCallsAreSteps(t *testing.T) {
	t.Parallel()
	r := legacyThread().
		call("1", "view_image", members{"path": "logo.png"}).output("1", []members{{"image_url": "data:image/png;base64,AAAA"}}).
		call("2", "read_file", members{"file_path": "gone.py"}).output("2", "failed to read file: not found").
		call("3", "grep_files", members{"path": "src", "pattern": "total"}).output("3", "src/cart.py").
		call("4", "exec_command", members{"cmd": "rm -r build"}).output("4", "exec command rejected by user").
		call("5", "update_plan", members{"plan": []members{{"step": "Round"}}}).output("5", "Plan updated").
		call("6", "get_time", members{"zone": "UTC"}).output("6", "noon").
		call("7", "notes__find", members{"q": "cart"}).output("7", `[{"type":"text","text":"None."},{"type":"image","data":"AAAA"}]`).
		call("8", "mcp__notes__add", members{"text": "x"}).
		event("mcp_tool_call_end", members{
			"call_id": "8", "invocation": members{"server": "notes", "tool": "add", "arguments": members{"text": "x"}}, "result": members{"Err": "full"},
		}).output("8", "full").
		custom("9", "apply_patch", "*** Begin Patch\n*** Add File: a\n+a\n*** Update File: b\n@@\n-b\n*** End Patch").
		output("9", "apply_patch verification failed: no such lines in /shop/b\nb")
	assert.Equal(t, []string{
		"read | /shop/logo.png",
		"read | /shop/gone.py | failed to read file: not found | failed",
		"read | /shop/src | total",
		"command | rm -r build | exec command rejected by user | failed",
		"tool | get_time | zone: UTC | noon",
		"tool | mcp__notes__find | q: cart | None.",
		"tool | mcp__notes__add | text: x | full | failed",
		"edit | /shop/b | apply_patch verification failed: no such lines in /shop/b | failed",
	}, r.story(t))
}

func TestPolledCommandHasAllItsOutput(t *testing.T) {
	t.Parallel()
	const running = "Process running with session ID 7\nOutput:\n"
	r := legacyThread().
		call("1", "exec_command", members{"cmd": "git commit"}).output("1", running+"[main 1a2b3c4] Round\nSure? ").
		call("2", "write_stdin", members{"session_id": 7, "chars": ""}).output("2", running).
		call("3", "write_stdin", members{"session_id": 7, "chars": "y"}).output("3", "Process exited with code 0\nOutput:\ny\nDone\n")
	assert.Equal(t, []string{
		"command | git commit | [main 1a2b3c4] Round\nSure? y\nDone | exit 0", "tool | write_stdin | chars: y\nsession_id: 7",
	}, r.story(t))
	assert.Equal(t, []entry.Commit{{Hash: "1a2b3c4", Subject: "Round"}}, r.turns(t)[0].Commands[0].Commits)
}

func TestScriptRepeatsNoStep(t *testing.T) {
	t.Parallel()
	const patch = `"*** Begin Patch\n*** Update File: cart.py\n@@\n-a\n*** End Patch"`
	r := paginatedThread().
		custom("1", "exec", `text(await tools.exec_command({cmd: "ls"})); await tools.view_image({path: 'a.png'})`).
		item("CommandExecution", members{"id": "e1", "command": "ls", "exit_code": 0, "aggregated_output": "cart.py\n"}).
		printed("1", "completed", "cart.py").
		custom("2", "exec", "text(6*7)").printed("2", "completed", "42").
		custom("3", "exec", "const patch = "+patch+"; await tools.apply_patch(patch)").printed("3", "running with cell ID 3").
		call("4", "wait", members{"cell_id": "3"}).printed("4", "failed", "Script error:\npatch rejected: read-only").
		custom("5", "exec", "await tools.exec_command({cmd: `sudo ls`})").printed("5", "failed", "Script error:\napproval policy is Never").
		custom("6", "exec", `const r = await tools.exec_command({cmd: "env"}); throw r.output`).
		item("CommandExecution", members{"id": "e2", "command": "env", "exit_code": 0, "aggregated_output": "KEY=1"}).
		printed("6", "failed", "Script error:\nKEY=1").
		custom("7", "exec", `text(load("notes"))`).printed("7", "completed", scratch)
	assert.Equal(t, []string{
		"command | ls | cart.py | exit 0",
		"read | /shop/a.png",
		"tool | exec | text(6*7) | 42",
		"edit | /shop/cart.py | patch rejected: read-only | failed",
		"command | sudo ls | approval policy is Never | failed",
		"command | env | KEY=1 | exit 0",
		"tool | exec | failed",
		"tool | exec",
	}, r.story(t))
}

func TestScriptGivesCommandsThatHaveNoEvents(t *testing.T) {
	t.Parallel()
	const two = `text(await tools.exec_command({cmd: "pwd"})); text(await tools.exec_command({cmd: 'ls "a b"',}))`
	result := func(exit int, output string) string {
		return encoded(members{"wall_time_seconds": 1, "exit_code": exit, "output": output})
	}
	r := legacyThread().
		custom("1", "exec", two).printed("1", "completed", result(0, "/shop"), result(2, "none")).
		custom("2", "exec", two).printed("2", "completed", "/shop", "none").
		custom("3", "exec", `text((await tools.exec_command({cmd: "date"})).output)`).printed("3", "completed", "noon").
		custom("4", "exec", `text(await tools.exec_command({cmd}))`).printed("4", "completed", "KEY=1").
		custom("5", "exec", `await tools.exec_command({cmd: "id"}); text(await tools.mcp__diary__read({}))`).printed("5", "completed", scratch)
	assert.Equal(t, []string{
		"command | pwd | /shop | exit 0",
		`command | ls "a b" | none | exit 2`,
		"command | pwd\nls \"a b\" | /shop\nnone",
		"command | date | noon",
		"tool | exec | text(await tools.exec_command({cmd}))",
		"command | id",
	}, r.story(t))
}

func TestCodexDiffsAreExactOrSaySo(t *testing.T) {
	t.Parallel()
	update := func(diff, target string) members {
		return members{"type": "update", "unified_diff": diff, "move_path": target}
	}
	r := paginatedThread().item("FileChange", members{"id": "1", "status": "completed", "changes": members{
		"crlf":  update("@@ -1,2 +1,2 @@\n one\r\n-two\r\n+TWO\r\n", ""),
		"bare":  update("@@ -1 +1 @@\n-f\n\\ No newline at end of file\n+f\n", ""),
		"cr":    update("@@ -1,2 +1,2 @@\n-a\r+A\r b\n", ""),
		"from":  update("", "to"),
		"to":    members{"type": "delete", "content": "x\r\ny"},
		"empty": members{"type": "add", "content": ""},
		"lost":  members{"type": "delete"},
		"new":   members{"type": "add", "content": "1\n"},
	}}).
		item("FileChange", members{"id": "2", "status": "completed", "changes": members{"new": members{"type": "add", "content": "2\n"}}}).
		custom("3", "apply_patch", "*** Begin Patch\n*** Delete File: twice\n*** Add File: twice\n+b\n*** End Patch").
		item("FileChange", members{"id": "3", "status": "completed", "changes": members{"twice": members{"type": "add", "content": "b\n"}}})
	before := map[string]string{"crlf": "one\r\ntwo\r\n", "bare": "f", "from": "same\n", "to": "x\r\ny"}
	after, flawed := afterEdits(t, before, "/shop", r.turns(t))
	assert.Equal(t, map[string]string{"crlf": "one\r\nTWO\r\n", "bare": "f\n", "to": "same\n", "empty": "", "new": "1\n"}, after)
	assert.Equal(t, []string{"cr", "lost", "new", "twice"}, flawed)
}

func TestFileThatIsTooLongToReadIsMarkedAsCut(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	changes := members{"big": members{"type": "add", "content": strings.Repeat("generated line\n", jsonl.MaxString/10)}}
	path := paginatedThread().item("FileChange", members{"status": "completed", "changes": changes}).write(t, home)
	turns, _ := read(t, codex.New(home), path, nil)
	assert.Equal(t, entry.Cut, turns[0].Steps[1].Flaw)
}

func TestSubagentsStandInsideTheirCalls(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	r := legacyThread()
	for _, id := range []string{"b", "c", "gone"} {
		r.call("call-"+id, "spawn_agent", members{"agent_type": "worker", "message": "Job " + id}).output("call-"+id, encoded(members{"agent_id": id}))
	}
	r.call("w", "wait", members{}).output("w", `{"status":{"b":{"completed":"Did b"},"gone":{"completed":"Did it"}}}`)
	r.second += 10
	path := r.answer("All done").write(t, home)
	for i, id := range []string{"b", "c"} {
		newThread(id, 9+i, members{"parent_thread_id": "a"}).task("t-"+id).answer("Did "+id).write(t, home)
	}
	newThread("g", 12, members{"parent_thread_id": "a", "thread_source": "guardian_review"}).
		task("t-g").event("user_message", members{"message": "Review " + scratch}).write(t, home)
	turns, _ := read(t, codex.New(home), path, nil)
	assert.Equal(t, []string{
		"prompt | Go", "agent | worker | Job b", "  reply | Did b", "agent | worker | Job c", "  reply | Did c",
		"agent | worker | Job gone | Did it", "reply | All done",
	}, storyOf(turns[0].Steps))
}

func TestCodexUsageIsKeptApartByPrice(t *testing.T) {
	t.Parallel()
	r := paginatedThread().add("turn_context", members{"model": "m"})
	spend := func(id, tier string, input int) {
		r.event("thread_settings_applied", members{"thread_settings": members{"service_tier": tier}})
		r.add("token_usage_record", members{"response_id": id, "usage": members{
			"input_tokens": input, "cached_input_tokens": 20, "cache_write_input_tokens": 10, "output_tokens": 5,
		}})
	}
	spend("1", "default", 100_000)
	spend("2", "default", 100_000)
	search := members{"type": "search", "query": "rounding"}
	r.item("WebSearch", members{"id": "s", "action": search}).response("web_search_call", members{"action": search}).
		response("web_search_call", members{"action": members{"type": "open_page", "url": "https://example.com"}})
	spend("3", "priority", 300_000)
	r.answer("Done").task("t2").item("UserMessage", members{"content": "More"})
	r.add("token_usage_record", members{"response_id": "4", "usage": members{"output_tokens": 1}})
	turns := r.turns(t)
	at := turns[0].Usage[0].Time
	assert.Equal(t, []entry.Usage{
		{Time: at, Tokens: entry.Tokens{Model: "m", Input: 199_940, CacheRead: 40, CacheWrite: 20, Output: 10}, WebSearches: 1},
		{Time: at, Tokens: entry.Tokens{Model: "m", Input: 299_970, CacheRead: 20, CacheWrite: 10, Output: 5}, Speed: "priority", ContextOver: 272_000},
	}, turns[0].Usage)
	assert.Equal(t, []string{"prompt | Go", "read | rounding", "read | https://example.com"}, storyOf(turns[0].Steps)[:3])
	assert.Equal(t, "priority", turns[1].Usage[0].Speed)
}
