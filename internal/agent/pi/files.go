package pi

import (
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

func (p *parser) recall(path string) { p.State.Files = p.State.Files.With(path) }

// recallWrites takes the files that a fork's parent has worked on.
func (p *parser) recallWrites(content jsonl.Value) {
	for _, part := range content.Items() {
		if tool := part.Get("name"); tool.Is("write") || tool.Is("edit") {
			p.recall(transcript.Resolve(p.cwd, part.Get("arguments").Get("path").Text()))
		}
	}
}

// settle takes a written file for an old one if the session has met it, and else for a new one. Git may know better.
func (p *parser) settle(d *transcript.Draft, call *transcript.Call, r transcript.Result) {
	path := transcript.Resolve(d.Cwd, call.Input.Get("path").Text())
	if p.State.Files.Has(path) {
		r.Change = entry.Modified
	}
	tools.Settle(d, call, r)
	if call.Name == "write" && len(call.Edits) > 0 {
		call.Edits[0].Guessed = true
	}
	if isMet := len(call.Edits) > 0 || call.Name == "read" && !r.Failed; isMet {
		p.recall(path)
	}
}
