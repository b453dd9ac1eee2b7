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

func TestExternalAgentsWithOneSessionIDAreNotDeletedTogether(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	captureHook(t, m, "external", externalTurn("1", "", "The aardvark")+strings.Replace(externalTurn("1", "", "The barnacle"), "bot", "other", 1))
	assert.Contains(t, m.TryDiary("delete", "--session", "s", "--yes").Stderr, "bot and other")
	assert.Len(t, jsonLines[entry.Entry](t, m.Diary("log", "--json", "--session", "s")), 2)
	m.Diary("delete", jsonValue[entry.Entry](t, m.Diary("log", "--json", "--session", "s", "--agent", "bot")).ID, "--purge", "--yes")
	readsOnly(t, m, "barnacle", "aardvark")
}

func TestExternalAgentMayHaveTheNameOfOneThatIsRead(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	own := newCaptureSession(t, m)
	own.turn("The aardvark")
	captureHook(t, m, "external", fmt.Sprintf(`{"agent":"claude","session":%q,"steps":[{"type":"prompt","text":"The barnacle"},%s]}`, own.id, externalReply))
	assert.Len(t, jsonLines[entry.Entry](t, m.Diary("log", "--json", "--agent", "claude")), 2)
	m.Diary("audit", "--sources")
	assert.Contains(t, m.TryDiary("resume", own.id+".claude", "--no-launch", "--json").Stdout, `"continues":"`+own.id+".claude")
	assert.Contains(t, m.TryDiary("resume", own.id, "--no-launch", "--json").Stdout, `"--resume","`+own.id+`"`)
}
