package notion

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/exchange/notion/notiontest"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/index"
)

func TestATaskFillsEveryColumn(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	item := work("Round discounts", object{
		"status": "Testing", "purpose": "Bugfix", "priority": "P1", "task_group": "Checkout, EU", "task_index": 2, "schema_version": "vlegacy",
		"period_start": "2026-06-28", "period_end": "2027-01-01", "next_action": "Ask\nlegal", "blocked": true, "block_reason": "No rates",
		"carryover": true, "lines_added": 7, "lines_removed": 2, "revision": "abc",
	})
	item.Branch, item.Categories, item.Commits = "fix/cents", []string{"docs", "Docs", "a,b"}, []entry.Commit{{Hash: "abc1234"}}
	item.Files = []entry.File{{Path: "a.go", Change: entry.Created}, {Path: "b.go", Change: entry.Modified}}
	s.push(item)
	assert.Equal(t, map[string]string{
		"Name": "Round discounts", "Date": "2026-07-01", "Project": "shop", "Branch": "fix/cents", "Categories": "docs, a-b",
		"Files": "2", "Commits": "1", "Lines": "9", "Session ID": "one", "Task Index": "2", "Purpose": "Bugfix", "Status": "Testing",
		"Priority": "P1", "Task Group": "Checkout- EU", "Work Period": "2026-06-28..2026-07-01", "Next Action": "Ask legal",
		"Block Reason": "No rates", "Blocked": "true", "Carryover": "true", "Review Status": "Needs Review", "Schema Version": "vlegacy",
		"Author": "alice", "Diary ID": item.ID + " abc",
	}, s.rows()[0].Cells)
}

func TestARepeatedPushKeepsHandEditsAndWritesNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t).withSubItems()
	s.push(family()...)
	s.Edit(s.rows()[0].ID, object{"Name": "Renamed", "Review Status": "Reviewed"})
	before := s.rows()
	s.Reset()
	s.StateDir = t.TempDir() // as on another machine
	assert.Equal(t, []Outcome{Skipped, Skipped, Skipped}, outcomes(s.push(family()...)))
	assert.Empty(t, s.Writes())
	assert.Equal(t, before, s.rows())
}

func TestForceReplacesOnlyTheRowsThatArePushed(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.push(work("Earlier", nil), work("Task", object{"status": "Design", "revision": "1"}))
	changed := work("Task", object{"status": "Deployed", "revision": "2"})
	assert.Equal(t, []Outcome{Changed}, outcomes(s.push(changed)))
	result, err := s.Push(t.Context(), []index.Item{changed}, PushOptions{Force: true})
	require.NoError(t, err)
	assert.Equal(t, []Outcome{Replaced}, outcomes(result))
	assert.Equal(t, []string{"Earlier", "Task"}, s.Column("Name"))
	assert.Equal(t, []string{"", "Deployed"}, s.Column("Status"))
}

func TestAPushCarriesOnInADatabaseOfAgentDiary(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	db := s.AddLegacyDatabase(year)
	s.AddRow(db, object{"Name": "Older", "Session ID": "zero", "Task Index": 0, "Task Group": "Checkout", "Date": "2026-06-01", "Status": "Design"})
	s.AddRow(db, object{"Name": "Set password=hunter2 (2차)", "Session ID": "one", "Task Index": 0, "Task Group": "Checkout", "Status": "Testing"})
	group := object{"task_group": "checkout"}
	assert.Equal(t, []Outcome{Skipped}, outcomes(s.push(work("Set password=hunter2", group))))
	assert.Equal(t, []Outcome{Pushed}, outcomes(s.push(work("New, also at index 0", group))))
	assert.Equal(t, []string{"Older", "Set password=hunter2 (2차)", "New, also at index 0 (session 2)"}, s.Column("Name"))
	assert.Equal(t, []string{"Design", "Testing", ""}, s.Column("Status"))
	assert.Equal(t, db, s.db())
}

func TestWhatIsInTheTrashIsMadeAgain(t *testing.T) {
	t.Parallel()
	for name, discard := range map[string]func(*scene){
		"row":      func(s *scene) { s.trash("pages", s.rows()[0].ID) },
		"database": func(s *scene) { s.trash("databases", s.db().ID) },
		"year":     func(s *scene) { s.trash("pages", s.db().Page) },
	} {
		s := newScene(t)
		s.push(work("Task", nil))
		discard(s)
		assert.Equal(t, []Outcome{Pushed}, outcomes(s.push(work("Task", nil))), name)
		assert.Equal(t, []string{"Task"}, s.Column("Name"), name)
	}
}

func TestTheDatabaseIsFoundAmongManyPagesAndAfterARename(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for i := range 120 {
		s.AddPage(fmt.Sprint("Notes ", i))
	}
	db := s.AddLegacyDatabase(year)
	s.push(work("First", nil))
	s.Do(http.MethodPatch, "/databases/"+db.ID, object{"title": notiontest.Text("Our work")})
	s.SetSchema(db, object{"Name": object{"name": "Task"}})
	s.push(work("Second", nil))
	assert.Equal(t, db, s.db())
	assert.Equal(t, []string{"First", "Second"}, s.Column("Task"))
}

func TestAColumnOfAnotherTypeIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	db := s.AddLegacyDatabase(year)
	s.SetSchema(db, object{"Status": object{"rich_text": object{}}})
	assert.Contains(t, s.push(work("Task", object{"status": "Design"})).Warnings[0], `"Status" has the type rich_text`)
	assert.Equal(t, []string{""}, s.Column("Status"))

	s.SetSchema(db, object{"Diary ID": object{"number": object{}}})
	_, err := s.Push(t.Context(), []index.Item{work("Other", nil)}, PushOptions{})
	require.ErrorContains(t, err, `"Diary ID"`)
	assert.Len(t, s.rows(), 1)
}

