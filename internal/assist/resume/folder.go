package resume

import (
	"cmp"
	"context"
	"fmt"
	"os"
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
	dirs, err := m.checkouts(ctx, h)
	if err != nil {
		return Folder{}, err
	}
	for _, dir := range dirs {
		if m.holds(ctx, dir, last) {
			return Folder{Dir: dir, Work: dir}, nil
		}
	}
	if first.Author == "" && began != "" {
		return Folder{}, fmt.Errorf("the session's folder %s is gone or holds something else, and no other checkout of %q is known: %s", term.Line(began), h.Project, remedy)
	}
	return Folder{}, fmt.Errorf("no folder of the project %q is known on this machine: %s", h.Project, remedy)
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

// checkouts lists the tops of those that may be the project's, the likeliest first.
func (m *Machine) checkouts(ctx context.Context, h *History) (tops []string, err error) {
	const most = 2000
	met := map[string]bool{"": true}
	add := func(folder string, wanted func(coderepo.Project) bool) {
		if met[folder] {
			return
		}
		met[folder] = true
		if dir := m.resolve(folder); dir != "" {
			if project := m.Finder.Project(ctx, dir); wanted(project) && !slices.Contains(tops, project.Root) {
				tops = append(tops, project.Root)
			}
		}
	}
	always := func(coderepo.Project) bool { return true }
	add(m.Here, always)
	for item, err := range m.Index.Entries(ctx, index.Filter{Project: h.Project, Own: true, Limit: most}) {
		if err != nil {
			return nil, err
		}
		if item.Fields[authorField] == nil {
			add(cmp.Or(item.Began, item.Cwd), always)
		}
	}
	for _, dir := range slices.Sorted(slices.Values(m.Known)) {
		add(dir, func(p coderepo.Project) bool { return p.Origin == h.Last().Origin })
	}
	return tops, nil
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
	wasNoRepository := isOwn && turn.RootCommit == "" && dir == m.resolve(turn.Origin)
	if sameOrigin || wasNoRepository {
		return true
	}
	// The index names each entry by the project that the evidence puts it in.
	if m.Index.Visit(ctx, dir) != nil {
		return false
	}
	here, err := m.Index.Projects(ctx, project.Origin)
	return err == nil && slices.ContainsFunc(here, func(p index.Project) bool { return p.Name == turn.Project })
}
