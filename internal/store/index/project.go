package index

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/scope"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Project is one or several origins under a name that no other project has.
type Project struct {
	Name     string     `json:"name"`
	Origins  []string   `json:"origins"` // a path in a teammate's home begins with their id and a colon
	Evidence []Evidence `json:"evidence,omitempty"`
}

type project struct {
	Project
	sites  []*site
	plain  string              // the name before it was told apart from others
	stored []string            // the names in its entries
	named  map[string][]string // the same, by origin
	chosen bool                // the user has named it
	listed bool                // it has entries that a plain listing shows
	rule   *scope.Rule         // once it was needed
}

// Projects returns, by name, the projects that [Filter.Project] would choose
// with the given value. With "" it returns all.
func (x *Index) Projects(ctx context.Context, name string) ([]Project, error) {
	return x.ProjectsOf(ctx, Filter{Project: name})
}

// ProjectsOf is [Index.Projects] as a filter tells projects apart.
func (x *Index) ProjectsOf(ctx context.Context, f Filter) ([]Project, error) {
	return read(ctx, x, func(r reader) (projects []Project) {
		for _, p := range r.as(f.form()).projectsFor(f) {
			if p.listed && p.Name != "" {
				projects = append(projects, p.Project)
			}
		}
		slices.SortFunc(projects, func(a, b Project) int { return strings.Compare(a.Name, b.Name) })
		return projects
	})
}

// groupProjects gives each place its project. Entries without an origin, as
// imported ones are, join the project of their name if there is just one.
func (c *catalog) groupProjects() {
	byFamily, byName := map[*family]*project{}, map[string]*project{}
	add := func(name string, chosen bool) *project {
		c.projects = append(c.projects, &project{plain: name, chosen: chosen, named: map[string][]string{}})
		return c.projects[len(c.projects)-1]
	}
	called := func(name string, chosen bool) *project {
		if byName[name] == nil {
			byName[name] = add(name, chosen)
		}
		return byName[name]
	}
	for i := range c.places {
		p := &c.places[i]
		f := c.familyOf[c.record.sites[spelling(p.site())]]
		if f == nil {
			continue
		}
		if byFamily[f] == nil && f.chosen != "" {
			byFamily[f] = called(f.chosen, true).of(f)
		} else if byFamily[f] == nil {
			byFamily[f] = add("", false).of(f)
		}
		byFamily[f].take(p)
	}
	withOrigin := c.projects
	for i := range c.places {
		p := &c.places[i]
		if p.projectInfo != nil {
			continue
		}
		chosen := c.choices.names[strings.ToLower(p.project)]
		namesakes := lists.Keep(withOrigin, func(other *project) bool { return other.listed && slices.Contains(other.stored, p.project) })
		if len(namesakes) == 1 && p.project != "" && chosen == "" {
			namesakes[0].take(p)
		} else {
			called(cmp.Or(chosen, p.project), chosen != "").take(p)
		}
	}
	c.nameProjects()
}

// of gives a project its origins: first the remotes in which it has entries, and last what lay in another folder.
func (p *project) of(f *family) *project {
	rank := func(s *site) (rank int) {
		inAnother := slices.ContainsFunc(f.evidence, func(e Evidence) bool { return e.Origin == s.name && (e.Kind == ByWorktree || e.Kind == BySubfolder) })
		for _, later := range []bool{inAnother, s.isFolder(), len(s.witnesses) == 0, !slices.Contains(s.witnesses, "")} {
			rank *= 2
			if later {
				rank++
			}
		}
		return rank
	}
	p.sites, p.Evidence = slices.Clone(f.sites), slices.Clone(f.evidence)
	slices.SortFunc(p.sites, func(a, b *site) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.name, b.name)) })
	for _, s := range p.sites {
		p.Origins = append(p.Origins, s.name)
	}
	for i, e := range p.Evidence {
		mutual := e.Kind == ByUser || e.Kind == ByClone || e.Kind == ByRootCommit
		if mutual && slices.Index(p.Origins, e.Origin) < slices.Index(p.Origins, e.With) {
			p.Evidence[i].Origin, p.Evidence[i].With = e.With, e.Origin
		}
	}
	return p
}

func (p *project) take(member *place) {
	member.projectInfo = p
	if member.entries == 0 {
		return
	}
	p.listed = p.listed || !member.private && member.kind != entry.KindMemory && member.kind != entry.KindClosing
	if member.project != "" {
		p.stored = including(p.stored, member.project)
		p.named[spelling(member.site())] = including(p.named[spelling(member.site())], member.project)
	}
}

