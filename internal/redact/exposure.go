package redact

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/redact/script"
)

// exposure is how much of something private is in a stream or a variable.
type exposure int

const (
	harmless  exposure = iota
	names              // of private files
	byLine             // each after its file's name, among those of other files
	bySection          // each below its file's name, among those of other files
	content
)

// verdict is what the text of a command says of it.
type verdict struct {
	exposure                // of its output
	own      bool           // it runs git-diary, or looks at its files
	searches bool           // its output may have a file's name before each line
	input    []script.Range // that it gives to git-diary, or writes to a private file
	echoed   []string       // that it prints into a private file
}

// follower follows private data through the commands of one entry, in order.
type follower struct {
	*privateFiles
	verdict
	variables map[string]exposure
	traces    bool // set -x is on
}

func (f *follower) judge(command string) verdict {
	f.verdict, f.traces = verdict{}, false
	f.exposure = f.list(script.Read(command), harmless)
	return f.verdict
}

// list returns the exposure of what some pipelines print, given that of their input.
func (f *follower) list(list []script.Pipeline, input exposure) (output exposure) {
	for _, pipeline := range list {
		flow, spelled := input, 0
		for i, c := range pipeline {
			flow = f.command(c, flow)
			if args, isOwn := ownArguments(c); isOwn {
				f.own, flow = true, content
				f.input = append(append(f.input, ownInput(c, args)...), spelledOut(pipeline[spelled:i])...)
				spelled = i + 1
			}
			flow = f.redirect(c, flow)
		}
		output = max(output, flow)
	}
	return output
}

// subshell is list for commands whose change of folder does not last.
func (f *follower) subshell(list []script.Pipeline, input exposure) exposure {
	dir := f.dir
	defer func() { f.dir = dir }()
	return f.list(list, input)
}

// redirect returns what is left of c's output once its files have taken theirs.
func (f *follower) redirect(c *script.Command, flow exposure) exposure {
	targets := c.Writes
	if c.Program() == "tee" {
		targets = slices.Concat(targets, slices.DeleteFunc(slices.Clone(c.Args[1:]), isOption))
	}
	if slices.ContainsFunc(targets, func(w script.Word) bool { return f.has(w.Text) }) {
		f.noteWritten(c)
	}
	for _, target := range targets {
		if flow > names {
			f.addCopy(target.Text)
		}
	}
	if len(c.Writes) > 0 {
		return harmless
	}
	return flow
}

func (f *follower) noteWritten(c *script.Command) {
	switch program := c.Program(); {
	case program == "cat", program == "tee":
		for _, d := range c.Documents {
			f.input, f.echoed = append(f.input, d.Range), append(f.echoed, d.Text)
		}
	case isEcho(program):
		for _, arg := range c.Args[1:] {
			f.echoed = append(f.echoed, arg.Text)
		}
	}
}

// word returns the exposure of what the shell puts into a word.
func (f *follower) word(w script.Word) (value exposure) {
	if len(w.Script) > 0 {
		value = f.subshell(w.Script, harmless)
	}
	for _, name := range w.Variables {
		value = max(value, f.variables[name])
		if isSecretVariable(name) {
			value = content
		}
	}
	if value > names {
		return content
	}
	return value
}

func (f *follower) assign(w script.Word, value exposure) {
	name, text, _ := strings.Cut(w.Text, "=")
	if f.named(text) {
		value = max(value, names)
	}
	f.variables[name] = value
}

// command returns the exposure of what c prints, given that of its input.
func (f *follower) command(c *script.Command, input exposure) exposure {
	for _, w := range c.Assignments {
		f.assign(w, f.word(w))
	}
	for _, w := range c.Reads {
		if f.word(w) > harmless || f.named(w.Text) {
			input = content
		}
	}
	for _, d := range c.Documents {
		input = max(input, f.word(d.Word))
	}
	program, values := c.Program(), make([]exposure, len(c.Args))
	for i, w := range c.Args {
		values[i] = f.word(w)
		mayBePath := i > 0 && strings.ContainsAny(w.Text, `/\$`) && !isEcho(program)
		f.own = f.own || mayBePath && f.isOwn(w.Text)
	}
	switch {
	case len(c.Script) > 0 && c.FromInput && input == names:
		f.subshell(c.Script, harmless)
		return content
	case len(c.Script) > 0:
		return f.subshell(c.Script, input)
	case len(c.Args) == 0:
		return input
	}
	f.own = f.own || program != "cd" && f.isOwn(".")
	if values[0] == content && len(c.Args) == 1 { // PowerShell prints a value that stands alone
		return content
	}
	return f.program(c, values[1:], input)
}

