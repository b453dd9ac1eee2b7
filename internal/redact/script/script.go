// Package script takes a shell command apart, to say what it runs and where its
// data goes. Unlike a shell it refuses nothing: a command that was cut short, or
// is meant for PowerShell, must be judged too.
package script

import (
	"slices"
	"strings"
)

// maxDepth bounds groups, substitutions and shells that stand within each other.
const maxDepth = 12

// Range is a stretch of the text that was given to [Read].
type Range struct{ Start, End int }

// Pipeline is commands of which each reads what the one before has printed.
type Pipeline []*Command

// Command is one program or group.
type Command struct {
	Assignments []Word // NAME=value, before the program
	Args        []Word // the program and its arguments, without sudo and the like
	Reads       []Word // the files after "<"
	Writes      []Word // the files that take its standard output
	Documents   []*Document
	Script      []Pipeline // what it runs, if it is a group or a shell
	FromInput   bool       // its input names further arguments, as under xargs
}

// Document is a here-document or a here-string.
type Document struct {
	Word
	Whole []Range // with its operator and its delimiter
}

// Program returns the program's name in lower case, without its folder.
func (c *Command) Program() string {
	if len(c.Args) == 0 {
		return ""
	}
	return ProgramName(c.Args[0].Text)
}

// ProgramName is [Command.Program] for a path.
func ProgramName(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
}

// Read returns the pipelines of a text, in order.
func Read(text string) []Pipeline {
	r := reader{text: text, locate: func(r Range) Range { return r }}
	return r.list(0)
}

type reader struct {
	text    string
	at      int
	depth   int
	locate  func(Range) Range // from this text to the outermost
	pending []opened
}

// opened is a here-document whose lines start after the next line break.
type opened struct {
	*Document
	command   *Command
	delimiter string
	expands   bool
}

func (r *reader) peek(offset int) byte {
	if r.at+offset >= len(r.text) {
		return 0
	}
	return r.text[r.at+offset]
}

func (r *reader) take(s string) bool {
	found := strings.HasPrefix(r.text[r.at:], s)
	if found {
		r.at += len(s)
	}
	return found
}

// nested reads a list up to its closer. Past maxDepth, its commands count as the outer list's.
func (r *reader) nested(closer byte) []Pipeline {
	if r.depth >= maxDepth {
		return nil
	}
	r.depth++
	defer func() { r.depth-- }()
	return r.list(closer)
}

func (r *reader) list(closer byte) (list []Pipeline) {
	var pipeline Pipeline
	for closed := false; !closed; {
		c := r.command(closer)
		if c != nil {
			pipeline = append(pipeline, c)
		}
		closed = r.at == len(r.text) || r.peek(0) == closer && closer != 0
		var goesOn bool
		switch {
		case r.take("||"):
		case r.take("|&"), r.take("|"):
			goesOn = true
		case r.take("\n"):
			r.documents()
			goesOn = c == nil
		case r.at < len(r.text):
			r.at++
		}
		if len(pipeline) > 0 && (closed || !goesOn) {
			list, pipeline = append(list, pipeline), nil
		}
	}
	return list
}

// command reads up to the next operator. It returns nil if nothing stands there.
func (r *reader) command(closer byte) *Command {
	var c *Command
	for {
		r.skipBlanks()
		next := r.peek(0)
		isFirst := c == nil || len(c.Args) == 0
		isBackground := next == '&' && (r.peek(1) != '>' || r.peek(2) == '(')
		ends := strings.IndexByte("\n;|)", next) >= 0 || isBackground || next == closer && closer != 0 && (next == '`' || isFirst)
		if ends || r.at == len(r.text) || next == '(' && r.peek(1) == ')' {
			break
		}
		if c == nil {
			c = new(Command)
		}
		switch {
		case r.redirection(c, closer):
		case isFirst && r.take("("):
			c.Script = append(c.Script, r.nested(')')...)
		case isFirst && next == '{' && r.peek(1) <= ' ':
			r.at++
			c.Script = append(c.Script, r.nested('}')...)
		default:
			c.add(r.word(closer))
		}
	}
	if c != nil {
		c.unwrap(r)
	}
	return c
}