func TestOrdinalsCountSessionsAcrossYears(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Lang = "ko"
	group := object{"task_group": "Checkout"}
	s.push(in("a", noon(), work("A", group)), in("a", noon(), work("A again", group)))
	s.push(in("b", noon().AddDate(0, 1, 0), work("B", group)), in("b", noon(), work("New group", object{"task_group": "Search"})))
	s.push(in("c", noon().AddDate(0, 6, 0), work("C", group)), in("c", noon().AddDate(0, 6, 0), work("Given (3차)", group)))
	assert.Equal(t, []string{"A", "A again", "B (2차)", "New group", "C (3차)", "Given (3차)"}, s.Column("Name"))
	assert.Len(t, s.Databases(), 2)
	for _, request := range s.Requests() {
		assert.Equal(t, http.StatusOK, request.Status, request.Reply)
	}
}

func TestLinks(t *testing.T) {
	t.Parallel()
	s := newScene(t).withSubItems()
	s.push(append(family(), work("Of a child", object{"depends_on": []string{idOf("Child"), idOf("Later"), idOf("absent")}}))...)
	assert.Equal(t, []string{"", "Parent", "", ""}, s.Column("Parent item"))
	assert.Equal(t, []string{"Child", "", "", ""}, s.Column("Sub-item"))
	assert.Equal(t, []string{"", "", "Parent", "Later"}, s.Column("Depends On"))
}

func TestMoreDependenciesThanARowShowsAreKept(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	var items []index.Item
	var ids []string
	for _, title := range numbered("Step ", 30) {
		items, ids = append(items, work(title, nil)), append(ids, idOf(title))
	}
	s.push(append(items, work("Last", object{"depends_on": ids[1:]}))...)
	s.push(work("Last", object{"depends_on": ids[:1]}))
	assert.ElementsMatch(t, numbered("Step ", 30), strings.Split(s.Column("Depends On")[30], ", "))
}

func TestSubItemsAreLinkedOnceTheyAreOn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ parent, children, setting string }{
		{"상위 항목", "하위 항목", ""}, {"Parent task", "Sub-tasks", ""}, {"Übergeordnet", "Untergeordnet", "Übergeordnet"},
	} {
		s := newScene(t)
		db := s.AddLegacyDatabase(year)
		s.AddTwoWayRelation(db, "Blocks", "Blocked by")
		s.AddTwoWayRelation(db, "Parent Task", "Sub-items")
		assert.Equal(t, []Outcome{Pushed, Unlinked, Pushed}, outcomes(s.push(family()...)))
		s.AddTwoWayRelation(db, c.parent, c.children)
		s.ParentProperty = c.setting
		assert.Equal(t, []Outcome{Skipped, Skipped, Skipped}, outcomes(s.push(family()...)))
		assert.Equal(t, []string{"", "Parent", ""}, s.Column(c.parent))
		for _, untouched := range []string{"Blocks", "Parent Task"} {
			assert.Equal(t, []string{"", "", ""}, s.Column(untouched))
		}
	}
}

func TestTodaysRulesApplyToOldEntries(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.obey(redact.Rules{SkipProjects: []string{"client"}, Words: []string{"merger"}, SkipOnWord: true})
	secret, skipped := work("Log in", object{"decisions": []string{"password=hunter2"}}), work("Theirs", nil)
	secret.Text, skipped.Project = "Used password=hunter2", "client"
	result := s.push(secret, skipped, work("Plan the merger", nil))
	assert.Equal(t, 2, result.Withheld)
	assert.Equal(t, []string{"Log in"}, s.Column("Name"))
	assert.NotRegexp(t, "hunter2|merger|Theirs", fmt.Sprint(s.Requests()))
	assert.Contains(t, secret.Text, "hunter2", "the caller's entry is not changed")
}

func TestADryRunWritesNothing(t *testing.T) {
	t.Parallel()
	empty, old, offline := newScene(t), newScene(t), newScene(t)
	old.AddRow(old.AddLegacyDatabase(year), object{"Name": "Older", "Session ID": "zero", "Task Group": "Checkout"})
	offline.Client.Token = ""
	for s, title := range map[*scene]string{empty: "# Parent\n", old: "# Parent (session 2)\n", offline: "# Parent\n"} {
		result, err := s.Push(t.Context(), family(), PushOptions{DryRun: true, Force: true})
		require.NoError(t, err)
		assert.Contains(t, result.Preview, title)
		assert.Equal(t, s == offline, len(result.Warnings) > 0, result.Warnings)
		assert.Empty(t, s.Writes())
	}
	assert.Empty(t, offline.Requests())
}

func TestPushesAtOnceMakeEachRowOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	var group errgroup.Group
	for range 3 {
		group.Go(func() error {
			_, err := s.Push(t.Context(), []index.Item{work("A", nil), work("B", nil), work("A", nil)}, PushOptions{})
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, []string{"A", "B"}, s.Column("Name"))
}

func TestMoreEntriesThanAFilterTakes(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	var items []index.Item
	for _, title := range numbered("", 105) {
		items = append(items, work(title, nil))
	}
	assert.Equal(t, 105, s.push(items...).Count(Pushed))
	assert.Equal(t, 105, s.push(items...).Count(Skipped))
}
