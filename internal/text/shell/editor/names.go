package editor

import "maps"

func (m *machine) assignment(tokens []token) *value {
	i := index(tokens, "=", "+=", "<<")
	if i < 0 || index(tokens[:i], "lambda", "=>") >= 0 {
		return m.expression(tokens)
	}
	target, right := tokens[:i], tokens[i+1:]
	if parts := divide(right, ","); m.language == JavaScript && len(parts) > 1 {
		right = parts[0]
		defer m.run(tokens[i+len(right)+2:])
	}
	v := m.expression(right)
	last := at(target, len(target)-1)
	switch {
	case tokens[i].is("<<"):
		m.insert(m.expression(target), v)
	case tokens[i].is("+="):
		m.bind(target, m.add(m.expression(target), v))
	case len(target) > 1 && last.is("[") && index(target, ",") < 0:
		m.store(m.expression(target[:len(target)-1]), m.expression(last.inside), v)
	default:
		m.bind(target, v)
	}
	return v
}

// bind gives a value to a name, or its parts to several.
func (m *machine) bind(target []token, v *value) {
	if m.language == JavaScript && at(target, 0).is("const", "let", "var") {
		target = target[1:]
	}
	parts := divide(target, ",")
	switch only := at(target, 0); {
	case len(parts) > 1:
		m.unpack(parts, v)
	case len(target) == 3 && target[1].is("."):
		if object := m.names[only.text]; object != nil && object.kind == table {
			m.store(object, textValue(target[2].text), v)
		}
	case len(target) == 1 && only.is("{"):
		for _, name := range divide(withoutLineEnds(only.inside), ",") {
			m.bind(name[max(len(name)-1, 0):], m.member(v, at(name, 0).text))
		}
	case len(target) == 1 && only.kind == group:
		m.unpack(divide(only.inside, ","), v)
	case only.kind == word && (len(target) == 1 || target[1].is(":")):
		// A branch that changes a line of a file leaves others as they were.
		if old := m.names[only.text]; m.doubts > 0 && old != nil && old.kind == content && v.kind == literal {
			v = m.mix(old, v)
		}
		m.names[only.text] = v
	}
}

func (m *machine) unpack(targets [][]token, v *value) {
	for i, target := range targets {
		if v.kind == list {
			m.bind(target, item(v.items, i))
		} else {
			m.bind(target, m.mix(v))
		}
	}
}

// invoke follows a function of the program's. What it assigns to outer names stays.
func (m *machine) invoke(f *value, c call) *value {
	if f.kind != function || !m.spend(1+len(m.names)/8) {
		return &value{}
	}
	outer, results := maps.Clone(m.names), m.results
	m.results = nil
	var own []string
	for i, parameter := range divide(f.parameters, ",") {
		v := item(c.arguments, i)
		if equals := index(parameter, "="); equals >= 0 {
			if i >= len(c.arguments) {
				v = m.expression(parameter[equals+1:])
			}
			parameter = parameter[:equals]
		}
		if at(parameter, 0).is("*", "...") {
			parameter, v = parameter[1:], listOf(c.arguments[min(i, len(c.arguments)):]...)
		}
		name := at(parameter, 0).text
		if named := c.named[name]; named != nil {
			v = named
		}
		own = append(own, name)
		delete(m.names, name)
		m.bind(parameter, v)
	}
	result := m.run(f.body)
	if len(m.results) == 1 {
		result = m.results[0]
	} else if len(m.results) > 1 {
		result = m.mix(m.results...)
	}
	for _, name := range own {
		m.names[name] = outer[name]
	}
	m.results = results
	return result
}
