package view

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-diary/git-diary/entry"
)

// longestTrivial spares the parser scripts that are worth showing for their size alone.
const longestTrivial = 1000

// trivial reports whether a command only looked around, and did not fail.
func trivial(c entry.Command) bool {
	if c.Exit != nil && *c.Exit != 0 {
		return false
	}
	words := loneCommand(c.Command)
	if len(words) == 0 {
		return false
	}
	switch words[0] {
	case "cat", "ls", "pwd", "echo", "cd", "which", "type", "file", "head", "tail", "wc", "clear":
		return true
	case "grep":
		return len(words) > 1 && strings.HasPrefix(words[1], "-r")
	case "find":
		return slices.Contains(words, "-name") && !slices.ContainsFunc(words, findActs)
	}
	return false
}

func findActs(word string) bool {
	return slices.ContainsFunc([]string{"-delete", "-exec", "-ok", "-fprint", "-fls"}, func(action string) bool {
		return strings.HasPrefix(word, action)
	})
}

// loneCommand returns the words of a script that runs one program and nothing
// else: no list, pipe, redirection, assignment or substitution.
func loneCommand(script string) (words []string) {
	if len(script) > longestTrivial || strings.ContainsAny(script, "(`") || strings.Contains(script, "${") {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	statement := file.Stmts[0]
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || len(statement.Redirs) > 0 || statement.Background {
		return nil
	}
	unquote := strings.NewReplacer(`"`, "", "'", "", `\`, "")
	for _, word := range call.Args {
		words = append(words, unquote.Replace(script[word.Pos().Offset():word.End().Offset()]))
	}
	return words
}
