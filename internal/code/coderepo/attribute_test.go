package coderepo

import (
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
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

const (
	inGit   = "rate = 0.19\nsave(order)\n"
	theirs  = "mine = total(price, 'net')\n" // uncommitted when the turn begins
	theHand = "typed_meanwhile = True\n"
)

// dirtyShop has two committed files, of which a.py is dirty.
func dirtyShop(t *testing.T) sandbox.Machine {
	m := sandbox.New(t, "Dev").Project("shop")
	m.Write("a.py", inGit)
	m.Write("clean.py", inGit)
	m.Git("add", ".")
	m.Git("commit", "-qm", "Begin")
	m.Write("a.py", inGit+theirs)
	return m
}

// as runs a stand-in for a program that may not be installed.
func (s *scene) as(text, standIn, output string) {
	s.sh(standIn)
	command := &s.turn.Commands[len(s.turn.Commands)-1]
	command.Text, command.Output = text, output
}

// types has a person add a line to a file, a moment later.
func (s *scene) types(name string) {
	time.Sleep(20 * time.Millisecond)
	content, _ := os.ReadFile(filepath.Join(s.Dir, name))
	s.Write(name, string(content)+theHand)
}

// claimed lists the files that are put down to the turn, with their lines.
func claimed(work Work) string {
	byPath := map[string]string{}
	for _, file := range work.Files {
		if !file.Seen && file.Change != entry.Deleted {
			byPath[file.Path] = fmt.Sprintf("%s: %s", file.Path, strings.Join(work.Code[file.Path], " ¶ "))
		}
	}
	return strings.TrimSpace(strings.Join(slices.Sorted(maps.Values(byPath)), " | "))
}

func TestLinesOfALiveTurnsCommands(t *testing.T) {
	const script = "s = open('a.py').read()\nopen('a.py', 'w').write(s.replace('price,', 'price,\\n  tax,'))"
	for name, test := range map[string]struct {
		play func(*scene)
		want string
	}{
		"a replacement in a dirty line, with a person typing": {func(s *scene) {
			s.types("a.py")
			s.sh("sed -i.x s/net/gross/ a.py; rm a.py.x")
		}, "a.py: mine = total(price, 'gross')"},
		"a whole file, printed after a person typed": {func(s *scene) {
			s.types("a.py")
			s.as("cat a.py", "true", inGit+theirs+theHand)
			s.sh("cat > a.py <<'E'\n" + inGit + theirs + theHand + "tax = 7\nE")
		}, "a.py: tax = 7"},
		"a file that git gives back": {func(s *scene) {
			s.as("git show old:b.py > clean.py", "echo 'restored = compute(1)' > clean.py", "")
		}, "clean.py:"},
		"a replacement that finds nothing": {func(s *scene) { s.sh("sed -i.x s/gross/net/ a.py; rm a.py.x") }, ""},
		"a pattern, in files that it does not name": {func(s *scene) {
			s.sh(`perl -pi -e 's/\w+\((\w+)/store($1/' *.py`)
			s.types("clean.py")
			s.types("README.md")
		}, "a.py: store(order) ¶ mine = store(price, 'net') | clean.py: store(order)"},
		"a script that breaks a line, and then fails its tests": {func(s *scene) {
			s.as("python - <<'E'\n"+script+"\nE\npytest", `perl -pi -e 's/price,/price,\n  tax,/' a.py; false`, "")
		}, "a.py: mine = total(price, ¶   tax, 'net')"},
		"a file written whole": {func(s *scene) {
			s.sh("cat > a.py <<'E'\nif x:\n  rate = 0.19;\n  save(order)\n  mine = total(\n    price, \"net\",\n  )\n  save(order)\nE")
		}, "a.py: if x: ¶   save(order)"},
		"a line that a formatter then breaks": {func(s *scene) {
			s.sh("echo 'log(first, second)' >> a.py")
			s.as("black .", `perl -pi -e 's/\((first.*|price.*)\)/(\n  $1\n)/' a.py`, "")
		}, "a.py: log( ¶   first, second ¶ )"},
		"a copy and a move": {func(s *scene) {
			s.sh("cp clean.py copy.py && mv a.py b.py && echo 'more = 1' >> b.py")
		}, "b.py: more = 1 | copy.py: rate = 0.19 ¶ save(order)"},
		"a draft that is copied over a file, with a person typing": {func(s *scene) {
			s.create("../draft.py", strings.Split(inGit+theirs+"drafted = 1", "\n")...)
			s.sh("cp ../draft.py a.py")
			s.types("a.py")
			s.turn.Commands[0].Text += "; rm ../draft.py"
			require.NoError(s.t, os.Remove(filepath.Join(s.Home, "draft.py")))
		}, "a.py: drafted = 1"},
		"a copy that a person adds to at once": {func(s *scene) {
			s.Write("../model.py", "copied = 1\n")
			s.as("cp ../model.py new.py", "cp ../model.py new.py; echo 'typed = 1' >> new.py", "")
		}, "new.py: copied = 1"},
		"a person's new line that the agent reads and repeats": {func(s *scene) {
			s.types("clean.py")
			s.as("cat clean.py", "true", inGit+theHand)
			s.sh("cat > clean.py <<E\n" + inGit + theHand + "more = 1\nE")
		}, "clean.py: more = 1"},
		"a moved file that a tool made": {func(s *scene) {
			s.create("t.py", "made = 1")
			s.sh("mv t.py u.py")
		}, "u.py: made = 1"},
		"output, which is a person's too once they have saved the file": {func(s *scene) {
			s.types("a.py")
			s.sh("echo 'head = 1' > t; cat t a.py > u; mv u clean.py; rm t; seq 2 > new.py")
			s.types("new.py")
		}, "clean.py: head = 1 ¶ mine = total(price, 'net') ¶ typed_meanwhile = True | new.py:"},
		"commits": {func(s *scene) {
			s.sh("seq 1 >> a.py; git commit -qam One; seq 2 2 >> a.py; git commit -qam Two; seq 3 3 >> a.py")
		}, "a.py: 1 ¶ 2 ¶ 3"},
		"a tool and a command": {func(s *scene) {
			s.create("t.py", "made = 1")
			s.sh("perl -pi -e s/1/2/ t.py")
		}, "t.py: made = 1 ¶ made = 2"},
		"programs that say what they write": {func(s *scene) {
			s.Write("../gen.py", "json.dump(data, open('data.json', 'w'))")
			s.as("python ../gen.py", "echo data > data.json", "")
			s.as("npm install", "echo locked > package-lock.json", "")
			s.as("make generate", "echo api > api.go", "checked a.py\nwrote ./api.go\n")
			s.as("ruff check --fix clean.py", "echo 'import os' >> clean.py", "")
		}, "api.go: api | clean.py: import os | data.json: data | package-lock.json: locked"},
		"programs that only name a file that a person saves": {func(s *scene) {
			s.Write("../check.py", "print(open('a.py').read())")
			s.types("a.py")
			for _, text := range []string{"pytest a.py", "python ../check.py a.py", "make build", "black a.py", "ruff check --fix .", "git add a.py"} {
				s.as(text, "true", "a.py:3: updated is not defined\n")
			}
		}, ""},
		"a baseline that comes too late": {func(s *scene) {
			s.sh("cp a.py ../saved; : > a.py")
			s.baseline = NewFinder(s.Home).Snapshot(s.t.Context(), s.Dir)
			s.sh("cat ../saved > a.py; echo 'more = 1' >> a.py")
		}, "a.py: more = 1"},
		"a baseline that comes after the commit": {func(s *scene) {
			s.sh("cat a.py > t; seq 1 >> t; mv t a.py; git commit -qam One")
			s.baseline = NewFinder(s.Home).Snapshot(s.t.Context(), s.Dir)
		}, "a.py:"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := begin(t, dirtyShop(t))
			test.play(s)
			assert.Equal(t, test.want, claimed(s.live()))
		})
	}
}

