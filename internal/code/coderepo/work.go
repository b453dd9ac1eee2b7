package coderepo

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// slack allows for clocks that count whole seconds, and for late log lines.
const slack = 2 * time.Second

// Live describes a turn that has only just ended, so that the work tree still shows it.
type Live struct {
	From, To time.Time // when the hooks around it fired; From may be zero
	Baseline Baseline  // may be nil
}

// Work is what a turn did to the user's code.
type Work struct {
	Project Project
	Others  []Project // further repositories that it edited, committed or ran commands in
	Dirs    []string  // its working folder and those of its files: absolute, without symbolic links
	Branch  string
	Files   []entry.File
	Code    map[string][]string // the added lines, by the Path of a file
	Commits []entry.Commit

	CwdOrigin string // see [entry.Entry.CwdOrigin]
	Pushed    []string
	Guessed   bool      // its session's folder is gone, and only seems to have been the project's
	Perhaps   []Project // its folder is gone, and may have been a worktree of any of these; or they are [agent.Turn.Nearby]
	Blurred   string    // see [agent.Turn.Blurred]

	Steps []entry.Step // the turn's, with paths written like those of Files

	Observed bool // the work tree was compared with what it was when the turn began
	spelled  map[string][]spelling
}

// survey gathers the work of one turn.
type survey struct {
	*Finder
	turn     *agent.Turn
	live     *Live // with both times set
	own      *worktree
	trees    []*worktree // own, then every other worktree that it was active in
	commands []command
	files    trails

	cwdOrigin string
	lost      bool // the folder in which its session began is gone, and of no known repository
	perhaps   []Project
}

// command is a shell command, which is parsed only if that can tell something.
type command struct {
	agent.Command
	script *shell.Script
	staged map[string]string // the files that it names, as the turn had written them
}

func (c *command) succeeded() bool {
	status := c.Reported()
	return status != nil && *status == 0
}

// Work returns what a turn did. In a backfill live is nil.
func (f *Finder) Work(ctx context.Context, turn *agent.Turn, live *Live) Work {
	s := &survey{Finder: f, turn: turn, files: trails{byPath: map[string]*trail{}, shown: map[string][]string{}}}
	dirty := func() *status { return nil }
	if live != nil {
		s.live = &Live{From: cmp.Or(live.From, turn.Start), To: cmp.Or(live.To, time.Now()), Baseline: live.Baseline}
		f.folders.values.Clear() // the turn may have made folders and repositories
		dirty = start(func() *status { return f.status(ctx, f.folder(turn.Cwd)) })
	}
	s.settle(ctx)
	s.readEdits(ctx)
	s.readCommands(ctx)
	s.readCommitTools(ctx)
	commits := s.credit(ctx)

	work := Work{Project: s.own.Project, Branch: turn.Branch, CwdOrigin: s.cwdOrigin, Pushed: s.pushed(), Guessed: s.own.guessed || s.lost || turn.Blurred != "", Perhaps: s.perhaps}
	work.Commits, work.Blurred = s.describe(ctx, commits), turn.Blurred
	for _, dir := range turn.Nearby {
		work.Perhaps = append(slices.Clip(work.Perhaps), f.Project(ctx, dir), Project{Root: dir})
	}
	if status := dirty(); status != nil {
		// The transcript names the branch that the turn, or even the session, began on.
		if s.cwdOrigin == "" && (status.branch != detached || work.Branch == "") {
			work.Branch = status.branch
		}
		s.examine(ctx, status)
	}
	s.listFiles(ctx, &work)
	work.Observed, work.spelled = s.files.observed, s.spellings()
	work.Steps = s.placeSteps(turn.Steps)
	for _, tree := range s.trees[1:] {
		same := func(other Project) bool { return other.CommonDir == tree.CommonDir }
		if !same(work.Project) && !slices.ContainsFunc(work.Others, same) {
			work.Others = append(work.Others, tree.Project)
		}
	}
	return work
}

// enter visits a folder in which a command ran.
func (s *survey) enter(ctx context.Context, dir string) {
	if dir == s.turn.Cwd || !s.IsAgentNote(dir) {
		s.visit(ctx, dir)
	}
}

// note adds a worktree to those of the turn, and returns the one value that stands for it.
func (s *survey) note(tree *worktree) *worktree {
	if tree == nil {
		return nil
	}
	if i := slices.IndexFunc(s.trees, func(known *worktree) bool { return known.Root == tree.Root }); i >= 0 {
		return s.trees[i]
	}
	s.trees = append(s.trees, tree)
	return tree
}

func (s *survey) readEdits(ctx context.Context) {
	for _, edit := range s.turn.Edits {
		if edit.Path == "" || s.IsAgentNote(edit.Path) {
			continue
		}
		path := s.real(edit.Path)
		s.visit(ctx, filepath.Dir(path))
		s.files.edit(path, edit)
	}
}

func (s *survey) readCommands(ctx context.Context) {
	s.commands = make([]command, len(s.turn.Commands))
	for i, ran := range s.turn.Commands {
		c := &s.commands[i]
		c.Command, c.Dir = ran, cmp.Or(ran.Dir, s.turn.Cwd)
		s.enter(ctx, c.Dir)
		s.readCommand(ctx, c)
	}
}

func (s *survey) parse(c *command) *shell.Script {
	if c.script == nil {
		c.script = new(shell.ParseWith(c.Text, c.Dir, s.home, shell.Files{Written: c.staged}))
	}
	return c.script
}

func (s *survey) listFiles(ctx context.Context, work *Work) {
	if s.turn.Cwd != "" {
		work.Dirs = []string{s.folder(s.turn.Cwd).path}
	}
	inferred := 0
	for _, trail := range s.files.inOrder {
		file, changed := trail.net()
		tree := s.visit(ctx, filepath.Dir(trail.path))
		if !changed || !trail.edited && !tree.holds(trail.path) {
			continue
		}
		work.Dirs = append(work.Dirs, filepath.Dir(trail.path))
		if trail.inferred {
			inferred++
			if inferred > maxInferred {
				continue
			}
		}
		file.Path = s.written(trail.path)
		if tree != nil && tree != s.own {
			path, _ := within(tree.Root, trail.path)
			if path = validText(path); path != file.Path {
				file.Origin, file.RepoPath = tree.Origin, path
			}
		}
		work.Files = append(work.Files, file)
		if len(trail.lines) > 0 {
			if work.Code == nil {
				work.Code = map[string][]string{}
			}
			work.Code[file.Path] = trail.lines
		}
	}
	work.Dirs = distinct(work.Dirs)
}

// holds reports whether a path is one of a project's files, and not git's.
func (t *worktree) holds(path string) bool {
	return t != nil && !isWithin(filepath.Join(t.Root, ".git"), path)
}

// distinct drops repeats and keeps the order.
func distinct(items []string) []string {
	met := map[string]bool{}
	return slices.DeleteFunc(items, func(item string) bool {
		repeated := met[item]
		met[item] = true
		return repeated
	})
}
