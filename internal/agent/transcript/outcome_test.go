package transcript

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

func concluded(text string, exit int, output string) (*Draft, agent.Command) {
	d, command := &Draft{}, agent.Command{Text: text, Dir: "/p"}
	d.Conclude(&command, &exit, output)
	d.Commands = append(d.Commands, command)
	return d, command
}

func TestFailureBehindASuccess(t *testing.T) {
	const failedTest, compilerError = "--- FAIL: TestA (0.00s)\nFAIL", "a.go:1:2: undefined: x"
	for _, c := range []struct{ text, output, want string }{
		{"go test ./... 2>&1 | tail -5", failedTest, "--- FAIL: TestA (0.00s)"},
		{"cd a && go build | head -n 20", compilerError, compilerError},
		{"go build 2>&1 | grep -A 3 undefined", compilerError, compilerError},
		{"go build 2>&1 | tee build.log", "\x1b[31m" + compilerError + "\x1b[0m", compilerError},
		{"go build || true", compilerError, compilerError},
		{"go build\necho done", compilerError + "\ndone", compilerError},
		{"bash -lc 'go build | tail'", compilerError, compilerError},
		{"go build > out 2>&1; tail out", compilerError, compilerError},
		{"go test | tail; git diff", failedTest, "--- FAIL: TestA (0.00s)"},
		{`./check >/dev/null; echo "exit: $?"`, "exit: 3", "exit: 3"},
		{"git log nope | head", "fatal: bad revision 'nope'", "fatal: bad revision 'nope'"},

		{`./check >/dev/null; echo "exit: $?"`, "exit: 0", ""},
		{"go test | tail", "ok  \tshop\t0.1s", ""},
		{"go build | tail", "", ""},
		{"./report", compilerError, ""},
		{"ls | wc -l && ./report", compilerError, ""},
		{"cat ci.log | tail", failedTest, ""},
		{"grep -rh FAIL . | head", failedTest, ""},
		{"git log --format=%s | head", "error: handle it", ""},
		{"git -C a show x | head", failedTest, ""},
		{"gh run view 1 --log | tail", failedTest, ""},
		{"git diary search x | head", failedTest, ""},
		{"gofmt -w .; cat notes.txt", compilerError, ""},
	} {
		d, command := concluded(c.text, 0, c.output)
		assert.Equal(t, c.want, strings.Join(d.Errors, "\n"), c.text)
		assert.Equal(t, c.want != "", command.Exit == nil, c.text)
		assert.Equal(t, new(0), command.Reported(), c.text)
	}
}

func TestErrorOfAFailedCommand(t *testing.T) {
	for _, c := range []struct{ text, output, want string }{
		{"make", "make: Entering directory '/p'\nm.c:2:3: error: no\nmake: *** [all] Error 1", "Exit code 1: m.c:2:3: error: no"},
		{"cat a.log b.log", "Error: an old one\ncat: b.log: Is a directory", "Exit code 1: cat: b.log: Is a directory"},
		{"false", "", "Exit code 1"},
		{"./dump", strings.Repeat("\x00", 99), "Exit code 1"},
	} {
		d, _ := concluded(c.text, 1, c.output)
		assert.Equal(t, []string{c.want}, d.Errors, c.text)
	}
	d, _ := concluded("./dump", 1, strings.Repeat("x", 5<<20))
	assert.Less(t, len(d.Errors[0]), 2*maxGist)
}

func TestExtentCountsEveryFailure(t *testing.T) {
	d, _ := concluded("make", 1, "at 10:00\nerror: no")
	once := d.Extent()
	again := agent.Command{Text: "make"}
	d.Conclude(&again, new(1), "at 10:01\nerror: no")
	d.Commands = append(d.Commands, again)
	assert.Len(t, d.Errors, 1)
	assert.Equal(t, 2*once, d.Extent())

	hidden, _ := concluded("make | tail", 0, "error: no")
	assert.Equal(t, once, hidden.Extent())
}

func TestAnnouncedCommits(t *testing.T) {
	const output = "[1/2] lint\n[INFO] ok\n  [main (root-commit) 1a2b3c4] Add [x] boxes\n 1 file changed"
	for text, want := range map[string][]entry.Commit{
		"make commit": {{Hash: "1a2b3c4", Subject: "Add [x] boxes"}},
		"cat old.log": nil,
	} {
		_, command := concluded(text, 0, output)
		assert.Equal(t, want, command.Commits, text)
	}
}
