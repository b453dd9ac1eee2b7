package editor

import (
	"regexp"
	"strings"
)

// maxRewrites bounds what is read of one program.
const maxRewrites = 2000

// Sed returns what a script of sed does to the files that it is given.
func Sed(script string, extended bool) Output {
	out, c := Output{InPlace: true}, &cursor{rest: script}
	last := "" // an empty pattern stands for the one before
	for c.skip(" \t\n;}"); c.rest != "" && len(out.Rewrites) < maxRewrites; c.skip(" \t\n;}") {
		addressed := c.address(&last) || c.depth > 0
		switch verb := c.next(); verb {
		case '{':
			c.depth++
		case 's':
			delimiter := c.next()
			if pattern := c.until(delimiter, true); pattern != "" {
				last = pattern
			}
			replacement, flags := c.until(delimiter, false), c.skip("gpiImMe0123456789")
			template := dialect{escapes: true, ampersand: true}.template(replacement)
			rewrites, understood := substitution(fromPOSIX(last, extended), flagsIn(flags), template, strings.Contains(flags, "g"))
			out.add(rewrites, addressed)
			out.Computed = out.Computed || !understood || strings.ContainsAny(flags, "e23456789") || changesCase(replacement)
		case 'a', 'i', 'c':
			out.add([]Rewrite{{New: c.text()}}, false)
		case 'y':
			delimiter := c.next()
			c.until(delimiter, false)
			c.until(delimiter, false)
			out.Computed = true
		case 'r', 'R', 'e', 'w', 'W', '#':
			var argument string
			if argument, c.rest, _ = strings.Cut(c.rest, "\n"); verb == 'r' {
				out.Inserts = append(out.Inserts, strings.TrimSpace(argument))
			}
			out.Computed = out.Computed || verb == 'R' || verb == 'e'
		case ':', 'b', 't', 'T':
			c.rest = c.rest[strings.IndexAny(c.rest+";", ";\n"):]
		}
	}
	return out
}

func (o *Output) add(rewrites []Rewrite, addressed bool) {
	for _, rewrite := range rewrites {
		rewrite.Some = addressed && rewrite.Replaces()
		o.Rewrites = append(o.Rewrites, rewrite)
	}
}

func changesCase(replacement string) bool {
	plain := strings.ToLower(strings.ReplaceAll(replacement, `\\`, ""))
	return strings.Contains(plain, `\u`) || strings.Contains(plain, `\l`)
}

// cursor is the part of a script that is still to be read.
type cursor struct {
	rest  string
	depth int // of the blocks that have begun
}

func (c *cursor) next() (b byte) {
	if c.rest != "" {
		b, c.rest = c.rest[0], c.rest[1:]
	}
	return b
}

func (c *cursor) skip(letters string) (skipped string) {
	rest := strings.TrimLeft(c.rest, letters)
	skipped, c.rest = c.rest[:len(c.rest)-len(rest)], rest
	return skipped
}

// until reads past a delimiter, and returns what came before it.
func (c *cursor) until(delimiter byte, isPattern bool) string {
	var text strings.Builder
	for c.rest != "" {
		length := 1
		switch {
		case c.rest[0] == delimiter:
			c.next()
			return text.String()
		case c.rest[0] == '\\' && len(c.rest) > 1 && c.rest[1] == delimiter && isPattern && delimiter == '|':
			text.WriteString("[|]")
			c.rest, length = c.rest[2:], 0
		case c.rest[0] == '\\' && len(c.rest) > 1:
			length = 2
		case c.rest[0] == '[' && isPattern:
			length = bracketEnd(c.rest, 0)
		}
		text.WriteString(c.rest[:length])
		c.rest = c.rest[length:]
	}
	return text.String()
}

