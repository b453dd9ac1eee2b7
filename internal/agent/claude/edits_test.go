package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// editsOf returns the edits that took place, in order, with paths below the project.
func editsOf(turns []*agent.Turn) (steps []entry.Step) {
	for _, turn := range turns {
		for step := range entry.Walk(turn.Steps) {
			if step.Type == entry.StepEdit && !step.Failed {
				step.Path = strings.TrimPrefix(step.Path, turn.Cwd+"/")
				steps = append(steps, *step)
			}
		}
	}
	return steps
}

func gitApply(m sandbox.Machine, step entry.Step) {
	patch := fmt.Sprintf("diff --git a/%[1]s b/%[1]s\n", step.Path)
	from := "a/" + step.Path
	if step.Change == entry.Created {
		patch, from = patch+"new file mode 100644\n", "/dev/null"
	}
	if step.Diff != "" {
		patch += "--- " + from + "\n+++ b/" + step.Path + "\n" + step.Diff
	}
	m.Stdin(patch).Git("apply", "--whitespace=nowarn")
}

func TestDiffsOfEverySampleGiveItsFiles(t *testing.T) {
	t.Parallel()
	const cart, readme = "def total(items):\n    return round(sum(items), 2)\n", "# Shop\n\nA tiny shop with discounts.\n"
	written := map[string]map[string]string{
		"claude/basic":            {"cart.py": cart, "README.md": readme, "discount.py": "def discount(price):\n    return price * 0.8\n"},
		"claude/2.0.30":           {"cart.py": cart, "README.md": readme, "discount.py": "def discount(price):\n    return price * 0.9\n"},
		"claude/interactive":      {"hello.txt": "hello\n"},
		"claude/subagent-compact": {"CHANGELOG.md": "# 1.2\n", "LICENSE": "MIT\n"},
	}
	for _, sampleName := range slices.DeleteFunc(samples.Names(t), func(n string) bool { return !strings.HasPrefix(n, name) }) {
		m := sandbox.New(t, "Dev")
		sample := samples.Load(t, sampleName, m.Home)
		sample.Install(t)
		var turns []*agent.Turn
		for path := range sample.Want {
			read, _ := readFrom(t, New(m.Home), path, nil)
			turns = append(turns, read...)
		}
		slices.SortFunc(turns, func(a, b *agent.Turn) int { return a.Start.Compare(b.Start) })
		m.Write("README.md", "# Shop\n\nA tiny shop.\n")
		m.Write("cart.py", "def total(items):\n    return sum(items)\n")
		for _, step := range editsOf(turns) {
			require.Empty(t, step.Flaw, step.Path)
			require.Contains(t, written[sampleName], step.Path)
			gitApply(m, step)
		}
		for path, content := range written[sampleName] {
			assert.Equal(t, content, m.Read(path), sampleName)
		}
	}
}

func TestDiffsOfAwkwardFilesAreExactOrSayTheyAreNot(t *testing.T) {
	t.Parallel()
	excerpts := []string{"s/quote.txt", "s/big.txt", "s/fmt.txt"}
	for _, version := range []string{"2.1.358", "2.1.30"} {
		text, err := os.ReadFile(filepath.Join("testdata", version, "files.json"))
		require.NoError(t, err)
		var files map[string]struct{ Before, After *string }
		require.NoError(t, json.Unmarshal(text, &files))
		m := sandbox.New(t, "Dev")
		// A transcript shows neither the line endings of a file that was there, nor to a subagent its byte order mark.
		visible := func(path, content string) string {
			if version != "2.1.30" && path == "s/bom.txt" {
				return strings.TrimPrefix(content, "\uFEFF")
			} else if isShown := version == "2.1.30" && path == "m/crlf2.txt"; files[path].Before != nil && !isShown {
				return strings.ReplaceAll(content, "\r\n", "\n")
			}
			return content
		}
		for path, file := range files {
			if file.Before != nil {
				m.Write(path, visible(path, *file.Before))
			}
		}
		turns, _ := readFrom(t, New(m.Home), filepath.Join("testdata", version, "session.jsonl"), nil)
		var flawed []string
		for _, step := range editsOf(turns) {
			if step.Flaw != "" {
				flawed = append(flawed, step.Path)
				assert.Regexp(t, `^@@\n(?s:.*)\n\+`, step.Diff)
				m.Write(step.Path, *files[step.Path].After)
				continue
			}
			gitApply(m, step)
			if step.Change == entry.Created && filepath.Base(step.Path) == "fmt.txt" { // as the session's command did
				m.Write(step.Path, "z\n"+m.Read(step.Path))
			}
		}
		assert.Equal(t, excerpts, flawed, version)
		for path, file := range files {
			assert.Equal(t, visible(path, *file.After), m.Read(path), "%s %s", version, path)
		}
	}
}

