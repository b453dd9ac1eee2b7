package coderepo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

// removedWorktree recognises a folder that is gone by where it lay: below its repository, or beside it.
func (f *Finder) removedWorktree(ctx context.Context, folder folder, branch string) *worktree {
	for _, nest := range f.nests(folder) {
		if nest.Main == "" {
			continue
		}
		main := f.folder(filepath.FromSlash(nest.Main))
		top := f.top(main)
		switch {
		case top == main.path:
			removed := f.open(ctx, top).removedAt(f.topOf(nest, branch, top))
			removed.guessed = !isWithin(top, removed.Root)
			return removed
		case main.gone && !nest.Loose && f.top(folder) == "":
			return f.plain(main.path).removedAt(f.topOf(nest, branch, ""))
		}
	}
	return nil
}

func (f *Finder) nests(folder folder) []Nest {
	if !folder.gone {
		return nil
	}
	isStillThere := func(n Nest) bool { return isWithin(n.Holder, f.top(folder)) }
	return slices.DeleteFunc(Nests(filepath.ToSlash(folder.path), filepath.ToSlash(f.realHome)), isStillThere)
}

// removedAt returns a worktree of the same repository, of which git knows nothing.
func (t *worktree) removedAt(root string) *worktree {
	removed := &worktree{Project: t.Project, removed: true, guessed: t.guessed}
	removed.Root = root
	return removed
}

// topOf finds a removed worktree's top by the folders that were left above it, or by those that its repository has.
func (f *Finder) topOf(nest Nest, branch, main string) string {
	top, _ := nest.Split(branch)
	byBranch := branch != "" && strings.HasSuffix(top, "/"+branch)
	for depth := 1; depth <= len(nest.below) && nest.depth == 0 && !byBranch; depth++ {
		candidate, rest := nest.splitAt(depth)
		next, _, _ := strings.Cut(rest, "/")
		if next != "" && main != "" && exists(filepath.Join(main, next)) {
			return filepath.FromSlash(candidate)
		}
		if parent := f.folder(filepath.Dir(candidate)); depth > 1 && !parent.gone {
			top = candidate
		}
	}
	return filepath.FromSlash(top)
}

// search is the look for the repository of one folder that is gone.
type search struct {
	sync.Mutex
	found *worktree
	tries int
}

// maxTries is how many of a folder's turns are held against repositories.
const maxTries = 5

// adopt looks for the repository that a folder was a worktree of, though its path does not lead there.
// A name or a branch makes one likely; only the turn's own work, found there, proves it.
func (f *Finder) adopt(ctx context.Context, folder folder, turn *agent.Turn, likely ...string) (tree *worktree, perhaps []Project) {
	if !folder.gone || !filepath.IsAbs(folder.path) || f.top(folder) != "" {
		return nil, nil
	}
	root, named, others := f.candidates(folder, turn.Branch)
	likely = distinct(slices.Concat(likely, named))
	s := f.searches.get(root, func() *search { return &search{} })
	s.Lock()
	defer s.Unlock()
	commits, edits := announcedIn(turn, root), editsIn(turn, root)
	if len(commits) == 0 {
		others = nil
	}
	if s.found == nil && s.tries < maxTries && len(commits)+len(edits) > 0 {
		s.tries++
		for i, top := range slices.Concat(likely, others) {
			if len(commitsIn(ctx, top, commits)) > 0 || i < len(likely) && gained(ctx, top, edits, turn) {
				s.found = f.open(ctx, top).removedAt(root)
				s.found.guessed = true
				break
			}
		}
	}
	if s.found != nil {
		return s.found, nil
	}
	for _, top := range named {
		if len(f.nests(folder)) > 0 || f.hadBranch(top, turn.Branch) {
			perhaps = append(perhaps, f.open(ctx, top).Project)
		}
	}
	return nil, perhaps
}

