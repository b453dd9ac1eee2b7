package index

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/price"
)

// Totals is the object that `stats --json` prints. Sessions, days, commits and
// files are each counted once; the maps count entries.
type Totals struct {
	Entries      int            `json:"entries"`
	Sessions     int            `json:"sessions"`
	Days         int            `json:"days"`
	Commits      int            `json:"commits"`
	Files        int            `json:"files"`
	LinesAdded   int            `json:"lines_added"`
	LinesRemoved int            `json:"lines_removed"`
	Tokens       entry.Tokens   `json:"tokens"`
	Projects     map[string]int `json:"projects"`
	Categories   map[string]int `json:"categories"`
	Members      map[string]int `json:"members"`
}

// Group adds up the entries that share a day, project or the like. It may have none, and only the spending of earlier ones.
type Group struct {
	Name    string `json:"name"`
	Entries int    `json:"entries"`
	Added   int    `json:"lines_added"`
	Removed int    `json:"lines_removed"`
	Spend
}

func (g *Group) add(other Group) {
	g.Entries, g.Added, g.Removed = g.Entries+other.Entries, g.Added+other.Added, g.Removed+other.Removed
	g.Add(other.Spend)
}

// Count is how often something occurs.
type Count struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// FileCount is how many entries changed a file.
type FileCount struct {
	Project string `json:"project"`
	File
	Entries int `json:"entries"`
}

// Summary adds up entries. Its lists have the largest first, and leave out
// entries that lack the property, such as a project. Tokens and cost count when
// they were spent, and all else when its entry began.
type Summary struct {
	Totals      Totals
	Cost        price.Cost // of the tokens in Totals
	First, Last time.Time  // the starts of the oldest and newest entry

	Days []Group // in order, named like 2026-07-01; only those with entries or spending

	Projects, Categories, Agents, Members, Kinds []Group

	Models      []Group     // with only that model's tokens, and no lines
	Outcomes    []Group     // of turns; see [Row.Outcome]
	CommitTypes []Count     // of commits that declare one, such as "fix"
	Files       []FileCount // the 50 that were changed most often
}

const topFiles = 50

// Summary adds up the entries that a filter chooses. It remembers each month's
// sums until that month changes, so asking again costs little.
func (x *Index) Summary(ctx context.Context, f Filter) (*Summary, error) {
	return read(ctx, x, func(r reader) *Summary {
		whole, fresh := rollUp(r, f, x.Prices(), "summary", newRollup)
		r.catalog = r.as(f.form())
		summary := r.summarize(whole)
		r.remember(fresh)
		return summary
	})
}

func (r reader) summarize(whole *rollup) *Summary {
	r.uniteFiles(whole.files)
	s := &Summary{Files: r.mostChanged(whole.files)}
	var all Group
	projects, members, agents, kinds := groups{}, groups{}, groups{}, groups{}
	for number, g := range whole.by[byPlace] {
		i, _ := strconv.Atoi(number)
		p := &r.places[i]
		all.add(*g)
		projects.add(p.projectInfo.Name, *g)
		members.add(p.memberName, *g)
		agents.add(p.agent, *g)
		kinds.add(string(p.kind), *g)
	}
	s.Projects, s.Members, s.Agents, s.Kinds = projects.sorted(), members.sorted(), agents.sorted(), kinds.sorted()
	s.Categories, s.Models, s.Outcomes = whole.by[byCategory].sorted(), whole.by[byModel].sorted(), whole.by[byOutcome].sorted()
	s.Days = whole.by[byDay].sorted()
	slices.SortFunc(s.Days, func(a, b Group) int { return strings.Compare(a.Name, b.Name) })
	if all.Entries > 0 {
		s.First, s.Last = time.Unix(whole.first, 0), time.Unix(whole.last, 0)
	}
	s.Cost = all.Cost
	s.Totals = Totals{
		Entries: all.Entries, Sessions: len(distinct(whole.sessions)), Days: len(EntryCounts(s.Days)), Files: len(whole.files),
		LinesAdded: all.Added, LinesRemoved: all.Removed, Tokens: all.Tokens,
		Projects: EntryCounts(s.Projects), Categories: EntryCounts(s.Categories), Members: EntryCounts(s.Members),
	}
	types := groups{}
	for name, commits := range whole.commits {
		count := len(distinct(commits))
		s.Totals.Commits += count
		types.add(name, Group{Entries: count})
	}
	for _, g := range types.sorted() {
		s.CommitTypes = append(s.CommitTypes, Count{g.Name, g.Entries})
	}
	return s
}

// EntryCounts gives the entries of each group that has any.
func EntryCounts(list []Group) map[string]int {
	counts := make(map[string]int, len(list))
	for _, g := range list {
		if g.Entries > 0 {
			counts[g.Name] = g.Entries
		}
	}
	return counts
}

// uniteFiles counts a file once, in however many folders of its project it was changed.
func (r reader) uniteFiles(entries map[int64]int) {
	for _, p := range r.projects {
		folders := r.foldersIn(p.sites, "")
		if len(folders) < 2 {
			continue
		}
		first := map[string]int64{}
		for _, f := range folders {
			for row := range r.query("SELECT file, path FROM files WHERE origin = ?", f.origin) {
				number := row.ColumnInt64(0)
				if entries[number] == 0 {
					continue
				}
				name, _ := f.path(row.ColumnText(1))
				if first[name] == 0 {
					first[name] = number
					continue
				}
				entries[first[name]] += entries[number]
				delete(entries, number)
			}
		}
	}
}

func (r reader) mostChanged(entries map[int64]int) (files []FileCount) {
	numbers := slices.SortedFunc(maps.Keys(entries), func(a, b int64) int {
		return cmp.Or(cmp.Compare(entries[b], entries[a]), cmp.Compare(a, b))
	})
	for _, number := range numbers[:min(len(numbers), topFiles)] {
		for row := range r.query("SELECT origin, path FROM files WHERE file = ?", number) {
			file := File{row.ColumnText(0), row.ColumnText(1)}
			files = append(files, FileCount{Project: r.projectAt(file.Origin), File: File{bare(file.Origin), file.Path}, Entries: entries[number]})
		}
	}
	slices.SortFunc(files, func(a, b FileCount) int {
		return cmp.Or(cmp.Compare(b.Entries, a.Entries), strings.Compare(a.Project, b.Project), strings.Compare(a.Path, b.Path))
	})
	return files
}

type groups map[string]*Group

func (gs groups) add(name string, more Group) {
	if name == "" {
		return
	}
	g := gs[name]
	if g == nil {
		g = &Group{Name: name}
		gs[name] = g
	}
	g.add(more)
}

func (gs groups) sorted() []Group {
	list := make([]Group, 0, len(gs))
	for _, g := range gs {
		list = append(list, *g)
	}
	slices.SortFunc(list, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Entries, a.Entries), strings.Compare(a.Name, b.Name))
	})
	return list
}
