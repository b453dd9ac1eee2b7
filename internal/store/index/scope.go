package index

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/scope"
)

// Scoped reports whether the results go through a [scope.Rule].
func (f Filter) Scoped() bool { return f.HandedOn && f.Project != "" }

// Within returns the items of the named projects, with nothing of any other.
func (x *Index) Within(ctx context.Context, items []Item, names []string) ([]Item, error) {
	return read(ctx, x, func(r reader) (kept []Item) {
		r.catalog = r.as(form{wary: true})
		var chosen []*project
		for _, name := range names {
			if name != "" {
				chosen = append(chosen, r.projectsFor(Filter{Project: name, Wary: true})...)
			}
		}
		rule := r.newRule(chosen)
		for _, item := range items {
			if slices.ContainsFunc(chosen, func(p *project) bool { return p.listed && r.holds(p, item) }) {
				item.Entry = rule.Apply(item.Entry)
				kept = append(kept, item)
			}
		}
		return kept
	})
}

// holds goes by an item's origin, since its project may be named as a filter that is not wary does.
func (c *catalog) holds(p *project, item Item) bool {
	return slices.ContainsFunc(c.places, func(at place) bool {
		sameSource := at.projectInfo == p && at.origin == item.Origin && at.memberName == item.Member
		return sameSource && (at.origin != "" || p.Name == item.Project || at.project == item.Project)
	})
}

// scoped makes a row anew from what its project's rule leaves of the entry.
func (r reader) scoped(row Row) Row {
	p := r.places[row.place].projectInfo
	if p.rule == nil {
		p.rule = r.newRule([]*project{p})
	}
	own := r.body(row.key)
	own.Title, own.Categories = cmp.Or(row.ownTitle, own.Title), row.Categories
	e := p.rule.Apply(own)
	kept := newRow(e)
	kept.ID, kept.Session, kept.key, kept.place = row.ID, row.Session, row.key, row.place
	if row.Title != row.ownTitle && e.Title == row.ownTitle {
		kept.Title = r.scopedTitle(row, e, p.rule)
	}
	kept.Time, kept.End, kept.Idle, kept.leans = row.Time, row.End, row.Idle, row.leans
	kept.Account.Opens = row.Account.Opens // or it would pass for a correction, and take the ticket of the turn before
	r.label(&kept)
	kept.Branch, kept.touched, kept.whole = e.Branch, touchesOf(e, r.places[row.place].facets, r.fileNumber), e
	return kept
}

func (r reader) newRule(chosen []*project) *scope.Rule {
	var own scope.Project
	var others []scope.Project
	for _, p := range r.projects {
		known := r.knownAs(p)
		if slices.Contains(chosen, p) {
			own.Names, own.Origins = append(own.Names, known.Names...), append(own.Origins, known.Origins...)
		} else if !slices.Equal(known.Origins, []string{"~"}) { // its name is the user's, and in every path
			others = append(others, known)
		}
	}
	for _, n := range r.neighbours() {
		if !slices.ContainsFunc(n.Origins, func(origin string) bool { return slices.Contains(own.Origins, origin) }) {
			others = append(others, n)
		}
	}
	return scope.New(own, others)
}

// knownAs includes the origins that the user has given a project, but in which no entry began.
func (r reader) knownAs(p *project) scope.Project {
	known := scope.Project{Names: append([]string{p.Name, p.plain}, p.stored...)}
	for _, s := range p.sites {
		for _, origin := range s.spellings {
			known.Origins = append(known.Origins, bare(origin))
		}
	}
	for _, n := range r.neighbours() {
		if p.chosen && r.choices.names[choiceKey(n.Origins[0])] == p.Name {
			known.Origins = append(known.Origins, n.Origins...)
		}
	}
	return known
}

// neighbours returns the repositories that entries reached from another, each with the name of its folder.
func (r reader) neighbours() []scope.Project {
	if r.reached == nil {
		r.reached = []scope.Project{}
		for row := range r.query("SELECT origin, folder FROM neighbours") {
			r.reached = append(r.reached, scope.Project{Origins: []string{row.ColumnText(0)}, Names: []string{row.ColumnText(1)}})
		}
	}
	return r.reached
}

func (w *writer) addNeighbours(e *entry.Entry) {
	const add = "INSERT OR IGNORE INTO neighbours VALUES (?, ?)"
	for _, file := range e.Files {
		if file.Origin != "" {
			top := strings.TrimSuffix(file.Path, cmp.Or(file.RepoPath, file.Path))
			w.exec(add, file.Origin, path.Base(top))
		}
	}
	for _, commit := range e.Commits {
		if commit.Origin != "" {
			w.exec(add, commit.Origin, "")
		}
	}
}

// ruleInputs is all that a [scope.Rule] depends on.
func (r reader) ruleInputs() (known []scope.Project) {
	for _, p := range r.projects {
		known = append(known, r.knownAs(p))
	}
	return append(known, r.neighbours()...)
}
