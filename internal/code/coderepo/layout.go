package coderepo

import (
	"path"
	"slices"
	"strings"
)

// Layout is what a path says of the worktree that it leads into. Git knows
// nothing of one that was removed. All paths have forward slashes.
type Layout struct {
	Main   string // the repository's folder, if the path tells
	Name   string // of the repository
	Holder string // the folder of its worktrees
	Loose  bool   // the holder may be something else, or hold the worktrees of several repositories

	below []string
	depth int // of the worktree below the holder, if that is fixed
}

// Layouts returns the ways in which a path can be read as one in a worktree, the likeliest first.
func Layouts(dir, home string) (found []Layout) {
	if !strings.Contains(dir, "tree") && !strings.Contains(dir, "conductor") && !strings.Contains(dir, ".wt/") {
		return nil
	}
	parts := strings.Split(dir, "/")
	for i := range len(parts) - 1 {
		found = append(found, layoutsAt(parts, i, home)...)
	}
	return found
}

// layoutsAt takes one part of a path for the holder.
func layoutsAt(parts []string, i int, home string) (found []Layout) {
	join := func(end int) string { return strings.Join(parts[:end], "/") }
	name, above, below := parts[i], join(i), parts[i+1:]
	own := Layout{Main: above, Holder: join(i + 1), below: below}
	byName := Layout{Name: below[0], Holder: join(i + 2), below: below[1:]}
	switch tool := path.Base(above); {
	case name == "worktrees" && tool == ".codex" && len(below) > 1 && isHome(join(i-1), home):
		return []Layout{{Name: below[1], Holder: byName.Holder, Loose: true, below: below[1:], depth: 1}}
	case name == "workspaces" && tool == "conductor":
		own.Main, byName.depth = "", 1
	case name == "worktrees" && i > 0 && len(tool) > 1 && tool[0] == '.' && tool != ".git":
		own.Main, own.depth = join(i-1), 1
	case name == "worktrees":
		own.Loose, byName.Loose = true, true
	case name == ".claude-worktrees":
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
func (l Layout) Split(branch string) (top, rest string) {
	depth := max(l.depth, 1)
	switch {
	case branch != "" && strings.HasPrefix(path.Join(l.below...)+"/", branch+"/"):
		depth = strings.Count(branch, "/") + 1
	case len(l.below) > 1 && l.depth == 0 && isBranchKind(l.below[0]):
		depth = 2
	}
	return l.splitAt(depth)
}

func (l Layout) splitAt(depth int) (top, rest string) {
	return l.Holder + "/" + path.Join(l.below[:depth]...), path.Join(l.below[depth:]...)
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
	layouts := Layouts(top+"/"+path.Dir(file), "")
	if len(layouts) == 0 || layouts[0].Main != top {
		return file
	}
	_, rest := layouts[0].Split(branch)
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
