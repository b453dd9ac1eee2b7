package editor

import (
	"slices"
	"strings"
)

const (
	maxSteps     = 200_000
	bytesPerStep = 64
)

// Setting is what a program is given.
type Setting struct {
	Arguments []string // as the program sees them; "" for one that is unknown
	Input     string
	Read      func(path string) (text string, known bool)
	Variable  func(name string) (text string, known bool)
}

// Run follows a program as far as its text allows, through its variables, loops
// and functions, and both ways at each branch. It returns what that writes, the program's strings, and the steps that it took.
func Run(program string, language Language, setting Setting) (outputs []Output, texts []string, steps int) {
	m := &machine{Setting: setting, language: language, names: map[string]*value{}, left: maxSteps}
	tokens := tokenize(program, language)
	m.run(tokens)
	cutShort := m.left < 0
	steps = maxSteps - max(m.left, 0)
	m.left = maxSteps
	for _, s := range m.sinks {
		out := m.output(s)
		if cutShort || !m.spend(len(out.Rewrites)) {
			out.Computed, out.Rewrites = true, nil
		}
		outputs = append(outputs, out)
	}
	texts = stringsIn(tokens, nil)
	if len(outputs) == 0 && showsWriting(program, texts) { // by a way that was not followed
		outputs = []Output{{Computed: true}}
	}
	return outputs, texts, steps
}

func showsWriting(program string, texts []string) bool {
	return slices.Contains(texts, "w") && strings.Contains(program, "open(") || strings.Contains(program, ".write_text(") || strings.Contains(program, "writeFile")
}

// MayWrite is a cheap look at a program, or a command that holds it. If it says no, [Run] would find no output.
func MayWrite(text string) bool {
	return slices.ContainsFunc([]string{"write", "open", "File", "inplace", "shutil", "cpSync"}, func(name string) bool { return strings.Contains(text, name) })
}

func stringsIn(tokens []token, texts []string) []string {
	for _, t := range tokens {
		if t.kind == quoted && strings.TrimSpace(t.text) != "" {
			texts = append(texts, t.text)
		}
		if t.kind != slashed {
			texts = stringsIn(t.inside, texts)
		}
	}
	return texts
}

type machine struct {
	Setting
	language Language
	names    map[string]*value
	sinks    []*sink
	printsTo *sink    // if not the terminal
	results  []*value // of the function that is running

	left, depth, changes int
	doubts               int // the branches, and loops of unknown length, that it is in
}

// spend reports whether there are steps left.
func (m *machine) spend(steps int) bool {
	m.left -= steps
	return m.left >= 0
}

// run follows statements, and returns the value of the last.
func (m *machine) run(tokens []token) *value {
	last := &value{}
	m.depth++
	for len(tokens) > 0 && m.depth <= maxDepth && m.spend(1) {
		if tokens[0].kind == lineEnd || tokens[0].is(";") {
			tokens = tokens[1:]
			continue
		}
		last, tokens = m.statement(tokens)
	}
	m.depth--
	return last
}

// perhaps follows what may not run, or may run many times.
func (m *machine) perhaps(follow func()) {
	m.doubts++
	follow()
	m.doubts--
}

// simple splits off a statement that has no block of its own.
func simple(tokens []token) (statement, rest []token) {
	for i, t := range tokens {
		goesOn := at(tokens, i-1).kind == sign && !at(tokens, i-1).is("|") || at(tokens, i+1).is(".", "+", "?", ":")
		if t.is(";") || t.kind == lineEnd && !goesOn {
			tokens, rest = tokens[:i], tokens[i+1:]
			break
		}
	}
	return withoutLineEnds(tokens), rest
}

func withoutLineEnds(tokens []token) []token {
	return slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.kind == lineEnd })
}

// compound splits what follows a keyword into its head and its block.
func (m *machine) compound(tokens []token) (head, body, rest []token) {
	if m.language == JavaScript && at(tokens, 0).is("(") {
		if at(tokens, 1).is("{") {
			return tokens[0].inside, tokens[1].inside, tokens[2:]
		}
		body, rest = simple(tokens[1:])
		return tokens[0].inside, body, rest
	}
	head, rest = simple(tokens)
	if block := index(tokens[:len(head)], "{"); m.language == JavaScript && block >= 0 {
		return tokens[:block], tokens[block].inside, tokens[block+1:]
	}
	if !at(head, len(head)-1).is("{") {
		return nil, head, rest
	}
	return head[:len(head)-1], head[len(head)-1].inside, rest
}

func (m *machine) statement(tokens []token) (_ *value, rest []token) {
	keyword := tokens[0]
	if at(tokens, 1).is("=", "+=", ",", ".") { // one language's keyword is a name in another
		keyword = token{}
	}
	switch {
	case keyword.is("async", "await", "const", "let", "var", "export"), keyword.is("else") && !at(tokens, 1).is("{"):
		return &value{}, tokens[1:]
	case keyword.is("def", "function", "for", "with", "if", "elif", "else", "unless", "while", "try", "finally", "begin", "except", "catch", "class"):
		head, body, rest := m.compound(tokens[1:])
		m.spend(len(tokens) - len(rest))
		m.block(keyword.text, head, body)
		return &value{}, rest
	}
	tokens, rest = simple(tokens)
	m.spend(len(tokens))
	switch {
	case keyword.is("import", "from", "assert", "raise", "throw", "del"):
		return &value{}, rest
	case keyword.is("return"):
		m.results = append(m.results, m.expression(tokens[min(len(tokens), 1):]))
		return &value{}, rest
	}
	return m.assignment(tokens), rest
}

func (m *machine) block(keyword string, head, body []token) {
	switch keyword {
	case "def", "function":
		parameters := head[min(len(head), 1):]
		if at(parameters, 0).is("(") {
			parameters = parameters[0].inside
		}
		m.names[at(head, 0).text] = &value{kind: function, parameters: parameters, body: body}
	case "for":
		in := index(head, "in", "of")
		m.each(m.expression(head[in+1:]), func(v *value) {
			m.bind(head[:max(in, 0)], v)
			m.run(body)
		})
	case "with":
		for _, part := range divide(head, ",") {
			if as := index(part, "as"); as > 0 {
				m.bind(part[as+1:], m.expression(part[:as]))
			}
		}
		m.run(body)
	case "try", "finally", "begin":
		m.run(body)
	case "class":
		outer, class := m.names, &value{kind: table}
		m.names = map[string]*value{}
		if m.language == Python {
			m.run(body)
		}
		for name, member := range m.names {
			class.items = append(class.items, listOf(textValue(name), member))
		}
		m.names = outer
		m.names[at(head, 0).text] = class
	case "except", "catch":
	default:
		if at(head, 0).is("__name__") {
			m.run(body)
		} else {
			m.perhaps(func() { m.run(body) })
		}
	}
}

// each visits the items of a value: all of them if they are known, and else one that stands for all.
func (m *machine) each(v *value, visit func(*value)) {
	switch v.kind {
	case list, table:
		for _, each := range slices.Clone(v.items) {
			if v.kind == table {
				each = each.items[0]
			}
			if m.spend(1) {
				visit(each)
			}
		}
	default:
		m.perhaps(func() { visit(m.mix(v)) })
	}
}
