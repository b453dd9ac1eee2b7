package editor

import (
	"regexp"
	"slices"
	"strings"
)

// replaceCall follows the ways of replacing a part of a text.
func (m *machine) replaceCall(c call) *value {
	subject, old, replacement := item(c.arguments, 0), item(c.arguments, 1), item(c.arguments, 2)
	name, inPlace := strings.CutSuffix(c.name, "!")
	var result *value
	switch counted := len(c.arguments) > 3 || c.named["count"] != nil; {
	case m.language == Python && (name == "sub" || name == "subn"):
		subject, old, replacement = c.argument(2, "string"), subject, c.argument(1, "repl")
		if old.kind == literal {
			old = &value{kind: pattern, text: old.text, flags: flagsOf(c)}
		}
		if result = m.replace(subject, old, replacement, !counted); name == "subn" {
			result = listOf(result, &value{})
		}
	case m.language == Python && name == "replace":
		result = m.replace(subject, old, replacement, !counted)
	case name == "replace" || name == "replaceAll" || name == "sub" || name == "gsub":
		result = m.replace(subject, old, replacement, name == "replaceAll" || name == "gsub" || strings.Contains(old.flags, "g"))
	default:
		return nil
	}
	if inPlace {
		*subject = *result
	}
	return result
}

// flagsOf returns the letters for the flags of Python's re that a call names.
func flagsOf(c call) (flags string) {
	if slices.Contains(c.words, "I") || slices.Contains(c.words, "IGNORECASE") {
		flags = "i"
	}
	if slices.Contains(c.words, "S") || slices.Contains(c.words, "DOTALL") {
		flags += "s"
	}
	return flags
}

func (m *machine) replace(subject, old, replacement *value, all bool) *value {
	style := dialect{escapes: m.language != JavaScript, dollars: m.language == JavaScript}
	if replacement.kind == function {
		replacement, style = m.invoke(replacement, call{}), dialect{}
	}
	if replacement.kind != literal || old.text == "" || old.kind == content || !m.spend((len(old.text)+len(replacement.text))/bytesPerStep) {
		return m.mix(subject, replacement)
	}
	rewrites, understood := []Rewrite{{Old: old.text, New: replacement.text, All: all}}, true
	if old.kind == pattern {
		const compiling = 100
		m.spend(compiling)
		rewrites, understood = substitution(fromPerl(old.text), flagsIn(old.flags), style.template(replacement.text), all)
	} else if m.language != Python && strings.ContainsAny(replacement.text, `$\`) {
		rewrites, understood = substitution(regexp.QuoteMeta(old.text), "", style.template(replacement.text), all)
	}
	if subject.kind == literal && old.kind == literal && m.spend((len(subject.text)+strings.Count(subject.text, old.text)*len(replacement.text))/bytesPerStep) {
		return textValue(Rewrite{Old: old.text, New: replacement.text, All: all}.Apply(subject.text))
	}
	result := m.mix(subject)
	result.computed = result.computed || !understood
	m.change(result, rewrites...)
	return result
}

// listCall follows what is done with lists, and with a file's lines.
func (m *machine) listCall(c call) *value {
	subject, rest := item(c.arguments, 0), c.arguments[min(len(c.arguments), 1):]
	switch c.name {
	case "append", "push", "unshift":
		m.insert(subject, rest...)
	case "extend", "concat":
		m.each(item(rest, 0), func(v *value) { m.insert(subject, v) })
		return subject
	case "insert":
		m.insert(subject, rest[min(len(rest), 1):]...)
	case "splice":
		m.insert(subject, rest[min(len(rest), 2):]...)
	case "items", "entries", "each_pair":
		if subject.kind == table {
			return listOf(subject.items...)
		}
	case "list", "tuple", "sorted", "reversed", "reverse", "sort", "filter", "slice", "substring", "substr":
		if subject.kind == list && c.name != "slice" {
			return subject
		}
		if from := item(rest, 0).text; subject.kind == list && len(rest) == 1 {
			return m.element(subject, "", []token{{kind: word, text: from}, {kind: sign, text: ":"}})
		}
		return m.element(subject, "", nil)
	case "enumerate":
		return m.collect(subject, func(v *value) *value { return listOf(&value{}, v) })
	case "each", "forEach", "map", "flatMap":
		return m.visit(subject, item(rest, 0))
	default:
		return nil
	}
	return &value{}
}

func (m *machine) visit(subject, f *value) *value {
	if subject.kind == table {
		subject = listOf(subject.items...)
	}
	return m.collect(subject, func(v *value) *value {
		if m.language == Ruby && v.kind == list && index(f.parameters, ",") >= 0 {
			return m.invoke(f, call{arguments: v.items})
		}
		return m.invoke(f, call{arguments: []*value{v}})
	})
}

func (m *machine) collect(subject *value, convert func(*value) *value) *value {
	made := listOf()
	m.each(subject, func(v *value) { made.items = append(made.items, convert(v)) })
	return made
}

// insert puts values in a list, a file's lines, or an open file.
func (m *machine) insert(into *value, values ...*value) {
	switch {
	case into.sink != nil:
		m.write(into.sink, values...)
	case into.kind == list && m.doubts == 0:
		into.items = append(into.items, values...)
	case into.kind == list:
		into.items = append(into.items, m.mix(listOf(values...)))
	case into.kind == content || into.kind == literal:
		*into = *m.mix(into, listOf(values...))
	}
}

// store follows an assignment to an index or a slice.
func (m *machine) store(into, key, v *value) {
	if into.kind == table {
		into.items = append(into.items, listOf(key, v))
		return
	}
	m.perhaps(func() { m.insert(into, v) })
}

// RubyFilter returns what a program that runs under -i does to the files that it is given.
func RubyFilter(program string) Output {
	none := func(string) (string, bool) { return "", false }
	m := &machine{Setting: Setting{Read: none, Variable: none}, language: Ruby, names: map[string]*value{"$_": contentOf("")}, left: maxSteps}
	if strings.HasPrefix(program, "gsub") || strings.HasPrefix(program, "sub") {
		program = "$_." + program
	}
	result := m.run(tokenize(program, Ruby))
	out := m.output(&sink{parts: []*value{m.mix(result)}})
	out.InPlace = true
	return out
}
