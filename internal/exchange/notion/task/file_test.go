package task

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func resolve(t *testing.T, m sandbox.Machine, rules redact.Rules, text string) Batch {
	t.Helper()
	file, err := Read(text)
	require.NoError(t, err)
	rules.Home = m.Home
	redactor, err := redact.New(rules)
	require.NoError(t, err)
	batch, err := file.Resolve(t.Context(), Scene{Dir: m.Dir, Home: m.Home, Now: time.Now(), Rules: redactor})
	require.NoError(t, err)
	return batch
}

func readOne(t *testing.T, fields string) draft {
	t.Helper()
	file, err := Read(`{"tasks": [{"title": "T", ` + fields + `}, {"title": "Other"}]}`)
	require.NoError(t, err)
	return file.tasks[0]
}

func TestFaultsNameTheTaskAndField(t *testing.T) {
	t.Parallel()
	task := func(fields string) string { return `{"tasks": [{"title": "A"}, {"title": "B", ` + fields + `}]}` }
	for text, want := range map[string]string{
		"":                                  "it is empty",
		"[]":                                "it holds a list",
		"{\n\"tasks\": [],\n}":              "line 3 is not valid JSON",
		"{\"tasks\": [\"caf\xe9\"]}":        "save it as UTF-8",
		`{}`:                                "tasks is missing",
		`{"tasks": [3]}`:                    "tasks[0] is a number",
		`{"tasks": [{"title": " "}]}`:       "tasks[0].title is missing or blank",
		`{"schema_version": 3}`:             "only 2 is known",
		task(`"status": "done"`):            `tasks[1].status is "done"`,
		task(`"priority": "P9"`):            "tasks[1].priority",
		task(`"categories": [{}]`):          "tasks[1].categories[0] is an object",
		task(`"work_period": "1/2/2026"`):   "tasks[1].work_period",
		task(`"parent_index": 2`):           "tasks[1].parent_index",
		task(`"depends_on_indices": ["x"]`): "tasks[1].depends_on_indices[0]",
		task(`"artifacts": {"kind": "a"}`):  "tasks[1].artifacts[0].path",

		`{"schema_version": "v2", "tasks": [{"title": "A", "summary": {}, "work": {}}]}`:    "tasks[0].appendix is missing",
		`{"tasks": [{"title": "A", "parent_index": 1}, {"title": "B", "parent_index": 0}]}`: "its own ancestor",
		`{"tasks": [` + strings.Repeat("{},", 24) + `{}]}`:                                  "tasks[19].title is missing or blank; every task needs one\n  and 5 more",
		`{"tasks": [` + strings.Repeat("{},", maxTasks) + `{}]}`:                            "at most 500",
	} {
		_, err := Read(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestOldAndNewSpellingsAgree(t *testing.T) {
	t.Parallel()
	old := readOne(t, `"body_intro": "Intro", "summary_hints": ["Did"], "verification": "Ran", "remaining_work": "Rest", "context": "Why",
		"work_scope": "Where", "approach": "How", "work_state": "Now", "impact": "Faster", "cautions": "Mind", "next_steps": ["Go"],
		"code_changes": "Edit", "test_results": "Green", "files_created": "a.go", "commands_run": "make", "user_prompts": "Please",
		"artifacts": {"path": "log", "hash": "ab"}, "parent_task_index": "1", "priority": "HIGH", "purpose": "bug", "categories": "docs",
		"work_period": "2026-01-02T10:00..2026-01-03"`)
	current := readOne(t, `"summary": {"intro": "Intro", "outcomes": ["Did", "Did"], "verification": ["Ran"], "remaining": ["Rest"]},
		"work": {"context": "Why", "scope": "Where", "approach": "How", "state": "Now", "highlights": ["Faster"]},
		"risks": ["Mind"], "next_actions": ["Go"], "parent_index": 1, "priority": "p1", "purpose": "BUGFIX", "categories": ["docs", ""],
		"appendix": {"key_changes": ["Edit"], "prompt_outputs": ["Green"], "files_created": ["a.go"], "commands_run": ["make"],
		"user_prompts": ["Please"], "artifacts": [{"path": "log", "sha256": "ab"}]}, "work_period": {"date": "2026-01-02", "end": "2026-01-03"}`)
	assert.Equal(t, []string{"vlegacy", "v2"}, []string{old.details.Schema, current.details.Schema})
	old.details.Schema = "v2"
	assert.Equal(t, current, old)
	assert.Equal(t, Details{
		Purpose: "Bugfix", Priority: "P1", PeriodStart: "2026-01-02", PeriodEnd: "2026-01-03", NextAction: "Go", Verification: []string{"Ran"},
		Remaining: []string{"Rest"}, Risks: []string{"Mind"}, NextActions: []string{"Go"}, Context: "Why", Scope: "Where", Approach: "How",
		State: "Now", Highlights: []string{"Faster"}, Changes: []string{"Edit"}, Outputs: []string{"Green"},
		Artifacts: []Artifact{{Path: "log", SHA256: "ab"}}, Schema: "v2",
	}, old.details)
	assert.Equal(t, []string{"docs"}, old.entry.Categories)
	assert.Equal(t, 1, old.parent)
}

func TestPlaceholdersReachNeitherColumnNorPage(t *testing.T) {
	t.Parallel()
	d := readOne(t, `"next_action": " None. ", "support_needed": "해당 없음", "remaining_work": ["No follow-up needed here", "None of the tests ran"]`).details
	assert.Empty(t, d.NextAction)
	assert.Empty(t, append(d.NextActions, d.Support...))
	assert.Equal(t, []string{"None of the tests ran"}, d.Remaining)
}

func TestWhatIsTolerated(t *testing.T) {
	t.Parallel()
	file, err := Read(`{"tasks": [{"title": "T", "blocked": "yes", "parent_index": -1, "purpose": "fun", "status": "Testing", "verification": "Ran", "x": 1}]}`)
	require.NoError(t, err)
	d := file.tasks[0]
	assert.Equal(t, []any{false, noParent, "General", []string{"Ran"}}, []any{d.details.Blocked, d.parent, d.details.Purpose, d.details.Outputs})
	assert.Regexp(t, `tasks\[0\].blocked is text.*task_group is missing from tasks\[0\]`, strings.Join(file.Warnings, " "))
}

func TestWhatMakesTwoTasksOne(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice").In("shop")
	last := func(session, tasks string) *entry.Entry {
		drafts := resolve(t, m, redact.Rules{}, `{"session_id": "`+session+`", "tasks": [`+tasks+`]}`).Drafts
		return drafts[len(drafts)-1].Entry
	}
	const a, grown, b = `{"title": "A"}`, `{"title": "A", "status": "Testing"}`, `{"title": "B"}`
	assert.Equal(t, last("s", a).ID, last("s", b+","+grown).ID, "the title counts, not the position")
	assert.NotEqual(t, last("s", a).ID, last("s", b).ID)
	assert.NotEqual(t, last("s", a).ID, last("other", a).ID)
	assert.NotEqual(t, last("s", a).ID, last("s", a+","+grown).ID, "two of one title in a file")
	assert.NotEqual(t, last("codex-manual", a).ID, last("codex-manual", grown).ID, "many sessions share this id")
	first, again := last("", a), last("", a)
	assert.Equal(t, []string{first.ID, first.Session}, []string{again.ID, again.Session})
	assert.NotEqual(t, first.Session, last("", b).Session)
}

func TestGitFillsInCommitsAndBranch(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice").Project("shop")
	m.Git("switch", "-qc", "fix")
	m.Write("a.go", "1\n2\n3\n")
	m.Git("add", ".")
	m.Git("commit", "-qm", "Add a")
	hash := m.Git("rev-parse", "HEAD")
	m.Git("switch", "-q", "main")
	batch := resolve(t, m.In("src"), redact.Rules{}, `{"tasks": [
		{"title": "A", "project": "<cwd folder name>", "commit_hashes": ["`+hash[:8]+`", "`+hash+`", "fffffff", "--all"], "files_created": "`+m.Path("a.go")+`"},
		{"title": "B", "project": "elsewhere"}]}`)
	a, b := batch.Drafts[0].Entry, batch.Drafts[1].Entry
	assert.Equal(t, []any{"shop", "fix", 1, 3, "a.go"}, []any{a.Project, a.Branch, len(a.Commits), DetailsOf(*a).LinesAdded, a.Files[0].Path})
	assert.Equal(t, "main", b.Branch)
	assert.Empty(t, batch.Drafts[1].Work.Project, "it must not follow the route of shop")
}

func TestRulesApplyToTasksAndToTheSavedFile(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice").In("shop")
	const clean = "{ \"tasks\": [{\"title\": \"A\"}] }\r\n"
	assert.Zero(t, strings.Compare(clean, string(resolve(t, m, redact.Rules{}, clean).Input)), "byte for byte")

	batch := resolve(t, m, redact.Rules{SkipProjects: []string{"client"}}, `{"tasks": [
		{"title": "A", "body_intro": "password=hunter2", "unknown": "password=hunter3"},
		{"title": "Theirs", "project": "client"}, {"title": "Theirs too", "files_modified": "~/client/a.go"}]}`)
	assert.Equal(t, []int{1, 2}, batch.Withheld)
	assert.Equal(t, "password=****", batch.Drafts[0].Entry.Text)
	assert.NotRegexp(t, "hunter|Theirs", string(batch.Input))
	assert.Empty(t, resolve(t, m.In("../client"), redact.Rules{SkipProjects: []string{"client"}}, `{"tasks": [{"title": "A", "project": "shop"}]}`).Drafts)
}
