package replay

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func newUser(t *testing.T) User {
	t.Helper()
	home := t.TempDir()
	return User{Home: home, Dir: home, Env: sandbox.Environ(home)}
}

func TestALineBelongsToWhoFirstWroteIt(t *testing.T) {
	const (
		short  = "x++\n"
		middle = "total = price * quantity + shipping\n"
		long   = "discount = lookUpTheCoupon(customer, basket, today, region)\n"
		stays  = "a\nb\nc\nd\n"
	)
	truth := newTruth(newUser(t))
	first := short + "e\n" + middle + long + stays
	truth.note(step{}, []change{{to: "a", after: first}})
	second := "\ta\nb\nc\nd\nnew\n" + middle + long + short
	truth.note(step{}, []change{{"a", "b", first, second}})
	kept, moved := mark{First: 1, Last: 1}, mark{First: 1, Last: 2}
	written := mark{First: 2, Last: 2}
	assert.Equal(t, map[string][]mark{"b": {kept, kept, kept, kept, written, moved, moved, written}}, truth.Files)

	truth.note(step{}, []change{{from: "b", before: second}, {to: "c", after: middle + "f\n" + long}})
	written, moved = mark{First: 3, Last: 3}, mark{First: 1, Last: 3}
	assert.Equal(t, map[string][]mark{"c": {written, written, moved}}, truth.Files, "between files a move must be longer")
}

func TestScoreTellsRightFromWrongAndMissed(t *testing.T) {
	truth := truth{Steps: []step{{Way: Older}, {Way: ByEdit, Prompt: "a"}, {Way: ByWrite, Prompt: "b"}, {Way: ByPerson}}}
	score := Score{}
	for _, answer := range []int{1, 2, noTurn, unknownTurn} {
		truth.count(score, mark{First: 1, Last: 1}, "}", answer)
		truth.count(score, mark{First: 3, Last: 2}, "x", answer)
	}
	assert.Equal(t, Score{
		Agent: {4, 1, 2}, ByEdit: {4, 1, 2}, ByPerson: {4, 1, 3}, AgentMovesCount: {8, 2, 4},
	}, score)
}

func TestEachScriptMakesItsChange(t *testing.T) {
	s := newStage(newUser(t), t.TempDir()+"/work", "", nil)
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (text string) {
		pool := []string{"", "}", "}", "EOF", "\tif a[0] == 'x' {", `b = "\n" & c/d`, "b = ''' $e .*", "한글 \\"}
		for range 1 + random.IntN(12) {
			text += pool[random.IntN(len(pool))] + "\n"
		}
		return text
	}
	for kind, program := range map[string]string{python: "python3", heredoc: "cat", sed: "sed", applyPatch: "git"} {
		version, err := exec.Command(program, "--version").Output()
		if err != nil || kind == sed && !strings.Contains(string(version), "GNU") {
			continue
		}
		var changes []change
		var commands string
		for i := range map[bool]int{true: 4, false: 40}[kind == python] { // which is slow to start
			path := fmt.Sprint("it's ", i)
			c := change{path, path, text(), text()}
			s.put([]change{{to: path, after: c.before}})
			changes, commands = append(changes, c), commands+s.command(kind, c)
		}
		s.shell(commands)
		for _, c := range changes {
			require.Equal(t, c.after, string(must(os.ReadFile(s.absolute(c.to)))), s.command(kind, c))
		}
	}
}

func TestADraftDiffersInMoreThanSpacing(t *testing.T) {
	const old = "keep(\n\ta,\n)\n"
	long := strings.Repeat("x", 70)
	draft, relaid := roughen(change{before: old, after: old + "f(\n\ta,\n\tb,\n)\n\tg(\"a, b\", " + long + ")\nend\n"})
	assert.Equal(t, old+"f(a, b)\n    g(\n        \"a, b\",\n        "+long+",\n    )\nend\n", draft)
	assert.Equal(t, []int{3, 4, 5, 6, 7}, relaid)
}
