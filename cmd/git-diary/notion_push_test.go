package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/git-diary/git-diary/internal/exchange/notion"
	"github.com/git-diary/git-diary/internal/exchange/notion/notiontest"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

const notionTasks = `{"session_id": "s1", "tasks": [
	{"title": "Round discounts", "task_group": "Checkout", "status": "Testing", "body_intro": "Logged in with password=hunter2"},
	{"title": "환불 처리", "task_group": "Checkout", "depends_on_indices": [0]}]}`

func notionWork(t *testing.T, m sandbox.Machine) []index.Item {
	t.Helper()
	return jsonLines[index.Item](t, m.Diary("log", "--kind", "work", "--json"))
}

func TestNotionPushOfATaskFile(t *testing.T) {
	t.Parallel()
	m, server := notionUser(t)
	m.Diary("config", "ui.lang", "ko")
	m.Write("new.go", "package shop\n")
	m.Write(".env", "password=hunter2\n")
	input := m.Write(".diary-notion-abcdefgh.json", notionTasks)
	status := m.Git("status", "--porcelain", "--ignored")

	preview := m.Diary("notion", "push", "--input", input, "--dry-run", "--preview-file", "../preview.md")
	assert.Contains(t, preview, m.Read("../preview.md"))
	assert.Contains(t, preview, "📌 Logged in with password=****")
	assert.Empty(t, server.Writes())
	assert.Empty(t, notionWork(t, m))
	assert.Equal(t, status, m.Git("status", "--porcelain", "--ignored"))

	output := m.Diary("notion", "push", "--input", input)
	assert.Contains(t, output, "2 pushed, 0 skipped, 0 failed.\nshop: 2 of 2 open")
	assert.NoFileExists(t, input)
	assert.Equal(t, []string{"", "Round discounts"}, server.Column("Depends On"))
	assert.Equal(t, []string{"alice", "alice"}, server.Column("Author"))
	assert.Contains(t, server.Rows()[0].Body, "heading_2 부록")
	assert.NotContains(t, fmt.Sprint(server.Requests()), "hunter2")
	assert.Len(t, notionWork(t, m), 2)
	assert.Equal(t, "?? .env\n?? new.go", m.Git("status", "--porcelain"))

	manifests, err := filepath.Glob(m.Path(".git-diary/runs/*-s1/manifest.json"))
	require.NoError(t, err)
	require.Len(t, manifests, 1)
	manifest := jsonValue[struct {
		Artifacts []task.Artifact
		Results   map[string]int
	}](t, m.Read(manifests[0]))
	assert.Equal(t, map[string]int{"pushed": 2, "skipped": 0, "failed": 0}, manifest.Results)
	require.Len(t, manifest.Artifacts, 3)
	for _, artifact := range manifest.Artifacts {
		content := m.Read(artifact.Path)
		assert.NotContains(t, content, "hunter2")
		assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(content))), artifact.SHA256)
		assert.Contains(t, server.Rows()[1].Body, "sha256: "+artifact.SHA256[:12])
	}
	assert.Contains(t, m.Read(manifest.Artifacts[1].Path), "+package shop")

	// Neither the file as Windows saves it, nor the diary's own copy, makes another row.
	windows, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(notionTasks, "\n", "\r\n"))
	require.NoError(t, err)
	server.Reset()
	assert.Contains(t, m.Diary("notion", "push", "--input", m.Write("again.json", windows), "--no-artifacts"), "0 pushed, 2 skipped, 0 failed.")
	assert.Equal(t, "0 pushed, 2 skipped, 0 failed.", m.Diary("notion", "push", "--days", "2"))
	assert.Empty(t, server.Writes())
}

func TestNotionPushKeepsItsInputUntilAllIsThere(t *testing.T) {
	t.Parallel()
	m, server := notionUser(t)
	db := server.AddLegacyDatabase(time.Now().UTC().Year())
	push := []string{"push", "--input", "tasks.json", "--no-artifacts"}
	fails := func(want string) {
		t.Helper()
		notionFails(t, m, 1, want, push...)
		assert.FileExists(t, m.Path("tasks.json"))
	}
	m.Write("tasks.json", `{"tasks": [{"title": "Fine"}, {"title": "Bad", "status": "done"}]}`)
	fails("nothing was pushed from tasks.json: tasks[1].status")
	assert.Empty(t, server.Requests())

	tasks := strings.Replace(notionTasks, `"depends_on_indices": [0]`, `"parent_index": 0`, 1)
	m.Write("tasks.json", tasks)
	server.Fail(func(notiontest.Request) *notiontest.Fault { return &notiontest.Fault{Status: 503} })
	fails("503 service_unavailable")
	assert.Len(t, notionWork(t, m), 2, "the diary comes first")
	server.Reset()
	fails("turn on Sub-items")
	server.AddTwoWayRelation(db, "Parent item", "Sub-item")
	m.Write("tasks.json", strings.Replace(tasks, "Testing", "Deployed", 1))
	fails("add --force")
	assert.Equal(t, []string{"Testing", ""}, server.Column("Status"))

	m.Diary(append([]string{"notion"}, append(push, "--force")...)...)
	assert.Equal(t, []string{"Deployed", ""}, server.Column("Status"))
	assert.Equal(t, []string{"", "Round discounts"}, server.Column("Parent item"))
	assert.Len(t, notionWork(t, m), 2)
	assert.NoFileExists(t, m.Path("tasks.json"))
}

