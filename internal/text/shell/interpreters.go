package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/shell/editor"
)

// interpreter follows a program that is given in an option, a file or the input.
func (w *walker) interpreter(language editor.Language, arguments, input []string, s *scope) {
	inline := []string{"-e", "--eval", "-p", "--print", "eval"}
	if language == editor.Python {
		inline = []string{"-c"}
	}
	for i := 0; i < len(arguments); i++ {
		switch argument, rest := arguments[i], arguments[i+1:]; {
		case slices.Contains(inline, argument) && len(rest) > 0:
			w.follow(rest[0], language, append([]string{argument}, rest[1:]...), input, s)
			return
		case argument == "-m" && len(rest) > 0:
			w.tool(rest[0], rest[1:], s)
			return
		case slices.Contains([]string{"-X", "-W", "-r", "--require", "--import", "--input-type", "-I"}, argument) && (argument != "-I" || language == editor.Ruby):
			i++
		case argument == "-" || argument != "run" && !strings.HasPrefix(argument, "-"):
			w.programFile(language, arguments[i:], input, s)
			return
		}
	}
	w.programFile(language, []string{"-"}, input, s)
}

func (w *walker) programFile(language editor.Language, command, input []string, s *scope) {
	program, isKnown := w.given(command[0], input, s)
	if command[0] != "-" {
		w.tool(programName(command[0]), command[1:], s)
	}
	if language == editor.JavaScript {
		command = append([]string{"node"}, command...)
	}
	if isKnown && !parseOptions(command).has("--check", "--dry-run", "--help") {
		w.follow(program, language, command, input, s)
	}
}

// follow enters what a program writes. The first of its arguments is its own name.
func (w *walker) follow(program string, language editor.Language, arguments, input []string, s *scope) {
	if !editor.MayWrite(program) || !w.follows(len(program)) {
		return
	}
	if language == editor.Ruby {
		arguments = arguments[1:]
	}
	setting := editor.Setting{Arguments: arguments, Variable: w.lookUp, Read: func(name string) (string, bool) { return w.written(s.resolve(name)) }}
	if input != nil {
		setting.Input = joined(input)
	}
	outputs, texts, steps := editor.Run(program, language, setting)
	for _, out := range outputs {
		w.note(out, out.Path, s)
	}
	w.onlyEdits = len(outputs) > 0 && !mayStartPrograms(program) && language != editor.Ruby
	const stepCost = 10
	w.follows(steps * stepCost)
	clues := &w.script.Clues
	if len(outputs) > 0 {
		clues.Texts, clues.Generates = append(clues.Texts, texts...), true
	}
	if slices.ContainsFunc(outputs, func(out editor.Output) bool { return out.Computed && s.resolve(out.Path) == "" }) {
		clues.Hints = slices.Concat(clues.Hints, texts, arguments)
	}
}

// mayStartPrograms reports whether a program could have git commit.
func mayStartPrograms(program string) bool {
	signs := []string{"subprocess", "child_process", "system", "popen", "exec", "spawn", "Bun.$", "Deno.", "import git", "from git", "pygit", "dulwich", "-git"}
	return !known(program) || slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(program, sign) })
}

// shellScript follows a file of commands, or without a name the input.
func (w *walker) shellScript(name string, input, arguments []string, s *scope) {
	text, isKnown := w.given(name, input, s)
	if name != "" {
		w.tool(programName(name), arguments[1:], s)
	}
	if !isKnown {
		return
	}
	inside := scope{dir: s.dir}
	for i, argument := range arguments {
		inside.variables = with(inside.variables, strconv.Itoa(i), argument)
	}
	w.adopt(w.aside(func(inner *walker) { inner.source(text, &inside, mode{sure: w.sure}) }))
}

// executable follows a script that is started by its path, and reports whether its text is known.
func (w *walker) executable(command, input []string, s *scope) bool {
	text, isKnown := w.textOf(command[0], s)
	line, _, _ := strings.Cut(text, "\n")
	names := lists.Map(strings.Fields(line), programName)
	switch named := slices.IndexFunc(names, func(name string) bool { return languageOf(name) != 0 }); {
	case !isKnown || !strings.HasPrefix(line, "#!"):
		return false
	case named >= 0:
		w.programFile(languageOf(names[named]), command, input, s)
	case slices.ContainsFunc(names, isShell):
		w.shellScript(command[0], input, command, s)
	default:
		return false
	}
	return true
}
