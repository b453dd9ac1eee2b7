package work

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Line says what some work achieved.
type Line struct {
	Kind   Kind
	Texts  []string // one for each subject that the work had
	Commit string   // the start of the hash, if the first is a commit's subject
	// Unshared says that [Routine] may be any work that changed nothing, since its words were not shared.
	Unshared bool
}

// Kind says how a line is to be read. The later ones tell more.
type Kind int

// The kinds.
const (
	Routine  Kind = iota // talk and chores, with no text
	Inquiry              // the text is a question, or what was found
	Places               // the texts are the files and folders that were changed
	Problem              // the text is what led to a change that nobody described
	Achieved             // the texts say what was done
)

// Part is a piece's work in the period, or on one day of it.
type Part struct {
	*Piece
	Entries []*Entry
	Commits []*Commit
	Shares  []Share
}

// Whole returns all of the piece's part in the period.
func (p *Piece) Whole() Part { return Part{p, p.Entries, p.Commits, p.Shares} }

// ByDay returns the piece's days in order, named like 2026-07-01, and its part in each.
func (p *Piece) ByDay() (dates []string, parts map[string]*Part) {
	parts = map[string]*Part{}
	on := func(date string) *Part {
		if parts[date] == nil {
			dates, parts[date] = append(dates, date), &Part{Piece: p}
		}
		return parts[date]
	}
	for _, e := range p.Entries {
		part := on(e.Date)
		part.Entries = append(part.Entries, e)
	}
	for _, c := range p.Commits {
		part := on(c.Time.Format(time.DateOnly))
		part.Commits = append(part.Commits, c)
	}
	for _, share := range p.Shares {
		part := on(share.Date)
		part.Shares = append(part.Shares, share)
	}
	slices.Sort(dates)
	return dates, parts
}

// Headline is [Part.Line], but the title of the pull request where there is one.
func (p Part) Headline() Line {
	if p.hasTitle() && (len(p.Commits) > 0 || slices.ContainsFunc(p.Entries, changes)) {
		return Line{Kind: Achieved, Texts: []string{p.title}}
	}
	return p.Line()
}

func (p *Piece) hasTitle() bool {
	return !p.isPart && p.title != "" && !namesBranch(p.title, p.Branch) && describe.ImportOf(p.title) > describe.Empty
}

// Line goes by the part's own entries, and where they tell little, by the rest of the piece.
func (p Part) Line() Line {
	own := lineOf(p.Entries, p.Commits)
	if own.Kind == Achieved || own.Kind == Inquiry && len(p.Commits) == 0 {
		return own
	}
	if p.hasTitle() {
		return Line{Kind: Achieved, Texts: []string{p.title}}
	}
	if len(p.Entries) < len(p.all) {
		if whole := lineOf(p.all, p.commits); whole.Kind > own.Kind {
			own = whole
		}
	}
	if words := branchWords(p.Branch); own.Kind == Places && words != "" {
		return Line{Kind: Achieved, Texts: []string{words}}
	}
	return own
}

func lineOf(entries []*Entry, commits []*Commit) Line {
	if stated := textsOf(entries, isSummary); stated != nil {
		return Line{Kind: Achieved, Texts: stated}
	}
	subjects := subjectsOf(entries, commits)
	if told := lists.Keep(subjects, func(s *subject) bool { return s.kind == Achieved }); told != nil {
		return Line{Kind: Achieved, Texts: lists.Union(lists.Map(told, func(s *subject) string { return s.text })), Commit: told[0].hash}
	}
	if stated := textsOf(entries, func(e *Entry) bool { return e.Account.Source == describe.Statement }); stated != nil {
		return Line{Kind: Achieved, Texts: stated}
	}
	if deeds := textsOf(entries, func(e *Entry) bool { return e.Account.Source == describe.Deed && !changes(e) }); deeds != nil && len(subjects) == 0 {
		return Line{Kind: Achieved, Texts: deeds}
	}
	asked := mainInquiry(entries)
	places := textsOf(entries, func(e *Entry) bool { return e.Account.Source == describe.Places })
	switch problem := slices.IndexFunc(subjects, func(s *subject) bool { return s.kind == Problem }); {
	case problem >= 0:
		return Line{Kind: Problem, Texts: []string{subjects[problem].text}}
	case len(subjects) > 0 && asked != nil && asked.Account.Source != describe.Finding:
		return Line{Kind: Problem, Texts: []string{asked.Account.Text}}
	case places != nil:
		return Line{Kind: Places, Texts: describe.PlacesOf(strings.Split(strings.Join(places, "\n"), "\n"))}
	case asked != nil:
		return Line{Kind: Inquiry, Texts: []string{asked.Account.Text}}
	}
	return Line{Unshared: slices.ContainsFunc(entries, func(e *Entry) bool { return e.Brief })}
}

// isSummary is true of what a person or an agent wrote down about the work. A turn's summary is another tool's guess.
func isSummary(e *Entry) bool {
	return e.Account.Source == describe.Statement && e.Kind != entry.KindTurn && e.Kind != entry.KindTask
}

func textsOf(entries []*Entry, wanted func(*Entry) bool) (texts []string) {
	for _, e := range entries {
		if wanted(e) && !slices.Contains(texts, e.Account.Text) {
			texts = append(texts, e.Account.Text)
		}
	}
	return texts
}

// mainInquiry returns the last plan, or else the first turn that says what was looked into.
func mainInquiry(entries []*Entry) (main *Entry) {
	for _, e := range entries {
		source := e.Account.Source
		if !changes(e) && (source == describe.Planned || main == nil && (source == describe.Question || source == describe.Finding)) {
			main = e
		}
	}
	return main
}

// namesBranch reports whether a title is only the name of a branch, as a host proposes it.
func namesBranch(title, branch string) bool {
	spaced := strings.NewReplacer("-", " ", "_", " ")
	return branch != "" && len(title) == len(branch) && strings.EqualFold(spaced.Replace(title), spaced.Replace(branch))
}

// branchWords turns "sam/abc-123-fix-login" into "Fix login", and a name that tells nothing into "".
func branchWords(branch string) string {
	words := strings.FieldsFunc(path.Base(branch), func(r rune) bool { return r == '-' || r == '_' })
	number := slices.IndexFunc(words, func(word string) bool { return strings.Trim(word, "0123456789") == "" })
	if number <= 1 {
		words = words[number+1:]
	}
	text := describe.Plainly(strings.Join(words, " "))
	if len(words) < 2 || describe.ImportOf(text) == describe.Empty {
		return ""
	}
	return text
}
