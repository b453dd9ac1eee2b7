package editor

import (
	"maps"
	"slices"
	"strings"
)

const standardInput = "/dev/stdin"

// call is one of a function or method of the language's.
type call struct {
	owner, name string // such as "re" and "sub"
	receiver    *value // nil for a function
	arguments   []*value
	named       map[string]*value
	words       []string // in its arguments, among which are flags
}

func (c call) argument(i int, name string) *value {
	if named := c.named[name]; named != nil {
		return named
	}
	return item(c.arguments, i)
}

func (m *machine) arguments(c call, tokens []token) call {
	c.named = map[string]*value{}
	for _, t := range tokens {
		if t.kind == word {
			c.words = append(c.words, t.text)
		}
	}
	if index(tokens, "for") > 0 || at(tokens, 0).is("lambda") {
		c.arguments = []*value{m.expression(tokens)}
		return c
	}
	for _, part := range divide(tokens, ",") {
		if at(part, 0).kind == word && at(part, 1).is("=", ":") {
			c.named[part[0].text] = m.expression(part[2:])
		} else if at(part, 0).is("*", "...") {
			c.arguments = append(c.arguments, m.list(part).items...)
		} else {
			c.arguments = append(c.arguments, m.expression(part))
		}
	}
	return c
}

// bareCall follows a call of Ruby's that has no parentheses.
func (m *machine) bareCall(c call, tokens []token) (_ *value, rest []token) {
	if next := at(tokens, 0); next.kind == quoted || next.kind == holed || next.kind == word && !next.is("if", "unless") {
		c, tokens = m.arguments(c, tokens), nil
	}
	rest = m.takeBlock(&c, tokens)
	return m.call(c), rest
}

// takeBlock makes a last argument of the block that follows a call in Ruby.
func (m *machine) takeBlock(c *call, tokens []token) (rest []token) {
	if m.language != Ruby || !at(tokens, 0).is("{") {
		return tokens
	}
	f := &value{kind: function, body: tokens[0].inside}
	if end := index(f.body[min(len(f.body), 1):], "|"); at(f.body, 0).is("|") && end >= 0 {
		f.parameters, f.body = f.body[1:end+1], f.body[end+2:]
	}
	c.arguments = append(c.arguments, f)
	return tokens[1:]
}

func (m *machine) call(c call) *value {
	// A method of a value is read as a function whose first argument it is.
	if c.receiver != nil && c.receiver.kind != unknown {
		c.arguments = append([]*value{c.receiver}, c.arguments...)
	} else if c.receiver != nil && c.isMethodOfUnknown() {
		c.arguments = append([]*value{{}}, c.arguments...)
	}
	for _, follow := range []func(call) *value{m.fileCall, m.replaceCall, m.textCall, m.listCall} {
		if v := follow(c); v != nil {
			return v
		}
	}
	for _, argument := range slices.Concat(c.arguments, slices.Collect(maps.Values(c.named))) {
		if argument.sink != nil {
			m.write(argument.sink, &value{})
		}
		m.perhaps(func() { m.invoke(argument, call{}) })
	}
	if subject := item(c.arguments, 0); subject.kind == content {
		return m.mix(subject, &value{})
	}
	return &value{}
}

// isMethodOfUnknown tells a call on a value that is unknown from one on a module.
func (c call) isMethodOfUnknown() bool {
	switch c.owner {
	case "os", "io", "codecs", "re", "shutil", "File", "IO", "FileUtils", "Object", "textwrap", "pathlib", "String":
		return false
	case "path":
		return c.name != "join" && c.name != "resolve" && c.name != "abspath"
	}
	return slices.Contains([]string{
		"read", "read_text", "read_bytes", "write", "write_text", "write_bytes", "writelines", "replace", "replaceAll", "sub", "gsub", "join", "each", "forEach",
	}, c.name) || c.name == "open" && len(c.arguments) < 2 && !strings.HasPrefix(c.owner, "fs")
}

func (m *machine) fileCall(c call) *value {
	subject, data := item(c.arguments, 0), item(c.arguments, 1)
	switch name := strings.TrimSuffix(c.name, "Sync"); name {
	case "open", "createWriteStream":
		return m.open(c)
	case "read", "read_text", "read_bytes", "readlines", "readFile", "readTextFile", "binread":
		return m.read(subject)
	case "write_text", "write_bytes", "writeFile", "writeTextFile", "appendFile":
		m.create(subject.path(), name == "appendFile", data)
	case "write", "binwrite", "writelines", "puts":
		if name == "writelines" && data.kind == list {
			data = m.concat(data.items, "")
		}
		if name == "puts" {
			data = m.concat([]*value{data, textValue("\n")}, "")
		}
		if subject.sink != nil {
			m.write(subject.sink, data)
		} else if c.owner == "File" || c.owner == "IO" {
			m.create(subject.path(), c.argument(-1, "mode").known() == "a", data)
		}
	case "print":
		m.print(c)
	case "input", "FileInput":
		if c.named["inplace"] == nil {
			return nil
		}
		m.printsTo = m.create(subject.path(), false)
		return contentOf(subject.path())
	case "close", "flush", "seek", "truncate":
	default:
		return m.transfer(c, name)
	}
	return &value{}
}

func (m *machine) transfer(c call, name string) *value {
	from, to := item(c.arguments, 0).path(), item(c.arguments, 1).path()
	switch {
	case name == "copyFile" || name == "copyfile" || c.name == "cpSync":
		m.create(to, false, contentOf(from))
	case name == "rename" || name == "replace" && (c.owner == "os" || m.language == Python && len(c.arguments) == 2) || name == "move" && c.owner == "shutil":
		for _, s := range m.sinks {
			if m.spend(1) && s.path == from {
				s.path = to
			}
		}
	default:
		return nil
	}
	return &value{}
}

func (m *machine) read(v *value) *value {
	if v.path() == standardInput || v.kind == number {
		return orUnknown(m.Input, m.Input != "")
	}
	return contentOf(v.path())
}

func (m *machine) open(c call) *value {
	opened := &value{kind: file, text: c.argument(0, "file").path()}
	mode := c.argument(1, "mode").known()
	if c.name == "createWriteStream" {
		mode = "w"
	}
	if strings.ContainsAny(mode, "wax+") && strings.Trim(mode, "rwaxbt+") == "" {
		opened.sink = m.create(opened.text, strings.Contains(mode, "a"))
	}
	if block := item(c.arguments, len(c.arguments)-1); block.kind == function {
		return m.invoke(block, call{arguments: []*value{opened}})
	}
	return opened
}

func (m *machine) print(c call) {
	to, end := m.printsTo, textValue("\n")
	if named := c.named["file"]; named != nil {
		to = named.sink
	}
	if named := c.named["end"]; named != nil {
		end = named
	}
	if to != nil {
		m.write(to, m.concat([]*value{m.concat(c.arguments, " "), end}, ""))
	}
}
