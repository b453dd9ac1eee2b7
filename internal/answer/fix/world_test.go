package fix

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// An action is something that happens in a turn.
type action func(*entry.Entry)

// ran is a command as a transcript's reader takes it, which sees through some pipes.
func ran(text string, exit int, output string) action {
	return func(e *entry.Entry) {
		var draft transcript.Draft
		c := agent.Command{Text: text}
		draft.Conclude(&c, &exit, output)
		e.Errors = append(e.Errors, draft.Errors...)
		e.Commands = append(e.Commands, entry.Command{Command: text, Exit: c.Exit})
		e.Steps = append(e.Steps, entry.Step{Type: entry.StepCommand, Command: text, Exit: c.Exit, Output: output})
	}
}

func edited(path string) action {
	return func(e *entry.Entry) {
		e.Files = append(e.Files, entry.File{Path: path, Change: entry.Modified})
		e.Steps = append(e.Steps, entry.Step{Type: entry.StepEdit, Path: path, Change: entry.Modified, Diff: "@@ -1 +1 @@\n-old\n+new\n"})
	}
}

func asked(text string) action {
	return func(e *entry.Entry) {
		e.Prompts, e.Steps = append(e.Prompts, text), append(e.Steps, entry.Step{Type: entry.StepPrompt, Text: text})
	}
}

func delegated(actions ...action) action {
	return func(e *entry.Entry) {
		before := len(e.Steps)
		for _, act := range actions {
			act(e)
		}
		e.Steps = append(e.Steps[:before:before], entry.Step{Type: entry.StepAgent, Text: "Mend it", Steps: e.Steps[before:]})
	}
}

func in(session, branch string) action {
	return func(e *entry.Entry) { e.Session, e.Branch = session, branch }
}

func inProject(name string) action {
	return func(e *entry.Entry) { e.Project, e.Origin, e.Session = name, "example.com/acme/"+name, name }
}

func withoutSteps(e *entry.Entry) { e.Steps = nil }

type turns [][]action

var noon = time.Date(2025, 7, 1, 12, 0, 0, 0, time.UTC)

// nameOf returns t1 for the first turn, and so on.
func nameOf(item index.Item) string { return fmt.Sprint("t", item.Time.Sub(noon).Minutes()) }

// indexOf records turns a minute apart.
func indexOf(t *testing.T, all turns) *index.Index {
	t.Helper()
	paths, err := config.Locate(t.TempDir())
	require.NoError(t, err)
	cfg := &config.Config{Paths: paths}
	require.NoError(t, cfg.Set(t.Context(), config.RecordSteps, "true"))
	shelf := diary.Open(cfg, diary.Options{Version: "test"})
	t.Cleanup(shelf.Close)
	_, err = shelf.Create(t.Context(), diary.Plan{Name: diary.Personal, Member: "alice"})
	require.NoError(t, err)
	var drafts []diary.Draft
	for i, actions := range all {
		e := &entry.Entry{
			ID: entry.NewID(), Kind: entry.KindTurn, Time: noon.Add(time.Duration(i+1) * time.Minute),
			Project: "shop", Origin: "example.com/acme/shop", Cwd: "/work/shop", Session: "s1", Branch: "main",
		}
		for _, act := range actions {
			act(e)
		}
		drafts = append(drafts, diary.Draft{Entry: e})
	}
	_, err = diary.NewRecorder(shelf).Record(t.Context(), drafts...)
	require.NoError(t, err)
	x, err := index.Open(t.Context(), cfg, shelf, nil)
	require.NoError(t, err)
	t.Cleanup(x.Close)
	return x
}

func find(t *testing.T, x *index.Index, text string) *Fix {
	t.Helper()
	return findIn(t, x, text, "")
}

func findIn(t *testing.T, x *index.Index, text, project string) *Fix {
	t.Helper()
	p, f := Read(text), index.Filter{Project: project, Steps: true, Limit: 20}
	hits, err := x.Search(t.Context(), p.Query(), f)
	require.NoError(t, err)
	found, err := p.Find(t.Context(), x, f, hits)
	require.NoError(t, err)
	return found
}

// told puts an answer in one line, such as "t1 fixed in t2: cart.py, npm install".
func told(f *Fix) string {
	if f == nil {
		return ""
	}
	text := nameOf(f.Item) + " " + string(f.Status)
	if end := f.End(); end != nil {
		text += " in " + nameOf(end.Item)
	}
	var changes []string
	for _, c := range f.Changes {
		changes = append(changes, cmp.Or(c.Path, strings.TrimSuffix(c.Command+" "+string(c.Result), " ")))
	}
	return strings.TrimSuffix(text+": "+strings.Join(changes, ", "), ": ")
}
