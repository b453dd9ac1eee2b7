package cursor

import (
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// An agent that moves to another workspace ends its transcript, and goes on in a copy that has a new id.

// mayHaveMoved also takes a look at the tool for its call, which the old transcript may lack.
func (c *chat) mayHaveMoved() bool {
	moves := func(b *block) bool { return strings.Contains(b.tool+b.input.Get("toolName").Text(), "move_agent_to_") }
	return slices.ContainsFunc(c.exchanges, func(e *exchange) bool { return slices.ContainsFunc(e.blocks, moves) })
}

// originOf returns the chat that another is the copy of, or nil.
func (r *reader) originOf(path string, c *chat) (origin *chat) {
	if !c.mayHaveMoved() {
		return nil
	}
	files, _ := r.List(time.Time{}) // without its origin, a copy is a chat like any other
	for _, file := range files {
		if projectFolder(file.Path) == projectFolder(path) || file.Size >= c.size || r.Main(file.Path) != file.Path {
			continue
		}
		if transcript.Hash(transcript.Text(jsonl.At(file.Path, 0).Get("message").Get("content"))) != c.exchanges[0].line {
			continue
		}
		other, err := readChat(file.Path)
		if err == nil && other.mayHaveMoved() && c.beginsWith(other) && (origin == nil || other.size > origin.size) {
			origin = other
		}
	}
	return origin
}

func (c *chat) beginsWith(other *chat) bool {
	start := c.exchanges[:min(len(c.exchanges), len(other.exchanges))]
	return other.session != c.session && slices.EqualFunc(start, other.exchanges, func(a, b *exchange) bool { return a.line == b.line })
}
