package editor

import (
	"path"
	"slices"
	"strconv"
)

func (m *machine) expression(tokens []token) *value {
	m.depth++
	defer func() { m.depth-- }()
	if len(tokens) == 0 || m.depth > maxDepth || !m.spend(len(tokens)) {
		return &value{}
	}
	if f := m.function(tokens); f != nil {
		return f
	}
	if loop := index(tokens, "for"); loop > 0 {
		return m.comprehension(tokens[:loop], tokens[loop+1:])
	}
	if index(tokens, ",") >= 0 {
		return m.list(tokens)
	}
	if choice := index(tokens, "if", "unless", "?"); choice > 0 {
		return m.choice(tokens, choice)
	}
	var terms []*value
	for _, term := range divide(tokens, "+") {
		terms = append(terms, m.term(term))
	}
	return m.add(terms...)
}

func (m *machine) add(terms ...*value) *value {
	isAll := func(kind valueKind) bool {
		return !slices.ContainsFunc(terms, func(v *value) bool { return v.kind != kind })
	}
	switch {
	case len(terms) == 1:
		return terms[0]
	case isAll(number):
		return &value{}
	case isAll(list):
		sum := listOf()
		for _, term := range terms {
			if m.spend(len(term.items)) {
				sum.items = append(sum.items, term.items...)
			}
		}
		return sum
	}
	return m.concat(terms, "")
}

// function returns the function that an expression is, or nil.
func (m *machine) function(tokens []token) *value {
	if tokens[0].is("async") && len(tokens) > 1 {
		tokens = tokens[1:]
	}
	last := tokens[len(tokens)-1]
	switch colon := index(tokens, ":"); {
	case tokens[0].is("lambda") && colon > 0:
		return &value{kind: function, parameters: tokens[1:colon], body: tokens[colon+1:]}
	case tokens[0].is("function") && len(tokens) > 2:
		return &value{kind: function, parameters: tokens[len(tokens)-2].inside, body: last.inside}
	case m.language == JavaScript && at(tokens, 1).is("=>"):
		f := &value{kind: function, parameters: tokens[:1], body: tokens[2:]}
		if tokens[0].is("(") {
			f.parameters = tokens[0].inside
		}
		if len(tokens) == 3 && last.is("{") {
			f.body = last.inside
		}
		return f
	}
	return nil
}

func (m *machine) comprehension(result, loop []token) *value {
	in, made := index(loop, "in"), listOf()
	source := loop[in+1:]
	if filter := index(source, "if", "for"); filter >= 0 {
		source = source[:filter]
	}
	m.each(m.expression(source), func(v *value) {
		m.bind(loop[:max(in, 0)], v)
		m.insert(made, m.expression(result))
	})
	return made
}

// choice follows "a if b else c", "b ? a : c" and Ruby's "a if b".
func (m *machine) choice(tokens []token, keyword int) *value {
	one, rest := tokens[:keyword], tokens[keyword+1:]
	otherwise := index(rest, "else", ":")
	if otherwise < 0 {
		return m.expression(one)
	}
	if tokens[keyword].is("?") {
		one = rest[:otherwise]
	}
	return m.mix(m.expression(one), m.expression(rest[otherwise+1:]))
}

func (m *machine) list(tokens []token) *value {
	if index(tokens, "for") > 0 {
		return m.expression(tokens)
	}
	made := listOf()
	for _, part := range divide(tokens, ",") {
		if !at(part, 0).is("*", "...") {
			made.items = append(made.items, m.expression(part))
		} else if spread := m.expression(part[1:]); spread.kind == list && m.spend(len(spread.items)) {
			made.items = append(made.items, spread.items...)
		} else {
			made.items = append(made.items, spread)
		}
	}
	return made
}

func (m *machine) table(tokens []token) *value {
	made := &value{kind: table}
	for _, part := range divide(withoutLineEnds(tokens), ",") {
		colon := index(part, ":", "=>")
		key := textValue(at(part, 0).text)
		if colon > 0 && (m.language == Python || part[0].kind != word) {
			key = m.expression(part[:colon])
		}
		made.items = append(made.items, listOf(key, m.expression(part[colon+1:])))
	}
	return made
}

// term follows operands and the operators between them, of which it knows only the "/" of paths.
func (m *machine) term(tokens []token) *value {
	v, rest := m.operand(tokens)
	for len(rest) > 0 {
		isPath := rest[0].is("/") && v.kind == literal
		var next *value
		if next, rest = m.operand(rest[1:]); isPath {
			v = joinPaths(v, next)
		} else {
			v = &value{}
		}
	}
	return v
}

func joinPaths(parts ...*value) *value {
	joined := ""
	for _, part := range parts {
		switch {
		case part.kind != literal || len(joined) > maxPattern:
			return &value{}
		case path.IsAbs(part.text):
			joined = part.text
		default:
			joined = path.Join(joined, part.text)
		}
	}
	return textValue(joined)
}

