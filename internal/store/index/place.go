package index

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/scope"
)

// facets are what many entries have in common. Each combination is stored once,
// as a place, and most of a filter is decided on places and not on entries.
type facets struct {
	diary, member           string
	kind                    entry.Kind
	agent, source           string
	project, origin, branch string
	own, private            bool
	spare                   bool // another diary's copy or tombstone stands for the entry
	echo                    bool // it was imported, and the transcript has given the turn too
}

func facetsOf(log diary.Log, e *entry.Entry) facets {
	return facets{
		diary: log.Diary, member: log.Member, kind: e.Kind, agent: e.Agent, source: e.Source,
		project: e.Project, origin: e.Origin, branch: e.Branch, own: log.Own, private: e.Fields["private"] == true,
	}
}

func (f facets) encode() []byte {
	var e encoder
	e.texts(f.diary, f.member, string(f.kind), f.agent, f.source, f.project, f.origin, f.branch)
	e.flags(f.own, f.private, f.spare, f.echo)
	return e
}

type place struct {
	facets
	entries int

	// As they are displayed; set by [newCatalog].
	memberName  string
	projectInfo *project
}

// readPlaces returns the places by their numbers, which count from 0 and are never reused.
func (s *store) readPlaces() (places []place) {
	for row := range s.query("SELECT entries, facets FROM places ORDER BY place") {
		d := decoder{string(row.ColumnRawBlob(1))}
		places = append(places, place{entries: row.ColumnInt(0), facets: facets{
			diary: d.text(), member: d.text(), kind: entry.Kind(d.text()), agent: d.text(), source: d.text(),
			project: d.text(), origin: d.text(), branch: d.text(), own: d.flag(), private: d.flag(), spare: d.flag(), echo: d.flag(),
		}})
	}
	return places
}

// catalog gives the places their names, which depend on each other and on the settings.
type catalog struct {
	places   []place
	projects []*project
	renamed  map[string]string // project names by origin
	reached  []scope.Project   // see [reader.neighbours]
}

func (s *store) currentCatalog(cfg *config.Config, me string) *catalog {
	renamed := renames(cfg)
	if version := s.number("PRAGMA data_version"); s.catalog == nil || version != s.catalogVersion || !maps.Equal(renamed, s.catalog.renamed) {
		s.catalog, s.catalogVersion = newCatalog(s.readPlaces(), renamed, me), version
	}
	if s.err != nil {
		s.catalog = nil
	}
	return s.catalog
}

func newCatalog(places []place, renamed map[string]string, me string) *catalog {
	c := &catalog{places: places, renamed: renamed}
	for i := range places {
		switch p := &places[i]; {
		case p.own:
			p.memberName = me
		case p.member == me: // a namesake in a team where the user has another id
			p.memberName = p.member + "@" + p.diary
		default:
			p.memberName = p.member
		}
	}
	c.groupProjects()
	return c
}

// label fills in what a row has from its place.
func (c *catalog) label(r *Row) {
	p := &c.places[r.place]
	r.Kind, r.Diary, r.Member, r.Own = p.kind, p.diary, p.memberName, p.own
	r.Agent, r.Source, r.Project, r.Origin, r.Branch = p.agent, p.source, p.projectInfo.Name, p.origin, p.branch
}

// Project is one or several origins under a name that no other project has.
type Project struct {
	Name    string   `json:"name"`
	Origins []string `json:"origins"`
}

type project struct {
	Project
	plain  string      // the name before it was told apart from others
	stored []string    // the names in its entries
	chosen bool        // the user has named it
	listed bool        // it has entries that a plain listing shows
	rule   *scope.Rule // once it was needed
}

// Projects returns, by name, the projects that [Filter.Project] would choose
// with the given value. With "" it returns all.
func (x *Index) Projects(ctx context.Context, name string) ([]Project, error) {
	return read(ctx, x, func(r reader) (projects []Project) {
		for _, p := range r.projectsCalled(name) {
			if p.listed && p.Name != "" {
				projects = append(projects, p.Project)
			}
		}
		slices.SortFunc(projects, func(a, b Project) int { return strings.Compare(a.Name, b.Name) })
		return projects
	})
}

