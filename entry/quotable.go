package entry

import (
	"slices"
	"strings"
)

// quotable reports whether text stays harmless as Markdown inside a quote: no
// HTML, image, link, definition, formula or diagram. Such syntax is
// let through only where every renderer is sure to take it for code.
func quotable(text string) bool {
	if strings.TrimSpace(text) == "" || hasHidden(text) {
		return false
	}
	return inert(text) || inertOutsideCode(text)
}

// inert reports whether s is harmless even if none of it is read as code.
func inert(s string) bool {
	dollars := 0
	for i := range len(s) - 1 {
		next := s[i+1]
		active := false
		switch s[i] {
		case '<':
			active = isLetter(next) || next == '/' || next == '!' || next == '?'
		case ']': // a link or image; a definition, which would leak out of the quote
			active = next == '(' || next == ':'
		case '[': // a footnote, a wiki link, an alert, a table of contents
			active = next == '^' || next == '[' || next == '!' || strings.HasPrefix(s[i:], "[TOC]")
		case '\\': // a formula
			active = next == '(' || next == '['
		case '$':
			dollars++
			active = dollars > 1
		case '&':
			active = startsEntity(s[i:])
		case ':':
			active = strings.HasPrefix(s[i:], "::include") || makesLink(s, i)
		case '.':
			active = makesLink(s, i)
		case '@': // a mention of a file, such as "@main.go", needs no fence
			active = makesLink(s, i) && s[i-1] != ' ' && s[i-1] != '\n'
		case '`', '~':
			active = (i == 0 || s[i-1] != s[i]) && opensDiagram(s[i:])
		}
		if active {
			return false
		}
	}
	return dollars == 0 || !strings.HasSuffix(s, "$")
}

// opensDiagram reports whether s starts like a fence that a host might draw
// instead of showing. Hosts keep adding such kinds, so the safe ones are listed.
func opensDiagram(s string) bool {
	run := leadingRun(s, s[0])
	if run < 3 {
		return false
	}
	info, _, _ := strings.Cut(s[run:], "\n")
	switch strings.ToLower(strings.TrimSpace(info)) {
	case "", "asm", "bash", "bat", "c", "c#", "c++", "clojure", "cmake", "cmd", "conf", "console", "cpp", "cs",
		"csharp", "css", "dart", "diff", "docker", "dockerfile", "elixir", "env", "erlang", "fish", "gitignore",
		"go", "golang", "gradle", "graphql", "groovy", "haskell", "hcl", "html", "http", "ini", "java",
		"javascript", "js", "json", "json5", "jsonc", "jsonl", "jsx", "julia", "kotlin", "kt", "log", "lua", "make",
		"makefile", "markdown", "md", "nginx", "nix", "objc", "ocaml", "patch", "perl", "php", "plaintext",
		"powershell", "properties", "proto", "protobuf", "ps1", "py", "python", "r", "rb", "rs", "ruby", "rust",
		"scala", "scss", "sh", "shell", "sql", "svelte", "swift", "terraform", "text", "toml", "ts", "tsx", "txt",
		"typescript", "vim", "vue", "xml", "yaml", "yml", "zig", "zsh":
		return false
	}
	return true
}

// inertOutsideCode reports whether text is inert but for its code blocks and
// spans, and leaves no doubt about where those begin and end.
func inertOutsideCode(text string) bool {
	fence, indent := "", ""
	for line := range strings.SplitSeq(text, "\n") {
		bare := strings.TrimLeft(line, " \t")
		switch {
		case bare == "":
		case fence != "" && line == indent+fence:
			fence = ""
		case fence != "":
			// Less indentation could end a list item, and the block with it.
			if !strings.HasPrefix(line, indent) || strings.HasPrefix(bare, fence) {
				return false
			}
		case strings.HasPrefix(bare, "```"):
			fence, indent = bare[:leadingRun(bare, '`')], line[:len(line)-len(bare)]
			if len(indent) > 3 || strings.Contains(indent, "\t") || opensDiagram(bare) {
				return false
			}
		case strings.Contains(line, "```") || strings.Contains(line, "~~~") || !inertOutsideSpans(line):
			return false
		}
	}
	return true
}

func inertOutsideSpans(line string) bool {
	wholly := inert(line)
	for rest := line; ; {
		start := strings.IndexByte(rest, '`')
		if start < 0 {
			return inert(rest) && !strings.Contains(rest, "$")
		}
		prose := rest[:start]
		code, after, closed := splitSpan(rest[start:])
		if !closed || !inert(prose) || strings.Contains(prose, "$") || mayTakeBacktick(prose) {
			return false
		}
		// In a table, a pipe ends the span with the cell.
		if strings.Contains(code, "|") && !wholly {
			return false
		}
		rest = after
	}
}

// mayTakeBacktick reports whether a backtick after prose could be escaped, or
// become part of a bare URL or e-mail address.
func mayTakeBacktick(prose string) bool {
	word := prose[strings.LastIndexByte(prose, ' ')+1:]
	return slices.ContainsFunc([]byte(word), func(c byte) bool { return isAlnumOr(c, `\`) })
}
