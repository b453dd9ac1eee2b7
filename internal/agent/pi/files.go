package pi

import (
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// maxFiles bounds the cursor.
const maxFiles = 100

func hashOf(path string) uint32 { return uint32(transcript.Hash(path)) }

func (p *parser) recall(path string) {
	hash := hashOf(path)
	files := slices.DeleteFunc(slices.Clone(p.State.Files), func(known uint32) bool { return known == hash })
	p.State.Files = append(files[max(0, len(files)+1-maxFiles):], hash)
}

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
	if slices.Contains(p.State.Files, hashOf(path)) {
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
