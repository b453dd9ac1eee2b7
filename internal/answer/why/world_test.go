package why

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// world is a user with a diary and a repository. Its clock gains a tick with each step.
type world struct {
	sandbox.Machine
	t      *testing.T
	config *config.Config
	shelf  *diary.Shelf
	now    time.Time
	tick   time.Duration
	filter index.Filter
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Machine: sandbox.New(t, "Dev").In("shop"), t: t, tick: time.Minute, now: time.Now().Add(-24 * time.Hour).Truncate(time.Second)}
	paths, err := config.Locate(w.Path("../diary"))
	require.NoError(t, err)
	paths.Home = w.Home
	cfg, err := config.Load(paths)
	require.NoError(t, err)
	w.config, w.shelf = cfg, diary.Open(cfg, diary.Options{Version: "test"})
	t.Cleanup(w.shelf.Close)
	_, err = w.shelf.Create(t.Context(), diary.Plan{Name: "personal", Member: "dev"})
	require.NoError(t, err)
	w.sh(`git init -q && git remote add origin git@example.com:acme/shop && echo "# Shop" > README.md && git add . && git commit -qm Start`)
	return w
}

// sh runs a command of the user's.
func (w *world) sh(text string) string {
	w.t.Helper()
	w.now = w.now.Add(w.tick)
	date := w.now.Format(time.RFC3339)
	return w.With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).Run("sh", "-ec", text)
}

// A step is something that an agent does.
type step func(*world, *agent.Turn)

// add appends lines to a file with an editing tool.
func add(path string, lines ...string) step {
	return func(w *world, turn *agent.Turn) {
		edit := agent.Edit{Path: w.Path(path), Change: entry.Modified, Added: lines}
		old, err := os.ReadFile(edit.Path)
		if err != nil {
			edit.Change = entry.Created
		}
		w.Write(path, string(old)+strings.Join(lines, "\n")+"\n")
		turn.Edits = append(turn.Edits, edit)
	}
}

func run(text string) step {
	return func(w *world, turn *agent.Turn) {
		w.sh(text)
		turn.Commands = append(turn.Commands, agent.Command{Text: text, Exit: new(0), Start: w.now, End: w.now})
		turn.Steps = append(turn.Steps, entry.Step{Type: entry.StepCommand, Command: text, Exit: new(0)})
	}
}

// write gives a file a new text with an editing tool, and keeps the diff as a step.
func write(path, text string) step {
	return func(w *world, turn *agent.Turn) {
		edit := agent.Edit{Path: w.Path(path), Change: entry.Modified}
		old, err := os.ReadFile(edit.Path)
		if err != nil {
			edit.Change = entry.Created
		}
		w.Write(path, text)
		noteEdit(turn, edit, transcript.Diff(string(old), text))
	}
}

// swap is [write] for the first place where a file has a text.
func swap(path, old, replacement string) step {
	return func(w *world, turn *agent.Turn) {
		text, err := os.ReadFile(w.Path(path))
		require.NoError(w.t, err)
		require.Contains(w.t, string(text), old)
		write(path, strings.Replace(string(text), old, replacement, 1))(w, turn)
	}
}

func noteEdit(turn *agent.Turn, edit agent.Edit, diff string) {
	for row := range strings.SplitSeq(diff, "\n") {
		if line, isAdded := strings.CutPrefix(row, "+"); isAdded {
			edit.Added = append(edit.Added, line)
		} else if strings.HasPrefix(row, "-") {
			edit.Removed++
		}
	}
	turn.Edits = append(turn.Edits, edit)
	turn.Steps = append(turn.Steps, entry.Step{Type: entry.StepEdit, Path: edit.Path, Change: edit.Change, Diff: diff})
}

func say(reply string) step {
	return func(_ *world, turn *agent.Turn) { turn.Replies = append(turn.Replies, reply) }
}

func commit(subject string) step {
	return run("git add -A && git commit -qm '" + subject + "'")
}

// turn plays and records a turn.
func (w *world) turn(prompt string, steps ...step) {
	w.now = w.now.Add(w.tick)
	turn := &agent.Turn{Cwd: w.Dir, Start: w.now}
	for _, step := range steps {
		step(w, turn)
	}
	w.now = w.now.Add(w.tick)
	turn.End = w.now
	if turn.Replies == nil {
		turn.Replies = []string{"Looking.", "Done: " + prompt}
	}
	finder := coderepo.NewFinder(w.Home)
	work := finder.Work(w.t.Context(), turn, nil)
	commands := lists.Map(turn.Commands, func(c agent.Command) entry.Command { return entry.Command{Command: c.Text, Exit: c.Exit} })
	w.record(work, &entry.Entry{
		Kind: entry.KindTurn, Time: turn.Start, End: turn.End, Agent: "claude", Session: "s-1", Cwd: finder.Shorten(w.Dir),
		Prompts: []string{prompt}, Replies: turn.Replies, Commands: commands,
		Tokens: []entry.Tokens{{Model: "m", Input: 1000, CacheRead: 200, CacheWrite: 30, Output: 4}},
	})
}

func (w *world) record(work coderepo.Work, e *entry.Entry) {
	e.Project, e.Origin, e.Files, e.Commits = work.Project.Name, work.Project.Origin, work.Files, work.Commits
	e.Steps = work.Steps
	_, err := diary.NewRecorder(w.shelf).Record(w.t.Context(), diary.Draft{Entry: e, Work: work})
	require.NoError(w.t, err)
}

func (w *world) diary() blame.Diary {
	x, err := index.Open(w.t.Context(), w.config, w.shelf, nil)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { x.Close() })
	return blame.Diary{Index: x, Home: w.Home, Filter: w.filter}
}

func (w *world) try(target string) (*Answer, error) {
	return Ask(w.t.Context(), w.diary(), w.Dir, target)
}

func (w *world) ask(target string) *Answer {
	w.t.Helper()
	answer, err := w.try(target)
	require.NoError(w.t, err, target)
	return answer
}

// expect holds each target against its matches, as "prompt (link), …".
func (w *world) expect(answers map[string]string) {
	w.t.Helper()
	for target, want := range answers {
		var got []string
		for _, match := range w.ask(target).Matches {
			label := match.Title
			if len(match.Prompts) > 0 {
				label = match.Prompts[0]
			}
			got = append(got, label+" ("+string(match.Link)+")")
		}
		require.Equal(w.t, want, strings.Join(got, ", "), target)
	}
}

// writers returns the prompt behind each line of a file, or "-".
func (w *world) writers(path string) string {
	w.t.Helper()
	var prompts []string
	for _, line := range w.ask(path + ":1-1000000").File.Lines {
		if line.Writer == nil {
			prompts = append(prompts, "-")
		} else {
			prompts = append(prompts, line.Writer.Prompts[0])
		}
	}
	return strings.Join(prompts, " ")
}

func lines(texts ...string) string { return strings.Join(texts, "\n") + "\n" }
