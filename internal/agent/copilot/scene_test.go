package copilot

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

type object = agent.Object

// chat is a transcript that a test makes up, with a line each second.
type chat struct {
	t          *testing.T
	home, path string
	lines      []object
	runner     string // the subagent whose lines come next
}

func timeOf(line int) string {
	return time.Date(2026, 7, 1, 10, 0, line, 0, time.UTC).Format(time.RFC3339)
}

func newChat(t *testing.T) *chat {
	c := &chat{t: t, home: t.TempDir()}
	c.path = eventsPath(userDir(c.home), "one")
	c.add("session.start", object{"sessionId": "one", "startTime": timeOf(0), "context": object{"cwd": "/shop", "branch": "main"}})
	return c
}

func (c *chat) add(kind string, data object) {
	line := object{"type": kind, "data": data, "id": fmt.Sprint("line", len(c.lines)), "timestamp": timeOf(len(c.lines))}
	if c.runner != "" {
		line["agentId"] = c.runner
	}
	c.lines = append(c.lines, line)
}

func (c *chat) ask(text string) { c.add("user.message", object{"content": text}) }
func (c *chat) say(text string) { c.add("assistant.message", object{"content": text}) }

func (c *chat) start(tool string, input any) (id string) {
	id = fmt.Sprint("call", len(c.lines))
	c.add("assistant.message", object{"content": "", "toolRequests": []object{{"toolCallId": id}}})
	c.add("tool.execution_start", object{"toolCallId": id, "toolName": tool, "arguments": input})
	return id
}

func (c *chat) end(id, content, diff string) {
	c.add("tool.execution_complete", object{"toolCallId": id, "success": true, "result": object{"content": content, "detailedContent": diff}})
}

func (c *chat) fail(id, code, message string) {
	c.add("tool.execution_complete", object{"toolCallId": id, "success": false, "error": object{"code": code, "message": message}})
}

func (c *chat) use(tool string, input any, content string) { c.end(c.start(tool, input), content, "") }

func (c *chat) sql(query string) { c.use("sql", object{"query": query}, "") }

// turns reads the transcript line by line as hooks might, and then whole, which must come to the same.
func (c *chat) turns() (whole []*agent.Turn) {
	c.t.Helper()
	var cursor agent.Cursor
	var grown []*agent.Turn
	for count := range c.lines {
		samples.Write(c.t, c.path, string(agent.Lines(c.lines[:count+1])))
		progress, err := New(c.home).Read(c.path, cursor, func(turn *agent.Turn) error {
			if i := slices.IndexFunc(grown, func(old *agent.Turn) bool { return old.Key == turn.Key }); i >= 0 {
				require.GreaterOrEqual(c.t, turn.Extent(), grown[i].Extent())
				grown[i] = turn
			} else {
				grown = append(grown, turn)
			}
			return nil
		})
		require.NoError(c.t, err)
		require.NotRegexp(c.t, `[:\[]"`, string(progress.Cursor))
		cursor = progress.Cursor
	}
	whole = readAll(c.t, c.home, c.path)
	require.Equal(c.t, whole, grown)
	return whole
}

func readAll(t *testing.T, home, path string) (turns []*agent.Turn) {
	t.Helper()
	_, err := New(home).Read(path, nil, func(turn *agent.Turn) error {
		turns = append(turns, turn)
		return nil
	})
	require.NoError(t, err)
	return turns
}

func promptsOf(turns []*agent.Turn) (prompts [][]string) {
	for _, turn := range turns {
		prompts = append(prompts, turn.Prompts)
	}
	return prompts
}

// outline names each step, with those of a subagent in brackets.
func outline(steps []entry.Step) (names []string) {
	for _, step := range steps {
		name := string(step.Type)
		if step.Type == entry.StepTool {
			name = step.Name
		}
		if step.Steps != nil {
			name += fmt.Sprint(outline(step.Steps))
		}
		names = append(names, name)
	}
	return names
}
