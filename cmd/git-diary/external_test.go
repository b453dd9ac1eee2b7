package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/repo"
)

// externalTurn has a prompt and further steps. An empty time is none.
func externalTurn(id, at, prompt string, steps ...string) string {
	steps = append([]string{fmt.Sprintf(`{"type":"prompt","time":%q,"text":%q}`, at, prompt)}, steps...)
	return fmt.Sprintf(`{"agent":"bot","session":"s","id":%q,"user_email":"pat@example.org","steps":[%s]}`, id, strings.Join(steps, ","))
}

const externalReply = `{"type":"reply","text":"Done"}`

// filesHolding lists the files outside the diaries, below git-diary's folders, that have a text.
func filesHolding(t *testing.T, m sandbox.Machine, text string) (paths []string) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(m.Home, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(path[len(m.Home):], "git-diary") && strings.Contains(string(data), text) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestExternalExampleInTheManual(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/external.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(page), "```sh\n")
	example, _, _ = strings.Cut(example, "```")
	require.Equal(t, 10, strings.Count(example, "\n"))

	m := newUser(t, "Alice").Project("shop")
	m.Write("cart.py", "total = round(sum(prices), 2)\n")
	captureRun(t, m.Command("sh", "-c", example))
	e := jsonValue[*entry.Entry](t, m.Diary("log", "--json", "--agent", "my-bot"))
	assert.Equal(t, []string{"my-bot", "run-42", "shop", "Round the cart's total to cents"}, []string{e.Agent, e.Session, e.Project, e.Title})
	assert.Equal(t, []entry.Command{{Command: "pytest -q", Exit: new(0)}}, e.Commands)
	assert.NotEmpty(t, e.Branch)
	assert.Contains(t, m.Diary("why", "cart.py:1"), e.ID[:8])
	assert.Contains(t, m.Diary("cost", "--json"), `"cost":0.0081`)
	assert.Contains(t, m.Diary("show", e.ID, "--patch"), "+total = round")
}

func TestExternalTurnIsOneEntryWheneverItIsSent(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	const long = "2025-01-31T23:59:59Z"
	captureHook(t, m, "external", externalTurn("1", long, "Go"))
	captureHook(t, m, "external", externalTurn("1", "", "Go"))
	require.Len(t, captureCommits(m), 1)

	captureHook(t, m, "external", externalTurn("1", "", "Go", externalReply))
	captureHook(t, m, "external", externalTurn("1", "", "Go"))
	e := jsonValue[*entry.Entry](t, m.Diary("log", "--json"))
	assert.Equal(t, []string{"Done"}, e.Replies)
	assert.Equal(t, long, e.Time.UTC().Format("2006-01-02T15:04:05Z"))
	assert.Len(t, e.Idle, 1, "the months between are no work")

	m.Diary("delete", "--purge", "--yes", e.ID)
	captureHook(t, m, "external", externalTurn("1", "", "Go", externalReply, externalReply))
	assert.Empty(t, captureEntries(t, m))

	captureHook(t, m, "external", externalTurn("2", long, "Two")+externalTurn("2", "", "Two", externalReply)+"\n"+externalTurn("3", "", "Three"))
	assert.Equal(t, []string{"Three", "Two"}, capturePrompts(t, m))
}

func TestExternalTurnOnTwoMachinesThatHaveNotSynced(t *testing.T) {
	t.Parallel()
	first := sandbox.New(t, "Alice")
	remote := first.Path("remote.git")
	first.Git("init", "--bare", remote)
	first.Diary("init", "--no-install", "--no-sign", "--repo", remote)
	first.Diary("config", "sync.auto", "false")
	first.Diary("sync")
	second := newUser(t, "Alice", "--no-sign", "--repo", remote)
	second.Diary("config", "sync.auto", "false")
	captureHook(t, first, "external", externalTurn("1", "2025-01-31T10:00:00Z", "Go kestrel"))
	captureHook(t, second, "external", externalTurn("1", "", "Go kestrel", externalReply))
	for _, m := range []sandbox.Machine{first, second, first} {
		m.Diary("sync")
	}
	e := jsonValue[*entry.Entry](t, first.Diary("log", "--json"))
	assert.Equal(t, []string{"Done"}, e.Replies)
	files := func() int {
		log := strings.TrimSpace(first.Git("-C", remote, "for-each-ref", "--format=%(refname)", repo.LogRefs))
		return strings.Count(first.Git("-C", remote, "ls-tree", "-r", log), e.ID)
	}
	assert.Equal(t, 1, files())
	first.Diary("audit", "--verify")

	captureHook(t, first, "external", externalTurn("1", "", "Go kestrel", externalReply, externalReply))
	first.Stdin("kestrel").Diary("scrub", "--yes")
	assert.Equal(t, 1, files())
	assert.NotContains(t, first.Git("-C", remote, "log", "--all", "-p"), "kestrel")
	first.Diary("delete", "--purge", "--yes", e.ID)
	second.Diary("sync")
	assert.Empty(t, captureEntries(t, second))
	second.Diary("audit", "--verify")
}

func TestExternalWordsWaitOnlyUntilTheirTurnIsSettled(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	m.Diary("config", "--add", "redact.word", "kestrel")
	m.Diary("config", "--add", "skip.project", "bank")
	const words = "kestrel flies"

	captureHook(t, m.With("GIT_DIARY_SKIP=1"), "external", externalTurn("1", "", words))
	captureHook(t, m.Project("../bank"), "external", externalTurn("2", "", words))
	assert.Empty(t, captureEntries(t, m))
	assert.Empty(t, filesHolding(t, m, words))

	diary := hookStatus(t, m).Diaries[0].Path
	require.NoError(t, os.Rename(diary, diary+".away"))
	captureHook(t, m, "external", externalTurn("3", "", words))
	waiting := filesHolding(t, m, words)
	require.Len(t, waiting, 1)
	info, err := os.Stat(waiting[0])
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	assert.Empty(t, filesHolding(t, m, "pat@example.org"))

	require.NoError(t, os.RemoveAll(filepath.Join(waiting[0], "..", "..", "spool")), "as a power cut may")
	require.NoError(t, os.Rename(diary+".away", diary))
	assert.Len(t, captureEntries(t, m), 1)
	assert.Empty(t, filesHolding(t, m, words))
}

func TestExternalFaultsAreNamed(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	result := m.Stdin(externalTurn("1", "", "Go", `{"type":"shell"}`)).TryDiary("hook", "external")
	assert.Zero(t, result.Exit)
	assert.Empty(t, result.Stdout)
	for _, output := range []string{result.Stderr, m.Diary("status"), m.TryDiary("doctor").Stdout} {
		assert.Contains(t, output, `"steps[1].type" must be`)
	}
	assert.Empty(t, captureEntries(t, m))

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(externalTurn("1", "", "Grüße") + "\r\n")
	require.NoError(t, err)
	captureHook(t, m, "external", wide)
	captureHook(t, m, "external", "\uFEFF"+externalTurn("2", "", "Hi"))
	assert.Equal(t, []string{"Grüße", "Hi"}, capturePrompts(t, m))
	assert.Empty(t, hookStatus(t, m).Failures)
}
