package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/text/shell/editor"
)

// edits follows a program, given with its name, as far as it may change the text of files.
func (w *walker) edits(command, input []string, s *scope) {
	command, w.onlyEdits = launched(command), false
	program, arguments := programName(command[0]), command[1:]
	switch {
	case program == "sed" || program == "gsed":
		w.sed(arguments, input, s)
	case program == "perl" || program == "ruby" && slices.ContainsFunc(arguments, isInPlaceFlag):
		w.perl(program, arguments, s)
	case program == "patch":
		w.patch(arguments, input, s)
		w.onlyEdits = true
	case program == "bun" && managedFiles(program, arguments) != nil:
		w.tool(program, arguments, s)
	case languageOf(program) != 0:
		w.interpreter(languageOf(program), arguments, input, s)
	case isShell(program):
		if o := parseOptions(arguments, "-o", "-O"); !o.has("-c", "-n") {
			w.shellScript(append(o.operands, "")[0], input, o.operands, s)
		}
	case strings.Contains(command[0], "/") && w.executable(command, input, s):
	default:
		w.tool(program, arguments, s)
	}
}

func isShell(program string) bool {
	return slices.Contains([]string{"bash", "sh", "zsh", "dash"}, program)
}

func languageOf(program string) editor.Language {
	switch strings.TrimRight(program, "0123456789.") {
	case "python", "pypy", "py":
		return editor.Python
	case "node", "nodejs", "bun", "deno", "tsx", "ts-node":
		return editor.JavaScript
	case "ruby":
		return editor.Ruby
	}
	return 0
}

// launched returns the command that another starts, with an unknown operand for the files that it finds.
func launched(command []string) []string {
	isEditor := func(word string) bool {
		name := programName(word)
		return languageOf(name) != 0 || name == "sed" || name == "gsed" || name == "perl"
	}
	start := 1 + slices.IndexFunc(command[1:], isEditor)
	switch programName(command[0]) {
	case "xargs", "parallel", "fd", "find":
		if start > 0 {
			end := slices.IndexFunc(slices.Concat(command[start:], []string{";"}), func(word string) bool { return word == ";" || word == "+" })
			return slices.Concat(slices.DeleteFunc(slices.Clone(command[start:start+end]), isPlaceholder), []string{unknown})
		}
	case "uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "conda", "mamba", "micromamba", "mise", "direnv",
		"npx", "bunx", "pnpm", "yarn", "bundle", "env", "nice", "timeout", "sudo":
		run := slices.Index(command, "run")
		isScript := run > 0 && run+1 < len(command) && (command[run+1] == "-" || path.Ext(command[run+1]) == ".py")
		if isScript {
			return append([]string{"python"}, command[run+1:]...)
		}
		return command[start:]
	}
	return command
}

func isPlaceholder(word string) bool {
	return word == unknown+"{}" || word == "{}" || word == "%" || word == "@"
}

// sed knows GNU's and BSD's spelling.
func (w *walker) sed(arguments, input []string, s *scope) {
	var plain []string
	for i, argument := range arguments {
		backup := i > 0 && isInPlaceFlag(arguments[i-1]) && (argument == "" || argument[0] == '.' && !strings.Contains(argument, "/"))
		if isInPlaceFlag(argument) && argument != "-iE" {
			argument = argument[:strings.Index(argument, "i")+1] // the rest is a backup's suffix
		}
		if !backup {
			plain = append(plain, argument)
		}
	}
	o := parseOptions(plain, "-e", "-f", "--expression", "--file")
	scripts, files := slices.Concat(o.values["-e"], o.values["--expression"]), o.operands
	inPlace := o.has("-i", "--in-place")
	if name := o.first("-f", "--file"); name != "" && inPlace {
		scripts = append(scripts, orUnknown(w.textOf(name, s)))
	} else if len(scripts) == 0 && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	if !inPlace && (w.stdout == "" || len(files) != 1) {
		return
	}
	script := strings.Join(scripts, "\n")
	out := editor.Sed(script, o.has("-E", "-r", "--regexp-extended"))
	out.Computed = out.Computed || !known(script)
	for _, name := range out.Inserts {
		text := unknown
		if name == "/dev/stdin" && input != nil {
			text = joined(input)
		} else if written, isKnown := w.written(s.resolve(name)); isKnown {
			text = written
		}
		out.Rewrites = append(out.Rewrites, Rewrite{New: text})
	}
	if !inPlace { // the file that it prints to mostly takes the other's place
		out.InPlace, out.Computed, files = false, true, []string{w.stdout}
		w.sure = false // the redirection is entered already
	}
	for _, file := range files {
		w.note(out, file, s)
	}
}

