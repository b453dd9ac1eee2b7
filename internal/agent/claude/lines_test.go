package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

type object = map[string]any

// script makes the lines of transcripts, a second apart.
type script struct {
	lines []object
	clock *int
}

func newScript() *script { return &script{clock: new(0)} }

// beside returns the script of another transcript of the same session.
func (s *script) beside() *script { return &script{clock: s.clock} }

func (s *script) add(kind string, line object) object {
	*s.clock++
	line["type"], line["uuid"], line["sessionId"], line["cwd"] = kind, fmt.Sprint("u", *s.clock), "s1", "/shop"
	line["timestamp"] = time.Date(2026, 7, 1, 12, 0, *s.clock, 0, time.UTC)
	s.lines = append(s.lines, line)
	return line
}

func (s *script) user(content any) object {
	return s.add("user", object{"message": object{"content": content}})
}

// respond returns the line's message.
func (s *script) respond(block object, stop any) object {
	message := object{"id": fmt.Sprint("m", *s.clock), "model": "big", "content": []any{block}, "stop_reason": stop, "usage": object{"output_tokens": 10}}
	s.add("assistant", object{"message": message})
	return message
}

func (s *script) reply(text string) object {
	return s.respond(object{"type": "text", "text": text}, "end_turn")
}

func (s *script) call(tool string, input object) (id string) {
	id = fmt.Sprint("t", *s.clock)
	s.respond(object{"type": "tool_use", "id": id, "name": tool, "input": input}, "tool_use")
	return id
}

func (s *script) result(id, text string, failed bool, beside ...any) object {
	return s.user(append([]any{object{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed}}, beside...))
}

// use makes a call that succeeds, and returns the line of its result.
func (s *script) use(tool string, input object, text string) object {
	return s.result(s.call(tool, input), text, false)
}

func (s *script) queue(operation string, content any) object {
	return s.add("queue-operation", object{"operation": operation, "content": content})
}

func (s *script) attach(prompt string) object {
	attachment := object{"type": "queued_command", "prompt": prompt}
	s.add("attachment", object{"attachment": attachment})
	return attachment
}

// echo reports a subagent's lines as progress.
func (s *script) echo(caller, runner string, lines []object) {
	for _, line := range lines {
		s.add("progress", object{"parentToolUseID": caller, "data": object{"type": "agent_progress", "agentId": runner, "message": line}})
	}
}

func write(t *testing.T, path string, lines []object) {
	t.Helper()
	var text strings.Builder
	for _, line := range lines {
		require.NoError(t, json.NewEncoder(&text).Encode(line))
	}
	samples.Write(t, path, text.String())
}

func readFrom(t *testing.T, reader agent.Reader, path string, cursor agent.Cursor) (turns []*agent.Turn, next agent.Cursor) {
	t.Helper()
	progress, err := reader.Read(path, cursor, func(turn *agent.Turn) error {
		turns = append(turns, turn)
		return nil
	})
	require.NoError(t, err)
	return turns, progress.Cursor
}

// turns reads the script at once, and requires the same of reading it line by line.
func (s *script) turns(t *testing.T) []*agent.Turn {
	t.Helper()
	return s.turnsAt(t, New(t.TempDir()), filepath.Join(t.TempDir(), "s1.jsonl"))
}

func (s *script) turnsAt(t *testing.T, reader agent.Reader, path string) []*agent.Turn {
	t.Helper()
	latest := map[string]*agent.Turn{}
	var cursor agent.Cursor
	for i := range s.lines {
		write(t, path, s.lines[:i+1])
		var grown []*agent.Turn
		grown, cursor = readFrom(t, reader, path, cursor)
		require.NotRegexp(t, `[:\[]"`, string(cursor), "a cursor holds no text")
		for _, turn := range grown {
			if earlier := latest[turn.Key]; earlier != nil && turn.Extent() <= earlier.Extent() {
				require.Equal(t, earlier.Extent(), turn.Extent(), "line %d", i+1)
				require.Equal(t, earlier.Steps, turn.Steps, "line %d adds to the steps but not to the extent", i+1)
			}
			latest[turn.Key] = turn
		}
	}
	again, _ := readFrom(t, reader, path, cursor)
	require.Empty(t, again)
	whole, _ := readFrom(t, reader, path, nil)
	require.Len(t, latest, len(whole))
	for _, turn := range whole {
		require.Equal(t, turn, latest[turn.Key])
	}
	return whole
}

func promptsOf(turns []*agent.Turn) (prompts [][]string) {
	for _, turn := range turns {
		prompts = append(prompts, turn.Prompts)
	}
	return prompts
}

// outline has a line for each step, with all its texts but a diff.
func outline(steps []entry.Step) (lines []string) {
	for _, step := range steps {
		line := string(step.Type)
		for _, text := range []string{step.Name, step.Path, cmp.Or(step.Command, step.Text), step.Answer, step.Input, step.Output, string(step.Flaw)} {
			if text != "" {
				line += " | " + text
			}
		}
		if step.Failed {
			line += " | failed"
		}
		lines = append(lines, line)
		for _, inner := range outline(step.Steps) {
			lines = append(lines, "  "+inner)
		}
	}
	return lines
}
