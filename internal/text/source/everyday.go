package source

import (
	"slices"
	"strings"
)

// kind says how much a line tells of who wrote it.
type kind uint8

const (
	trivial  kind = iota + 1 // punctuation, and the commonest words of programs
	everyday                 // what many write in just this way, such as an import
	particular
)

// Trivial reports whether the line holds only punctuation and the commonest words of programs.
func (l *Line) Trivial() bool { return l.classify() == trivial }

// Everyday reports whether anyone might have written the line: it is trivial, an import, or a stock phrase.
func (l *Line) Everyday() bool { return l.classify() != particular }

func (l *Line) classify() kind {
	if l.kind != 0 {
		return l.kind
	}
	l.kind = trivial
	for word := range strings.FieldsFuncSeq(l.code, func(r rune) bool { return !isWord(r) }) {
		l.kind = max(l.kind, kindOfWord(strings.ToLower(word)))
		if l.kind == particular {
			break
		}
	}
	if l.kind == particular && isImport(strings.TrimSpace(l.code)) {
		l.kind = everyday
	}
	return l.kind
}

func kindOfWord(word string) kind {
	switch word {
	case "if", "then", "else", "elif", "fi", "for", "while", "do", "done", "loop", "begin", "end", "endif", "switch", "case", "esac", "default",
		"try", "catch", "except", "finally", "throw", "raise", "return", "break", "continue", "pass", "import", "const", "var", "func", "function",
		"public", "private", "override", "test", "self", "this", "ok", "err", "error", "exception", "as", "e",
		"nil", "null", "none", "undefined", "true", "false", "0", "1", "div", "span", "p", "li", "ul", "tr", "td", "br":
		return trivial
	case "def", "fn", "class", "static", "void", "int", "string", "let", "mut", "async", "await", "export", "module", "exports", "new", "not", "is", "in",
		"main", "init", "name", "args", "argv", "kwargs", "super", "exit", "sys", "os", "t", "testing", "helper", "parallel", "fatal", "require", "assert",
		"noerror", "defer", "cancel", "close", "f", "mu", "lock", "unlock", "rlock", "runlock", "wg", "wait", "ctx", "context", "background",
		"log", "logger", "logging", "getlogger", "console", "use", "strict", "client", "usr", "bin", "env", "bash", "sh", "python", "python3", "node",
		"set", "eu", "euo", "pipefail", "pragma", "once", "derive", "debug", "clone", "cfg", "mod", "tests", "property", "staticmethod", "classmethod",
		"dataclass", "pytest", "fixture":
		return everyday
	}
	return particular
}

// isImport knows the lines by which languages name their modules. Prose may begin with the same words.
func isImport(code string) bool {
	words := strings.Fields(strings.TrimPrefix(strings.TrimPrefix(code, "pub "), "export "))
	last := words[len(words)-1]
	switch words[0] {
	case "import", "#include", "#import", "@import", "require", "require_relative":
		return true
	case "from":
		return len(words) > 2 && words[2] == "import"
	case "use", "using", "package", "namespace", "mod", "extern", "include":
		return len(words) == 2 || strings.HasSuffix(code, ";")
	case "const", "var", "let":
		return strings.HasPrefix(last, "require(")
	case "{", "}", "*":
		return slices.Contains(words, "from")
	}
	// Go's, within parentheses
	isQuoted := len(last) > 2 && last[0] == '"' && strings.IndexByte(last[1:], '"') == len(last)-2
	hasAlias := len(words) == 2 && words[0] != "return" && strings.Contains(last, "/")
	return isQuoted && (len(words) == 1 || hasAlias) && !strings.ContainsAny(code, ":=")
}