// Aliases returns the given origins, and those that the user has grouped with any of them.
func (x *Index) Aliases(ctx context.Context, origins []string) ([]string, error) {
	return read(ctx, x, func(r reader) []string {
		all := slices.Clone(origins)
		for _, p := range r.projects {
			if p.chosen && slices.ContainsFunc(origins, func(origin string) bool { return r.renamed[strings.ToLower(origin)] == p.Name }) {
				all = append(all, p.Origins...)
			}
		}
		slices.Sort(all)
		return slices.Compact(all)
	})
}

func renames(cfg *config.Config) map[string]string {
	renamed := map[string]string{}
	for _, name := range cfg.Subsections(config.ProjectOrigin) {
		for _, origin := range cfg.All(config.ProjectOrigin.Of(name)) {
			renamed[strings.ToLower(strings.TrimRight(strings.TrimSpace(origin), "/"))] = name
		}
	}
	return renamed
}

// groupProjects gives each place its project. Entries without an origin, as
// imported ones are, join the project of their name if there is just one.
func (c *catalog) groupProjects() {
	byKey := map[[2]string]*project{}
	join := func(p *place, origin, name string) *project {
		key := [2]string{origin, name}
		if chosen := c.renamed[strings.ToLower(cmp.Or(p.origin, p.project))]; chosen != "" {
			key = [2]string{"", chosen}
		}
		if byKey[key] == nil {
			byKey[key] = &project{plain: key[1], chosen: key != [2]string{origin, name}}
			c.projects = append(c.projects, byKey[key])
		}
		return byKey[key]
	}
	for i := range c.places {
		if p := &c.places[i]; p.origin != "" {
			join(p, p.origin, "").take(p)
		}
	}
	withOrigin := c.projects
	for i := range c.places {
		p := &c.places[i]
		if p.origin != "" {
			continue
		}
		namesakes := choose(withOrigin, func(other *project) bool { return other.listed && slices.Contains(other.stored, p.project) })
		if len(namesakes) == 1 && p.project != "" && c.renamed[strings.ToLower(p.project)] == "" {
			namesakes[0].take(p)
		} else {
			join(p, "", p.project).take(p)
		}
	}
	c.nameProjects()
}

func (p *project) take(member *place) {
	member.projectInfo = p
	if member.entries == 0 {
		return
	}
	p.listed = p.listed || !member.private && member.kind != entry.KindMemory
	if member.origin != "" && !slices.Contains(p.Origins, member.origin) {
		p.Origins = append(p.Origins, member.origin)
	}
	if member.project != "" && !slices.Contains(p.stored, member.project) {
		p.stored = append(p.stored, member.project)
	}
}

func (c *catalog) nameProjects() {
	byName := map[string][]*project{}
	for _, p := range c.projects {
		slices.Sort(p.Origins)
		if p.plain == "" && len(p.Origins) > 0 {
			// Clones may lie in folders of any name.
			p.plain = path.Base(p.Origins[0])
			if len(p.stored) > 0 && !slices.Contains(p.stored, p.plain) {
				p.plain = slices.Min(p.stored)
			}
		}
		p.Name = p.plain
		if p.listed {
			byName[strings.ToLower(p.plain)] = append(byName[strings.ToLower(p.plain)], p)
		}
	}
	for _, namesakes := range byName {
		for _, p := range namesakes {
			if len(namesakes) > 1 && !p.chosen && len(p.Origins) > 0 {
				p.Name = p.distinctName(namesakes)
			}
		}
	}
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

// projectsCalled prefers a name that the user chose, then one that is displayed, then one in entries.
func (c *catalog) projectsCalled(name string) []*project {
	is := func(other string) bool { return strings.EqualFold(other, name) }
	for _, matches := range []func(*project) bool{
		func(p *project) bool { return name == "" || p.chosen && is(p.Name) },
		func(p *project) bool { return is(p.Name) || is(p.plain) || slices.ContainsFunc(p.Origins, is) },
		func(p *project) bool { return slices.ContainsFunc(p.stored, is) },
	} {
		if found := choose(c.projects, matches); len(found) > 0 {
			return found
		}
	}
	return nil
}

func choose[T any](all []T, wanted func(T) bool) (chosen []T) {
	for _, one := range all {
		if wanted(one) {
			chosen = append(chosen, one)
		}
	}
	return chosen
}

// projectAt names the project of an origin, in which no entry need have begun.
func (c *catalog) projectAt(origin string) string {
	for _, p := range c.projects {
		if slices.Contains(p.Origins, origin) {
			return p.Name
		}
	}
	return cmp.Or(c.renamed[strings.ToLower(origin)], origin[strings.LastIndexByte(origin, '/')+1:])
}
