package script

import (
	"sort"
	"strings"
)

// Word is an argument.
type Word struct {
	Range
	// Text has no quotes. A variable stands in it as $NAME, and a substitution as [Substituted].
	Text      string
	Variables []string   // those whose value it takes
	Script    []Pipeline // its substitutions

	pieces []piece
	outer  func(Range) Range
}

// Substituted stands for the output of a command.
const Substituted = "$_"

// piece says where a stretch of a word's Text was written.
type piece struct {
	end     int // in Text
	written Range
}

// locate finds a stretch of Text in the outermost text.
func (w Word) locate(in Range) Range {
	place := func(i, side int) int {
		n := sort.Search(len(w.pieces)-1, func(n int) bool { return w.pieces[n].end >= i+side })
		p := w.pieces[n]
		if n == 0 && i == 0 || n > 0 && i == w.pieces[n-1].end {
			return p.written.Start
		}
		return max(p.written.Start, p.written.End-(p.end-i))
	}
	if len(w.pieces) == 0 {
		return Range{w.Start + in.Start, min(w.End, w.Start+in.End)}
	}
	return w.outer(Range{place(in.Start, 1), place(in.End, 0)})
}

// spelling is a word that is being read.
type spelling struct {
	*reader
	Word
	text []byte
}

// add appends text that was written from start up to the reader's place.
func (s *spelling) add(text string, start int) {
	if text != "" {
		s.text = append(s.text, text...)
		s.pieces = append(s.pieces, piece{len(s.text), Range{start, s.at}})
	}
}

// run takes the bytes up to one of some stops, and at least one.
func (s *spelling) run(stops string) {
	start, source := s.at, s.reader.text
	s.at = len(source)
	if i := strings.IndexAny(source[start+1:], stops); i >= 0 {
		s.at = start + 1 + i
	}
	s.add(source[start:s.at], start)
}

func (s *spelling) done(start int) Word {
	s.Text, s.outer, s.Range = string(s.text), s.reader.locate, s.reader.locate(Range{start, s.at})
	return s.Word
}

const (
	wordEnds = " \t\r\n;|&)<>"
	specials = wordEnds + "(\"'`\\$"
)

func (r *reader) word(closer byte) Word {
	start := r.at
	plain := r.text[start:]
	if end := strings.IndexAny(plain, specials); end >= 0 {
		plain = plain[:end]
	}
	if next := r.peek(len(plain)); next == ' ' || next == '\n' || next == 0 { // as most words are
		r.at += len(plain)
		return Word{Range: r.locate(Range{start, r.at}), Text: plain}
	}
	s := spelling{reader: r}
	for r.at < len(r.text) {
		switch c, from := r.peek(0), r.at; {
		case r.take("<("), r.take(">("), r.peek(1) != ')' && r.take("("):
			s.substitute(')', from)
		case c == '(' || c == '`' && closer == '`' || strings.IndexByte(wordEnds, c) >= 0:
			return s.done(start)
		case r.take("'"), r.take("$'"):
			if r.at < len(r.text) && r.peek(0) != '\'' {
				s.run("'")
			}
			r.take("'")
		case r.take(`"`):
			s.quoted(`"`)
		case !s.expansion(specials + "#*?"):
			s.run(specials)
		}
	}
	return s.done(start)
}

// document reads all of the text as one word.
func (r *reader) document(expands bool) Word {
	s := spelling{reader: r}
	if expands {
		s.quoted("")
	} else if r.text != "" {
		s.run("")
	}
	return s.done(0)
}

func (s *spelling) quoted(closer string) {
	for s.at < len(s.reader.text) && (closer == "" || !s.take(closer)) {
		if !s.expansion(closer + "$`\\") {
			s.run(closer + "$`\\")
		}
	}
}

// expansion reads a variable, a substitution or an escape, and reports whether there was one.
// Any other backslash stays, as in the paths of Windows.
func (s *spelling) expansion(escapable string) bool {
	start := s.at
	switch next := s.peek(1); {
	case s.take("\\\n"):
	case s.peek(0) == '\\' && strings.IndexByte(escapable, next) >= 0:
		s.at += 2
		s.add(string(next), start)
	case s.take("$("):
		s.substitute(')', start)
	case s.take("`"):
		s.substitute('`', start)
	case s.take("${"), s.take("$"):
		s.variable(start)
	default:
		return false
	}
	return true
}

func (s *spelling) substitute(closer byte, start int) {
	s.Script = append(s.Script, s.nested(closer)...)
	s.add(Substituted, start)
}

func (s *spelling) variable(start int) {
	source, braced := s.reader.text, s.at-start == len("${")
	if len(source)-s.at > 4 && strings.EqualFold(source[s.at:s.at+4], "env:") {
		s.at += 4
	}
	name := source[s.at : s.at+nameLen(source[s.at:])]
	s.at += len(name)
	onlyTests := braced && (s.peek(0) == '+' || s.peek(0) == ':' && s.peek(1) == '+')
	if name != "" && !onlyTests {
		s.Variables = append(s.Variables, name)
	}
	if braced {
		const longest = 256
		s.at += 1 + strings.IndexByte(source[s.at:min(len(source), s.at+longest)], '}')
	}
	s.add("$"+name, start)
}

func nameLen(text string) int {
	for i := range len(text) {
		if c := text[i]; c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return i
		}
	}
	return len(text)
}