// operand follows a value with all its members, calls and indexes.
func (m *machine) operand(tokens []token) (v *value, rest []token) {
	for at(tokens, 0).is("await", "new") && at(tokens, 1).kind == word {
		tokens = tokens[1:]
	}
	if len(tokens) == 0 || tokens[0].kind == sign {
		return &value{}, tokens
	}
	v, rest = m.atom(tokens)
	// An unknown value goes by its last name, such as "fs" or "path".
	owner, name, receiver := "", "", (*value)(nil)
	if tokens[0].kind == word {
		name = tokens[0].text
	}
	for len(rest) > 0 {
		next := rest[0]
		switch {
		case next.is(".", "::") && at(rest, 1).kind == word:
			owner, name, receiver, rest = name, rest[1].text, v, rest[2:]
			if m.language == Ruby && !at(rest, 0).is("(") && (receiver.kind != unknown || owner == "File" || owner == "IO") {
				v, rest = m.bareCall(call{owner: owner, name: name, receiver: receiver}, rest)
			} else {
				v = m.member(receiver, name)
			}
		case next.is("("):
			c := m.arguments(call{owner: owner, name: name, receiver: receiver}, next.inside)
			rest = m.takeBlock(&c, rest[1:])
			v, name, receiver = m.apply(v, c), "", nil
		case next.is("["):
			v, rest = m.element(v, name, next.inside), rest[1:]
		default:
			return v, rest
		}
	}
	return v, nil
}

// apply follows a call of the program's own function, class or method, or else of one of the language's.
func (m *machine) apply(callee *value, c call) *value {
	switch {
	case callee.kind == function && c.receiver != nil && m.language == Python:
		c.arguments = append([]*value{c.receiver}, c.arguments...)
	case callee.kind == table && c.receiver == nil && m.spend(len(callee.items)):
		c.receiver = &value{kind: table, items: slices.Clone(callee.items)}
		if start := callee.field("__init__"); start != nil && start.kind == function {
			m.apply(start, c)
		}
		return c.receiver
	case callee.kind != function || c.receiver != nil && c.receiver.kind != table:
		return m.call(c)
	}
	return m.invoke(callee, c)
}

func (m *machine) atom(tokens []token) (v *value, rest []token) {
	t := tokens[0]
	switch {
	case t.kind == quoted || t.kind == holed:
		var pieces []*value
		for rest = tokens; at(rest, 0).kind == quoted || at(rest, 0).kind == holed; rest = rest[1:] {
			pieces = append(pieces, textValue(rest[0].text))
			for i := range rest[0].inside {
				pieces = append(pieces, m.expression(rest[0].inside[i:i+1]))
			}
		}
		return m.concat(pieces, ""), rest
	case t.kind == slashed:
		v = &value{kind: pattern, text: t.text, flags: t.inside[0].text}
	case t.is("("):
		v = m.expression(t.inside)
	case t.is("["):
		v = m.list(t.inside)
	case t.is("{"):
		v = m.table(t.inside)
	case t.kind == word && isDigit(t.text[0]):
		v = &value{kind: number, text: t.text}
	case m.names[t.text] != nil:
		v = m.names[t.text]
	default:
		v = m.member(&value{}, t.text)
	}
	return v, tokens[1:]
}

func (m *machine) member(v *value, name string) *value {
	switch {
	case m.spend(len(v.items)/8) && v.field(name) != nil:
		return v.field(name)
	case v.kind != unknown:
	case name == "argv" || name == "ARGV":
		arguments := listOf()
		for _, argument := range m.Arguments {
			arguments.items = append(arguments.items, orUnknown(argument, argument != ""))
		}
		return arguments
	case name == "stdin" || name == "STDIN":
		return &value{kind: file, text: standardInput}
	case name == "stdout" && m.printsTo != nil:
		return &value{kind: file, sink: m.printsTo}
	}
	return &value{}
}

func orUnknown(text string, known bool) *value {
	if !known {
		return &value{}
	}
	return textValue(text)
}

// element follows an index or a slice of a value that has the given name.
func (m *machine) element(v *value, name string, inside []token) *value {
	key := m.expression(inside)
	position, err := strconv.Atoi(at(inside, 0).text)
	switch {
	case name == "environ" || name == "env" || name == "ENV":
		return orUnknown(m.Variable(key.known()))
	case v.kind == content || v.kind == file:
		return m.mix(v)
	case v.kind == table && key.kind == literal:
		return m.member(v, key.text)
	case v.kind == list && key.kind == number:
		return item(v.items, position)
	case v.kind == list && err == nil && len(inside) == 2 && inside[1].is(":"):
		return listOf(v.items[min(max(position, 0), len(v.items)):]...)
	}
	return &value{}
}
