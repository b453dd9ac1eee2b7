package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// todos writes a whole list, whose items are such as "pending Write docs".
func (s captureSession) todos(items ...string) func() {
	return func() {
		list := lists.Map(items, func(item string) string {
			status, subject, _ := strings.Cut(item, " ")
			return fmt.Sprintf(`{"content":%q,"status":%q}`, subject, status)
		})
		id := entry.NewID()
		s.line("assistant", fmt.Sprintf(`"content":[{"type":"tool_use","id":%q,"name":"TodoWrite","input":{"todos":[%s]}}]`, id, strings.Join(list, ",")))
		s.line("user", fmt.Sprintf(`"content":[{"type":"tool_result","tool_use_id":%q,"content":"ok"}]`, id))
	}
}

func tasksWith(t *testing.T, m sandbox.Machine, status string, flags ...string) []string {
	t.Helper()
	list := jsonLines[tasks.Task](t, m.Diary(append([]string{"tasks", "--json", "--all", "--status", status}, flags...)...))
	return slices.Sorted(slices.Values(lists.Map(list, func(task tasks.Task) string { return task.Subject })))
}

func taskNamed(t *testing.T, m sandbox.Machine, subject string) tasks.Task {
	t.Helper()
	list := jsonLines[tasks.Task](t, m.Diary("tasks", "--json", "--all"))
	i := slices.IndexFunc(list, func(task tasks.Task) bool { return task.Subject == subject })
	require.NotEqual(t, -1, i, subject)
	return list[i]
}

// taskTurn is a turn that creates tasks, numbered from 1.
func taskTurn(session string, daysAgo int, subjects ...string) *entry.Entry {
	e := &entry.Entry{Time: time.Now().AddDate(0, 0, -daysAgo), Agent: "claude", Session: session, Prompts: []string{"Go on"}}
	for i, subject := range subjects {
		e.Tasks = append(e.Tasks, entry.Task{Tool: "TaskCreate", ID: fmt.Sprint(i + 1), Subject: subject, Status: "pending"})
	}
	return e
}

func TestTasksAreClosedByRefNumberOrSession(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	first := taskTurn("alpha-one", 1, "Table", "Form", "Docs")
	first.Tasks[1].BlockedBy = []string{"1"}
	u.record(first, taskTurn("alpha-two", 0, "Header", "Footer"))
	unmoved := func() string {
		return u.Diary("log") + u.Diary("stats", "--json") + u.Diary("project") + u.Diary("weekly") + u.Diary("search", "tasks")
	}
	before, table := unmoved(), taskNamed(t, u.Machine, "Table")

	assert.Regexp(t, `matches 2 tasks(?s:.*)#1 Header\n  `+table.Ref+` .* #1 Table`, syncRefused(t, u.Machine, "tasks", "close", "3", "1"))
	assert.Regexp(t, `matches 2 sessions(?s:.*)alpha-one`, syncRefused(t, u.Machine, "tasks", "close", "alpha"))
	for _, name := range []string{"9", "", "#", "t"} {
		assert.Contains(t, syncRefused(t, u.Machine, "tasks", "close", "3", name), "no open task matches")
	}
	assert.Equal(t, 2, u.TryDiary("tasks", "close").Exit)
	assert.Equal(t, 2, u.TryDiary("tasks", "close", "3", "--stale").Exit)
	assert.Contains(t, u.Diary("tasks", "close", "3", "--dry-run"), "Would close 1 task.")
	require.Empty(t, tasksWith(t, u.Machine, "closed"))

	assert.Contains(t, u.Diary("tasks", "close", "#3", table.Ref[:6], table.Ref), "Closed 2 tasks.")
	assert.Empty(t, taskNamed(t, u.Machine, "Form").Waiting)
	assert.Contains(t, u.TryDiary("tasks", "close", table.Ref).Stderr, "stays closed")
	assert.Equal(t, "closed", jsonValue[tasks.Task](t, u.Diary("tasks", "close", "2", "--session", "alpha-t", "--json")).Status)
	u.Diary("reindex")
	assert.Equal(t, []string{"Form", "Header"}, tasksWith(t, u.Machine, "open"))
	assert.Equal(t, before, unmoved())

	u.Diary("tasks", "reopen")
	assert.Equal(t, []string{"Docs", "Table"}, tasksWith(t, u.Machine, "closed"))
	u.Diary("tasks", "close", "alpha-two")
	u.Diary("tasks", "reopen", table.Ref)
	assert.Equal(t, []string{"Form", "Table"}, tasksWith(t, u.Machine, "pending"))
	assert.Regexp(t, `closed +#1 Table(?s:.*)pending +#1 Table`, u.Diary("tasks", "--events"))

	restored := newUser(t, "Alice")
	restored.Diary("import", restored.Write("backup.jsonl", u.Diary("export", "--format", "jsonl")))
	assert.Equal(t, []string{"Form", "Table"}, tasksWith(t, restored, "open"))
}

