package landed

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// world is a user with a diary and a clone, and a forge that has its own work tree in ../forge. Each step takes a minute.
type world struct {
	sandbox.Machine
	t       *testing.T
	config  *config.Config
	shelf   *diary.Shelf
	now     time.Time
	session string
	filter  index.Filter
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Machine: sandbox.New(t, "Dev").In("shop"), t: t, now: time.Now().Add(-24 * time.Hour).Truncate(time.Second), session: "s-1"}
	paths, err := config.Locate(w.Path("../diary"))
	require.NoError(t, err)
	paths.Home = w.Home
	w.config, err = config.Load(paths)
	require.NoError(t, err)
	w.shelf = diary.Open(w.config, diary.Options{Version: "test"})
	t.Cleanup(w.shelf.Close)
	_, err = w.shelf.Create(t.Context(), diary.Plan{Name: "personal", Member: "dev"})
	require.NoError(t, err)
	w.sh(`git init -qb main && echo "# Shop" > README.md && echo .env > .gitignore && git add . && git commit -qm Start
		git clone -q . ../forge && git remote add origin git@example.com:acme/shop
		printf '#!/bin/sh\ngit fetch -q --prune ../forge "+refs/heads/*:refs/remotes/origin/*"' > ../fetch
		printf '#!/bin/sh\ngit push -qf ../forge "$1" && git update-ref "refs/remotes/origin/$1" "$1"' > ../push && sh ../fetch`)
	return w
}

// sh runs a command of the user's.
func (w *world) sh(text string) {
	w.t.Helper()
	w.now = w.now.Add(time.Minute)
	date := w.now.Format(time.RFC3339)
	w.With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).Run("sh", "-ec", text)
}

func (w *world) commit(subject string) { w.sh("git add -A && git commit -qm '" + subject + "'") }

// squash merges the branch "tax" on the forge, which deletes it there.
func (w *world) squash(message string) {
	w.sh("sh ../push tax; cd ../forge; git merge -q --squash tax; git commit -qm '" + message + "'; git branch -qD tax")
}

// tidy fetches, and deletes a branch.
func (w *world) tidy(branch string) {
	w.sh("sh ../fetch; git checkout -q main; git merge -q origin/main; git branch -qD " + branch)
}

// A step is something that an agent does.
type step func(*world, *agent.Turn, *entry.Entry)

// edit adds a function of some name to a file.
func edit(path, name string) step {
	return func(w *world, turn *agent.Turn, _ *entry.Entry) {
		lines := []string{"func " + name + "(order Order) Amount {", "\treturn " + name + "Of(order.Items, order.Customer)", "}"}
		change := agent.Edit{Path: w.Path(path), Change: entry.Modified, Added: lines}
		old, err := os.ReadFile(change.Path)
		if err != nil {
			change.Change = entry.Created
		}
		w.Write(path, string(old)+strings.Join(lines, "\n")+"\n")
		turn.Edits = append(turn.Edits, change)
	}
}

func commit(subject string) step {
	return func(w *world, turn *agent.Turn, _ *entry.Entry) {
		w.commit(subject)
		turn.Commands = append(turn.Commands, agent.Command{Text: "git commit -am '" + subject + "'", Exit: new(0), Start: w.now, End: w.now})
	}
}

// ran only records a command.
func ran(text string, exit int) step {
	return func(_ *world, _ *agent.Turn, e *entry.Entry) {
		e.Commands = append(e.Commands, entry.Command{Command: text, Exit: &exit})
	}
}

func opens(pull int) step {
	return func(w *world, turn *agent.Turn, e *entry.Entry) {
		ran("gh pr create --fill", 0)(w, turn, e)
		e.Pulls = append(e.Pulls, fmt.Sprint("https://example.com/acme/shop/pull/", pull))
	}
}

