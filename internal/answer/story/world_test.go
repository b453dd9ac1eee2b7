package story

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/answer/why"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// world is a user with a diary and a repository. Its clock gains a minute with each step.
type world struct {
	sandbox.Machine
	t               *testing.T
	config          *config.Config
	shelf           *diary.Shelf
	now             time.Time
	session, branch string
	drafts          []diary.Draft
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Machine: sandbox.New(t, "Dev").In("shop"), t: t, now: time.Now().Add(-24 * time.Hour).Truncate(time.Second), session: "s-1", branch: "main"}
	paths, err := config.Locate(w.Path("../diary"))
	require.NoError(t, err)
	paths.Home = w.Home
	w.config, err = config.Load(paths)
	require.NoError(t, err)
	require.NoError(t, w.config.Set(t.Context(), config.RecordSteps, "true"))
	w.shelf = diary.Open(w.config, diary.Options{Version: "test"})
	t.Cleanup(w.shelf.Close)
	_, err = w.shelf.Create(t.Context(), diary.Plan{Name: "personal", Member: "dev"})
	require.NoError(t, err)
	w.sh(`git init -qb main && git remote add origin git@example.com:acme/shop && echo "# Shop" > README.md && git add . && git commit -qm Start`)
	return w
}

func (w *world) sh(text string) string {
	w.t.Helper()
	w.now = w.now.Add(time.Minute)
	date := w.now.Format(time.RFC3339)
	return w.With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).Run("sh", "-ec", text)
}

func (w *world) fork() {
	w.sh("git switch -qc feature")
	w.branch = "feature"
}

// A deed is something that an agent does.
type deed func(*world, *agent.Turn)

// write gives a file a new text.
func write(path string, lines ...string) deed {
	return func(w *world, turn *agent.Turn) {
		edit := agent.Edit{Path: w.Path(path), Change: entry.Modified}
		old, err := os.ReadFile(edit.Path)
		if err != nil {
			edit.Change = entry.Created
		}
		for _, line := range lines {
			if !strings.Contains(string(old), line+"\n") {
				edit.Added = append(edit.Added, line)
			}
		}
		w.Write(path, strings.Join(lines, "\n")+"\n")
		turn.Edits = append(turn.Edits, edit)
	}
}

func run(text string) deed {
	return func(w *world, turn *agent.Turn) {
		w.sh(text)
		turn.Commands = append(turn.Commands, agent.Command{Text: text, Exit: new(0), Start: w.now, End: w.now})
	}
}

func commit(subject string) deed { return run("git add -A && git commit -qm '" + subject + "'") }

// turn plays a turn. Its entry may be changed until the story is asked for.
func (w *world) turn(prompt, reply string, deeds ...deed) *entry.Entry {
	w.now = w.now.Add(time.Minute)
	turn := &agent.Turn{Cwd: w.Dir, Start: w.now}
	for _, deed := range deeds {
		deed(w, turn)
	}
	w.now = w.now.Add(time.Minute)
	turn.End = w.now
	work := coderepo.Work{Project: coderepo.Project{Name: "shop", Origin: "example.com/acme/shop"}}
	if len(deeds) > 0 {
		work = coderepo.NewFinder(w.Home).Work(w.t.Context(), turn, nil)
	}
	e := &entry.Entry{
		Kind: entry.KindTurn, Time: turn.Start, End: turn.End, Agent: "claude", Session: w.session, Cwd: "~/shop", Branch: w.branch,
		Project: work.Project.Name, Origin: work.Project.Origin, Files: work.Files, Commits: work.Commits,
		Prompts: []string{prompt}, Replies: []string{"Looking.", reply},
		Tokens: []entry.Tokens{{Model: "m", Input: 1000, CacheRead: 200, CacheWrite: 30, Output: 4}},
	}
	for _, command := range turn.Commands {
		e.Commands = append(e.Commands, entry.Command{Command: command.Text, Exit: command.Exit})
	}
	w.drafts = append(w.drafts, diary.Draft{Entry: e, Work: work})
	return e
}

func (w *world) diary() blame.Diary {
	_, err := diary.NewRecorder(w.shelf).Record(w.t.Context(), w.drafts...)
	require.NoError(w.t, err)
	w.drafts = nil
	x, err := index.Open(w.t.Context(), w.config, w.shelf, nil)
	require.NoError(w.t, err)
	w.t.Cleanup(x.Close)
	return blame.Diary{Index: x, Home: w.Home}
}

func (w *world) story(target string) string {
	d := w.diary()
	answer, err := why.Ask(w.t.Context(), d, w.Dir, target)
	require.NoError(w.t, err)
	return w.tell(d, answer)
}

func (w *world) tell(d blame.Diary, answer *why.Answer) string {
	var b strings.Builder
	s, err := Read(w.t.Context(), d, w.Dir, answer, view.Options{})
	require.NoError(w.t, err)
	require.NoError(w.t, s.Write(&b, nil))
	return b.String()
}

func screen(story string) string {
	above, _, _ := strings.Cut(story, "\n<details>")
	return above
}

// pointsOf returns the lines above the fold that have a label.
func pointsOf(story string) (points []string) {
	for line := range strings.SplitSeq(screen(story), "\n") {
		if strings.Contains(line, ":** ") {
			points = append(points, strings.ReplaceAll(strings.TrimPrefix(line, "- "), "**", ""))
		}
	}
	return points
}
