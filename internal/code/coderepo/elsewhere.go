package coderepo

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

// Layout finds a repository again in sessions that ran in other folders, or on other machines.
type Layout struct {
	checkout       *Checkout
	own            *Finder
	files, folders map[string]bool
	finders        map[string]*Finder // by their roots
}

// Layout goes by the files that the checkout has now.
func (f *Finder) Layout(ctx context.Context, checkout *Checkout) (*Layout, error) {
	l := &Layout{checkout: checkout, own: f, files: map[string]bool{}, folders: map[string]bool{}, finders: map[string]*Finder{}}
	files, err := checkout.Files(ctx, "")
	for _, file := range files {
		l.files[file] = true
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			l.folders[dir] = true
		}
	}
	return l, err
}

// Adopt takes the turns of a session that worked on the repository, and some files that it is known to have changed
// there. It changes the turns, and returns a finder for which they ran in the checkout.
func (l *Layout) Adopt(ctx context.Context, turns []*agent.Turn, changed []string) *Finder {
	s := &sojourn{Layout: l, changed: map[string]bool{}, paths: map[string]bool{}}
	for _, file := range changed {
		s.changed[file] = true
	}
	for _, turn := range turns {
		s.take(turn)
	}
	s.findRoots(ctx, turns[0].Cwd)
	for _, turn := range turns {
		if s.rootOf(turn.Cwd) == "" {
			turn.Cwd = l.checkout.Root
		}
	}
	key := strings.Join(s.roots, "\x00")
	if l.finders[key] == nil {
		f := NewFinder(l.own.home)
		here := f.folder(l.checkout.Root)
		for _, root := range s.roots { // as if each were a symbolic link
			f.folders.values.Store(filepath.FromSlash(root), func() folder { return here })
		}
		l.finders[key] = f
	}
	return l.finders[key]
}

// sojourn is where one session had the repository.
type sojourn struct {
	*Layout
	changed map[string]bool // from the repository's root
	paths   map[string]bool // that it read or edited
	roots   []string
}

// take notes a turn's paths, and makes them absolute on this system.
func (s *sojourn) take(turn *agent.Turn) {
	place := func(name *string) {
		switch hasDrive := len(*name) > 2 && (*name)[1] == ':'; {
		case *name == "", filepath.IsAbs(*name):
		case hasDrive, strings.HasPrefix(*name, `\\`):
			*name = path.Clean("/" + strings.ToUpper((*name)[:1]) + strings.ReplaceAll((*name)[1:], `\`, "/"))
		default:
			*name = filepath.Join(s.checkout.Root, *name)
		}
	}
	place(&turn.Cwd)
	turn.Cwd, turn.SessionCwd, turn.Remote = cmp.Or(turn.Cwd, s.checkout.Root), "", ""
	for i := range turn.Commands {
		place(&turn.Commands[i].Dir)
		turn.Commands[i].Dir = cmp.Or(turn.Commands[i].Dir, turn.Cwd)
	}
	for i := range turn.Edits {
		place(&turn.Edits[i].Path)
		place(&turn.Edits[i].From)
		s.paths[turn.Edits[i].Path] = true
	}
	for step := range entry.Walk(turn.Steps) {
		place(&step.Path)
		place(&step.From)
		s.paths[step.Path] = true
	}
	delete(s.paths, "")
}

// findRoots finds the top of the work tree in which the session began, and then that of each other one that it changed.
func (s *sojourn) findRoots(ctx context.Context, start string) {
	first, best := start, 0
	for _, dir := range foldersTo(start) {
		if fit := s.fit(dir, dir); fit > best {
			first, best = dir, fit
		}
	}
	if here := s.own.folder(start); !here.gone && slices.Contains(s.checkout.Origins, s.own.Project(ctx, start).Origin) {
		first = here.top
	} else if !here.gone && s.isUnrelated(ctx, s.own.Project(ctx, start)) {
		first = s.checkout.Root
	}
	s.roots = []string{first}
	var others []string
	for name := range s.paths {
		others = append(others, foldersTo(filepath.Dir(name))...)
	}
	slices.Sort(others)
	for _, dir := range slices.Compact(others) {
		if !isWithin(dir, first) && s.isAnotherRoot(dir) {
			s.roots = append(s.roots, dir)
		}
	}
}

// isUnrelated reports whether a project is a repository that is not known to share the checkout's history.
func (l *Layout) isUnrelated(ctx context.Context, project Project) bool {
	root := l.own.Identify(ctx, project, "").RootCommit
	return project.CommonDir != "" && (root == "" || root != l.own.Identify(ctx, l.checkout.Project, "").RootCommit)
}

// foldersTo lists a folder and those above it, the highest first, but for the file system's root.
func foldersTo(dir string) (dirs []string) {
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
}

// fit says how well the paths in a folder match the repository's, if some other folder is its root.
func (s *sojourn) fit(dir, root string) (fit int) {
	for name := range s.paths {
		switch file, _ := within(root, name); {
		case !isWithin(dir, name):
		case s.changed[file]:
			fit += 2
		case s.files[file]:
			fit++
		}
	}
	return fit
}

// isAnotherRoot asks for more than a name such as README.md, which any folder may have.
func (s *sojourn) isAnotherRoot(dir string) bool {
	outer := s.rootOf(dir)
	if inner, _ := within(outer, dir); outer != "" && (s.folders[inner] || s.fit(dir, dir) <= s.fit(dir, outer)) {
		return false
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.paths)), func(name string) bool {
		file, _ := within(dir, name)
		isElsewhere := slices.ContainsFunc(s.roots, func(root string) bool { return s.paths[filepath.Join(root, file)] })
		isNested := outer != "" && strings.Contains(file, "/")
		return s.changed[file] && !isElsewhere || isNested && (s.changed[file] || s.files[file])
	})
}

// rootOf returns the deepest root that a path is in, or "".
func (s *sojourn) rootOf(name string) (deepest string) {
	for _, root := range s.roots {
		if len(root) > len(deepest) && isWithin(root, name) {
			deepest = root
		}
	}
	return deepest
}
