package capture

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
)

const (
	payloadDeadline = time.Second // some clients never close the hook's input
	maxPayload      = 64 << 20
)

// Agents are the names of the coding agents that can be recorded.
var Agents = []string{"claude", "codex", "gemini"}

// Plugin stands for Claude Code or Codex, which share one plugin.
const Plugin = "plugin"

// Event is what a hook was told.
type Event struct {
	Agent      string `json:"-"`
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Source     string `json:"source"`  // why a session starts
	Trigger    string `json:"trigger"` // why it is compacted
	LastReply  string `json:"last_assistant_message"`
	Cursor     string `json:"cursor_version"`

	commit string // of the git hook
}

// ReadEvent reads one payload. It returns nil if there is nothing to record,
// with an error only if the hook itself is set up wrongly.
func ReadEvent(ctx context.Context, agent string, stdin io.Reader) (*Event, error) {
	if agent == gitAgent {
		return commitEvent(ctx)
	}
	if !slices.Contains(Agents, agent) && agent != Plugin {
		return nil, fmt.Errorf("a hook names the agent %q, not claude, codex, gemini or git: run `git diary install`", agent)
	}
	events := make(chan *Event, 1)
	go func() {
		event := &Event{Agent: agent}
		payload := transform.NewReader(io.LimitReader(stdin, maxPayload), textunicode.BOMOverride(transform.Nop))
		_ = json.NewDecoder(payload).Decode(event) // a field of another type spoils no other
		events <- event
	}()
	select {
	case event := <-events:
		// Cursor runs Claude Code's hooks, but keeps no transcript of that kind.
		if event.Cursor != "" || event.Transcript == "" && event.Session == "" {
			return nil, nil
		}
		if agent == Plugin {
			// Claude Code always names a transcript, even one that it does not keep.
			if event.Agent = "claude"; event.Transcript == "" || strings.HasPrefix(filepath.Base(event.Transcript), "rollout-") {
				event.Agent = "codex"
			}
		}
		if event.Transcript != "" {
			event.Transcript, _ = filepath.Abs(event.Transcript) // without a working folder it is found by its session
		}
		return event, nil
	case <-time.After(payloadDeadline):
		return nil, nil
	}
}

// phase says where in a turn the event falls. A payload that names no event is a turn's end.
func (e *Event) phase() phase {
	switch e.Name {
	case "SessionStart":
		if e.Source == "compact" {
			return during
		}
		return opening
	case "UserPromptSubmit", "BeforeAgent":
		return beginning
	case "", "Stop", "StopFailure", "AfterAgent", "Interrupt":
		return ending
	case "SessionEnd":
		return closing
	}
	return during
}

// Spool leaves the event's job. It returns the request for [TakeBaseline], if a turn is beginning.
func (e *Event) Spool(paths config.Paths) (baseline string, err error) {
	now, skip := time.Now(), diary.SwitchedOff()
	j := job{Agent: e.Agent, Session: e.Session, Path: e.Transcript, Commit: e.commit, Time: now}
	if e.Agent == gitAgent {
		if !skip {
			err = j.save(paths)
		}
		return "", err
	}
	m := mark{phase: e.phase(), skip: skip, time: now}
	if info, err := os.Stat(e.Transcript); err == nil {
		m.size = info.Size()
	} else if m.phase.ends() {
		m.size = unknownSize
	}
	key := transcriptKey(e.Agent, e.Transcript, e.Session)
	if m.phase != during || skip {
		// A skip that cannot be noted must not be followed by a job.
		if err = m.append(paths, key); err != nil && skip {
			return "", err
		}
	}
	j.Ended, j.Skip = m.phase.ends(), skip
	if m.phase == ending && e.Name != "Interrupt" && e.Name != "StopFailure" && !skip {
		j.Stopped, j.Reply = true, letters(e.LastReply)
	}
	if m.phase == beginning && !skip && e.Cwd != "" {
		baseline = baselineRequest(key, now, e.Cwd)
	}
	return baseline, errors.Join(err, j.save(paths))
}

// letters measures a reply in a way that joining its blocks does not change.
func letters(text string) (n int) {
	for _, r := range strings.ToValidUTF8(text, "") {
		if !unicode.IsSpace(r) && r != unicode.ReplacementChar {
			n++
		}
	}
	return n
}
