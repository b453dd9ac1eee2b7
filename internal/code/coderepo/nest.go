package coderepo

import (
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
)

// Nest is what a path says of the worktree that it leads into. Git knows
// nothing of one that was removed. All paths have forward slashes.
type Nest struct {
	Main   string // the repository's folder, if the path tells
	Name   string // of the repository
	Holder string // the folder of its worktrees
	Loose  bool   // the holder may be something else, or hold the worktrees of several repositories

	below []string
	depth int // of the worktree below the holder, if that is fixed
}

// Nests returns the ways in which a path can be read as one in a worktree, the likeliest first.
func Nests(dir, home string) (found []Nest) {
	if !strings.Contains(dir, "tree") && !strings.Contains(dir, "conductor") && !strings.Contains(dir, ".wt/") {
		return nil
	}
	parts := strings.Split(dir, "/")
	for i := range len(parts) - 1 {
		found = append(found, nestsAt(parts, i, home)...)
	}
	return found
}

func isAgentFolder(name string) bool {
	return slices.ContainsFunc(all.Agents(), func(a *agent.Agent) bool { return a.Folder == name })
}

func numbersWorktrees(folder string) bool {
	return slices.ContainsFunc(all.Agents(), func(a *agent.Agent) bool { return a.NumbersWorktrees && a.Folder == folder })
}

// nestsAt takes one part of a path for the holder.
func nestsAt(parts []string, i int, home string) (found []Nest) {
	join := func(end int) string { return strings.Join(parts[:end], "/") }
	name, above, below := parts[i], join(i), parts[i+1:]
	own := Nest{Main: above, Holder: join(i + 1), below: below}
	byName := Nest{Name: below[0], Holder: join(i + 2), below: below[1:]}
	switch tool := path.Base(above); {
	case name == "worktrees" && len(below) > 1 && numbersWorktrees(tool) && isHome(join(i-1), home):
		return []Nest{{Name: below[1], Holder: byName.Holder, Loose: true, below: below[1:], depth: 1}}
	case name == "workspaces" && tool == "conductor":
		own.Main, byName.depth = "", 1
	case name == "worktrees" && i > 0 && len(tool) > 1 && tool[0] == '.' && tool != ".git":
		own.Main, own.depth = join(i-1), 1
	case name == "worktrees":
		own.Loose, byName.Loose = true, true
	case strings.HasSuffix(name, "-worktrees") && isAgentFolder(strings.TrimSuffix(name, "-worktrees")):
	case slices.Contains([]string{".worktrees", ".worktree", ".trees", ".wt", ".conductor"}, name):
		byName.Loose = true
	default:
		stem, isHolder := strings.CutSuffix(name, "worktrees")
		own.Name = strings.TrimRight(stem, ".-_")
		if !isHolder || own.Name == stem || own.Name == "" || i == 0 {
			return nil
		}
		own.Main, own.Loose = above+"/"+own.Name, stem != own.Name+"."
	}
	if own.Main != "" && !isHome(own.Main, home) {
		own.Name, byName.Loose = path.Base(own.Main), true
		found = append(found, own)
	}
	if len(byName.below) > 0 {
		found = append(found, byName)
	}
	return found
}

func isHome(dir, home string) bool {
	users := path.Base(path.Dir(dir))
	return dir == "~" || dir == home || dir == "/root" || (users == "home" || users == "Users") && strings.Count(dir, "/") == 2
}

// Split returns the worktree's top, and the rest of the path. A worktree that
// is named after its branch may lie several folders deep.
func (n Nest) Split(branch string) (top, rest string) {
	depth := max(n.depth, 1)
	switch {
	case branch != "" && strings.HasPrefix(path.Join(n.below...)+"/", branch+"/"):
		depth = strings.Count(branch, "/") + 1
	case len(n.below) > 1 && n.depth == 0 && isBranchKind(n.below[0]):
		depth = 2
	}
	return n.splitAt(depth)
}

func (n Nest) splitAt(depth int) (top, rest string) {
	return n.Holder + "/" + path.Join(n.below[:depth]...), path.Join(n.below[depth:]...)
}

func isBranchKind(name string) bool {
	return slices.Contains([]string{"feat", "feature", "features", "bugfix", "hotfix", "chore", "release"}, name)
}

// FromWorktreeTop returns a file's path in a repository without the worktree that it begins with, if it does.
func FromWorktreeTop(file, branch string) string {
	const top = "/top"
	if !strings.HasPrefix(file, ".") {
		return file
	}
	nests := Nests(top+"/"+path.Dir(file), "")
	if len(nests) == 0 || nests[0].Main != top {
		return file
	}
	_, rest := nests[0].Split(branch)
	return path.Join(rest, path.Base(file))
}

// OnDrive reports whether a path is one of Windows.
func OnDrive(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\') || strings.HasPrefix(name, `\\`)
}

// Slashed gives a path of Windows one spelling: with forward slashes, and its drive in upper case.
func Slashed(name string) string {
	if !OnDrive(name) {
		return name
	}
	name = strings.ReplaceAll(strings.TrimPrefix(name, `\\?\`), `\`, "/")
	if len(name) < 2 {
		return name
	}
	return strings.ToUpper(name[:1]) + path.Clean(name[1:])
}

// IsFolder reports whether an origin is a path, and not an address.
func IsFolder(origin string) bool {
	return strings.HasPrefix(origin, "/") || origin == "~" || strings.HasPrefix(origin, "~/") || OnDrive(origin)
}