// program is command for a program, with the exposure of each of its arguments.
func (f *follower) program(c *script.Command, values []exposure, input exposure) exposure {
	program, args := c.Program(), c.Args[1:]
	given := slices.Max(append(values, harmless))
	if c.FromInput {
		given, input = max(given, input), harmless
	}
	switch {
	case printsSecrets(program, args):
		return content
	case f.builtin(program, args, values, input):
		return harmless
	case program == "source", program == ".":
		return when(f.traces && f.namesAny(args), content)
	case isEcho(program):
		return max(given, when(f.namesAny(args), names), when(slices.ContainsFunc(args, isSecretInCmd), content))
	case program == "find" && hasArgument(args, "-exec|-execdir"):
		return f.find(args)
	case isLister(program):
		return when(given == names || f.namesAny(args), names)
	case isCopier(program):
		return f.copy(slices.DeleteFunc(slices.Clone(args), isOption))
	case isSink(program), isSearcher(program) && hasArgument(args, "-q|-c|-l|-L|-rl|-rc|-qE|-qi|-qF|-qx|-cE|--quiet|--count|--files|--files-with*"):
		return when(given == names || f.namesAny(args), names)
	case given == names, given == content && isPrinter(program), isInterpreter(strings.TrimRight(program, "0123456789.")) && f.runsCode(c):
		return content
	}
	return max(f.reads(program, args), f.passes(program, args, input))
}

func when(condition bool, e exposure) exposure {
	if condition {
		return e
	}
	return harmless
}

func isSecretInCmd(w script.Word) bool {
	return len(w.Text) > 2 && w.Text[0] == '%' && strings.HasSuffix(w.Text, "%") && isSecretVariable(strings.Trim(w.Text, "%"))
}

func (f *follower) namesAny(args []script.Word) bool {
	return slices.ContainsFunc(args, func(w script.Word) bool { return !isOption(w) && f.named(w.Text) })
}

// builtin follows a command that only changes the shell, and reports whether program is one.
func (f *follower) builtin(program string, args []script.Word, values []exposure, input exposure) bool {
	switch program {
	case "cd", "pushd", "set-location":
		if len(args) > 0 && args[len(args)-1].Text != "-" && len(f.dir) < maxPathLen {
			f.dir = f.locate(args[len(args)-1].Text)
		} else {
			f.dir = ""
		}
	case "popd":
		f.dir = ""
	case "set":
		f.traces = f.traces || hasArgument(args, "-*x*|xtrace")
	case "export", "declare", "local", "readonly":
		for i, w := range args {
			if strings.Contains(w.Text, "=") {
				f.assign(w, values[i])
			}
		}
	case "for":
		if len(args) > 0 {
			f.variables[args[0].Text] = max(slices.Max(values), when(f.namesAny(args[1:]), names))
		}
	case "read":
		for _, w := range args {
			f.variables[w.Text] = input
		}
	default:
		return false
	}
	return true
}

func (f *follower) find(args []script.Word) exposure {
	exec := slices.IndexFunc(args, func(w script.Word) bool { return strings.HasPrefix(w.Text, "-exec") })
	if exec+1 == len(args) {
		return harmless
	}
	inner := &script.Command{Args: args[exec+1:], FromInput: true}
	if inner.Program() == "find" {
		return content
	}
	return f.program(inner, nil, when(f.namesAny(args[:exec]), names))
}

func (f *follower) copy(operands []script.Word) exposure {
	last := len(operands) - 1
	if last < 1 || !f.namesAny(operands[:last]) {
		return harmless
	}
	f.addCopy(operands[last].Text)
	return when(strings.HasPrefix(operands[last].Text, "/dev/"), content)
}

func (f *follower) runsCode(c *script.Command) bool {
	isInline := func(w script.Word) bool { return strings.ContainsAny(w.Text, "( ") || isMember(w.Text) }
	return slices.ContainsFunc(c.Args[1:], func(w script.Word) bool { return isInline(w) && f.codePrints(w.Text) }) ||
		slices.ContainsFunc(c.Documents, func(d *script.Document) bool { return f.codePrints(d.Text) })
}