func TestStaleTasksStayOutOfRecall(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	shop := u.Project("shop")
	shop.Git("remote", "add", "origin", "https://example.com/acme/shop.git")
	shop.Diary("config", "recall.start", "true")
	u.record(taskTurn("ancient", 15, "Ancient"))
	assert.NotContains(t, mcpHook(shop, "codex", "SessionStart", "new"), "left open")
	assert.Contains(t, mcpConnect(t, shop, "any").call("diary_tasks", `{}`), "stale")

	blog := taskTurn("blog", 10, "Quiet project")
	blog.Project, blog.Origin = "blog", "example.com/acme/blog"
	u.record(blog, taskTurn("lasting", 40, "Lasting"), taskTurn("left", 9, "Left behind"), taskTurn("paused", 5, "Paused"),
		taskTurn("lasting", 2), taskTurn("fresh", 0, "Fresh"))
	assert.Equal(t, []string{"Ancient", "Left behind"}, tasksWith(t, shop, "stale"))
	assert.Regexp(t, `Fresh(?s:.*)Paused(?s:.*)Lasting`, mcpConnect(t, shop, "any").call("diary_tasks", `{}`))
	assert.NotRegexp(t, `Ancient|Left behind`, mcpConnect(t, shop, "any").call("diary_tasks", `{}`))

	assert.Contains(t, shop.TryDiary("tasks", "close", "--stale", "-p", "blog").Stderr, "None of your tasks is stale")
	shop.Diary("tasks", "close", "--stale")
	assert.Equal(t, []string{"Ancient", "Left behind"}, tasksWith(t, shop, "closed"))
	shop.Diary("tasks", "reopen", "ancient")
	assert.Contains(t, mcpConnect(t, shop, "any").call("diary_tasks", `{}`), "Ancient")
	assert.Contains(t, mcpHook(shop, "codex", "SessionStart", "new"), "left open")
	shop.Diary("tasks", "close", "fresh")
	assert.NotContains(t, mcpHook(shop, "codex", "SessionStart", "new"), "left open")
}

func TestAClosingHoldsUntilTheSessionGoesOn(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk, laptop := syncTwoMachines(host)
	shop := desk.Project("shop")
	s := newCaptureSession(t, shop)
	s.turn("Plan it", s.todos("pending Feed the walrus", "pending Wash the yak", "in_progress Shear the emu"))
	shop.Diary("tasks", "--todo-log")
	settledRun(t, shop, "tasks", "close", s.id)
	assert.Equal(t, 3, strings.Count(shop.Read(".claude/todos.json"), `"status": "closed"`))

	s.shell("true")
	s.reply("And more")
	s.hook("Stop")
	desk.Diary("backfill", "--again")
	scrub(desk, "walrus")
	syncAll(desk, laptop)
	assert.Len(t, tasksWith(t, laptop, "closed"), 3)
	assert.Empty(t, trustPlaces(t, host.Machine, "walrus"))

	s.ahead = time.Second
	s.turn("Go on", s.todos("pending Something new", "pending Wash the yak", "in_progress Shear the emu"))
	assert.Equal(t, []string{"Shear the emu", "Something new"}, tasksWith(t, desk, "open"))
	laptop.Diary("tasks", "close", taskNamed(t, laptop, "Shear the emu").Ref)
	syncAll(desk, laptop)
	assert.Equal(t, []string{"Shear the emu", "Something new"}, tasksWith(t, laptop, "open"))

	// The laptop does not know of the purge when it writes.
	desk.Diary("delete", "--purge", "--yes", "--session", s.id)
	laptop.Diary("tasks", "close", s.id)
	syncOrRepair(laptop, desk, laptop)
	for _, m := range []sandbox.Machine{desk, laptop} {
		assert.Empty(t, m.Diary("export", "--format", "jsonl"))
	}
	assert.NotContains(t, host.reachable(), "kind: closing")
}

func TestAClosingReachesTheTeamWhereItsTaskDid(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	bo := host.join("bo", ada)
	home := ada.In(ada.Home)
	hobby, brief, regretted := home.Project("hobby"), home.Project("brief"), home.Project("regretted")
	brief.Diary("team", "share", "--level", "summary", "--yes")
	plan := func(m sandbox.Machine, subject string) string {
		s := newCaptureSession(t, m)
		s.turn("Plan it", s.todos("pending "+subject))
		return s.id
	}
	sessions := []string{plan(ada, "Shared"), plan(hobby, "Private"), plan(brief, "Summed up")}
	syncAll(ada, bo)
	assert.Contains(t, syncRefused(t, bo, "tasks", "close", taskNamed(t, bo, "Shared").Ref), "belongs to ada")

	regretted.Diary("team", "share", "--yes")
	ada.Diary(append([]string{"tasks", "close", plan(regretted, "Taken back")}, sessions...)...)
	regretted.Diary("team", "unshare")
	syncAll(ada, bo)
	closings := func() int { return strings.Count(bo.Diary("export", "--format", "jsonl"), `"kind":"closing"`) }
	assert.Equal(t, []string{"Shared"}, tasksWith(t, bo, "closed"))
	assert.Equal(t, 1, strings.Count(host.reachable(), "kind: closing"))
	assert.Len(t, tasksWith(t, ada, "closed"), 4)

	assert.Contains(t, hobby.Diary("team", "share", "--past", "--yes"), "1 old entry")
	brief.Diary("team", "share", "--level", "full", "--past", "--yes")
	syncAll(ada, bo)
	assert.Equal(t, []string{"Private", "Shared", "Summed up"}, tasksWith(t, bo, "closed"))
	assert.Equal(t, 3, closings())

	purge(ada, taskNamed(t, ada, "Shared").Entry)
	syncAll(ada, bo)
	assert.Equal(t, 2, closings())
	trustVerify(t, bo)
}

