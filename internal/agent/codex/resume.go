package codex

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// originator is the name of the program that began a rollout.
const originator = "git-diary"

// opens is false for an archived rollout, which Codex does not resume.
func opens(rollout, _ string) bool { return filepath.Base(filepath.Dir(rollout)) != archived }

// rebuild writes each text twice: as an item for the model, and as an event for the terminal.
func rebuild(home string, c *agent.Conversation) (string, []agent.NewFile) {
	// The id is of version 7, as Codex's own, which it orders by their times.
	clock := fmt.Sprintf("%012x", c.Now.UnixMilli())
	thread := clock[:8] + "-" + clock[8:] + "-7" + agent.NewUUID()[15:]
	lines := []agent.Object{{"timestamp": c.TimeOf(0), "type": "session_meta", "payload": agent.Object{
		"id": thread, "timestamp": c.TimeOf(0), "cwd": c.Dir, "originator": originator, "cli_version": "0.0.0", "source": "cli",
		"model_provider": provider(home), "git": agent.Object{"branch": c.Branch},
	}}}
	var turn string
	for i, m := range c.Messages {
		add := func(kind string, payload agent.Object) {
			lines = append(lines, agent.Object{"timestamp": c.TimeOf(i), "type": kind, "payload": payload})
		}
		say := func(role, form string) {
			add("response_item", agent.Object{"type": "message", "role": role, "content": []agent.Object{{"type": form, "text": m.Text}}})
		}
		switch m.Role {
		case agent.User:
			turn = agent.CopyID()
			add("event_msg", agent.Object{"type": "task_started", "turn_id": turn})
			say("user", "input_text")
			add("event_msg", agent.Object{"type": "user_message", "message": m.Text})
		case agent.Assistant:
			add("event_msg", agent.Object{"type": "agent_message", "message": m.Text})
			say("assistant", "output_text")
		case agent.Shell:
			call := "call_" + strings.ReplaceAll(agent.NewUUID(), "-", "")
			arguments := strings.TrimSpace(string(agent.Lines([]agent.Object{{"cmd": m.Text}})))
			output := fmt.Sprintf("Process exited with code %d\nOutput:\n%s", m.Exit, m.Output)
			add("response_item", agent.Object{"type": "function_call", "call_id": call, "name": "exec_command", "arguments": arguments})
			add("response_item", agent.Object{"type": "function_call_output", "call_id": call, "output": output})
		}
		if i+1 == len(c.Messages) || c.Messages[i+1].Role == agent.User {
			add("event_msg", agent.Object{"type": "task_complete", "turn_id": turn})
		}
	}
	base := prefix + c.Now.Format("2006-01-02T15-04-05") + "-" + thread + ".jsonl"
	path := filepath.Join(userDir(home), active, filepath.FromSlash(c.Now.Format("2006/01/02")), base)
	return thread, []agent.NewFile{{Path: path, Data: agent.Lines(lines)}}
}

// provider names the one that a new thread would get. The terminal UI opens no rollout that names none.
func provider(home string) string {
	type choice struct {
		Provider string `toml:"model_provider"`
	}
	var config struct {
		Provider string `toml:"model_provider"`
		Profile  string
		Profiles map[string]choice
	}
	_, _ = install.ReadTOML(configFile(home), &config) // Codex reports a broken one
	return cmp.Or(config.Profiles[config.Profile].Provider, config.Provider, "openai")
}

// continued returns the session that a rollout was rebuilt or forked from, or "".
func (r *reader) continued(path, session string) string {
	h := r.header(path)
	if h.forkOf == "" {
		from, _ := r.rebuiltFrom(path)
		return from
	}
	// A thread without a turn of its own is in no diary, and a reverted one is its own fork.
	from, wentOn := r.rebuiltFrom(r.locate(r.rootOf(path), h.forkOf, filepath.Base(path)))
	if from != "" && !wentOn || h.forkOf == session || !agent.IsSessionID(h.forkOf) {
		return from
	}
	return h.forkOf
}

// rebuiltFrom returns the session that a rollout was rebuilt from, or "", and whether it has gone on since.
func (r *reader) rebuiltFrom(path string) (from string, wentOn bool) {
	if !r.header(path).rebuilt {
		return "", false
	}
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // the read that asks reports a failure
		payload := line.Get("payload")
		if from == "" && payload.Get("role").Is("user") {
			from = agent.Continued(transcript.Text(payload.Get("content")))
		}
		wentOn = payload.Get("type").Is("task_started") && !agent.IsCopy(payload.Get("turn_id").Text())
		return !wentOn
	})
	return from, wentOn
}