// ownName is that of a folder, since clones may lie in folders of any name. Of worktrees it is their repository's.
func (p *project) ownName() string {
	for _, s := range p.sites {
		name, stored := path.Base(s.name), p.named[s.name]
		isTop := slices.ContainsFunc(p.Evidence, func(e Evidence) bool { return e.With == s.name && e.Kind == ByWorktree })
		switch {
		case slices.Contains(p.stored, name):
			return name
		case len(stored) > 0:
			return slices.Min(stored)
		case isTop || !s.isFolder() && len(p.stored) > 1:
			return name
		}
	}
	return path.Base(p.Origins[0])
}

func (c *catalog) nameProjects() {
	byName := map[string][]*project{}
	for _, p := range c.projects {
		if p.plain == "" && len(p.Origins) > 0 {
			p.plain = p.ownName()
		}
		p.Name = p.plain
		if p.listed {
			byName[strings.ToLower(p.plain)] = append(byName[strings.ToLower(p.plain)], p)
		}
	}
	for _, namesakes := range byName {
		// A folder of a teammate's renames no project of the user's.
		rivals := lists.Keep(namesakes, func(p *project) bool { return !p.inTeammatesHome() })
		for _, p := range namesakes {
			switch {
			case p.chosen || len(p.Origins) == 0 || len(namesakes) == 1:
			case p.inTeammatesHome():
				p.Name = p.plain + " (" + p.Origins[0] + ")"
			case len(rivals) > 1:
				p.Name = p.distinctName(rivals)
			}
		}
	}
}

func (p *project) inTeammatesHome() bool {
	return len(p.Origins) > 0 && bare(p.Origins[0]) != p.Origins[0]
}

// distinctName is the shortest end of the origin that no namesake shares, such as "acme/app".
func (p *project) distinctName(namesakes []*project) string {
	parts := strings.Split(p.Origins[0], "/")
	name := p.Origins[0]
	for i := len(parts) - 2; i > 0; i-- {
		end := strings.Join(parts[i:], "/")
		shared := slices.ContainsFunc(namesakes, func(other *project) bool {
			return other != p && len(other.Origins) > 0 && strings.HasSuffix(strings.ToLower("/"+other.Origins[0]), strings.ToLower("/"+end))
		})
		if !shared {
			name = end
			break
		}
	}
	if len(parts) > 1 && parts[len(parts)-1] == p.plain {
		return name
	}
	return p.plain + " (" + name + ")"
}

// projectsFor takes a name for that of one project, if the filter is wary and one is displayed so.
func (c *catalog) projectsFor(f Filter) []*project {
	called := c.projectsCalled(f.Project)
	if exact := lists.Keep(called, func(p *project) bool { return p.listed && strings.EqualFold(p.Name, f.Project) }); len(exact) > 0 && f.form().wary && f.Project != "" {
		return exact
	}
	return called
}

// projectsCalled prefers a name that the user chose, then one that is displayed, then one in entries, then a remote's.
func (c *catalog) projectsCalled(name string) []*project {
	is := func(other string) bool { return strings.EqualFold(other, name) }
	isOrigin := func(origin string) bool { return strings.EqualFold(origin, spelling(name)) }
	for _, matches := range []func(*project) bool{
		func(p *project) bool { return name == "" || p.chosen && is(p.Name) },
		func(p *project) bool { return is(p.Name) || is(p.plain) || slices.ContainsFunc(p.Origins, isOrigin) },
		func(p *project) bool { return p.chosen && p.Name == c.choices.names[choiceKey(name)] },
		func(p *project) bool { return slices.ContainsFunc(p.stored, is) },
		func(p *project) bool {
			return slices.ContainsFunc(p.sites, func(s *site) bool { return !s.isFolder() && is(path.Base(s.name)) })
		},
	} {
		if found := lists.Keep(c.projects, matches); len(found) > 0 {
			return found
		}
	}
	return nil
}

// projectAt names the project of an origin, in which no entry need have begun.
func (c *catalog) projectAt(origin string) string {
	for _, p := range c.projects {
		if slices.Contains(p.Origins, spelling(origin)) {
			return p.Name
		}
	}
	return cmp.Or(c.choices.names[choiceKey(origin)], origin[strings.LastIndexByte(origin, '/')+1:])
}

// including adds to a list the items that it lacks.
func including[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
