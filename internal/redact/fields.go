package redact

import (
	"maps"
	"slices"
	"strconv"

	"github.com/git-diary/git-diary/entry"
)

// Strings applies change to every non-empty string of e that can hold free
// text, nested values and the keys of maps included. The entry's id, kind and
// nonce, the kinds of change and the hashes are left alone.
func Strings(e *entry.Entry, change func(string) string) {
	changeProse(e, change)
	changeNames(e, change)
	changeSteps(e, change)
	for step := range entry.Walk(e.Steps) {
		changer(change).fields(&step.Name, &step.Path, &step.From)
	}
}

// anyString reports whether a test holds for any of an entry's [Strings].
func anyString(e *entry.Entry, test func(string) bool) (found bool) {
	Strings(e, func(s string) string {
		found = found || test(s)
		return s
	})
	return found
}

type changer func(string) string

// changeProse visits the fields that hold sentences or commands.
func changeProse(e *entry.Entry, change changer) {
	change.fields(&e.Title, &e.Text)
	change.lists(e.Prompts, e.Replies, e.Summary, e.Errors)
	for i := range e.Commands {
		change.fields(&e.Commands[i].Command)
	}
	for i := range e.Commits {
		change.fields(&e.Commits[i].Subject)
	}
	for i := range e.Tasks {
		task := &e.Tasks[i]
		change.fields(&task.Subject, &task.Description, &task.ActiveForm)
		change.object(task.Metadata)
	}
	change.object(e.Fields)
}

// changeSteps visits the same in steps.
func changeSteps(e *entry.Entry, change changer) {
	for step := range entry.Walk(e.Steps) {
		change.fields(&step.Text, &step.Answer, &step.Command, &step.Input, &step.Output, &step.Diff)
	}
}

// changeNames visits the fields that each name one thing.
func changeNames(e *entry.Entry, change changer) {
	change.fields(&e.Agent, &e.Session, &e.Continues, &e.Project, &e.Origin, &e.Cwd, &e.Began, &e.CwdOrigin, &e.Branch, &e.Source)
	change.lists(e.Categories, e.Pulls, e.Pushed)
	for i := range e.Files {
		file := &e.Files[i]
		change.fields(&file.Path, &file.Origin, &file.RepoPath)
	}
	for i := range e.Commits {
		change.fields(&e.Commits[i].Origin)
	}
	for i := range e.Tasks {
		task := &e.Tasks[i]
		change.fields(&task.ID, &task.Status, &task.Tool, &task.Owner)
		change.lists(task.Blocks, task.BlockedBy)
	}
	for i := range e.Tokens {
		change.fields(&e.Tokens[i].Model)
	}
	for i := range e.Usage {
		change.fields(&e.Usage[i].Model, &e.Usage[i].Speed)
	}
}

func (change changer) fields(fields ...*string) {
	for _, field := range fields {
		if *field != "" {
			*field = change(*field)
		}
	}
}

func (change changer) lists(lists ...[]string) {
	for _, list := range lists {
		for i := range list {
			change.fields(&list[i])
		}
	}
}

func (change changer) value(value any) any {
	switch value := value.(type) {
	case string:
		change.fields(&value)
		return value
	case []string:
		change.lists(value)
	case []any:
		for i := range value {
			value[i] = change.value(value[i])
		}
	case map[string]any:
		change.object(value)
	}
	return value
}

// object numbers the keys that change to the same text, so that no value is lost.
func (change changer) object(object map[string]any) {
	if len(object) == 0 {
		return
	}
	renamed := map[string][]any{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		value, newKey := change.value(object[key]), key
		change.fields(&newKey)
		if newKey == key {
			object[key] = value
			continue
		}
		delete(object, key)
		renamed[newKey] = append(renamed[newKey], value)
	}
	for _, key := range slices.Sorted(maps.Keys(renamed)) {
		free, n := key, 1
		for _, value := range renamed[key] {
			for _, taken := object[free]; taken; _, taken = object[free] {
				n++
				free = key + " " + strconv.Itoa(n)
			}
			object[free] = value
		}
	}
}

// keyedValues masks what stands under a secret's name in a JSON value, such as
// {"password": "x"}. A key speaks for all that is nested under it.
func (m *masking) keyedValues(value any, name nameKind) any {
	var text string
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			value[key] = m.keyedValues(inner, max(name, classifyKey(key)))
		}
	case []any:
		for i := range value {
			value[i] = m.keyedValues(value[i], name)
		}
	case string:
		text = value
	case float64:
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	if !isSecretLiteral(text, name) {
		return value
	}
	m.count++
	return Mask
}

func classifyKey(key string) (kind nameKind) {
	for _, name := range readings(key) {
		kind = max(kind, classifyName(name), classifyLabel(name))
	}
	return kind
}
