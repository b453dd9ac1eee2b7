package index

import (
	"maps"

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