func TestNotionPushOnALaterDayIsTheSameEntry(t *testing.T) {
	t.Parallel()
	m, server := notionUser(t)
	for _, zone := range []string{"Etc/GMT+12", "Etc/GMT-14"} {
		m.With("TZ="+zone).Stdin(notionTasks).Diary("notion", "push", "--input", "-", "--no-artifacts")
	}
	assert.Len(t, server.Rows(), 2)
	assert.Len(t, notionWork(t, m), 2)
}

// Each kill leaves what a kill at that request would: the diary, the remembered ids and the lock.
func TestNotionPushKilledAtEachRequest(t *testing.T) {
	t.Parallel()
	for _, lands := range []bool{false, true} {
		t.Run(fmt.Sprint("lands=", lands), func(t *testing.T) {
			t.Parallel()
			user := newUser(t, "Alice").In("shop")
			for n := 1; ; n++ {
				server := notiontest.New(t)
				m := user.With(server.Env()...)
				require.NoError(t, os.RemoveAll(filepath.Join(m.Home, ".local/state/git-diary/notion")))
				args := []string{"notion", "push", "--no-artifacts", "--json", "--input", m.Write("tasks.json", notionTasks)}
				push, started := m.Command("git-diary", args...), make(chan struct{})
				server.Fail(func(r notiontest.Request) *notiontest.Fault {
					if r.Number != n {
						return nil
					}
					return &notiontest.Fault{Lands: lands, Hangs: true, Then: func() { <-started; _ = push.Process.Kill() }}
				})
				require.NoError(t, push.Start())
				if close(started); push.Wait() == nil {
					require.Greater(t, n, 8, "a push makes requests")
					break
				}
				server.Reset()
				m.Diary(args...)
				require.Equal(t, []string{"Round discounts", "환불 처리"}, server.Column("Name"), "killed at request %d", n)
				require.Equal(t, []string{"", "Round discounts"}, server.Column("Depends On"), "killed at request %d", n)
				require.Len(t, server.Databases(), 1)
			}
			assert.Len(t, notionWork(t, user), 2)
		})
	}
}

func TestNotionPushObeysSkipRules(t *testing.T) {
	t.Parallel()
	m, server := notionUser(t)
	m.Write("tasks.json", notionTasks)
	m.With("GIT_DIARY_SKIP=1").Diary("notion", "push", "--input", "tasks.json")
	m.Diary("config", "skip.project", "shop")
	assert.Contains(t, m.Diary("notion", "push", "--input", "tasks.json"), "2 withheld")
	assert.Empty(t, server.Requests())
	assert.Empty(t, notionWork(t, m))
	assert.FileExists(t, m.Path("tasks.json"))
	assert.NoDirExists(t, m.Path(".git-diary"))
}

func TestNotionPushOfAPeriod(t *testing.T) {
	t.Parallel()
	m, server := notionUser(t)
	m.Diary("write", "-m", "Chose SQLite")
	m.In("../blog").Diary("write", "-m", "Drafted a post")
	assert.Contains(t, m.Diary("notion", "push", "--days", "2", "--dry-run"), "# Chose SQLite")
	assert.Empty(t, m.Diary("notion", "push", "--month", "2020-01"))
	assert.Empty(t, server.Writes())
	m.Diary("notion", "push", "--days", "2", "--project", "shop")
	result := jsonValue[notion.Result](t, m.Diary("notion", "push", "--days", "2", "--json"))
	assert.Equal(t, []int{1, 1}, []int{result.Count(notion.Pushed), result.Count(notion.Skipped)})
	assert.Equal(t, []string{"shop", "blog"}, server.Column("Project"))
}

func TestNotionPromptsExampleNeedsNoDiaryOrTokenToPreview(t *testing.T) {
	t.Parallel()
	server := notiontest.New(t)
	m := sandbox.New(t, "Alice").With("GIT_DIARY_NOTION_URL=" + server.URL)
	m.With(server.Env()...).Diary("install", "--agent", "codex")
	blocks := strings.Split(m.Read(".codex/skills/diary-notion/SKILL.md"), "```")
	m.Write(".diary-notion-XXXXXXXX.json", strings.TrimPrefix(blocks[1], "json"))
	assert.Contains(t, m.Run("sh", "-c", blocks[3]), "# Round discounts to whole cents")
	notionFails(t, m, 1, "notion init", "push", "--input", ".diary-notion-XXXXXXXX.json")
	assert.Empty(t, server.Requests())
}
