package copilot

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// shell is a command whose output a later call may read on.
type shell struct {
	transcript.Process
	of   *transcript.Draft
	last string // the latest piece, which the next may repeat
}

func (p *parser) ran(d *transcript.Draft, call *transcript.Call, data jsonl.Value, text string) {
	call.Settled, call.Input = true, jsonl.Value{}
	s := &shell{Process: transcript.Process{Command: call.Command}, of: d}
	if id := s.read(data, text); id != "" {
		if p.shells == nil {
			p.shells = map[string]*shell{}
		}
		p.shells[id] = s
	}
}

// ranOn adds only to a command of the same turn, since an earlier one may lie before the cursor.
func (p *parser) ranOn(d *transcript.Draft, id string, data jsonl.Value, text string) {
	if s := p.shells[id]; s != nil && s.of == d && s.read(data, text) == "" {
		delete(p.shells, id)
	}
}

// read takes a result, and returns the shell's id if the command goes on.
func (s *shell) read(data jsonl.Value, text string) (running string) {
	output, remark := cutRemark(text)
	var exit *int
	if _, code, found := strings.Cut(remark, "with exit code "); found {
		if number, err := strconv.Atoi(code); err == nil {
			exit = &number
		}
	}
	if code := data.Get("shellExecution").Get("exitCode"); code.Exists() {
		exit = new(int(code.Int()))
	}
	s.Command.End = s.of.End
	piece, repeats := strings.CutPrefix(output, s.last)
	if !repeats {
		piece = "\n" + piece
	}
	s.of.Printed(&s.Process, exit, piece)
	s.last = cmp.Or(output, s.last)
	if strings.HasPrefix(output, "Output too large to read at once") {
		s.Command.Flaw = entry.Cut
	}
	if exit != nil {
		return ""
	}
	_, id, _ := strings.Cut(remark, "shellId: ")
	id, _, _ = strings.Cut(id, " ")
	return id
}

// cutRemark splits off the last line, in which Copilot says how a command stands.
func cutRemark(text string) (output, remark string) {
	text = strings.TrimRight(text, "\r\n")
	start := strings.LastIndexByte(text, '\n') + 1
	if last := text[start:]; strings.HasSuffix(last, ">") && transcript.HasPrefix(last, "<shellId: ", "<command ", "<exited with ") {
		return strings.TrimRight(text[:start], "\r\n"), last[1 : len(last)-1]
	}
	return text, ""
}
