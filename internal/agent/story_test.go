package agent_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

type members = map[string]any

func encoded(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// storyOf gives each step a line with the fields that it uses, without the diff.
func storyOf(steps []entry.Step) (story []string) {
	for _, step := range steps {
		fields := []string{string(step.Type), step.Name, step.Text, step.Answer, step.From, step.Path, step.Command, step.Input, step.Output, string(step.Flaw)}
		if step.Exit != nil {
			fields = append(fields, fmt.Sprint("exit ", *step.Exit))
		}
		if step.Failed {
			fields = append(fields, "failed")
		}
		story = append(story, strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), " | "))
		for _, inner := range storyOf(step.Steps) {
			story = append(story, "  "+inner)
		}
	}
	return story
}

// withoutTools prints a turn without the steps of the named tools.
func withoutTools(turn *agent.Turn, names ...string) string {
	rest := *turn
	rest.Steps = slices.DeleteFunc(slices.Clone(turn.Steps), func(step entry.Step) bool { return slices.Contains(names, step.Name) })
	return fmt.Sprint(rest)
}

// knowing returns a reader for a diary that holds the turn with a key.
func knowing(reader agent.Reader, key string) agent.Reader {
	return reader.(agent.Regrouper).KeepingApart(func(id string, _ time.Time) bool { return id == entry.DeriveID(reader.Name(), key) })
}

// readByLines reads a transcript at once, and requires the same turns from a cursor that stops after every line.
func readByLines(t *testing.T, reader agent.Reader, path string) []*agent.Turn {
	t.Helper()
	whole, _ := read(t, reader, path, nil)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	latest, written := map[string]*agent.Turn{}, ""
	var cursor agent.Cursor
	for line := range strings.Lines(string(content)) {
		written += line
		samples.Write(t, path, written)
		turns, progress := read(t, reader, path, cursor)
		cursor = progress.Cursor
		for _, turn := range turns {
			latest[turn.Key] = turn
		}
	}
	require.Len(t, latest, len(whole))
	for _, turn := range whole {
		require.Equal(t, turn, latest[turn.Key])
	}
	return whole
}

// afterEdits returns the files once git has applied the turns' diffs, and the paths of the edits that have a flaw.
func afterEdits(t *testing.T, before map[string]string, root string, turns []*agent.Turn) (after map[string]string, flawed []string) {
	t.Helper()
	m := sandbox.New(t, "ann")
	for path, content := range before {
		m.Write("tree/"+path, content)
	}
	tree := m.Path("tree")
	require.NoError(t, os.MkdirAll(tree, 0o700))
	for _, turn := range turns {
		for step := range entry.Walk(turn.Steps) {
			edit := *step
			edit.Path, edit.From = strings.TrimPrefix(edit.Path, root+"/"), strings.TrimPrefix(edit.From, root+"/")
			if edit.Type != entry.StepEdit || edit.Failed {
				continue
			}
			if edit.Flaw != "" {
				flawed = append(flawed, edit.Path)
				continue
			}
			m.In(tree).Stdin(gitPatchOf(edit)).Git("apply", "--whitespace=nowarn")
		}
	}
	after = map[string]string{}
	require.NoError(t, filepath.WalkDir(tree, func(path string, file os.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			after[filepath.ToSlash(path[len(tree)+1:])] = m.Read(path)
		}
		return err
	}))
	return after, flawed
}

func gitPatchOf(edit entry.Step) string {
	from, to := "a/"+cmp.Or(edit.From, edit.Path), "b/"+edit.Path
	header := "diff --git " + from + " " + to + "\n"
	switch {
	case edit.From != "":
		header += "rename from " + edit.From + "\nrename to " + edit.Path + "\n"
	case edit.Change == entry.Created:
		header, from = header+"new file mode 100644\n", "/dev/null"
	case edit.Change == entry.Deleted:
		header, to = header+"deleted file mode 100644\n", "/dev/null"
	}
	if edit.Diff == "" {
		return header
	}
	return header + "--- " + from + "\n+++ " + to + "\n" + edit.Diff
}

func TestDiffsOfCodexAndGeminiSamplesGiveTheirFiles(t *testing.T) {
	t.Parallel()
	const (
		cart, rounded = "def total(items):\n    return sum(items)\n", "def total(items):\n    return round(sum(items), 2)\n"
		readme, told  = "# Shop\n\nA tiny shop.\n", "# Shop\n\nA tiny shop with discounts.\n"
		discount      = "def discount(price):\n    return price * 0.9\n"
	)
	type files = map[string]string
	moved := files{"cart.py": rounded, "discount.py": discount, "README.md": "", "docs/README.md": told, "old.txt": ""}
	forked := maps.Clone(moved)
	forked["discount.py"] = strings.Replace(discount, "0.9", "0.8", 1)
	released := files{"CHANGELOG.md": "# 1.2\n", "LICENSE": "MIT\n"}
	written := map[string]files{ // an empty one is deleted
		"codex/0.50": {"discount.py": discount}, "codex/0.130": forked, "codex/basic": forked, "codex/direct-tools": moved,
		"codex/interactive": {"hello.txt": "hello\n"}, "codex/plugin": {}, "codex/subagent-compact": released,
		"gemini/0.26":      {"cart.py": rounded, "discount.py": discount, "README.md": strings.TrimSuffix(told, "\n")},
		"gemini/basic":     {"cart.py": rounded, "discount.py": discount, "README.md": told},
		"gemini/extension": {}, "gemini/subagent-compress": released,
	}
	excerpts := map[string][]string{"codex/0.50": {"cart.py", "docs/README.md", "old.txt"}}
	for _, name := range samples.Names(t) {
		if !strings.HasPrefix(name, "codex/") && !strings.HasPrefix(name, "gemini/") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			sample := samples.Load(t, name, home)
			sample.Install(t)
			reader := readers[sample.Agent](home)
			var turns []*agent.Turn
			for _, path := range sessions(t, reader) {
				some, _ := read(t, reader, path, nil)
				turns = append(turns, some...)
			}
			want := files{"cart.py": cart, "README.md": readme, "old.txt": "old\n"}
			got, flawed := afterEdits(t, want, filepath.ToSlash(home)+"/shop", turns)
			require.Contains(t, written, name)
			for path, content := range written[name] {
				want[path] = content
				if content == "" {
					delete(want, path)
				}
			}
			assert.Equal(t, want, got)
			assert.Equal(t, excerpts[name], flawed)
		})
	}
}