// candidates returns the top of a folder that is gone, and the repositories that it may have belonged to.
func (f *Finder) candidates(folder folder, branch string) (root string, likely, others []string) {
	for _, nest := range f.nests(folder) {
		likely = f.repositoriesIn(filepath.FromSlash(nest.Holder))
		for _, top := range f.everyRepository() {
			if filepath.Base(top) == nest.Name {
				likely = append(slices.Clip(likely), top)
			}
		}
		if len(likely) > 0 {
			return f.topOf(nest, branch, likely[0]), likely, nil
		}
	}
	root = folder.path
	for f.folder(filepath.Dir(root)).gone && root != filepath.Dir(root) {
		root = filepath.Dir(root)
	}
	for _, top := range f.repositoriesIn(filepath.Dir(root)) {
		suffix, named := strings.CutPrefix(root, top)
		if named && strings.IndexAny(suffix, ".-_") == 0 || f.hadBranch(top, branch) {
			likely = append(likely, top)
		} else {
			others = append(others, top)
		}
	}
	if len(folder.path) > len(root) && len(likely) == 0 {
		others = nil // its top may be any folder between the two
	}
	return root, likely, others
}

func (f *Finder) repositoriesIn(dir string) []string {
	return f.listings.get(dir, func() (tops []string) {
		children, _ := os.ReadDir(dir)
		for _, child := range children {
			if top := filepath.Join(dir, child.Name()); child.IsDir() && gitDirOf(top) != "" {
				tops = append(tops, top)
			}
		}
		return tops
	})
}

// findRepositories looks a few folders deep into the home.
func (f *Finder) findRepositories() (tops []string) {
	const maxDepth, maxFolders = 4, 3000
	closed := []string{"node_modules", "Library", "AppData"}
	if runtime.GOOS == "darwin" { // a look into these makes the system ask the user
		closed = append(closed, "Desktop", "Documents", "Downloads", "Movies", "Music", "Pictures")
	}
	level, left := []string{f.realHome}, maxFolders
	for range maxDepth {
		var next []string
		for _, dir := range level {
			children, _ := os.ReadDir(dir)
			for _, child := range children {
				if left == 0 || !child.IsDir() || child.Name()[0] == '.' || slices.Contains(closed, child.Name()) {
					continue
				}
				left--
				if below := filepath.Join(dir, child.Name()); gitDirOf(below) != "" {
					tops = append(tops, below)
				} else {
					next = append(next, below)
				}
			}
		}
		level = next
	}
	return tops
}

// hadBranch reports whether a repository has, or has merged, a branch whose name not every repository has.
func (f *Finder) hadBranch(top, branch string) bool {
	if slices.Contains([]string{"", detached, "main", "master", "develop", "dev", "trunk", "staging"}, branch) {
		return false
	}
	return f.branches.get([2]string{top, branch}, func() bool {
		common := commonDirOf(gitDirOf(top))
		packed, _ := os.ReadFile(filepath.Join(common, "packed-refs"))
		moves, _ := os.ReadFile(filepath.Join(common, "logs", "HEAD"))
		loose := exists(filepath.Join(common, "refs", "heads", branch)) || exists(filepath.Join(common, "refs", "remotes", "origin", branch))
		return loose || strings.Contains(string(packed), "/"+branch+"\n") || strings.Contains(string(moves), "\tmerge "+branch+": ")
	})
}

// announcedIn returns the commits that a turn made in a folder, by commands that did not leave it.
func announcedIn(turn *agent.Turn, root string) (commits []entry.Commit) {
	for _, command := range turn.Commands {
		if dir := cmp.Or(command.Dir, turn.Cwd); len(command.Commits) > 0 && dir == root && !Leaves(command.Text, dir, "") {
			commits = append(commits, command.Commits...)
		}
	}
	return commits
}

// editsIn returns a few files that a turn wrote in a folder, each with the longest line that it added.
func editsIn(turn *agent.Turn, root string) map[string]string {
	const most, telling = 3, 10
	edits := map[string]string{}
	for _, edit := range turn.Edits {
		if path, inside := within(root, edit.Path); inside && len(edits) < most {
			for _, line := range edit.Added {
				if line = strings.TrimSpace(line); len(line) >= max(telling, len(edits[path])) {
					edits[path] = line
				}
			}
		}
	}
	return edits
}

// gained reports whether a repository got any of those lines, in the same file, after the turn began.
func gained(ctx context.Context, top string, edits map[string]string, turn *agent.Turn) bool {
	since := "--max-age=" + strconv.FormatInt(max(turn.Start.Add(-slack).Unix(), 0), 10)
	for path, line := range edits {
		if found, _ := ask(ctx, top, "log", "--all", "-1", "--format=%H", "--no-textconv", since, "-S"+line, "--", path); found != "" {
			return true
		}
	}
	return false
}