func (c *Command) add(w Word) {
	switch {
	case len(c.Args) > 0:
		c.Args = append(c.Args, w)
	case isAssignment(w.Text):
		c.Assignments = append(c.Assignments, w)
	case !slices.Contains([]string{"if", "then", "elif", "else", "while", "until", "do", "!"}, w.Text):
		c.Args = append(make([]Word, 0, 4), w)
	}
}

func isAssignment(text string) bool {
	name := nameLen(text)
	return name > 0 && strings.HasPrefix(text[name:], "=")
}

// skipBlanks also passes a comment, and a line break after a backslash.
func (r *reader) skipBlanks() {
	for r.at < len(r.text) {
		switch c := r.text[r.at]; {
		case c <= ' ' && c != '\n':
			r.at++
		case c == '#':
			r.at = r.lineEnd()
		case !r.take("\\\n") && !r.take("\\\r\n"):
			return
		}
	}
}

func (r *reader) lineEnd() int {
	if i := strings.IndexByte(r.text[r.at:], '\n'); i >= 0 {
		return r.at + i
	}
	return len(r.text)
}

// redirection reads one, and reports whether there was one.
func (r *reader) redirection(c *Command, closer byte) bool {
	start, first := r.at, r.peek(0)
	isNumbered := '0' <= first && first <= '9'
	if isNumbered || first == '&' {
		r.at++
	}
	if next := r.peek(0); next != '<' && next != '>' || r.peek(1) == '(' {
		r.at = start
		return false
	}
	target := func() Word {
		r.skipBlanks()
		return r.word(closer)
	}
	switch {
	case r.take("<<<"):
		w := target()
		c.Documents = append(c.Documents, &Document{w, []Range{r.locate(Range{start, r.at})}})
	case r.take("<<-"), r.take("<<"):
		delimiter := target().Text
		d := &Document{Whole: []Range{r.locate(Range{start, r.at})}}
		c.Documents = append(c.Documents, d)
		r.pending = append(r.pending, opened{d, c, delimiter, !strings.ContainsAny(r.text[start:r.at], `"'\`)})
	case r.take("<&"), r.take(">&"):
		target()
	case r.take("<"):
		c.Reads = append(c.Reads, target())
	case r.take(">>"), r.take(">|"), r.take(">"):
		w := target()
		isShown := slices.Contains([]string{"/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2"}, w.Text)
		if !isShown && (!isNumbered || first == '1') {
			c.Writes = append(c.Writes, w)
		}
	}
	return true
}

// documents reads the here-documents that the last line has opened.
func (r *reader) documents() {
	for _, d := range r.pending {
		start, end, closed := r.at, r.at, false
		for r.at < len(r.text) && !closed {
			lineEnd := r.lineEnd()
			closed = strings.TrimSpace(r.text[r.at:lineEnd]) == d.delimiter
			if !closed {
				end = lineEnd
			}
			r.at = min(lineEnd+1, len(r.text))
		}
		body := r.within(r.text[start:end], func(in Range) Range { return Range{start + in.Start, start + in.End} })
		d.Word = body.document(d.expands)
		d.Whole = append(d.Whole, r.locate(Range{start, start + len(strings.TrimRight(r.text[start:r.at], "\n"))}))
		if d.command.readsScript() {
			d.command.Script = append(d.command.Script, r.shell(d.Word)...)
		}
	}
	r.pending = nil
}

// within returns a reader for a text that lies in r's.
func (r *reader) within(text string, locate func(Range) Range) *reader {
	return &reader{text: text, depth: r.depth, locate: func(in Range) Range { return r.locate(locate(in)) }}
}

// shell reads a word as the script of another shell.
func (r *reader) shell(w Word) []Pipeline {
	inner := reader{text: w.Text, depth: r.depth, locate: w.locate}
	return inner.nested(0)
}
