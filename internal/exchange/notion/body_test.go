package notion

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

func TestThePageOfATask(t *testing.T) {
	t.Parallel()
	item := work("Task", object{
		"verification": []string{"Tests\npass"}, "remaining": []string{"Refunds"}, "decisions": []string{"Integers"}, "risks": []string{"Old carts"},
		"next_actions": []string{"Ship"}, "support_needed": []string{"Rates"}, "context": "Totals were off", "changes": []string{"Round once"},
		"outputs": []string{"12 passed"}, "commit_hashes": []string{"abc1234", "fffffff"}, "lines_added": 3,
		"artifacts": []object{{"kind": "log", "path": "out.txt", "summary": "The run", "sha256": strings.Repeat("a", 64)}},
	})
	item.Text, item.Summary, item.Prompts = "Intro", []string{"Rounded"}, []string{"@everyone <!channel> [x](https://example.com)"}
	item.Files, item.Commands = []entry.File{{Path: "a.go", Change: entry.Modified}}, []entry.Command{{Command: "ls"}, {Command: "cd app && go test"}}
	item.Commits = []entry.Commit{{Hash: "abc1234def5678", Subject: "Round"}}
	english, korean := newScene(t), newScene(t)
	korean.Lang = "ko"
	english.push(item)
	korean.push(item)
	assert.Equal(t, `callout Intro
heading_2 Results
to_do[x] Rounded
to_do[x] Tests pass
to_do Refunds
heading_2 Decisions / Trade-offs
- Integers
heading_2 Issues / Risks
- Old carts
heading_2 Next Actions / Support
to_do Next: Ship
to_do Support: Rates
heading_2 Appendix
toggle Work Snapshot
  - Context: Totals were off
toggle Developer Evidence
  - Change: Round once
toggle Prompt Outputs / Verification Artifacts
  - 12 passed
toggle Original Requests
  - @everyone <!channel> [x](https://example.com)
toggle Command / File / Commit Evidence
  - Modified: a.go
  - Command: cd app && go test
  - Commit: abc1234def56 Round
  - Commit: fffffff
  - Lines: +3 / -0
  - Artifact: log: out.txt - The run (sha256: aaaaaaaaaaaa)`, strings.ReplaceAll(english.rows()[0].Body, bullet, "-"))
	for _, label := range []string{"결과", "결정 / 트레이드오프", "이슈 / 리스크", "다음 액션 / 지원 요청", "부록", "작업 한눈에", "개발 근거", "원문 요청"} {
		assert.Contains(t, korean.rows()[0].Body, " "+label+"\n")
	}
}

func TestOpenItemsKeepTheirRoomAndACutIsShown(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	item := work("Task", object{"verification": numbered("Checked ", 30), "remaining": []string{"The open one"}, "decisions": numbered("Chose ", 13)})
	item.Summary = numbered("Did ", 30)
	s.push(item)
	assert.Contains(t, s.rows()[0].Body, "to_do The open one\n")
	assert.Contains(t, s.rows()[0].Body, "… and 3 more: git diary show "+item.ID)
}

func TestTheLargestTaskStillFitsNotionsLimits(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	long, fields := strings.Repeat("😀", 1100), object{}
	many := numbered(long, 22)
	for _, key := range []string{
		"verification", "remaining", "decisions", "risks", "next_actions", "support_needed", "highlights", "changes",
		"implementation_notes", "outputs", "commit_hashes",
	} {
		fields[key] = many
	}
	for _, key := range []string{"task_group", "next_action", "block_reason", "context"} {
		fields[key] = long
	}
	item := work(long, fields)
	item.Text, item.Project, item.Branch, item.Session = strings.Repeat(long, 12), long, strings.Repeat("b", 150), long
	item.Summary, item.Prompts, item.Errors, item.Categories = many, many, many, many
	var artifacts []object
	for _, text := range many {
		item.Commands = append(item.Commands, entry.Command{Command: text})
		artifacts = append(artifacts, object{"path": text})
	}
	fields["artifacts"] = artifacts
	s.push(item)
	cells := s.rows()[0].Cells
	assert.Equal(t, strings.Repeat("😀", 999)+"…", cells["Name"])
	assert.Equal(t, strings.Repeat("😀", 50), cells["Task Group"])
	assert.Equal(t, strings.Repeat("b", 100), cells["Branch"])
}

func TestATurnIsAFinishedRowOfItsOwnDay(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.push(index.Item{Member: "bob", Entry: &entry.Entry{
		ID: idOf("turn"), Kind: entry.KindTurn, Time: noon().AddDate(-1, 0, 0), Prompts: []string{"Fix\nit"}, Replies: []string{"Fixed."},
		Categories: []string{"bugfix"}, Files: []entry.File{{Path: "a.go", Change: entry.Deleted, Removed: 4}},
	}})
	row := s.rows()[0]
	assert.Subset(t, row.Cells, map[string]string{
		"Name": "Fix it", "Date": "2025-07-01", "Project": "unknown", "Status": "Deployed", "Purpose": "Bugfix", "Lines": "4", "Author": "bob",
	})
	assert.Contains(t, row.Body, "Fixed.")
	assert.Contains(t, row.Body, "Deleted: a.go")
}

func TestARowCountsNoLinesThatWereOnlySeen(t *testing.T) {
	t.Parallel()
	details := detailsOfRecord(entry.Entry{Files: []entry.File{{Added: 3, Removed: 1}, {Added: 10, Removed: 4, Seen: true}}})
	assert.Equal(t, []int{3, 1}, []int{details.LinesAdded, details.LinesRemoved})
}
