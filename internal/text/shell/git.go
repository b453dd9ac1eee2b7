package shell

import (
	"slices"
	"strings"
)

// commits reports whether a git command of this name can make a commit.
func commits(verb string) bool {
	return slices.Contains([]string{"commit", "merge", "pull", "cherry-pick", "revert", "am"}, verb)
}

func (w *walker) git(arguments, input []string, s scope, m mode) {
	for len(arguments) > 1 && strings.HasPrefix(arguments[0], "-") {
		option, _, attached := strings.Cut(arguments[0], "=")
		switch option {
		case "-C":
			w.enter(arguments[1], &s)
		case "--git-dir", "--work-tree":
			s.dir = ""
		case "-c", "--namespace":
		default:
			attached = true
		}
		arguments = arguments[1:]
		if !attached {
			arguments = arguments[1:]
		}
	}
	if len(arguments) == 0 {
		return
	}
	switch verb, arguments := arguments[0], arguments[1:]; verb {
	case "mv":
		w.transfer(verb, arguments, &s)
	case "apply":
		w.gitApply(arguments, input, &s)
	case "rm":
		w.gitRemove(parseOptions(arguments), &s)
	case "add", "status", "diff", "log", "show", "blame", "grep", "branch", "tag", "checkout", "switch", "restore", "reset", "stash",
		"fetch", "push", "remote", "config", "init", "clone", "worktree", "reflog", "rev-parse", "ls-files":
	default:
		if commits(verb) {
			w.gitCommit(verb, arguments, input, s.dir, m)
		} else {
			w.script.Opaque = true // perhaps an alias
		}
	}
}

func (w *walker) gitRemove(o options, s *scope) {
	if o.has("--cached", "-n", "--dry-run") {
		return
	}
	write := Write{Op: Remove}
	if o.has("-r", "--ignore-unmatch") {
		write.Op = Clear
	}
	for _, operand := range o.operands {
		if !strings.ContainsAny(operand, "*?:") { // git expands these itself
			w.write(write, s.resolve(operand))
		}
	}
}

func (w *walker) gitCommit(verb string, arguments, input []string, dir string, m mode) {
	o := parseOptions(arguments, "-m", "--message", "-F", "--file", "-C", "-c")
	if o.has("--dry-run", "--abort", "--quit", "--no-commit", "--squash", "--ff-only") && verb != "commit" || o.has("--dry-run", "--help") {
		return
	}
	commit := Commit{Dir: dir, Verb: verb, Amend: o.has("--amend"), Sure: m.sure && m.checked, Many: m.loop}
	switch verb {
	case "commit", "merge":
		message := o.first("-m", "--message")
		if o.first("-F", "--file") == "-" {
			message = strings.Join(input, "\n")
		}
		if !o.has("--fixup", "--squash") {
			commit.Subject = subject(message)
		}
	case "cherry-pick", "revert", "am":
		commit.Many = true
	}
	w.script.Commits = append(w.script.Commits, commit)
}

// subject returns a message's first paragraph on one line, as git does.
func subject(message string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(message)) {
		line = strings.TrimRight(line, " \t\r\n")
		if line == "" {
			break
		}
		lines = append(lines, line)
	}
	if text := strings.Join(lines, " "); known(text) {
		return text
	}
	return ""
}
