package index

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/git-diary/git-diary/entry"
)

// The columns of the table of words, from the weightiest.
const (
	inTitle = iota
	inAsked
	inAnswered
	inDone
	columns
)

const ranking = "bm25(words, 4, 3, 1.5, 1)"

// passage is one of an entry's texts, in NFC.
type passage struct {
	field  string
	column int
	text   string
}

// passages returns all that can be searched, with what makes the best excerpt first.
func passages(e *entry.Entry) (all []passage) {
	add := func(field string, column int, texts ...string) {
		for _, text := range texts {
			if text != "" {
				all = append(all, passage{field, column, norm.NFC.String(text)})
			}
		}
	}
	add("text", inAsked, e.Text)
	add("prompt", inAsked, e.Prompts...)
	add("summary", inAsked, e.Summary...)
	add("reply", inAnswered, e.Replies...)
	add("title", inTitle, e.Title)
	for _, commit := range e.Commits {
		add("commit", inAsked, commit.Subject)
		add("commit", inDone, commit.Hash)
	}
	for _, file := range e.Files {
		add("file", inDone, file.Path, file.RepoPath)
	}
	for _, command := range e.Commands {
		add("command", inDone, command.Command)
	}
	add("error", inDone, e.Errors...)
	for _, task := range e.Tasks {
		add("task", inDone, task.Subject, task.Description, task.ActiveForm, task.Owner)
		add("task", inDone, texts(task.Metadata)...)
	}
	for _, key := range slices.Sorted(maps.Keys(e.Fields)) {
		add(key, inAnswered, texts(e.Fields[key])...)
	}
	add("category", inDone, e.Categories...)
	add("project", inDone, e.Project)
	add("branch", inDone, e.Branch)
	return all
}

// texts returns the strings and numbers in a JSON value.
func texts(value any) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case float64:
		return []string{strconv.FormatFloat(value, 'f', -1, 64)}
	case []any:
		for _, item := range value {
			found = append(found, texts(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, texts(value[key])...)
		}
	}
	return found
}

// document returns an entry's words for each column, with spaces between them.
func document(e *entry.Entry) (joined [columns]string) {
	var builders [columns]strings.Builder
	for _, p := range passages(e) {
		b := &builders[p.column]
		b.Grow(len(p.text) + len(boundary) + 2)
		if b.Len() > 0 {
			b.WriteString(boundary + " ")
		}
		for w := range sequence(p.text) {
			b.WriteString(w.text)
			b.WriteByte(' ')
		}
	}
	for i := range builders {
		joined[i] = builders[i].String()
	}
	return joined
}
