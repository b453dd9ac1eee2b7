package cursor

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// workspace finds the folder that a chat ran in. Its transcript names none,
// and lies below a name that has a dash for all but the path's letters and digits.
type workspace struct {
	name    string // "" for a transcript that was copied elsewhere
	matches func() []string
}

func newWorkspace(path string, c *chat) *workspace {
	project := projectFolder(path)
	if project == "" {
		return &workspace{matches: func() []string { return nil }}
	}
	w := &workspace{name: dashed(filepath.Base(project))}
	w.matches = sync.OnceValue(func() []string {
		marker, _ := os.ReadFile(filepath.Join(project, ".workspace-trusted")) // only the command line leaves one
		if dir := localPath(jsonl.Parse(marker).Get("workspacePath").Text()); isAbsolute(dir) {
			return []string{dir}
		}
		for _, e := range c.exchanges {
			for _, path := range e.paths() {
				if dir := w.above(path); dir != "" {
					return []string{dir}
				}
			}
		}
		return onDisk(w.name)
	})
	return w
}

// place gives a turn its folder, and tells the skip rules of any other that it may be.
func (w *workspace) place(turn *agent.Turn, e *exchange) {
	var roots []string
	for _, n := range e.heard {
		roots = lists.Union(roots, n.Roots...)
	}
	paths := e.paths()
	if len(roots) > 0 {
		turn.Cwd = cmp.Or(holder(roots, paths), roots[0])
		turn.Nearby = slices.DeleteFunc(roots, func(root string) bool { return root == turn.Cwd })
		return
	}
	matches := w.matches()
	if len(matches) == 1 {
		turn.Cwd = matches[0]
		return
	}
	turn.Nearby, turn.Blurred = slices.Clone(matches), w.name
	for _, path := range paths {
		turn.Cwd, turn.Nearby = cmp.Or(turn.Cwd, repositoryOf(path)), lists.Union(turn.Nearby, parentOf(path))
	}
	if turn.Cwd == "" {
		turn.Blurred = cmp.Or(turn.Blurred, agent.AnyFolder)
	}
}

// paths lists the absolute paths in an exchange's calls, those of edits first. A folder's ends in a slash.
func (e *exchange) paths() []string {
	var edited, others []string
	for _, b := range e.blocks {
		file := localPath(cmp.Or(b.input.Get("path").Text(), b.input.Get("file_path").Text()))
		dir := localPath(cmp.Or(b.input.Get("working_directory").Text(), b.input.Get("target_directory").Text()))
		switch does := tools[b.tool].Does; {
		case does == transcript.Patches:
			for _, change := range transcript.ParsePatch(patchIn(b.input), "") {
				edited = append(edited, localPath(change.Path))
			}
		case edits(does):
			edited = append(edited, file)
		case dir != "":
			others = append(others, dir+"/")
		case does == transcript.Reads:
			others = append(others, file)
		}
	}
	return slices.DeleteFunc(append(edited, others...), func(path string) bool { return !isAbsolute(path) })
}

// holder returns the root of the first path that lies in one, or "".
func holder(roots, paths []string) string {
	slashed := func(path string) string { return strings.ToLower(strings.ReplaceAll(path, `\`, "/")) + "/" }
	for _, path := range paths {
		if i := slices.IndexFunc(roots, func(root string) bool { return strings.HasPrefix(slashed(path), slashed(root)) }); i >= 0 {
			return roots[i]
		}
	}
	return ""
}

func parentOf(path string) string { return path[:max(0, strings.LastIndexAny(path, `/\`))] }

// above returns the folder with the workspace's name that a path lies in, or "".
func (w *workspace) above(path string) string {
	for path = parentOf(path); path != "" && dashed(path) != w.name; {
		path = parentOf(path)
	}
	return path
}

func repositoryOf(path string) string {
	for path = parentOf(path); path != "" && !install.Exists(filepath.Join(path, ".git")); {
		path = parentOf(path)
	}
	return path
}

// onDisk lists the folders that have a dashed name.
func onDisk(name string) (found []string) {
	listings := 256 // links can make a loop
	var enter func(dir, rest string)
	enter = func(dir, rest string) {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || listings == 0 {
			return
		}
		listings--
		if rest == "" {
			found = append(found, dir)
		}
		items, _ := os.ReadDir(dir) // what cannot be listed is not found
		for _, item := range items {
			part := dashed(item.Name())
			if below, fits := strings.CutPrefix(rest, part+"-"); fits || part == "" { // a name in another script leaves nothing
				enter(filepath.Join(dir, item.Name()), below)
			}
		}
	}
	if drive, rest, _ := strings.Cut(name+"-", "-"); runtime.GOOS == "windows" {
		enter(drive+`:\`, rest)
	} else {
		enter("/", name+"-")
	}
	return found
}

// dashed is a path as Cursor names it, or that name, in one form for all its versions.
func dashed(path string) string {
	parts := strings.FieldsFunc(strings.ToLower(path), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
	return strings.Join(parts, "-")
}

// localPath turns "/c:/Users" into "c:/Users".
func localPath(path string) string {
	if len(path) > 2 && path[0] == '/' && path[2] == ':' {
		return path[1:]
	}
	return path
}

func isAbsolute(path string) bool { return path != "" && transcript.Resolve("/.", path) == path }
