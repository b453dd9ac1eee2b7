package codex

import (
	"encoding/json"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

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
