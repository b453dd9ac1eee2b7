package codex

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// patched takes the event for a patch that was applied.
func (p *parser) patched(event, changes jsonl.Value, id string) {
	call, _ := p.active(event).Call(id, p.now)
	var edits []agent.Edit
	for path, change := range changes.Members() {
		edit := agent.Edit{Path: transcript.Resolve(p.cwd, path.Text()), Change: entry.Modified}
		switch kind := change.Get("type"); {
		case kind.Is("add"):
			edit.Change, edit.Added = entry.Created, transcript.Lines(change.Get("content").Text())
		case kind.Is("delete"):
			edit.Change, edit.Removed = entry.Deleted, len(transcript.Lines(change.Get("content").Text()))
		default:
			transcript.Patch(&edit, change.Get("unified_diff").Text())
		}
		edits = append(edits, edit)
		if target := change.Get("move_path").Text(); target != "" {
			edits = move(edits, transcript.Resolve(p.cwd, target))
		}
	}
	slices.SortStableFunc(edits, func(a, b agent.Edit) int { return strings.Compare(a.Path, b.Path) })
	call.Edits, call.Command, call.Settled = edits, nil, true
}

// move turns the last edit into a deletion, and a creation with the changed lines.
func move(edits []agent.Edit, target string) []agent.Edit {
	last := &edits[len(edits)-1]
	created := agent.Edit{Path: target, Change: entry.Created, Added: last.Added}
	last.Change, last.Added = entry.Deleted, nil
	return append(edits, created)
}

// isPatch reports whether Codex applies a shell command itself, as a patch.
func isPatch(script string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(script), "\n")
	if _, rest, found := strings.Cut(first, "&& "); found && strings.HasPrefix(first, "cd ") {
		first = rest
	}
	return strings.HasPrefix(first, "apply_patch") && strings.Contains(script, "*** Begin Patch")
}

// patchDir follows the one "cd folder &&" that may come before a patch.
func patchDir(script, dir string) string {
	if rest, found := strings.CutPrefix(strings.TrimSpace(script), "cd "); found {
		folder, _, _ := strings.Cut(rest, "&&")
		return transcript.Resolve(dir, strings.Trim(folder, ` '"`))
	}
	return dir
}

// applyPatch reads the patch itself, for versions that write no event.
func applyPatch(d *transcript.Draft, call *transcript.Call, patch, dir string, result outcome) {
	if text := parseOutput(result.text).text; !strings.HasPrefix(text, "Success.") { // it can be wrapped twice
		d.Fail(text)
		return
	}
	_, patch, _ = strings.Cut(patch, "*** Begin Patch")
	var edits []agent.Edit
	for _, line := range transcript.Lines(patch) {
		verb, path, _ := strings.Cut(line, ": ")
		add := func(change entry.Change) {
			edits = append(edits, agent.Edit{Path: transcript.Resolve(dir, strings.TrimSpace(path)), Change: change})
		}
		switch {
		case verb == "*** Add File":
			add(entry.Created)
		case verb == "*** Update File":
			add(entry.Modified)
		case verb == "*** Delete File":
			add(entry.Deleted)
		case len(edits) == 0:
		case verb == "*** Move to":
			edits[len(edits)-1].Change = entry.Deleted
			add(entry.Created)
		default:
			transcript.PatchLine(&edits[len(edits)-1], line)
		}
	}
	call.Edits = edits
}

// scriptEnded takes what no event tells about a script in code mode: its plans, and why it failed.
func (p *parser) scriptEnded(d *transcript.Draft, script, output string) {
	failed := strings.HasPrefix(output, "Script failed")
	if failed {
		_, reason, _ := strings.Cut(output, "Script error:\n")
		// Any other reason may quote an MCP call, or come from it.
		if !transcript.HasPrefix(reason, "apply_patch ", "patch rejected", "exec_command ") {
			reason = "Script failed"
		}
		d.Fail(reason)
	}
	if !strings.Contains(script, "update_plan") {
		return
	}
	words := tokenize(script)
	for i := 0; i+3 < len(words); i++ {
		if words[i] != "tools" || words[i+1] != "." {
			continue
		}
		if words[i+2] == "update_plan" && words[i+3] == "(" {
			d.WriteList("update_plan", p.now, literal(words[i+4:]).Get("plan"), "step")
		} else if failed { // it may have stopped at this call
			return
		}
	}
}

// tokenize splits JavaScript into words, signs and strings, the last as JSON. Comments are dropped.
func tokenize(script string) []string {
	var s scanner.Scanner
	s.Init(strings.NewReader(script))
	s.Mode = scanner.ScanIdents | scanner.ScanComments | scanner.SkipComments
	s.Error = func(*scanner.Scanner, string) {}
	var words []string
	for token := s.Scan(); token != scanner.EOF; token = s.Scan() {
		if token == '"' || token == '\'' || token == '`' {
			words = append(words, scanString(&s, token))
		} else {
			words = append(words, s.TokenText())
		}
	}
	return words
}

// scanString reads the rest of a string. A template that computes something is no literal.
func scanString(s *scanner.Scanner, quote rune) string {
	text, computed := []byte{'"'}, false
	for c := s.Next(); c != quote && c != scanner.EOF; c = s.Next() {
		computed = computed || quote == '`' && c == '$' && s.Peek() == '{'
		if c == '\\' {
			c = s.Next()
			if strings.ContainsRune("bfnrtu", c) {
				text = append(text, '\\', byte(c))
				continue
			}
		}
		escaped, _ := json.Marshal(string(c)) // a string always encodes
		text = append(text, escaped[1:len(escaped)-1]...)
	}
	if computed {
		return "`"
	}
	return string(text) + `"`
}

// literal reads the object that the words begin with, if it is spelled out whole.
func literal(words []string) jsonl.Value {
	var text []byte
	for i, word := range words[:max(0, len(words)-1)] {
		switch next := words[i+1]; {
		case word == "," && (next == "}" || next == "]" || next == ")"):
		case next == ":" && word[0] != '"':
			text = strconv.AppendQuote(text, word)
		default:
			text = append(text, word...)
		}
		if words[i+1] == ")" {
			break
		}
	}
	if !json.Valid(text) {
		return jsonl.Value{}
	}
	return jsonl.Parse(text)
}
