package cline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// batch returns the commands, paths, queries or addresses in a call that may have several, or nil.
// Cline lets a model write them in many shapes.
func batch(tool string, input jsonl.Value) []string {
	switch tool {
	case "run_commands":
		return joinHereDocuments(leaves(input, "commands", "command", "cmd"))
	case "read_files":
		return leaves(input, "files", "file_paths", "paths", "path", "file_path", "filePath")
	case "search_codebase":
		return leaves(input, "queries")
	case "fetch_web_content":
		return leaves(input, "requests", "url")
	}
	return nil
}

// leaves returns the texts that lists and some keys lead to.
func leaves(value jsonl.Value, keys ...string) (texts []string) {
	switch {
	case value.IsText():
		return []string{value.Text()}
	case value.Get("command").IsText() && value.Get("args").IsList():
		return []string{commandLine(value.Get("command").Text(), value.Get("args").Texts())}
	}
	for _, item := range value.Items() {
		texts = append(texts, leaves(item, keys...)...)
	}
	for _, key := range keys {
		if inner := value.Get(key); inner.Exists() {
			return leaves(inner, keys...)
		}
	}
	return texts
}

// commandLine writes a command that ran without a shell as one would need it.
func commandLine(program string, args []string) string {
	for _, arg := range args {
		if arg == "" || strings.ContainsAny(arg, " \t\n'\"\\$`|&;<>()*?[]{}#~!") {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		program += " " + arg
	}
	return program
}

// joinHereDocuments makes one command of a here-document whose lines came as several, as Cline does before it runs them.
func joinHereDocuments(commands []string) (joined []string) {
	for len(commands) > 0 {
		word := delimiter(commands[0])
		end := 1 + slices.IndexFunc(commands[1:], func(line string) bool { return word != "" && strings.TrimSpace(line) == word })
		joined, commands = append(joined, strings.Join(commands[:end+1], "\n")), commands[end+1:]
	}
	return joined
}

func delimiter(command string) string {
	_, rest, _ := strings.Cut(command, "<<")
	words := strings.FieldsFunc(strings.TrimPrefix(rest, "-"), func(r rune) bool { return strings.ContainsRune(" \t\n'\"|&;>)", r) })
	return cmp.Or(words[:min(1, len(words))]...)
}