func orUnknown(text string, isKnown bool) string {
	if !isKnown {
		return unknown
	}
	return text
}

// isInPlaceFlag accepts -i, also after other letters and before a backup's suffix.
func isInPlaceFlag(argument string) bool {
	return strings.HasPrefix(argument, "-") && strings.HasPrefix(strings.TrimLeft(argument[1:], "01234567Enrszplaw"), "i")
}

func (w *walker) perl(program string, arguments []string, s *scope) {
	var code, files []string
	inPlace := false
	for i := 0; i < len(arguments); i++ {
		argument := arguments[i]
		inPlace = inPlace || isInPlaceFlag(argument)
		switch letters := strings.TrimLeft(argument, "-01234567plnaw"); {
		case !strings.HasPrefix(argument, "-"):
			files = append(files, argument)
		case (letters == "e" || letters == "E") && i+1 < len(arguments):
			i++
			code = append(code, arguments[i])
		}
	}
	if !inPlace {
		return
	}
	text := strings.Join(code, "\n")
	w.onlyEdits = len(code) > 0 && !mayStartPrograms(text)
	out := editor.Perl(text, w.lookUp)
	if program == "ruby" {
		out = editor.RubyFilter(text)
	}
	if len(code) == 0 && len(files) > 0 {
		files = files[1:] // the first is its script
	}
	out.Computed = out.Computed || !known(text)
	for _, file := range files {
		w.note(out, file, s)
	}
}

func (w *walker) patch(arguments, input []string, s *scope) {
	o := parseOptions(arguments, "-p", "--strip", "-i", "--input", "-d", "--directory", "-F", "-r", "-o", "-z")
	if o.has("--dry-run", "-C", "--check", "-R", "--reverse", "-o") {
		return
	}
	inside, operands := *s, append(o.operands, "", "")
	if dir := o.first("-d", "--directory"); dir != "" {
		inside.dir = s.resolve(dir)
	}
	diff, isKnown := w.given(o.first("-i", "--input")+operands[1], input, s)
	strip, _ := strconv.Atoi(o.first("-p", "--strip"))
	w.script.Clues.Generates = w.script.Clues.Generates || !isKnown
	if !isKnown && operands[0] != "" {
		w.note(editor.Output{InPlace: true, Computed: true}, operands[0], &inside)
	}
	for _, out := range editor.Patch(diff, strip) {
		if operands[0] != "" {
			out.Path = operands[0]
		}
		w.note(out, out.Path, &inside)
	}
}

func (w *walker) gitApply(arguments, input []string, s *scope) {
	o := parseOptions(arguments, "-p", "-C", "--directory")
	if o.has("--check", "--stat", "--numstat", "--summary") && !o.has("--apply") || o.has("--cached", "-R", "--reverse") {
		return
	}
	strip, err := strconv.Atoi(o.first("-p"))
	if err != nil {
		strip = 1
	}
	if len(o.operands) == 0 {
		o.operands = []string{"-"}
	}
	for _, name := range o.operands {
		diff, isKnown := w.given(name, input, s)
		w.script.Clues.Generates = w.script.Clues.Generates || !isKnown
		for _, out := range editor.Patch(diff, strip) {
			w.note(out, path.Join(o.first("--directory"), out.Path), s)
		}
	}
}
