package codex

import (
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// parseBare takes a line of a rollout from before September 2025. It has no
// events, tokens or times, so its turns are dated a millisecond apart, from the session's start.
func (p *parser) parseBare(item jsonl.Value) {
	p.now = p.header.created.Add(time.Duration(p.State.Prompts) * time.Millisecond)
	if !item.Get("type").Is("message") {
		p.responseItem(item)
		return
	}
	switch text := transcript.Text(item.Get("content")); {
	case item.Get("role").Is("assistant"):
		p.reply(item, text, jsonl.Value{})
	case strings.HasPrefix(text, "<environment_context>"):
		p.State.Context = p.Line.At
		p.cwd = cwdIn(text)
	case item.Get("role").Is("user"):
		p.prompt(item, text)
	}
}

// cwdIn finds the working folder in an environment's description.
func cwdIn(environment string) string {
	if dir, found := transcript.Inside(environment, "cwd"); found {
		return dir
	}
	_, rest, _ := strings.Cut(environment, "Current working directory: ")
	dir, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(dir)
}
