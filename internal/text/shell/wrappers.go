package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// MayWrap is a cheap look at a command. If it says no, [Parse] would find no [Script.Wrappers].
func MayWrap(text string) bool {
	for word := range strings.FieldsFuncSeq(text, isNoLetter) {
		if saysCommit(word) || isCommitAlias(word) || word == "gt" || word == "jj" || word == "git" || word == "version" {
			return true
		}
	}
	return false
}

// wrapsCommit reports whether the name of a program, or of the task or script that it runs, says that it commits.
func wrapsCommit(program string, arguments []string) bool {
	operands := parseOptions(arguments, "-C", "-c", "-f", "-m", "--message", "--prefix").operands
	operands = slices.DeleteFunc(operands, func(operand string) bool { return operand == "run" || operand == "exec" })
	task := ""
	if len(operands) > 0 {
		task = operands[0]
	}
	switch program {
	case "git":
		return task != "commit" && (namesCommit(task) || slices.Contains([]string{"ci", "cm", "ca", "cam", "c", "ac", "acp"}, task))
	case "gt":
		return slices.Contains([]string{"create", "c", "modify", "m", "commit", "cc"}, task)
	case "jj":
		return task == "commit" || task == "ci"
	case "npm", "pnpm", "yarn", "bun":
		return namesCommit(task) || task == "version" && len(operands) > 1
	case "make", "just", "task", "mise", "rake", "npx", "bunx", "uv", "uvx", "poetry", "cargo", "lefthook",
		"sh", "bash", "zsh", "python", "python3", "node":
		return namesCommit(task)
	}
	return namesCommit(program) || isCommitAlias(program)
}

// namesCommit accepts "release.sh" and "commit:all", but not "release-notes" or "pre-commit".
func namesCommit(name string) bool {
	words := strings.FieldsFunc(path.Base(name), isNoLetter)
	return !strings.Contains(name, " ") && slices.ContainsFunc(words, saysCommit) && !slices.ContainsFunc(words, saysLook)
}

func saysCommit(word string) bool {
	switch word {
	case "commit", "autocommit", "amend", "release", "ship", "bump", "bumpversion", "save", "checkpoint", "wip", "cz":
		return true
	}
	return false
}

func saysLook(word string) bool {
	switch word {
	case "pre", "lint", "check", "verify", "test", "dry", "build", "show", "print", "list", "last", "log", "notes", "msg", "status", "tree":
		return true
	}
	return false
}

// isCommitAlias knows the abbreviations that shells' git plugins define.
func isCommitAlias(program string) bool {
	switch program {
	case "gc", "gca", "gcm", "gcam", "gcmsg":
		return true
	}
	return false
}

func wrapperDir(arguments []string, s *scope) string {
	if dir := parseOptions(arguments, "-C", "--prefix").first("-C", "--prefix"); dir != "" {
		return s.resolve(dir)
	}
	return s.dir
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }
