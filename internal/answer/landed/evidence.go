package landed

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// turn names an entry.
type turn struct{ ID, Member string }

func turnOf(row *index.Row) turn { return turn{row.ID, row.Member} }

// evidence is what the diary says of a commit. The index keeps it, so it has no words.
type evidence struct {
	PatchID string
	Made    bool   // a turn made it, or one with its patch
	Entry   string // the hash in an entry of the commit itself
	Turns   []turn // those behind it, the one with the most lines first
}

// digest stands for a path.
func digest(path string) string { return entry.DeriveID("path", path)[:12] }

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(path string) bool {
		_, found := slices.BinarySearch(b, path)
		return found
	})
}

// newName is among the kept paths of a commit that adds or renames a file. It sorts first.
const newName = "+"

// sift learns which files some commits change.
func (p *project) sift(ctx context.Context, nodes []*node) error {
	nodes = lists.Keep(nodes, func(n *node) bool { return !n.sifted && !n.isMerge() })
	key := func(n *node) string { return "paths " + n.Hash }
	kept, state, err := p.index.Findings(ctx, lists.Map(nodes, key))
	if err != nil {
		return err
	}
	var fresh []index.Finding
	clones, unknown := lists.Group(lists.Keep(nodes, func(n *node) bool { return kept[key(n)] == nil }), func(n *node) *clone { return n.clone })
	for _, c := range clones {
		for i, set := range c.withFiles(ctx, unknown[c]) {
			found := index.Finding{Key: key(unknown[c][i]), Value: []byte(strings.Join(pathsOf(set), " ") + " ")}
			kept[found.Key], fresh = found.Value, append(fresh, found)
		}
	}
	for _, n := range nodes {
		paths, isNew := strings.CutPrefix(string(kept[key(n)]), newName)
		n.paths, n.newName, n.sifted = strings.Fields(paths), isNew, kept[key(n)] != nil
	}
	p.index.KeepFindings(ctx, state, fresh)
	return ctx.Err()
}

// withFiles returns nothing if git fails.
func (c *clone) withFiles(ctx context.Context, nodes []*node) []coderepo.Changeset {
	sets, err := c.checkout.WithFiles(ctx, lists.Map(nodes, func(n *node) coderepo.Logged { return n.Logged }))
	if err != nil {
		return nil
	}
	return sets
}

func pathsOf(set coderepo.Changeset) (paths []string) {
	for _, file := range set.Files {
		if paths = append(paths, digest(file.Path)); file.OldPath != file.Path {
			paths = append(paths, newName)
		}
		if file.OldPath != "" {
			paths = append(paths, digest(file.OldPath))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// examine finds the evidence for some commits.
func (p *project) examine(ctx context.Context, nodes []*node) error {
	nodes = lists.Keep(nodes, func(n *node) bool { return n.evidence == nil && n.sifted })
	clones, byClone := lists.Group(nodes, func(n *node) *clone { return n.clone })
	for _, c := range clones {
		if err := p.examineIn(ctx, c, byClone[c]); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (p *project) examineIn(ctx context.Context, c *clone, nodes []*node) error {
	tracer := p.tracer(ctx, c)
	basis := entry.DeriveID("basis", strings.Join([]string{tracer.Repository.Key(), p.filter.Diary, c.gaps, p.index.Me()}, "\n"))
	key := func(n *node) string { return n.Hash + " " + basis }
	kept, state, err := p.index.Findings(ctx, lists.Map(nodes, key))
	if err != nil {
		return err
	}
	nodes = lists.Keep(nodes, func(n *node) bool { return json.Unmarshal(kept[key(n)], &n.evidence) != nil })
	if len(nodes) == 0 {
		return nil
	}
	sets, patchIDs := c.withFiles(ctx, nodes), c.checkout.PatchIDs(ctx, lists.Map(nodes, func(n *node) string { return n.Hash }))
	err = tracer.SideBySide(ctx, len(sets), func(ctx context.Context, t *blame.Tracer, i int) error {
		nodes[i].evidence = evidenceFor(ctx, t, sets[i], patchIDs[sets[i].Hash])
		return ctx.Err()
	})
	var fresh []index.Finding
	for _, n := range nodes {
		if isWhole := n.evidence != nil && (n.evidence.PatchID != "" || c.gaps != ""); isWhole {
			value, _ := json.Marshal(n.evidence) // it holds only texts
			fresh = append(fresh, index.Finding{Key: key(n), Value: value, Until: n.Time.Add(time.Minute)})
		}
	}
	if err == nil {
		p.index.KeepFindings(ctx, state, fresh)
	}
	return nil
}

// evidenceFor returns nil if the commit cannot be read.
func evidenceFor(ctx context.Context, t *blame.Tracer, set coderepo.Changeset, patchID string) *evidence {
	makers, badMakers := t.Makers(ctx, set.Logged, patchID)
	writers, badWriters := t.BehindFiles(ctx, set)
	if badMakers != nil || badWriters != nil {
		return nil
	}
	e := &evidence{PatchID: patchID}
	for _, maker := range makers {
		if maker.Kind != entry.KindCommit {
			e.Made = true
		} else if e.Entry == "" {
			e.Entry = maker.Commits[0].Hash
		}
	}
	slices.SortStableFunc(writers, func(a, b blame.Contribution) int { return cmp.Or(b.Lines-a.Lines, b.Time.Compare(a.Time)) })
	e.Turns = lists.Map(writers, func(w blame.Contribution) turn { return turn{w.ID, w.Member} })
	return e
}

func (n *node) turns() []turn {
	if n.evidence == nil || n.isRevert() { // that brings back old lines, but is no work of their writer's
		return nil
	}
	return n.evidence.Turns
}

func (n *node) samePatch(other *node) bool {
	return n.evidence != nil && other.evidence != nil && n.evidence.PatchID != "" && n.evidence.PatchID == other.evidence.PatchID
}

// touchedPaths returns, sorted, all that any turn has touched.
func (p *project) touchedPaths(ctx context.Context) (paths []string, err error) {
	repository := p.tracer(ctx, p.clones[0]).Repository
	files, err := repository.Files(ctx)
	for _, file := range files {
		path, _ := repository.Path(&entry.Entry{Origin: file.Origin}, entry.File{Path: file.Path})
		paths = append(paths, digest(path))
	}
	slices.Sort(paths)
	return paths, err
}

// rowsOf returns those of some turns that a filter chooses, in any period.
func (f *Finder) rowsOf(ctx context.Context, filter index.Filter, turns []turn) (map[turn]*index.Row, error) {
	if len(turns) == 0 {
		return nil, nil
	}
	filter.From, filter.To, filter.Offset, filter.Limit = time.Time{}, time.Time{}, 0, 0
	filter.IDs = lists.Map(turns, func(t turn) string { return t.ID })
	slices.Sort(filter.IDs)
	filter.IDs = slices.Compact(filter.IDs)
	found, err := index.Collect(f.index.Rows(ctx, filter))
	rows := map[turn]*index.Row{}
	for i := range found {
		rows[turnOf(&found[i])] = &found[i]
	}
	return rows, err
}
