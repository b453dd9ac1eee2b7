package diary

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
)

func TestAnAmendWithoutTheWorkTreeKeepsTheLinesThatWereSeen(t *testing.T) {
	s := newScene(t, false)
	live := s.turn("a", "app", "start")
	live.Entry.End, live.Entry.Commands = live.Entry.Time.Add(time.Minute), []entry.Command{{Command: "…"}}
	live.Entry.Files = []entry.File{{Path: "a.py", Change: entry.Modified, Added: 2, Shell: true}}
	live.Work.Code, live.Work.Observed = map[string][]string{"a.py": {"spelled = 1", "computed = 2"}}, true
	s.record(live)

	turn := agent.Turn{Cwd: live.Entry.Cwd}
	hashesAfter := func(command string, ended time.Time) []string {
		turn.Commands = append(turn.Commands, agent.Command{Text: command, Exit: new(0), End: ended})
		live = grown(live, "go on")
		live.Work = coderepo.NewFinder(s.machine.Home).Work(t.Context(), &turn, nil)
		live.Entry.Files, live.Entry.End = live.Work.Files, ended.Add(time.Second)
		require.Equal(t, []Status{Amended}, s.record(live))
		return s.entries(Personal)[0].Files[0].LineHashes
	}
	want := []string{entry.LineHash("spelled = 1"), entry.LineHash("computed = 2")}
	require.Equal(t, want, hashesAfter("cat > a.py <<E\nthe_persons = 0\nspelled = 1\nE", live.Entry.End))
	require.Equal(t, append(want, entry.LineHash("later = 3")), hashesAfter("echo 'later = 3' >> a.py", live.Entry.End.Add(time.Minute)))
}
