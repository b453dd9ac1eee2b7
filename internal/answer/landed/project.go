package landed

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
)

// longestPause is how long work may rest, and still be what a later commit or command is about.
const longestPause = 30 * 24 * time.Hour

// clone is a repository on this machine, with all of its worktrees.
type clone struct {
	top      string // of one work tree
	checkout *coderepo.Checkout
	branches []coderepo.Branch
	stashed  time.Time
	gaps     string // see [coderepo.Checkout.Gaps]

	commits []coderepo.Told
	since   time.Time // how far back those reach
}

// project is what this machine's clones of one project hold, as one history.
type project struct {
	*Finder
	filter index.Filter
	clones []*clone
	*graph
	since      time.Time   // when the history begins
	committers []index.Row // since then, oldest first
}

// leads is what some rows say of where their project is.
type leads struct {
	origins, folders map[string]bool
	first            time.Time
}

type leadsByProject map[string]*leads

func (all leadsByProject) add(row *index.Row) {
	l := all[row.Project]
	if l == nil {
		l = &leads{origins: map[string]bool{}, folders: map[string]bool{}, first: row.Time}
		all[row.Project] = l
	}
	if row.Time.Before(l.first) {
		l.first = row.Time
	}
	l.origins[row.Origin] = true
	if row.Own { // a teammate's path means nothing here
		l.folders[row.Folder()] = true
	}
}

// wholeRecord chooses all that a filter's reader may see, whoever made it and whenever.
func wholeRecord(f index.Filter) index.Filter {
	return index.Filter{Diary: f.Diary, Project: f.Project, HandedOn: f.HandedOn, Wary: f.Wary, Personal: index.NoPersonal}
}

// projects returns, by name, those that have a clone here.
func (f *Finder) projects(ctx context.Context, filter index.Filter, wanted leadsByProject) (map[string]*project, error) {
	known, err := f.index.Folders(ctx, wholeRecord(filter))
	if err != nil {
		return nil, err
	}
	here, _ := os.Getwd() // a folder that is gone leads nowhere
	projects := map[string]*project{}
	for name, l := range wanted {
		folders := append(slices.Clone(known[name]), here)
		for folder := range l.folders {
			folders = append(folders, folder)
		}
		p := &project{Finder: f, filter: filter}
		if err := p.findClones(ctx, folders, l.origins); err != nil {
			return nil, err
		}
		if len(p.clones) == 0 {
			continue
		}
		if err := p.read(ctx, l.first.Add(-longestPause)); err != nil {
			return nil, err
		}
		projects[name], f.trunksOf[name] = p, p.trunks
	}
	return projects, ctx.Err()
}

func (p *project) findClones(ctx context.Context, folders []string, origins map[string]bool) error {
	for _, folder := range slices.Clone(folders) {
		for _, nest := range coderepo.Nests(folder, "~") {
			folders = append(folders, nest.Main)
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		c, err := p.cloneAt(ctx, folder)
		if err != nil {
			return err
		}
		if c == nil || slices.Contains(p.clones, c) {
			continue
		}
		for origin := range origins { // another project may lie there now
			if p.tracer(ctx, c).Repository.Holds(origin) {
				p.clones = append(p.clones, c)
				break
			}
		}
	}
	return nil
}

// topOf returns the work tree that an entry's folder is or was in.
func (f *Finder) topOf(folder string) (top, commonDir string) {
	dir := f.paths.Expand(filepath.FromSlash(folder))
	if !filepath.IsAbs(dir) && !coderepo.OnDrive(dir) {
		return "", ""
	}
	return f.code.Top(dir)
}

func (p *project) cloneAt(ctx context.Context, folder string) (*clone, error) {
	top, commonDir := p.topOf(folder)
	if c := p.Finder.clones[commonDir]; c != nil || top == "" {
		return c, nil
	}
	tracer := p.tracerAt(ctx, top)
	if tracer == nil {
		return nil, nil
	}
	rules, err := p.redactor(ctx, "")
	c := &clone{top: top, checkout: tracer.Checkout, gaps: tracer.Checkout.Gaps()}
	if err != nil || rules.SkipsProject(c.checkout.Name, c.checkout.Origin, top, commonDir) {
		return nil, err
	}
	if c.branches, c.stashed, err = c.checkout.Branches(ctx); err != nil {
		return nil, ctx.Err()
	}
	p.Finder.clones[commonDir] = c
	return c, nil
}

func (p *project) tracer(ctx context.Context, c *clone) *blame.Tracer { return p.tracerAt(ctx, c.top) }

// tracerAt returns nil for a work tree that cannot be opened.
func (p *project) tracerAt(ctx context.Context, top string) *blame.Tracer {
	key := [2]string{top, p.filter.Diary}
	if tracer, known := p.tracers[key]; known {
		return tracer
	}
	checkout, err := p.code.Checkout(ctx, top)
	var tracer *blame.Tracer
	if err == nil {
		tracer, _ = blame.Trace(ctx, blame.Diary{Index: p.index, Home: p.paths.Home, Filter: index.Filter{Diary: p.filter.Diary}}, checkout)
	}
	p.tracers[key] = tracer
	return tracer
}

// read takes in the commits and the turns that made some.
func (p *project) read(ctx context.Context, since time.Time) error {
	for _, c := range p.clones {
		if c.since.IsZero() || since.Before(c.since) {
			c.commits, _ = c.checkout.History(ctx, c.branches, since) // a broken clone tells nothing
			c.since = since
		}
	}
	p.graph, p.since = newGraph(p.clones, nil), since
	rows, err := p.index.Committers(ctx, index.Filter{Diary: p.filter.Diary, From: since, Personal: index.NoPersonal})
	repository := p.tracer(ctx, p.clones[0]).Repository
	for _, row := range rows {
		row.Commits = slices.DeleteFunc(row.Commits, func(c entry.Commit) bool { return !repository.Holds(cmp.Or(c.Origin, row.Origin)) })
		if len(row.Commits) > 0 {
			p.committers = append(p.committers, row)
		}
	}
	return err
}

// recallDeleted adds the commits of deleted branches. They count as made, but must not show work to be open.
func (p *project) recallDeleted(ctx context.Context) {
	deleted := map[*clone][]coderepo.Told{}
	for _, c := range p.clones {
		deleted[c], _ = c.checkout.Deleted(ctx, c.branches, p.since) // a reflog may name what is lost
	}
	p.graph = newGraph(p.clones, deleted)
}

// isTrunk reports whether work on a branch goes straight into the project.
func (p *project) isTrunk(branch string) bool { return p.trunks[branch] }
