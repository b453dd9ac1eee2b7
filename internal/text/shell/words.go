package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// unknown stands in a word for whatever the shell would have expanded. No
// real argument can hold it.
const unknown = "\x00"

func known(word string) bool {
	return !strings.Contains(word, unknown)
}

// resolve returns the absolute path that a word names, or "" if it is unknown
// or names no file.
func (s *scope) resolve(word string) string {
	switch {
	case word == "" || word == "-" || !known(word):
		return ""
	case strings.HasPrefix(word, "/dev/") || strings.HasPrefix(word, "/proc/"):
		return ""
	case filepath.IsAbs(word) || word[0] == '/':
		return filepath.Clean(word)
	case s.dir == "":
		return ""
	}
	return filepath.Join(s.dir, word)
}

func (w *walker) arguments(words []*syntax.Word) []string {
	return lists.Map(words, w.literal)
}

// literal returns a word without its quoting.
func (w *walker) literal(word *syntax.Word) string {
	var text strings.Builder
	for i, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value := part.Value
			if i == 0 && strings.HasPrefix(value, "~") {
				value = value[1:]
				if w.home != "" && (value == "" || value[0] == '/') {
					text.WriteString(w.home)
				} else {
					text.WriteString(unknown)
				}
			}
			text.WriteString(unescape(value, "", "*?[{"))
		case *syntax.SglQuoted:
			if part.Dollar {
				text.WriteString(formatted(part.Value, nil))
			} else {
				text.WriteString(part.Value)
			}
		case *syntax.ParamExp:
			value := w.variable(part)
			if value == "" || strings.ContainsAny(value, " \t\n*?[") { // the shell would drop, split or match it
				value = unknown
			}
			text.WriteString(value)
		case *syntax.DblQuoted:
			text.WriteString(w.quoted(part.Parts, "$`\"\\"))
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}

// quoted returns the inside of double quotes or of a here-document.
func (w *walker) quoted(parts []syntax.WordPart, escapable string) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(part.Value, escapable, ""))
		case *syntax.ParamExp:
			text.WriteString(w.variable(part))
		case *syntax.CmdSubst: // agents pass commit messages as "$(cat <<EOF ...)"
			lines := []string{unknown}
			if len(part.Stmts) == 1 {
				if printed := w.output(part.Stmts[0], nil); printed != nil {
					lines = printed
				}
			}
			text.WriteString(strings.Join(lines, "\n"))
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}

// unescape drops the backslash before each escapable character, or before any
// if none is named, and marks the wildcards that have none as unknown.
func unescape(text, escapable, wildcards string) string {
	if !strings.ContainsAny(text, `\`+wildcards) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		} else if strings.IndexByte(wildcards, text[i]) >= 0 {
			plain.WriteString(unknown)
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// input returns the lines that a statement reads, or nil if they are unknown.
func (w *walker) input(statement *syntax.Stmt, piped []string) []string {
	for _, redirect := range slices.Backward(statement.Redirs) {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			return w.hereDocument(redirect)
		case syntax.WordHdoc:
			return split(w.literal(redirect.Word) + "\n")
		case syntax.RdrIn:
			return nil
		}
	}
	return piped
}

func (w *walker) hereDocument(redirect *syntax.Redirect) []string {
	if redirect.Hdoc == nil {
		return nil
	}
	text := redirect.Hdoc.Lit()
	if delimiter := redirect.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		text = w.quoted(redirect.Hdoc.Parts, "$`\\")
	}
	if redirect.Op == syntax.Hdoc {
		return split(text)
	}
	lines := split(strings.TrimRight(text, "\t"))
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, "\t")
	}
	return lines
}