// address reads what picks a command's lines, and reports whether there was any.
func (c *cursor) address(last *string) bool {
	before := len(c.rest)
	for c.skip("0123456789$,+~! \t"); strings.HasPrefix(c.rest, "/") || strings.HasPrefix(c.rest, `\`); c.skip("IM0123456789$,+~! \t") {
		c.rest = strings.TrimPrefix(c.rest, `\`)
		*last = c.until(c.next(), true)
	}
	return len(c.rest) < before
}

// text reads the lines that a, i or c adds.
func (c *cursor) text() string {
	c.skip(" \t")
	if rest, found := strings.CutPrefix(c.rest, "\\\n"); found {
		c.rest = rest
	} else if !strings.HasPrefix(c.rest, `\\`) {
		c.rest = strings.TrimPrefix(c.rest, `\`)
	}
	var text strings.Builder
	for b := c.next(); b != '\n' && b != 0; b = c.next() {
		if b == '\\' && c.rest != "" {
			b = control(c.next())
		}
		text.WriteByte(b)
	}
	return text.String() + "\n"
}

// Perl returns what a program that runs under -i does to the files that it is given.
func Perl(program string, variable func(name string) (string, bool)) Output {
	out, c := Output{InPlace: true}, &cursor{rest: program}
	for c.rest != "" && len(out.Rewrites) < maxRewrites {
		switch word := c.skip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$@"); {
		case word == "s" && c.rest != "":
			c.substitute(&out, variable)
		case word == "print" || word == "$_":
			c.print(&out)
		case word == "tr" || word == "y":
			out.Computed = true
		case word == "":
			if b := c.next(); b == '/' || b == '"' || b == '\'' {
				c.until(b, false)
			}
		}
	}
	out.Computed = out.Computed || len(out.Rewrites) == 0 && !strings.Contains(program, "print")
	return out
}

func (c *cursor) substitute(out *Output, variable func(string) (string, bool)) {
	delimiter := c.next()
	pattern := c.enclosed(delimiter)
	if closer(delimiter) != delimiter {
		c.skip(" \t\n")
		delimiter = c.next()
	}
	replacement, flags := c.enclosed(delimiter), c.skip("gimsxer")
	pattern, knowsPattern := withVariables(pattern, variable, func(text string) string { return text })
	replacement, knowsReplacement := withVariables(replacement, variable, strings.NewReplacer(`\`, `\\`, "$", `\$`).Replace)
	template := dialect{escapes: true, dollars: true}.template(replacement)
	if delimiter == '\'' {
		template = dialect{}.template(replacement)
	}
	if !knowsReplacement || strings.Contains(flags, "e") || changesCase(replacement) {
		out.Computed = true
		return
	}
	rewrites, understood := substitution(fromPerl(pattern), flagsIn(flags), template, strings.Contains(flags, "g"))
	after := strings.TrimSpace(c.rest)
	out.add(rewrites, strings.HasPrefix(after, "if") || strings.HasPrefix(after, "unless"))
	out.Computed = out.Computed || !understood || !knowsPattern || strings.Contains(flags, "x")
}

// print reads the string, if any, that is printed or put in a line's place.
func (c *cursor) print(out *Output) {
	c.skip(" .=(")
	if quote := c.rest[:min(len(c.rest), 1)]; quote == `"` || quote == "'" {
		text := c.enclosed(c.next())
		pieces := Pieces(dialect{escapes: quote == `"`, dollars: quote == `"`}.template(text))
		out.add([]Rewrite{{New: strings.Join(pieces, "\n")}}, false)
		out.Computed = out.Computed || len(pieces) > 1
	}
}

// enclosed reads what follows an opening delimiter. Brackets nest.
func (c *cursor) enclosed(opener byte) string {
	end := closing(c.rest, opener)
	text := c.rest[:end]
	c.rest = c.rest[min(end+1, len(c.rest)):]
	return text
}

func closer(opener byte) byte {
	if i := strings.IndexByte("([{<", opener); i >= 0 {
		return ")]}>"[i]
	}
	return opener
}

// closing returns the index of the delimiter that ends a text, or its length.
func closing(text string, opener byte) int {
	for i, depth, end := 0, 0, closer(opener); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == end && depth == 0:
			return i
		case text[i] == end:
			depth--
		case text[i] == opener:
			depth++
		}
	}
	return len(text)
}

// withVariables fills in Perl's $ENV{NAME}, and reports whether no other variable is left.
func withVariables(text string, variable func(string) (string, bool), quote func(string) string) (_ string, known bool) {
	if !strings.Contains(text, "$") {
		return text, true
	}
	known = true
	return regexp.MustCompile(`\\.|\$ENV\{\w+\}|\$\{?[A-Za-z_]`).ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '\\' {
			return match
		}
		value, found := variable(strings.TrimSuffix(strings.TrimPrefix(match, "$ENV{"), "}"))
		known = known && found
		return quote(value)
	}), known
}