func TestPatchOfALargeFileGetsItsTabsBack(t *testing.T) {
	t.Parallel()
	const before = "func f() {\n\tone()\n\ttwo()\n\tthree()\n\tfour()\n}\n"
	for name, test := range map[string]struct {
		read, old, new, diff string
		flaw                 entry.Flaw
	}{
		"from a read": {
			"2\t\tone()\n3\t\ttwo()\n4\t\tthree()\n5\t\tfour()", "two", "six",
			"@@ -1,6 +1,6 @@\n func f() {\n \tone()\n-\ttwo()\n+\tsix()\n \tthree()\n \tfour()\n }\n", "",
		},
		"from the edit, with less context": {"", "\ttwo()\n\tthr", "\tsix()\n\tthr", "@@ -3,2 +3,2 @@\n-\ttwo()\n+\tsix()\n \tthree()\n", ""},
		"by a guess": {
			"", "\ttwo()", "\tsix()",
			"@@ -1,6 +1,6 @@\n func f() {\n \tone()\n-\ttwo()\n+\tsix()\n \tthree()\n \tfour()\n }\n", entry.Excerpt,
		},
	} {
		s := newScript()
		s.user("Look")
		s.use("Read", object{"file_path": "f.go", "offset": 2}, test.read)
		s.user("Edit")
		rows := []string{" func f() {", "   one()", "-  two()", "+  six()", "   three()", "   four()", " }"}
		s.use("Edit", object{"file_path": "f.go", "old_string": test.old, "new_string": test.new}, "")["toolUseResult"] = object{
			"structuredPatch": []any{object{"oldStart": 1, "newStart": 1, "lines": rows}},
		}
		step := editsOf(s.turns(t))[0]
		assert.Equal(t, test.diff, step.Diff, name)
		assert.Equal(t, test.flaw, step.Flaw, name)
		m := sandbox.New(t, "Dev")
		m.Write("f.go", before)
		gitApply(m, step)
		assert.Equal(t, strings.Replace(before, "two", "six", 1), m.Read("f.go"), name)
	}
}

func TestEditIsExactOnlyWhileTheFileIsKnown(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		between func(s *script)
		result  string
		flaw    entry.Flaw
	}{
		"nothing between":      {func(s *script) { s.use("Grep", object{}, "") }, "", ""},
		"a command":            {func(s *script) { s.use("Bash", object{"command": "fmt"}, "") }, "", entry.Excerpt},
		"a command, vouched":   {func(s *script) { s.use("Bash", object{"command": "ls"}, "") }, "(file state is current)", ""},
		"another turn":         {func(s *script) { s.user("Next") }, "", entry.Excerpt},
		"changed by the user":  {func(*script) {}, "The user modified your proposed changes", entry.Excerpt},
		"read only in part":    {func(s *script) { s.user("Next"); s.use("Read", object{"file_path": "a", "limit": 2}, "1\ta\n2\tb") }, "", entry.Excerpt},
		"shown only in part":   {func(s *script) { s.user("Next"); s.use("Read", object{"file_path": "a"}, "1\ta\n2\tb\n[truncated]") }, "", entry.Excerpt},
		"read whole, and then": {func(s *script) { s.user("Next"); s.use("Read", object{"file_path": "a"}, "1\ta\n2\tb\n3\t") }, "", ""},
	} {
		s := newScript()
		s.user("Go")
		s.use("Write", object{"file_path": "a", "content": "a\nb\n"}, "File created")
		test.between(s)
		s.use("MultiEdit", object{"file_path": "a", "edits": []any{
			object{"old_string": "a", "new_string": "b"}, object{"old_string": "b", "new_string": "c", "replace_all": true},
		}}, test.result)
		step := editsOf(s.turns(t))[1]
		assert.Equal(t, test.flaw, step.Flaw, name)
		if test.flaw == "" {
			assert.Equal(t, "@@ -1,2 +1,2 @@\n-a\n-b\n+c\n+c\n", step.Diff, name)
		}
	}
}

func TestNotebookCountsItsSource(t *testing.T) {
	t.Parallel()
	s := newScript()
	s.user("Go")
	input := object{"notebook_path": "a.ipynb", "new_source": "x = 2"}
	s.use("NotebookEdit", input, "")["toolUseResult"] = object{"original_file": "\"x = 1\"\n", "updated_file": "\"x = 2\"\n"}
	s.use("NotebookEdit", input, "")["toolUseResult"] = object{"original_file": "\"image/png\": \"iVBOR\"\n", "updated_file": "\"x = 2\"\n"}
	assert.Equal(t, []agent.Edit{
		{Path: "/shop/a.ipynb", Change: entry.Modified, Added: []string{"x = 2"}, Diff: "@@ -1 +1 @@\n-\"x = 1\"\n+\"x = 2\"\n"},
		{Path: "/shop/a.ipynb", Change: entry.Modified, Added: []string{"x = 2"}, Diff: "@@\n+x = 2\n", Flaw: entry.Excerpt},
	}, s.turns(t)[0].Edits)
}