func TestAFileThatAScriptLeftAloneIsNotListed(t *testing.T) {
	m := dirtyShop(t)
	long := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(filepath.Join(m.Dir, "clean.py"), long, long))
	s := begin(t, m)
	s.as("python -c \"s = open('clean.py').read()\nif 'x' in s: open('clean.py', 'w').write(s + 'y = 1')\"", "true", "")
	assert.Empty(t, claimed(s.live()))
}

func TestLinesOfABackfilledTurnsCommands(t *testing.T) {
	m := dirtyShop(t)
	python := func(text string) string { return "python - <<'E'\n" + text + "\nE" }
	edit := func(pairs string) string {
		return "s = open('a.py').read()\nfor a, b in " + pairs + ": s = s.replace(a, b)\nopen('a.py', 'w').write(s)"
	}
	ran := func(text string, exit int, output string) agent.Command {
		return agent.Command{Text: text, Exit: &exit, Output: output}
	}
	script := filepath.Join(m.Home, "e.py")
	for want, turn := range map[string]agent.Turn{
		"a.py: added = 1": {Commands: []agent.Command{ran(python(edit(`[('moved()\n', ''), ('kept()\n', 'moved()\n  kept()\nadded = 1\n')]`)), 0, "")}},
		"a.py:":           {Commands: []agent.Command{ran("sed -i s/a/b/ a.py && pytest", 1, "")}},
		"": {Commands: []agent.Command{
			ran(python(edit(`[('a', 'b = 1')]`)), 1, ""),
			ran(python(edit(`[('a', 'b = 1')]`))+"\nls", 0, "Traceback\n  File \"<stdin>\", line 2"),
		}},
		"a.py: new = 1": {Commands: []agent.Command{ran("cat -n a.py", 0, "     1\t"+theirs), ran("cat > a.py <<E\n"+theirs+"new = 1\nE", 0, "")}},
		"a.py: b = 1 ¶ b = 2 | ~/e.py:": {
			Edits: []agent.Edit{
				{Path: script, Change: entry.Created, Added: strings.Split(edit(`[('a', 'b = 1')]`), "\n")},
				{Path: script, Change: entry.Modified, Diff: "@@\n-'b = 1'\n+'b = 2'\n"},
			},
			Commands: []agent.Command{ran("python ../e.py", 0, ""), ran("python ../e.py", 0, "")},
			Steps: []entry.Step{
				{Type: entry.StepEdit, Path: script}, {Type: entry.StepCommand, Command: "python ../e.py"},
				{Type: entry.StepEdit, Path: script}, {Type: entry.StepCommand, Command: "python ../e.py"},
			},
		},
	} {
		turn.Cwd = m.Dir
		work := NewFinder(m.Home).Work(t.Context(), &turn, nil)
		delete(work.Code, "~/e.py")
		assert.Equal(t, want, claimed(work))
	}
}

func TestADeletedFileHasTheLinesThatWentToAnother(t *testing.T) {
	s := begin(t, dirtyShop(t))
	s.sh("rm a.py clean.py; cat > b.py <<'E'\nsave(order)\n" + theirs + "tax = 7\nE")
	work := s.live()
	assert.Equal(t, []string{"save(order)", strings.TrimSpace(theirs)}, work.Code["a.py"])
	assert.Equal(t, []string{"save(order)"}, work.Code["clean.py"])
}

func TestABaselineIsBoundedAndQuotesNothing(t *testing.T) {
	m := dirtyShop(t)
	m.Write("long.txt", strings.Repeat("\n", maxMarkedLines+1))
	m.Write(".env", "PASSWORD=hunter2\n")
	baseline := NewFinder(m.Home).Snapshot(t.Context(), m.Dir)
	assert.Len(t, baseline, headSize+3*fileSize+3*markSize)
	assert.NotContains(t, string(baseline), "mine")
	for length := range baseline {
		assert.NotPanics(t, func() { baseline[:length].decode(m.Dir) })
	}
}
