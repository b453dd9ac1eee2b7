package shell

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// program follows one program, given with its arguments and its input.
func (w *walker) program(arguments, input []string, s *scope, m mode) {
	arguments = unwrap(arguments)
	if len(arguments) == 0 {
		return
	}
	w.edits(arguments, input, s)
	program, arguments := programName(arguments[0]), arguments[1:]
	w.noteRun(Run{Program: program, Arguments: arguments, Input: input, Dir: s.dir, Hidden: !m.checked})
	if wrapsCommit(program, arguments) {
		message := parseOptions(arguments, "-m", "--message").first("-m", "--message")
		w.script.Wrappers = append(w.script.Wrappers, Commit{Dir: wrapperDir(arguments, s), Verb: "commit", Subject: subject(message)})
	}
	switch program {
	case "read", "unset", "source", ".", "eval", "mapfile", "getopts":
		s.variables, w.script.Opaque = nil, true
	case "cd", "pushd", "popd":
		w.changeDir(program, arguments, s)
	case "exit", "return":
		s.exited = s.exited || m.sure || slices.Equal(arguments, []string{"0"})
	case "bash", "sh", "zsh", "dash":
		if o := parseOptions(arguments, "-o", "-O"); o.has("-c") && len(o.operands) > 0 && known(o.operands[0]) {
			w.source(o.operands[0], new(*s), m)
		} else {
			w.script.Opaque = true
		}
	case "git":
		w.git(arguments, input, *s, m)
	case "sed", "gsed":
	case "tee", "touch", "rm", "mv", "cp":
		w.fileCommand(program, arguments, input, s)
	default:
		w.script.Opaque = w.script.Opaque || !w.onlyEdits && !neverCommits(program, arguments)
	}
}

func programName(word string) string { return strings.TrimSuffix(path.Base(word), ".exe") }

// unwrap drops the programs that only start another one in the same folder.
func unwrap(arguments []string) []string {
	for len(arguments) > 1 && !strings.HasPrefix(arguments[1], "-") {
		switch arguments[0] {
		case "command", "builtin", "exec", "nohup", "sudo", "env":
			arguments = arguments[1:]
			for len(arguments) > 0 && strings.Contains(arguments[0], "=") {
				arguments = arguments[1:]
			}
		case "timeout":
			arguments = arguments[2:]
		default:
			return arguments
		}
	}
	return arguments
}

func neverCommits(program string, arguments []string) bool {
	switch program {
	case "cat", "head", "tail", "less", "more", "ls", "tree", "pwd", "echo", "printf", "grep", "egrep", "rg", "wc", "sort",
		"uniq", "cut", "tr", "nl", "awk", "jq", "diff", "stat", "file", "which", "type", "date", "sleep", "true", "false", ":",
		"test", "mkdir", "chmod", "ln", "set", "curl", "wget", "zcat", "pytest", "jest", "vitest", "tsc", "eslint", "ruff":
		return true
	case "go", "cargo", "npm", "pnpm", "yarn":
		return len(arguments) > 0 && slices.Contains([]string{"test", "build", "vet", "check", "install"}, arguments[0])
	}
	return false
}

func (w *walker) changeDir(program string, arguments []string, s *scope) {
	switch operands := parseOptions(arguments).operands; {
	case program == "cd" && len(operands) == 0:
		s.dir = w.home
	case program != "popd" && len(operands) == 1:
		w.enter(operands[0], s)
	default:
		s.dir = ""
	}
}

func (w *walker) enter(dir string, s *scope) {
	s.dir = s.resolve(dir)
	if s.dir != "" {
		w.script.Dirs = append(w.script.Dirs, s.dir)
	}
}

func (w *walker) fileCommand(program string, arguments, input []string, s *scope) {
	var write Write
	o := parseOptions(arguments)
	switch program {
	case "mv", "cp":
		w.transfer(program, arguments, s)
		return
	case "tee":
		for _, operand := range o.operands {
			w.put(input, operand, o.has("-a", "--append"), s)
		}
		return
	case "touch":
		o = parseOptions(arguments, "-d", "-t", "-r", "--date", "--reference")
		if o.has("-c", "--no-create") {
			return
		}
		write.Op = Touch
	case "rm":
		write.Op = Remove
		if o.has("-r", "-R", "-f", "-d", "-i", "--recursive", "--force", "--dir") {
			write.Op = Clear
		}
	}
	for _, operand := range o.operands {
		w.write(write, s.resolve(operand))
	}
}

func (w *walker) transfer(program string, arguments []string, s *scope) {
	o := parseOptions(arguments, "-t", "--target-directory", "-S", "--suffix")
	if o.has("-n", "-i", "-u", "-k", "--no-clobber", "--interactive", "--update", "--dry-run", "--parents") {
		return
	}
	sources, target, into := o.operands, o.first("-t", "--target-directory"), true
	if target == "" {
		if len(sources) < 2 {
			return
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		into = len(sources) > 1 || strings.HasSuffix(target, "/") || path.Base(target) == "." || path.Base(target) == ".."
	}
	for _, source := range sources {
		write := Write{Op: Copy, From: s.resolve(source), Tree: o.has("-r", "-R", "-a", "--recursive", "--archive") || strings.HasSuffix(source, "/")}
		if program == "mv" {
			write.Op = Move
		}
		to := s.resolve(target)
		switch {
		case write.From == "" || to == "":
		case into:
			w.carry(write, filepath.Join(to, filepath.Base(write.From)))
		default:
			w.carry(write, to)
		}
	}
}
