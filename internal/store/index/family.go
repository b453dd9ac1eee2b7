package index

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// choices is what the user has said about projects. Origins are in lower case.
type choices struct {
	names map[string]string // of projects, by origin
	split map[string]bool
	given []string // every origin that has a name, as it was written
}

func choiceKey(origin string) string {
	return strings.ToLower(spelling(strings.TrimRight(strings.TrimSpace(origin), "/")))
}

func choicesIn(cfg *config.Config) choices {
	c := choices{names: map[string]string{}, split: map[string]bool{}}
	for _, name := range cfg.Subsections(config.ProjectOrigin) {
		for _, origin := range cfg.All(config.ProjectOrigin.Of(name)) {
			c.names[choiceKey(origin)] = name
			c.given = append(c.given, strings.TrimRight(strings.TrimSpace(origin), "/"))
		}
	}
	for _, origin := range cfg.All(config.ProjectSplit) {
		c.split[choiceKey(origin)] = true
	}
	return c
}

// apply notes the choices on the origins. A path is the user's own, or failing that a teammate's.
func (c choices) apply(r *record) {
	own := map[string]bool{}
	for _, s := range r.sites {
		own[choiceKey(s.name)] = true
	}
	for _, origin := range c.given {
		if strings.Contains(origin, "/") && !strings.HasPrefix(origin, "~") && !own[choiceKey(origin)] {
			r.site(origin)
		}
	}
	for _, s := range r.sites {
		key := choiceKey(s.name)
		if plain := choiceKey(bare(s.name)); !own[plain] && c.names[key] == "" && !c.split[key] {
			key = plain
		}
		s.chosen, s.split = c.names[key], c.split[key]
	}
}

// family is the origins of one project.
type family struct {
	sites    []*site
	chosen   string
	evidence []Evidence
}

// families weighs the evidence. When wary, it passes over what might only show that two
// projects were cut from one template. It reports whether there was any such.
func (r *record) families(wary bool) (of map[*site]*family, doubts bool) {
	of = map[*site]*family{}
	join := func(l link) {
		kept, added := of[l.b], of[l.a]
		for _, s := range added.sites {
			of[s] = kept
		}
		kept.sites, kept.chosen = append(kept.sites, added.sites...), cmp.Or(kept.chosen, added.chosen)
		kept.evidence = slices.Concat(kept.evidence, added.evidence, []Evidence{{l.a.name, l.b.name, l.kind, l.detail}})
	}
	named := map[string]*site{}
	for _, s := range r.sorted() {
		of[s] = &family{sites: []*site{s}, chosen: s.chosen}
		if first := named[s.chosen]; first != nil {
			join(link{a: s, b: first, kind: ByUser})
		} else if s.chosen != "" {
			named[s.chosen] = s
		}
	}
	for _, byTeammate := range []bool{false, true} {
		for _, l := range r.links {
			a, b := of[l.a], of[l.b]
			if byTeammate != (l.witness != "") || a == b || !l.holds(a, b) {
				continue
			}
			doubted := l.isDoubtful(a, b)
			if doubts = doubts || doubted; !doubted || !wary {
				join(l)
			}
		}
	}
	return of, doubts
}

func (l link) isOfFolders() bool {
	return l.kind == ByFolder || l.kind == ByWorktree || l.kind == BySubfolder
}

func (l link) holds(a, b *family) bool {
	movesOnlyTheirs := l.witness == "" || a.isOnlyOf(l.witness) || b.isOnlyOf(l.witness)
	switch {
	case !movesOnlyTheirs || a.chosen != "" && b.chosen != "":
		return false
	case l.isOfFolders(): // they follow an origin that was split off
		return !l.a.split && !l.a.mixed && (len(a.addresses()) == 0 || len(b.addresses()) == 0)
	case (l.kind == ByPush || l.kind == ByPull) && l.a.hasOtherRoot(l.b): // a command need not show where it ran, or what it pushed
		return false
	}
	return !l.a.split && !l.b.split && !l.a.isReused() && !l.b.isReused()
}

// isOnlyOf reports whether nobody else has entries in a family, or has named it. A teammate's word moves no other's.
func (f *family) isOnlyOf(witness string) bool {
	return f.chosen == "" && !slices.ContainsFunc(f.sites, func(s *site) bool {
		return slices.ContainsFunc(s.witnesses, func(other string) bool { return other != witness }) || len(s.witnesses) == 0 && len(s.clues) > 0
	})
}

func (f *family) addresses() []*site {
	return lists.Keep(f.sites, func(s *site) bool { return !s.isFolder() })
}

// isDoubtful is true if two families look like neither a copy, a fork nor a rename.
func (l link) isDoubtful(a, b *family) bool {
	if l.a.mayBeMixed {
		return true
	}
	fromTemplate := l.a.begot(l.b) || l.b.begot(l.a)
	theirs, ours := a.addresses(), b.addresses()
	if len(theirs) == 0 || len(ours) == 0 {
		onlyHistory := l.kind == ByRootCommit || l.kind == ByCommit && l.a.has(clueAsked)
		return fromTemplate || onlyHistory && !anyPair(a.sites, b.sites, sameName)
	}
	renamed := l.kind == ByClone && !fromTemplate && anyPair(theirs, ours, sameOwner)
	return !renamed && !anyPair(theirs, ours, sameName)
}

// begot reports whether an origin's clones were given several remotes of other names, as a template's are, and one is this.
func (s *site) begot(other *site) bool {
	return slices.Contains(s.renamed, other) && slices.ContainsFunc(s.renamed, func(third *site) bool {
		sameClone := slices.ContainsFunc(third.clues[clueClone], func(id string) bool { return slices.Contains(other.clues[clueClone], id) })
		return !sameName(third, other) && !sameClone
	})
}

func sameName(a, b *site) bool { return strings.EqualFold(path.Base(a.name), path.Base(b.name)) }

func sameOwner(a, b *site) bool { return strings.EqualFold(path.Dir(a.name), path.Dir(b.name)) }

func anyPair(these, those []*site, match func(a, b *site) bool) bool {
	return slices.ContainsFunc(these, func(a *site) bool {
		return slices.ContainsFunc(those, func(b *site) bool { return match(a, b) })
	})
}
