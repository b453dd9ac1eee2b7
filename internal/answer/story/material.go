package story

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Turns returns the entries that the story is told from.
func (s *Story) Turns() []index.Item {
	return lists.Map(slices.Concat(s.sessions...), func(t *turn) index.Item { return t.Item })
}

// Material returns all that the story may show, for a model to read: a section for each session, and one of the commits.
// It has nothing of the turns with some ids, and is empty if that is all of them.
func (s *Story) Material(withheld map[string]bool) (sections []string) {
	r := &reader{lang: lang.English}
	hidden := map[string]bool{} // commits
	for _, whole := range s.sessions {
		if told := whole.without(withheld); len(told) > 0 {
			sections = append(sections, s.sessionMaterial(told, r.session(told)))
		}
		for _, t := range whole {
			for _, commit := range t.commits {
				hidden[commit.Hash] = hidden[commit.Hash] || withheld[t.ID]
			}
		}
	}
	commits := "The commits"
	for _, commit := range s.answer.Commits {
		if !hidden[commit.Hash] {
			commits += "\n- " + s.scrub.clean(commit.Subject)
		}
	}
	if len(sections) > 0 && strings.Contains(commits, "\n") {
		sections = append(sections, commits)
	}
	return sections
}

// without also cuts the links by which a point would quote a turn that is left out.
func (s session) without(ids map[string]bool) (rest session) {
	copies := map[*turn]*turn{}
	for _, t := range s {
		if !ids[t.ID] {
			copies[t] = new(*t)
			rest = append(rest, copies[t])
		}
	}
	for _, t := range rest {
		t.previous, t.undoneBy = copies[t.previous], cmp.Or(copies[t.undoneBy], &turn{})
	}
	return rest
}

func (s *Story) sessionMaterial(told session, points []*point) string {
	name := view.Join(": ", "A session", told.title())
	if s.options.ShowMember {
		name += " (" + told[0].Member + ")"
	}
	lines := []string{name}
	for _, t := range told {
		lines = append(lines, "\n"+t.role.meaning())
		lines = append(lines, dialogue(t.said)...)
		for _, point := range points {
			if point.turn == t && point.kind != requested && point.kind != done { // the dialogue has those in full
				lines = append(lines, point.kind.label(lang.English)+": "+point.text)
			}
		}
	}
	return strings.Join(lines, "\n")
}

func (r role) meaning() string {
	switch r {
	case kept:
		return "A turn whose work is in the commits"
	case attempt:
		return "A turn whose work was dropped"
	case undoing:
		return "A turn that took work back"
	}
	return "A turn of discussion"
}

// dialogue leaves out what was pasted into a prompt, and the code and output that a reply quotes, as the story does.
func dialogue(said *entry.Entry) (lines []string) {
	add := func(label, text string) {
		if text = clip.OneLine(text); text != "" {
			lines = append(lines, label+": "+text)
		}
	}
	add("Title", said.Title)
	for _, prompt := range said.Prompts {
		add("The user", describe.Gist(prompt))
	}
	plan, reply := describe.Plan(said), describe.LastReply(said)
	add("The plan", statements(plan))
	if reply != plan {
		add("The agent", cmp.Or(statements(reply), strings.Join(said.Summary, "; ")))
	}
	add("Note", statements(said.Text))
	return lines
}

func statements(text string) string {
	return strings.Join(lists.Map(describe.Passages(text), func(p describe.Passage) string { return p.Text }), " / ")
}
