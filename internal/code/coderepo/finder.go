// Package coderepo asks the user's code repositories what a turn did in them.
// It only reads, and where it cannot ask it knows less rather than failing.
package coderepo

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// detached stands for the branch when none is checked out.
const detached = "HEAD"

// Project is the repository, or else the folder, that some work belongs to.
type Project struct {
	Name      string
	Origin    string // the remote as host/path, else the shortened path of the main root
	Root      string // the top of the work tree, without symbolic links
	CommonDir string // the git directory that all its worktrees share; "" outside a repository
}

// Finder answers questions about code repositories. It remembers answers, so
// make a new one for each run. It is safe for concurrent use.
type Finder struct {
	home, realHome string
	notes          func() []notePlaces

	folders   memo[string, folder]
	repos     memo[string, *worktree]
	reflogs   memo[reflogKey, []revision]
	histories memo[historyKey, []revision]
	remotes   memo[string, *Remotes]
	hosts     memo[sshQuestion, string]

	identities      memo[string, Identity]
	searches        memo[string, *search]
	listings        memo[string, []string]
	branches        memo[[2]string, bool]
	everyRepository func() []string
}

// NewFinder returns a finder for the user whose home folder is given.
func NewFinder(home string) *Finder {
	f := &Finder{}
	f.notes = sync.OnceValue(f.findNotes)
	f.everyRepository = sync.OnceValue(f.findRepositories)
	if home != "" {
		f.home = filepath.Clean(home)
		f.realHome = f.folder(f.home).path
	}
	return f
}

// Project returns the project that a folder belongs to. The folder need not exist.
func (f *Finder) Project(ctx context.Context, dir string) Project {
	return f.project(ctx, absolute(dir), "", "").Project
}

// Branch returns the branch that is checked out now: "HEAD" if there is none,
// and "" outside a repository.
func (f *Finder) Branch(ctx context.Context, dir string) string {
	folder := f.folder(absolute(dir))
	if folder.gone || f.top(folder) == "" {
		return ""
	}
	branch, err := ask(ctx, folder.top, "branch", "--show-current")
	if err == nil && branch == "" {
		return detached
	}
	return branch
}

// Shorten writes a path as entries do: with ~ for the home folder, and forward slashes.
func (f *Finder) Shorten(path string) string {
	for _, home := range []string{f.home, f.realHome} {
		if rest, ok := within(home, path); ok && home != filepath.Dir(home) {
			return validText(strings.TrimSuffix("~/"+rest, "/"))
		}
	}
	return validText(filepath.ToSlash(path))
}

// folder is what the file system says about a folder.
type folder struct {
	path string // without symbolic links
	top  string // the nearest folder, itself or above, that holds a .git
	gone bool
}

// folder spares git the places where it has nothing to say.
func (f *Finder) folder(dir string) folder {
	return f.folders.get(dir, func() folder {
		if !filepath.IsAbs(dir) {
			return f.foreign(dir)
		}
		found := folder{path: filepath.Clean(dir)}
		if above := filepath.Dir(found.path); above != found.path {
			parent := f.folder(above)
			found = folder{path: filepath.Join(parent.path, filepath.Base(found.path)), top: parent.top, gone: parent.gone}
		}
		if found.gone {
			return found
		}
		resolved, err := filepath.EvalSymlinks(found.path)
		switch {
		case err != nil:
			found.gone = true
		case resolved != found.path:
			return f.folder(resolved)
		case gitDirOf(resolved) != "":
			found.top = resolved
		}
		return found
	})
}

// foreign reads a path of another system. WSL has the drives of Windows.
func (f *Finder) foreign(dir string) folder {
	dir = Slashed(dir)
	if filepath.IsAbs(dir) || !OnDrive(dir) {
		return folder{path: dir, gone: true}
	}
	drive := "/mnt/" + strings.ToLower(dir[:1])
	if first, _, _ := strings.Cut(dir[3:], "/"); exists(drive + "/" + first) {
		return f.folder(drive + dir[2:])
	}
	return folder{path: dir, gone: true}
}

// top is the folder's repository. One that holds the user's dotfiles does not
// own every folder in the home.
func (f *Finder) top(folder folder) string {
	if folder.top == f.realHome && folder.path != f.realHome {
		return ""
	}
	return folder.top
}

// real resolves the symbolic links among a file's folders.
func (f *Finder) real(path string) string {
	if !filepath.IsAbs(path) {
		path = Slashed(path)
	}
	return filepath.Join(f.folder(filepath.Dir(path)).path, filepath.Base(path))
}

func baseName(dir string) string {
	if name := dir[strings.LastIndexAny(dir, `/\`)+1:]; name != "" && name != "." {
		return validText(name)
	}
	return "unknown"
}

// within returns a path relative to a folder that it is in, with forward slashes.
func within(dir, path string) (string, bool) {
	start := strings.TrimSuffix(filepath.ToSlash(dir), "/")
	rest, ok := strings.CutPrefix(filepath.ToSlash(path), start)
	if !ok && OnDrive(dir) && len(path) >= len(start) {
		rest, ok = filepath.ToSlash(path[len(start):]), strings.EqualFold(filepath.ToSlash(path[:len(start)]), start)
	}
	if dir == "" || !ok || rest != "" && rest[0] != '/' {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}

func isWithin(dir, path string) bool {
	_, inside := within(dir, path)
	return inside
}

func absolute(dir string) string {
	if path, err := filepath.Abs(dir); err == nil && dir != "" && !OnDrive(dir) {
		return path
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// memo computes the value for each key once, however many ask at a time.
type memo[K comparable, V any] struct {
	values sync.Map
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}

// start computes a value in the background, and returns a function that waits for it.
func start[V any](compute func() V) func() V {
	result := sync.OnceValue(compute)
	go func() {
		defer func() { _ = recover() }() // the caller of result gets the panic
		result()
	}()
	return result
}
