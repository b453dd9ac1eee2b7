package report

import (
	"strings"

	"github.com/git-diary/git-diary/internal/answer/view"
)

// Material returns a section for each piece of work, with its turns. It holds only what the report's reader may see.
func (r *Report) Material() (sections []string) {
	detailed := *r
	detailed.options.Detail = true
	c, all := detailed.composer(), r.whole()
	if r.waiting != nil {
		all = append(all, r.waiting.pieces...)
	}
	for i, it := range c.items(all, true) {
		var b strings.Builder
		it.label = view.Join(" · ", all[i].Member, c.project(all[i].Project), all[i].Ticket)
		list{it}.markdown(&b)
		sections = append(sections, b.String())
	}
	if r.waiting != nil {
		for _, task := range r.waiting.tasks {
			sections = append(sections, "- Open task in "+c.project(task.Project)+": "+inline(task.Subject)+"\n")
		}
	}
	return sections
}

// SetProse puts a model's text in place of the lists.
func (r *Report) SetProse(text string) { r.prose = text }

func (c composer) addProse() {
	for text := range strings.SplitSeq(c.prose, "\n\n") {
		c.add(paragraph(text))
	}
}