// turn plays and records a turn.
func (w *world) turn(title string, steps ...step) {
	w.now = w.now.Add(time.Minute)
	finder := coderepo.NewFinder(w.Home)
	turn := &agent.Turn{Cwd: w.Dir, Start: w.now, Branch: finder.Branch(w.t.Context(), w.Dir)}
	e := &entry.Entry{Kind: entry.KindTurn, Title: title, Time: w.now, Agent: "claude", Session: w.session, Cwd: finder.Shorten(w.Dir), Branch: turn.Branch}
	for _, step := range steps {
		step(w, turn, e)
	}
	w.now = w.now.Add(time.Minute)
	turn.End, e.End = w.now, w.now
	w.record(finder.Work(w.t.Context(), turn, nil), e)
}

// hook records the last commit, as the git hook does.
func (w *world) hook() string {
	work, info, err := coderepo.NewFinder(w.Home).Commit(w.t.Context(), w.Dir, "HEAD")
	require.NoError(w.t, err)
	w.record(work, &entry.Entry{
		ID: agent.CommitID(info.Hash), Kind: entry.KindCommit, Title: info.Subject, Time: info.CommitTime, Branch: work.Branch, Cwd: w.Dir,
	})
	return info.Hash
}

func (w *world) record(work coderepo.Work, e *entry.Entry) {
	e.Project, e.Origin, e.Files, e.Commits = work.Project.Name, work.Project.Origin, work.Files, work.Commits
	e.CloneID = coderepo.NewFinder(w.Home).Identify(w.t.Context(), work.Project, "").CloneID
	_, err := diary.NewRecorder(w.shelf).Record(w.t.Context(), diary.Draft{Entry: e, Work: work})
	require.NoError(w.t, err)
}

// ask returns the commits made by hand, and the fate of the turns on a branch in a session, or for "" in any.
func (w *world) ask(branch, session string) ([]Commit, Fate) {
	w.t.Helper()
	ctx := w.t.Context()
	x, err := index.Open(ctx, w.config, w.shelf, nil)
	require.NoError(w.t, err)
	defer x.Close()
	require.NoError(w.t, x.Visit(ctx, ""))
	f := w.filter
	f.Oldest = true
	rows, err := index.Collect(x.Rows(ctx, f))
	require.NoError(w.t, err)
	finder := New(x, w.config.Paths, w.shelf)
	defer finder.Close()
	commits, err := finder.Commits(ctx, Question{Filter: f, Rows: lists.Map(rows, func(row index.Row) *index.Row { return &row })})
	require.NoError(w.t, err)
	work := Work{Branch: strings.TrimPrefix(branch, "main")}
	isOfWork := func(row index.Row) bool { return row.Branch == branch && strings.HasPrefix(row.Session, session) }
	isWithWork := func(row index.Row) bool { // a commit's entry goes where its turns do
		return isOfWork(row) || slices.ContainsFunc(commits, func(c Commit) bool { return agent.CommitID(c.Hash) == row.ID && isOfWork(c.Turns[0]) })
	}
	for _, row := range lists.Keep(rows, isWithWork) {
		work.Rows, work.Commits = append(work.Rows, &row), append(work.Commits, row.Commits...)
	}
	for _, c := range commits {
		if isOfWork(c.Turns[0]) && !c.Repeats {
			work.Commits = append(work.Commits, c.Commit)
		}
	}
	fates, err := finder.Fates(ctx, f, []Work{work})
	require.NoError(w.t, err)
	return commits, fates[0]
}

// expectCommits asks twice, since the second answer comes from the index. Each is "subject: turn, turn".
func (w *world) expectCommits(want ...string) {
	w.t.Helper()
	for range 2 {
		commits, _ := w.ask("", "")
		require.Equal(w.t, want, lists.Map(commits, func(c Commit) string {
			return c.Subject + ": " + strings.Join(lists.Map(c.Turns, func(row index.Row) string { return row.Title }), ", ")
		}))
	}
}

func (w *world) expect(branch string, want Fate) {
	w.t.Helper()
	_, fate := w.ask(branch, "")
	require.Equal(w.t, want, fate)
}
