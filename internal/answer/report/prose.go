package report

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/markup"
)

const proseHeadings = 2 // their level

// written is a model's text, which stands for all work but that of some entries.
type written struct {
	markup.Prose
	withheld map[string]bool // by id
}

func (w written) String() string {
	return strings.TrimSpace(w.Markdown(markup.Document, proseHeadings))
}

// passage is prose as a block of a document.
type passage struct {
	markup.Prose
	level int // of its headings
}

func (p passage) markdown(b *strings.Builder) { b.WriteString(p.Markdown(markup.Document, p.level)) }
func (p passage) html(b *strings.Builder)     { b.WriteString(p.HTML(p.level)) }

// open returns what a stand-up has from before its period.
func (r *Report) open() waiting {
	if r.waiting == nil {
		return waiting{}
	}
	return *r.waiting
}

func (t told) entryIDs() []string {
	return slices.Concat(
		lists.Map(t.Entries, func(e *work.Entry) string { return e.ID }),
		lists.Map(t.Commits, func(c *work.Commit) string { return c.Entry.ID }),
		lists.Map(t.Shares, func(s work.Share) string { return s.ID }),
	)
}

func (t told) holdsAny(ids map[string]bool) bool {
	return slices.ContainsFunc(t.entryIDs(), func(id string) bool { return ids[id] })
}

// EntryIDs names the entries that [Report.Material] is made from.
func (r *Report) EntryIDs() []string {
	ids := lists.Map(r.open().tasks, func(t tasks.Task) string { return t.Entry })
	for _, t := range slices.Concat(r.pieces, r.open().pieces) {
		ids = append(ids, t.entryIDs()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Material returns a section for each piece of work, with its turns, and none for a piece that has an entry with one of some ids.
// It holds only what the report's reader may see. Nothing is escaped, which could hide it from the user's rules.
func (r *Report) Material(withheld map[string]bool) (sections []string) {
	detailed := *r
	detailed.options.Detail = true
	c := detailed.composer()
	add := func(what string, all []told) {
		all = slices.DeleteFunc(slices.Clone(all), func(t told) bool { return t.holdsAny(withheld) })
		for i, it := range c.items(all, true) {
			it.label = view.Join(" · ", what, all[i].Member, c.project(all[i].Project), all[i].Ticket)
			sections = append(sections, it.plain(""))
		}
	}
	add("", r.pieces)
	add("Still open from before the period", r.open().pieces)
	for _, task := range r.open().tasks {
		if !withheld[task.Entry] {
			sections = append(sections, item{label: "An open task in " + c.project(task.Project), text: task.Subject}.plain(""))
		}
	}
	return sections
}

func (it item) plain(indent string) string {
	line := view.Join(": ", it.label, it.text)
	if it.facts != "" {
		line += " (" + it.facts + ")"
	}
	line = indent + "- " + clip.OneLine(line) + "\n"
	return line + strings.Join(lists.Map(it.below, func(below item) string { return below.plain(indent + "  ") }), "")
}

// SetProse puts a model's text in place of the lists. The work that was withheld from the model is still listed.
func (r *Report) SetProse(text markup.Prose, withheld map[string]bool) {
	r.prose = written{text, withheld}
}

func (c composer) addProse() {
	if c.options.Hours { // whose section comes before
		c.add(heading{proseHeadings, c.T("Summary", "요약")}, passage{c.prose.Prose, proseHeadings + 1})
	} else {
		c.add(passage{c.prose.Prose, proseHeadings})
	}
	rest := lists.Keep(slices.Concat(c.pieces, c.open().pieces), func(t told) bool { return t.holdsAny(c.prose.withheld) })
	items := c.items(rest, true)
	for i, t := range rest {
		items[i].label = view.Join(" · ", c.project(t.Project), t.Ticket)
		if len(c.members) > 1 {
			items[i].label = t.Member + " · " + items[i].label
		}
	}
	for _, task := range c.open().tasks {
		if c.prose.withheld[task.Entry] {
			items = append(items, item{label: c.project(task.Project), text: task.Subject, facts: c.T("task", "할 일")})
		}
	}
	if len(items) > 0 {
		c.add(heading{proseHeadings, c.T("Other work", "그 밖의 작업")}, items)
	}
}