// output returns the lines that a statement prints, or nil if they are unknown. Parts of them may be.
func (w *walker) output(statement *syntax.Stmt, piped []string) []string {
	if block, ok := statement.Cmd.(*syntax.Block); ok {
		var lines []string
		for _, each := range block.Stmts {
			printed := w.output(each, nil)
			if printed == nil || slices.ContainsFunc(each.Redirs, writes) {
				printed = []string{unknown}
			}
			lines = append(lines, printed...)
		}
		return lines
	}
	command, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(command.Args) == 0 {
		return nil
	}
	switch command.Args[0].Lit() {
	case "cat":
		return w.concatenated(w.arguments(command.Args[1:]), w.input(statement, piped))
	case "echo":
		// Shells disagree about echo's options and backslashes.
		arguments := w.arguments(command.Args[1:])
		hasOption := len(arguments) > 0 && slices.Contains([]string{"-n", "-e", "-E", "-ne", "-en"}, arguments[0])
		if text := strings.Join(arguments, " "); !hasOption && !strings.Contains(text, `\`) {
			return split(text + "\n")
		}
		if len(arguments) > 1 && arguments[0] == "-e" {
			return split(formatted(strings.Join(arguments[1:], " "), nil) + "\n")
		}
	case "printf":
		return printed(w.arguments(command.Args[1:]))
	}
	return nil
}

// concatenated returns the output of cat.
func (w *walker) concatenated(names, input []string) (lines []string) {
	if len(names) == 0 {
		return input
	}
	for _, name := range names {
		text, isKnown := w.written((&scope{dir: w.dir}).resolve(name))
		switch {
		case name == "-" && input != nil && w.follows(len(joined(input))):
			lines = append(lines, input...)
		case isKnown:
			lines = append(lines, split(text)...)
		default:
			lines = append(lines, unknown)
		}
	}
	return lines
}

// printed returns the output of printf, for formats that only put in strings.
func printed(arguments []string) []string {
	if len(arguments) > 0 && arguments[0] == "--" {
		arguments = arguments[1:]
	}
	if len(arguments) == 0 || strings.HasPrefix(arguments[0], "-") {
		return nil
	}
	format, values := strings.ReplaceAll(arguments[0], "%%", ""), arguments[1:]
	holes := strings.Count(format, "%s")
	if holes != strings.Count(format, "%") || len(format)*len(values) > maxText {
		return nil
	}
	if holes == 0 || len(values) == 0 {
		return split(formatted(arguments[0], []string{}))
	}
	var text strings.Builder
	for some := range slices.Chunk(values, holes) {
		text.WriteString(formatted(arguments[0], some))
	}
	return split(text.String())
}

// formatted follows printf. With nil for values, it only reads the escapes.
func formatted(format string, values []string) string {
	text, _, err := expand.Format(new(expand.Config), format, values)
	if err != nil || !known(format) {
		return unknown
	}
	return text
}

func split(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// options is a command line taken apart in the manner of getopt.
type options struct {
	values   map[string][]string // by name, with its dashes
	operands []string
}

// parseOptions separates options from operands. Those named in valued take a value.
func parseOptions(arguments []string, valued ...string) options {
	o := options{values: map[string][]string{}}
	for i := 0; i < len(arguments); i++ {
		argument := arguments[i]
		name, value, attached := "", "", false
		switch {
		case argument == "--":
			o.operands = append(o.operands, arguments[i+1:]...)
			return o
		case strings.HasPrefix(argument, "--"):
			name, value, attached = strings.Cut(argument, "=")
		case len(argument) > 1 && argument[0] == '-':
			for name, value = argument[:2], argument[2:]; value != "" && !slices.Contains(valued, name); {
				o.values[name] = []string{""}
				name, value = "-"+value[:1], value[1:]
			}
			attached = value != ""
		default:
			o.operands = append(o.operands, argument)
			continue
		}
		if !attached && slices.Contains(valued, name) && i+1 < len(arguments) {
			i++
			value = arguments[i]
		}
		o.values[name] = append(o.values[name], value)
	}
	return o
}

func (o options) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return o.values[name] != nil })
}

// first returns the first value of the first of these options that is present.
func (o options) first(names ...string) string {
	for _, name := range names {
		if values := o.values[name]; values != nil {
			return values[0]
		}
	}
	return ""
}
