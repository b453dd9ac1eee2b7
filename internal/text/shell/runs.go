package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MayHide is a cheap look at a command. If it says no, [Parse] would find no [Run.Hidden].
func MayHide(text string) bool {
	return strings.ContainsAny(text, "|;\n`(!") || strings.Contains(" "+text+" ", " & ")
}

func (w *walker) noteOutputs(statement *syntax.Stmt) {
	for _, redirect := range statement.Redirs {
		if slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.RdrAll, syntax.AppOut, syntax.AppAll}, redirect.Op) {
			w.outputs = append(w.outputs, w.literal(redirect.Word))
		}
	}
}

func (w *walker) noteRun(run Run) {
	program, arguments := run.Program, run.Arguments
	switch program {
	case "cd", "pushd", "popd", "echo", "printf", "true", "false", ":", "set", "export", "exit", "sleep", "pwd", "date", "test", "[",
		"which", "type", "wc", "tr", "mkdir", "touch", "rm", "cp", "mv", "chmod", "ln", "ls", "tree", "stat", "file", "du":
		run.Prints = true
	case "tee":
		run.Prints, w.outputs = true, append(w.outputs, arguments...)
	case "cat", "head", "tail", "less", "more", "nl", "sort", "uniq", "cut", "column", "bat", "zcat", "strings", "xxd":
		run.Prints = true
		w.noteRead(arguments, 0)
	case "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "sed", "gsed", "awk", "jq", "yq":
		run.Prints = true
		w.noteRead(arguments, 1)
	case "bash", "sh", "zsh", "dash":
		if parseOptions(arguments, "-o", "-O").has("-c") {
			return // the programs in its text count
		}
	default:
		run.Prints = showsRecords(program, arguments)
		w.script.Quotes = w.script.Quotes || run.Prints
	}
	w.script.Runs = append(w.script.Runs, run)
}

// noteRead looks at the files that a filter reads, which follow its patterns.
func (w *walker) noteRead(arguments []string, patterns int) {
	operands := parseOptions(arguments).operands
	operands = slices.DeleteFunc(operands, func(operand string) bool { return strings.Trim(operand, "+0123456789") == "" })
	for _, file := range operands[min(patterns, len(operands)):] {
		w.script.Quotes = w.script.Quotes || !slices.Contains(w.outputs, file)
	}
}

// showsRecords reports whether a program prints what was written at another time, or in another place.
func showsRecords(program string, arguments []string) bool {
	operands := parseOptions(arguments, "-C", "-c").operands
	verbs := operands[:min(len(operands), 2)]
	hasVerb := func(names ...string) bool {
		return slices.ContainsFunc(verbs, func(verb string) bool { return slices.Contains(names, verb) })
	}
	switch program {
	case "diff", "find", "fd", "xargs", "curl", "wget", "journalctl", "dmesg", "man", "env", "printenv", "history", "ps", "git-diary":
		return true
	case "git":
		return len(verbs) > 0 && slices.Contains([]string{
			"log", "diff", "show", "blame", "grep", "status", "reflog", "branch", "tag", "cat-file", "ls-files", "shortlog", "notes", "diary",
		}, verbs[0]) || hasVerb("stash") && hasVerb("show", "list")
	case "gh", "glab":
		return hasVerb("view", "list", "diff", "api", "checks", "search", "trace")
	case "docker", "podman", "kubectl":
		return hasVerb("logs", "inspect", "describe", "get")
	case "go":
		return hasVerb("doc")
	}
	return false
}
