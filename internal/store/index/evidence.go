package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
)

// Evidence says why two origins are one project.
type Evidence struct {
	Origin string `json:"origin"`
	With   string `json:"with"`
	Kind   string `json:"kind"`
	Detail string `json:"detail,omitempty"` // a commit's hash, or a folder
}

// The kinds of evidence.
const (
	ByUser       = "config"
	ByClone      = "clone"
	ByRootCommit = "root_commit"
	ByCommit     = "commit"
	ByPush       = "push"
	ByPull       = "pull_request"
	ByFolder     = "folder"
	ByWorktree   = "worktree"
	BySubfolder  = "subfolder"
)

// site is all that is known of one origin.
type site struct {
	name      string   // the origin, in one spelling
	spellings []string // as entries have it, [qualified]
	witnesses []string // who has entries there
	clues     map[string][]string
	last      map[string]int64 // the key of the latest entry in each folder
	prefix    string           // where it lies in its repository, if it is a subfolder
	chosen    string           // the user's name for its project
	split     bool

	mixed, mayBeMixed bool     // see [record.findMixed]
	lay               []string // the folders in which the user has seen it
	renamed           []*site  // the remotes of other names that its clones have had
}

func (s *site) isFolder() bool { return coderepo.IsFolder(bare(s.name)) }

func (s *site) has(kind string) bool { return len(s.clues[kind]) > 0 }

// differs reports whether two sets of clues are of different repositories.
func differs(a, b map[string][]string) bool {
	meet := func(kind string) bool {
		return slices.ContainsFunc(a[kind], func(value string) bool { return slices.Contains(b[kind], value) })
	}
	known := func(kind string) bool { return len(a[kind]) > 0 && len(b[kind]) > 0 }
	return (known(clueRoot) || known(clueClone)) && !meet(clueRoot) && !meet(clueClone)
}

// link is one piece of evidence.
type link struct {
	a, b         *site
	kind, detail string
	witness      string
}

// record is the origins, and all the evidence about them.
type record struct {
	paths config.Paths
	sites map[string]*site
	links []link
}

func spelling(origin string) string { return coderepo.Slashed(origin) }

func (r *record) site(origin string) *site {
	s := r.sites[spelling(origin)]
	if s == nil {
		s = &site{name: spelling(origin), clues: map[string][]string{}, last: map[string]int64{}}
		r.sites[s.name] = s
	}
	if !slices.Contains(s.spellings, origin) {
		s.spellings = append(s.spellings, origin)
	}
	return s
}

func (r *record) sorted() []*site {
	return slices.SortedFunc(maps.Values(r.sites), func(a, b *site) int { return strings.Compare(a.name, b.name) })
}

// address finds an origin that a push or a link may spell in another case.
func (r *record) address(origin string) *site {
	if r.sites[origin] == nil {
		for _, s := range r.sorted() {
			if strings.EqualFold(s.name, origin) {
				return s
			}
		}
	}
	return r.site(origin)
}

func (r *record) link(a, b *site, kind, detail, witness string) {
	if a != b {
		r.links = append(r.links, link{a, b, kind, detail, witness})
	}
}

