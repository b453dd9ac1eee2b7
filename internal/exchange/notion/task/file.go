// Package task reads the JSON in which an agent describes its tasks, and turns
// each task into a work entry.
package task

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
)

const (
	maxTasks  = 500
	maxErrors = 20
	noParent  = -1
)

// File is a task file that was checked whole.
type File struct {
	Warnings []string

	text    []byte
	session string
	tasks   []draft
}

// draft is a task before git and the privacy rules have had their say.
type draft struct {
	entry     entry.Entry
	details   Details
	work      coderepo.Work
	parent    int
	dependsOn []int
}

// Read checks the text of a task file. Its error lists the faults by task and field.
func Read(content string) (*File, error) {
	text := []byte(content)
	switch {
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New(`it is empty; it should hold {"tasks": [...]}`)
	}
	var raw json.RawMessage
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &raw)); bad {
		line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
		return nil, fmt.Errorf("line %d is not valid JSON: %w", line, syntax)
	}
	var root any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber() // a commit hash may be all digits
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	object, ok := root.(map[string]any)
	if !ok {
		return nil, fmt.Errorf(`it holds %s; it should hold an object such as {"tasks": [...]}`, describe(root))
	}
	file, notes := &File{text: text}, &findings{}
	file.read(fields{object: object, findings: notes})
	file.Warnings = notes.warnings
	if err := notes.err(); err != nil {
		return nil, err
	}
	return file, nil
}

func (f *File) read(root fields) {
	f.session = root.text("session_id")
	version := root.text("schema_version")
	if !slices.Contains([]string{"", "2", "2.0", "v2"}, version) {
		root.fail("schema_version", "is %q; only 2 is known", version)
	}
	tasks, ok := root.at("tasks").([]any)
	if !ok {
		root.fail("tasks", "is %s; it should be a list of tasks", describe(root.at("tasks")))
		return
	}
	if len(tasks) > maxTasks {
		root.fail("tasks", "has %d items; push at most %d at once", len(tasks), maxTasks)
		return
	}
	schema := "vlegacy" // existing rows have this option, so its spelling stays
	var ungrouped []string
	for i, value := range tasks {
		object, ok := value.(map[string]any)
		if !ok {
			root.fail(fmt.Sprintf("tasks[%d]", i), "is %s; it should be an object", describe(value))
			f.tasks = append(f.tasks, draft{parent: noParent})
			continue
		}
		task := fields{object: object, prefix: fmt.Sprintf("tasks[%d].", i), findings: root.findings}
		if checkSections(task, version != "") {
			schema = "v2"
		}
		f.tasks = append(f.tasks, readTask(task, i, len(tasks)))
		if f.tasks[i].details.Group == "" {
			ungrouped = append(ungrouped, strconv.Itoa(i))
		}
	}
	for i := range f.tasks {
		f.tasks[i].details.Schema = schema
		if f.isOwnAncestor(i) {
			root.fail(fmt.Sprintf("tasks[%d].parent_index", i), "leads back to this task; a task cannot be its own ancestor")
		}
	}
	if len(ungrouped) > 5 {
		ungrouped = append(ungrouped[:5], "…")
	}
	if len(ungrouped) > 0 {
		root.warn("task_group", "is missing from tasks[%s]; a group ties work together across sessions", strings.Join(ungrouped, ", "))
	}
}

// checkSections reports whether a task has the sections of version 2.
func checkSections(task fields, required bool) (found bool) {
	for _, name := range []string{"summary", "work", "appendix"} {
		value := task.at(name)
		switch _, isObject := value.(map[string]any); {
		case isObject:
			found = true
		case required:
			task.fail(name, "is %s; with schema_version 2 it should be an object", describe(value))
		case value != nil && name != "summary":
			task.warn(name, "is %s, not an object, and was left out", describe(value))
		}
	}
	return found
}

func (f *File) isOwnAncestor(index int) bool {
	at := index
	for range f.tasks {
		at = f.tasks[at].parent
		if at == noParent || at == index {
			break
		}
	}
	return at == index
}

// findings collects what is wrong with a file, so that one run names it all.
type findings struct {
	faults, warnings []string
}

func (f *findings) err() error {
	faults := f.faults
	if len(faults) > maxErrors {
		faults = append(faults[:maxErrors:maxErrors], fmt.Sprintf("and %d more", len(faults)-maxErrors))
	}
	switch len(faults) {
	case 0:
		return nil
	case 1:
		return errors.New(faults[0])
	}
	return fmt.Errorf("it has %d faults:\n  %s", len(f.faults), strings.Join(faults, "\n  "))
}
