package codex

import (
	"strconv"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// isCopy reports whether a line is one of the parent's, which a fork or a subagent
// begins with, or of a session that Codex has imported or git-diary has rebuilt.
func (p *parser) isCopy(line, payload jsonl.Value) bool {
	if payload.Get("type").Is("task_started") {
		turn := payload.Get("turn_id")
		p.State.Imported = transcript.StartsWith(turn, "external-import-turn-") || agent.IsCopy(turn.Text())
	}
	if p.State.Imported {
		return true
	}
	if p.header.ownFrom > 0 {
		return line.Get("ordinal").Int() < p.header.ownFrom
	}
	if line.Get("type").Is("session_meta") && !payload.Get("id").Is(p.header.thread) && p.Line.At > 0 && !p.Begun() {
		p.State.Copied = p.now.UnixMilli()
	}
	if p.State.Copied == 0 {
		return false
	}
	// Copies get new times, all in one burst. A turn's id holds its true time.
	const pause = 500 // milliseconds
	paused := p.now.UnixMilli()-p.State.Copied > pause
	own := paused && payload.Get("type").Is("user_message")
	if payload.Get("type").Is("task_started") {
		began, known := timeOf(payload.Get("turn_id").Text())
		own = known && !began.Before(p.header.created) || !known && paused
	}
	switch {
	case own:
		p.State.Copied = 0
	case !payload.Get("role").Is("user"): // these come just before the prompt's event
		p.State.Copied = p.now.UnixMilli()
	}
	return !own
}

// timeOf reads the time in a version 7 UUID.
func timeOf(id string) (time.Time, bool) {
	if len(id) != 36 || id[14] != '7' {
		return time.Time{}, false
	}
	milliseconds, err := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return time.UnixMilli(milliseconds), err == nil
}