// readRecord gathers the evidence, the surest first.
func (s *store) readRecord(places []place, paths config.Paths) *record {
	r := &record{paths: paths, sites: map[string]*site{}}
	for _, p := range places {
		if p.origin != "" && p.entries > 0 {
			at := r.site(p.site())
			at.witnesses = including(at.witnesses, p.witness())
		}
	}
	var clues []clue
	for row := range s.query("SELECT witness, origin, kind, value, last FROM clues ORDER BY witness, origin") {
		c := clue{row.ColumnText(0), row.ColumnText(1), row.ColumnText(2), row.ColumnText(3)}
		clues = append(clues, c)
		if at := r.site(c.origin); c.kind == clueFolder && c.witness == "" {
			at.last[c.value] = row.ColumnInt64(4)
		}
	}
	sightings := s.sightings()
	for _, seen := range sightings {
		clues = append(seen.clues(), clues...)
	}
	for _, c := range clues {
		// What a teammate says of an origin where the user works must not outweigh what the user has seen.
		if at := r.site(c.origin); c.witness == "" || !slices.Contains(at.witnesses, "") {
			at.clues[c.kind] = including(at.clues[c.kind], c.value)
		}
		if at := r.site(c.origin); c.witness == "" && c.kind == clueFolder {
			at.lay = append(at.lay, c.value)
		}
	}
	r.linkEqual(clues, clueClone)
	r.linkEqual(clues, clueRoot)
	for _, seen := range sightings {
		r.linkSeen(seen)
	}
	for _, c := range clues {
		if c.kind == cluePush || c.kind == cluePull {
			r.link(r.site(c.origin), r.address(c.value), map[string]string{cluePush: ByPush, cluePull: ByPull}[c.kind], "", c.witness)
		}
	}
	r.findMixed()
	r.findRenamed()
	r.linkFolders()
	return r
}

// linkEqual links the origins that share a clue's value. The user's clues come first.
func (r *record) linkEqual(clues []clue, kind string) {
	first := map[string]clue{}
	for _, c := range clues {
		if c.kind != kind {
			continue
		}
		at := r.site(c.origin)
		other, met := first[c.value]
		switch {
		case at.isReused():
		case !met:
			first[c.value] = c
		case kind == clueRoot:
			r.link(at, r.site(other.origin), ByRootCommit, c.value, cmp.Or(c.witness, other.witness))
		case !at.hasOtherRoot(r.site(other.origin)):
			r.link(at, r.site(other.origin), ByClone, "", cmp.Or(c.witness, other.witness))
		}
	}
}

// findMixed marks the paths that lead to several repositories, as a container's /workspace may.
func (r *record) findMixed() {
	reached := map[*site][]*site{}
	for _, l := range r.links {
		if !l.a.isFolder() || l.a.has(clueAsked) || l.witness != "" && slices.Contains(l.a.witnesses, "") {
			continue
		}
		for _, other := range reached[l.a] {
			otherName := !other.isFolder() && !l.b.isFolder() && !sameName(other, l.b)
			l.a.mixed, l.a.mayBeMixed = l.a.mixed || other.hasOtherRoot(l.b), l.a.mayBeMixed || otherName
		}
		reached[l.a] = including(reached[l.a], l.b)
	}
}

func (r *record) findRenamed() {
	for _, l := range r.links {
		for _, ends := range [][2]*site{{l.a, l.b}, {l.b, l.a}} {
			if l.kind == ByClone && l.witness == "" && !ends[1].isFolder() && !sameName(l.a, l.b) {
				ends[0].renamed = including(ends[0].renamed, ends[1])
			}
		}
	}
}

// hasOtherRoot is true of two clones that have one id by chance, or of one that was begun anew.
func (s *site) hasOtherRoot(other *site) bool {
	return differs(map[string][]string{clueRoot: s.clues[clueRoot]}, other.clues)
}

// isReused reports whether several repositories have lain at one path, which would join them all.
func (s *site) isReused() bool {
	return s.mixed || s.isFolder() && len(s.clues[clueRoot]) > 1 && len(s.clues[clueClone]) != 1
}

func (r *record) linkSeen(seen sighting) {
	here := r.site(seen.Origin)
	for _, had := range seen.Commits {
		if other := r.sites[spelling(had.Origin)]; other != nil {
			r.link(other, here, ByCommit, had.Hash, had.Witness)
		}
	}
	// It was there already when their last turn ran, so it is the repository that they ran in.
	for _, other := range r.sorted() {
		last, wasHere := other.last[seen.Folder]
		older := seen.Born != 0 && seen.Born < last>>tieBits
		if wasHere && older && !differs(other.clues, here.clues) {
			r.link(other, here, ByClone, "", "")
		}
	}
}