func TestAClosingReachesATeamThatNeedsAPassphrase(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Ada").Project("shop")
	file, _ := keyWithPassphrase(t, m, "sesame")
	m = m.With("GIT_DIARY_PASSPHRASE=sesame")
	m.Diary("init", "--no-install", "--encrypt", "--key", file)
	m.Diary("team", "init", "--repo", newSyncHost(t).url, "--name", "ada", "--no-install", "--encrypt")
	m.Diary("team", "share", "--yes")
	s := newCaptureSession(t, m)
	s.turn("Plan it", s.todos("pending Shared"))
	m.Diary("tasks", "close", s.id)
	assert.Equal(t, []string{"Shared"}, tasksWith(t, m, "closed", "--diary", "team"))
}

func TestADashboardForOneProjectKnowsWhatIsClosedOrStale(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	turn := taskTurn("one", 20)
	for _, subject := range []string{"Ask zqbank", "Closed", "Left"} {
		turn.Tasks = append(turn.Tasks, entry.Task{Tool: "TodoWrite", Subject: subject, Status: "pending"})
	}
	u.record(turn, &entry.Entry{Project: "zqbank", Origin: "example.com/acme/zqbank", Title: "Elsewhere"})
	u.Diary("tasks", "close", taskNamed(t, u.Machine, "Closed").Ref)
	u.Diary("dashboard", "-p", "shop", "-o", "page.html")
	assert.Regexp(t, `"subject":"Closed","status":"closed".*"subject":"Left","status":"stale"`, u.Read("page.html"))
	assert.NotContains(t, u.Read("page.html"), "zqbank")
}

func TestATaskIsClosedByTheIDInItsJSON(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	turn := taskTurn("one", 0, "Numbered")
	turn.Tasks = append(turn.Tasks, entry.Task{Tool: "update_plan", Subject: "Listed", Status: "pending"})
	u.record(turn)
	for _, subject := range []string{"Numbered", "Listed"} {
		id := taskNamed(t, u.Machine, subject).ID
		assert.Equal(t, id, jsonValue[tasks.Task](t, u.Diary("tasks", "close", id, "--json")).ID)
	}
	assert.Empty(t, tasksWith(t, u.Machine, "open"))
}

func TestAClosingThatARuleWouldMaskIsAnError(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	u.record(taskTurn("one", 0, "Table"))
	u.Diary("config", "--add", "redact.pattern", `t[0-9a-f]{7}`)
	assert.Contains(t, syncRefused(t, u.Machine, "tasks", "close", "1"), "stay as they were")
	assert.Equal(t, []string{"Table"}, tasksWith(t, u.Machine, "open"))
}

func TestATeammatesSessionsAreNotTheUsers(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	bo := host.join("bo", ada)
	for _, m := range []*sandbox.Machine{&ada, &bo} {
		*m = m.In(m.Home).Project("cart")
		m.Git("remote", "add", "origin", "https://example.com/acme/cart.git")
		m.Diary("team", "share", "--yes")
	}
	paused := newCaptureSession(t, ada)
	paused.ahead = -5 * 24 * time.Hour
	paused.turn("Plan it", paused.todos("pending Paused"))
	ada.Diary("team", "share", "--past", "--yes")
	for i := range 3 {
		s := newCaptureSession(t, bo)
		if i == 0 {
			s.id = paused.id
		}
		s.turn("Work of bo", s.todos("completed Other"))
	}
	newCaptureSession(t, bo).turn("More of bo", func() {})
	syncAll(ada, bo, ada)
	require.Equal(t, []string{"Paused"}, tasksWith(t, bo, "open"))
	assert.Empty(t, tasksWith(t, bo, "stale"))

	around := mcpConnect(t, bo, "any").call("diary_read", fmt.Sprintf(`{"id":%q,"around":1}`, taskNamed(t, bo, "Paused").Entry))
	assert.Regexp(t, `by ada \(a teammate\)(?s:.*)Plan it`, around)
	assert.NotContains(t, around, "Work of bo")
}
