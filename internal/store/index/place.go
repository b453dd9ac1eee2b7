package index

import (
	"reflect"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/scope"
)

// facets are what many entries have in common. Each combination is stored once,
// as a place, and most of a filter is decided on places and not on entries.
type facets struct {
	diary, member   string
	kind            entry.Kind
	agent, source   string
	project, origin string
	own, private    bool
	spare           bool // another diary's copy or tombstone stands for the entry
	echo            bool // it was imported, and the transcript has given the turn too
}

func facetsOf(log diary.Log, e *entry.Entry) facets {
	return facets{
		diary: log.Diary, member: log.Member, kind: e.Kind, agent: e.Agent, source: e.Source,
		project: e.Project, origin: e.Origin, own: log.Own, private: e.Fields["private"] == true,
	}
}

func (f facets) witness() string { return witnessOf(f.own, f.member) }

// site is the origin as [qualified] has it.
func (f facets) site() string { return qualified(f.witness(), f.origin) }

func (f facets) encode() []byte {
	var e encoder
	e.texts(f.diary, f.member, string(f.kind), f.agent, f.source, f.project, f.origin)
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
			project: d.text(), origin: d.text(), own: d.flag(), private: d.flag(), spare: d.flag(), echo: d.flag(),
		}})
	}
	return places
}

// catalog gives the places their names, which depend on each other and on the settings.
type catalog struct {
	lastField *field // it is out of date when the catalog is

	places   []place
	projects []*project
	choices  choices
	record   *record
	familyOf map[*site]*family
	wary     *catalog        // the same for [Filter.Wary]; nil if that makes no difference
	reached  []scope.Project // see [reader.neighbours]
}

func (s *store) currentCatalog(cfg *config.Config, me string) *catalog {
	chosen := choicesIn(cfg)
	if version := s.number("PRAGMA data_version"); s.catalog == nil || version != s.catalogVersion || !reflect.DeepEqual(chosen, s.catalog.choices) {
		places := s.readPlaces()
		r := s.readRecord(places, cfg.Paths)
		chosen.apply(r)
		s.catalog, s.catalogVersion = newCatalog(places, r, chosen, me, false), version
	}
	if s.err != nil {
		s.catalog = nil
	}
	return s.catalog
}

// as returns the catalog in which results of some form are named.
func (c *catalog) as(f form) *catalog {
	if f.wary && c.wary != nil {
		return c.wary
	}
	return c
}

func newCatalog(places []place, r *record, chosen choices, me string, wary bool) *catalog {
	families, doubts := r.families(wary)
	c := &catalog{places: places, choices: chosen, record: r, familyOf: families}
	if doubts && !wary {
		c.wary = newCatalog(slices.Clone(places), r, chosen, me, true)
	}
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
	r.Agent, r.Source, r.Project, r.Origin = p.agent, p.source, p.projectInfo.Name, p.origin
}
