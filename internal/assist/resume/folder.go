package resume

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Machine is where a session is to go on.
type Machine struct {
	Index  *index.Index
	Paths  config.Paths
	Finder *coderepo.Finder
	Here   string   // the current folder
	Known  []string // further folders that may be checkouts

	found map[wanted]string // see [Machine.checkoutOf]
}

// Folder is where an agent is started.
type Folder struct {
	Dir string
	// Same is set if the session began there.
	Same bool
	// Work is where the session's work is looked for: Dir, or the worktree that it moved to.
	Work string
}

// Folder returns the session's own, or else a checkout of its project, the current one first.
// A teammate's paths are never used: they name another machine's folders.
func (m *Machine) Folder(ctx context.Context, h *History) (Folder, error) {
	last := h.Last()
	first := h.Turns[slices.IndexFunc(h.Turns, func(t Turn) bool { return t.Session == last.Session && t.Member == last.Member })]
	began := cmp.Or(first.Began, first.Cwd)
	if dir := m.resolve(began); first.Author == "" && m.holds(ctx, dir, first) {
		folder := Folder{Dir: dir, Same: true, Work: dir}
		if moved := m.resolve(last.Cwd); m.holds(ctx, moved, last) {
			folder.Work = moved
		}
		return folder, nil
	}
	for _, turn := range slices.Backward(h.Turns) {
		if dir, err := m.checkoutOf(ctx, turn); dir != "" || err != nil {
			return Folder{Dir: dir, Work: dir}, err
		}
	}
	if first.Author == "" && began != "" {
		return Folder{}, fmt.Errorf("the session's folder %s is gone or holds something else, and no other checkout of %q is known: %s", term.Line(began), h.Project, remedy)
	}
	return Folder{}, fmt.Errorf("no folder of the project %q is known on this machine: %s", h.Project, remedy)
}

// HasFolder reports whether [Machine.Folder] would find one for a turn's session.
func (m *Machine) HasFolder(ctx context.Context, turn Turn) bool {
	if turn.Author == "" && m.holds(ctx, m.resolve(cmp.Or(turn.Began, turn.Cwd)), turn) {
		return true
	}
	dir, _ := m.checkoutOf(ctx, turn) // resuming would fail as well
	return dir != ""
}

const remedy = "run this in a checkout of it, or print a handover with --brief"

// resolve returns a folder as a program that starts in it sees it, or "" if there is none.
func (m *Machine) resolve(folder string) string {
	dir := m.Paths.Expand(filepath.FromSlash(folder))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return ""
	}
	dir, _ = filepath.EvalSymlinks(dir) // "" if it has just gone
	return dir
}

// wanted is all that the search for a turn's checkout depends on.
type wanted struct{ project, origin, root, author, cwd string }

// checkoutOf returns the top of the likeliest checkout of a turn's project, or "".
func (m *Machine) checkoutOf(ctx context.Context, turn Turn) (top string, err error) {
	key := wanted{turn.Project, turn.Origin, turn.RootCommit, turn.Author, turn.Cwd}
	top, asked := m.found[key]
	if asked {
		return top, nil
	}
	if m.found == nil {
		m.found = map[wanted]string{}
	}
	m.found[key], err = m.search(ctx, turn)
	return m.found[key], err
}

func (m *Machine) search(ctx context.Context, turn Turn) (string, error) {
	const most = 2000
	tried := map[string]bool{}
	topOf := func(folder string) string {
		if tried[folder] {
			return ""
		}
		tried[folder] = true
		if dir := m.resolve(folder); dir != "" {
			if top := m.Finder.Project(ctx, dir).Root; m.holds(ctx, top, turn) {
				return top
			}
		}
		return ""
	}
	if top := topOf(m.Here); top != "" {
		return top, nil
	}
	// The rows are read first, since trying a folder may write to the index.
	rows, err := index.Collect(m.Index.Rows(ctx, index.Filter{Project: turn.Project, Own: true, Limit: most}))
	for _, row := range rows {
		if top := topOf(row.Folder()); top != "" {
			return top, nil
		}
	}
	for _, folder := range slices.Sorted(slices.Values(m.Known)) {
		if dir := m.resolve(folder); dir != "" && m.Finder.Project(ctx, dir).Origin == turn.Origin {
			if top := topOf(dir); top != "" {
				return top, nil
			}
		}
	}
	return "", err
}

// holds reports whether a folder is one of a turn's project. A path alone is no evidence of that
// for a teammate, or once the project has a remote: another repository may lie there.
func (m *Machine) holds(ctx context.Context, dir string, turn Turn) bool {
	if dir == "" {
		return false
	}
	project := m.Finder.Project(ctx, dir)
	if turn.Origin == "" { // it was imported, with no more than a name
		return project.Name == turn.Project || turn.Author == "" && dir == m.resolve(turn.Cwd)
	}
	isOwn := turn.Author == ""
	sameOrigin := project.Origin == turn.Origin && (isOwn || !coderepo.IsFolder(turn.Origin))
	// Of a folder that was no repository, or was gone when it was recorded, only the name is known.
	onlyNamed := isOwn && turn.RootCommit == "" && coderepo.IsFolder(turn.Origin)
	if sameOrigin || onlyNamed && (dir == m.resolve(turn.Origin) || project.Name == path.Base(turn.Origin)) {
		return true
	}
	// The index names each entry by the project that the evidence puts it in.
	if m.Index.Visit(ctx, dir) != nil {
		return false
	}
	here, err := m.Index.Projects(ctx, project.Origin)
	return err == nil && slices.ContainsFunc(here, func(p index.Project) bool { return p.Name == turn.Project })
}
