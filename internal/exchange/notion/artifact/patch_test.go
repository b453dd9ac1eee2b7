package artifact

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func patchOf(t *testing.T, m sandbox.Machine) string {
	t.Helper()
	rules, err := redact.New(redact.Rules{Home: m.Home, Paths: []string{"private/**"}})
	require.NoError(t, err)
	scene := task.Scene{Dir: m.Dir, Home: m.Home, Rules: rules, Input: m.Path("tasks.json")}
	return Patch(t.Context(), scene, coderepo.NewFinder(m.Home).Project(t.Context(), m.Dir))
}

func TestAPatchHoldsStagedAndNewFilesAndApplies(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice").Project("shop")
	files := map[string]string{"README.md": "changed\n", "staged.txt": "staged\n", "새 파일 [1].txt": "new\n"}
	for name, content := range files {
		m.Write(name, content)
	}
	m.Git("add", "staged.txt")
	m.Write("settings.ini", "password=hunter2\n")
	m.Write("private/plan.txt", "the plan\n")
	m.Write("tasks.json", "a withheld task\n")
	m.Write("large.txt", strings.Repeat("large\n", maxFileBytes/5))
	patch := patchOf(t, m)
	assert.NotRegexp(t, `hunter2|plan|withheld|\+large`, patch)
	assert.Contains(t, patch, `# Left out: "settings.ini"`)

	m.Git("clone", "-q", ".", "../copy")
	clone := m.In("../copy")
	clone.Stdin(patch).Git("apply")
	for name, content := range files {
		assert.Equal(t, content, clone.Read(name))
	}
}

func TestWithoutChangesOrCommits(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	assert.Contains(t, patchOf(t, m.Project("clean")), "No changes")
	m = m.In("new")
	assert.Contains(t, patchOf(t, m), "Not a git repository")
	m.Git("init", "-q")
	m.Write("a.txt", "first\n")
	m.Git("add", ".")
	assert.Contains(t, patchOf(t, m), "+first")
}
