package work

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// People know work by how it began, so a later turn names it only with this many times the lines.
const takeover = 3

// subject is one thing that a piece of work achieved, with its corrections.
type subject struct {
	kind     Kind
	text     string
	hash     string          // if the text is a commit's
	standing describe.Import // of that commit
	held     []*Entry        // by that commit
	entries  []*Entry        // that changed files for it
}

func (e *Entry) lines() int { return e.Added + e.Removed }

func (s *subject) lines() (lines int) {
	for _, e := range s.entries {
		lines += e.lines()
	}
	return lines
}

// subjectsOf names the work by its commits, and what no telling commit holds by its turns.
func subjectsOf(entries []*Entry, commits []*Commit) (subjects []*subject) {
	told := map[*Entry]bool{}
	standing := unreverted(commits)
	for _, c := range commits {
		if len(standing) < len(commits) && len(standing) > 0 && !slices.Contains(standing, c) {
			for _, e := range c.behind {
				told[e] = true
			}
			continue
		}
		s := &subject{kind: Achieved, text: c.Subject, hash: c.Short(), standing: describe.ImportOf(c.Subject), held: c.behind, entries: slices.Clip(c.behind)}
		if s.standing == describe.Empty || s.standing == describe.Minor && bestTold(s.entries, describe.Planned) != nil {
			continue
		}
		for _, e := range s.entries {
			told[e] = true
		}
		if at := slices.IndexFunc(subjects, s.continues); at >= 0 {
			subjects[at].fold(s)
		} else {
			subjects = append(subjects, s)
		}
	}
	committed := len(subjects)
	var current *subject
	for _, e := range entries {
		if !changes(e) || told[e] || e.Repeats {
			continue
		}
		at := slices.IndexFunc(subjects, func(s *subject) bool { return s.standing != describe.Minor && sharesFile([]*Entry{e}, s.entries) })
		switch {
		case at >= 0:
			current = subjects[at]
		case len(subjects) == 0, turnsToAnother(e, subjects), current == nil && e.lines() > takeover*heaviest(subjects):
			current = &subject{standing: describe.Brings}
			subjects = append(subjects, current)
		case current == nil:
			current = subjects[committed-1]
		}
		current.entries = append(current.entries, e)
	}
	opening := entries[:min(len(entries), 1)]
	for i, s := range subjects {
		if i >= committed {
			s.nameByTurns()
		} else if describe.IsTerse(s.text) {
			s.explain(opening)
		}
		opening = nil
	}
	return withoutUpkeep(subjects)
}

// turnsToAnother reports whether a turn on the trunk takes up a matter of its own, and of some weight. On a branch all is one matter.
func turnsToAnother(e *Entry, subjects []*subject) bool {
	sharesTopics := func(most int) bool {
		return slices.ContainsFunc(subjects, func(s *subject) bool { return sharedTopics(e.Account.Text, s.about()) > most })
	}
	switch {
	case e.home != "":
		return false
	case e.Account.Opens:
		return takeover*e.lines() >= heaviest(subjects) && !sharesTopics(1)
	}
	bringsMore := e.Account.Source == describe.Deed && describe.IsAddition(e.Account.Text) // as after "also, …"
	return bringsMore && e.lines() >= heaviest(subjects) && !sharesTopics(0)
}

// continues reports whether a commit only goes on with an earlier subject.
func (s *subject) continues(earlier *subject) bool {
	if s.text == earlier.text {
		return true
	}
	opens, onBranch := opensAny(s.entries), len(s.entries) > 0 && s.entries[0].home != ""
	isLesser := s.standing == describe.Minor || s.standing < earlier.standing || describe.IsTerse(s.text)
	switch topics := sharedTopics(s.text, earlier.text); {
	case topics == 0 && s.standing > describe.Minor && s.isNewErrand(earlier):
		return false
	case onBranch && isLesser, topics > 1 && (isLesser || onBranch || !opens || earlier.standing == describe.Minor):
		return true
	case !sharesFile(s.entries, earlier.entries):
		return s.standing == describe.Minor && (!opens || topics > 0)
	default:
		return s.standing == describe.Minor || earlier.standing == describe.Minor || isLesser && (!opens || topics > 0)
	}
}

// isNewErrand reports whether a subject was asked for in another session than an earlier one, and has none of its files.
func (s *subject) isNewErrand(earlier *subject) bool {
	inSameSession := func(e *Entry) bool { return e.Session == s.entries[0].Session }
	return opensAny(s.entries) && len(earlier.entries) > 0 && !slices.ContainsFunc(earlier.entries, inSameSession) && !sharesFile(s.entries, earlier.entries)
}

// about is the text, or until there is one, what the first turn says.
func (s *subject) about() string {
	if s.text == "" {
		return s.entries[0].Account.Text
	}
	return s.text
}

// sharedTopics counts the words that two lines have in common, but for their verbs and types.
func sharedTopics(a, b string) (shared int) {
	_, a, _ = strings.Cut(a, " ")
	_, b, _ = strings.Cut(b, " ")
	topics := describe.Topics(a)
	for _, topic := range lists.Union(describe.Topics(b)) {
		if slices.Contains(topics, topic) {
			shared++
		}
	}
	return shared
}

func (s *subject) fold(later *subject) {
	if later.text == s.text || s.standing == describe.Minor && later.standing > describe.Minor {
		s.text, s.hash, s.standing, s.held = later.text, later.hash, later.standing, later.held
	}
	s.entries = append(s.entries, later.entries...)
}

func heaviest(subjects []*subject) (lines int) {
	for _, s := range subjects {
		lines = max(lines, s.lines())
	}
	return lines
}

// withoutUpkeep leaves out the upkeep that is smaller than the work beside it, unless it is a matter of its own.
func withoutUpkeep(subjects []*subject) []*subject {
	most := -1
	for _, s := range subjects {
		if s.standing != describe.Minor && s.kind == Achieved {
			most = max(most, s.lines())
		}
	}
	return slices.DeleteFunc(subjects, func(s *subject) bool {
		if s.standing != describe.Minor || s.lines() > most {
			return false
		}
		wasAskedFor := opensAny(s.entries) && s.entries[0].home == ""
		return !wasAskedFor || takeover*s.lines() < most
	})
}

// explain adds to a commit's terse subject what its turns say, or else what the work began with, if that is given.
func (s *subject) explain(opening []*Entry) {
	told := subject{entries: s.held}
	told.nameByTurns()
	if told.kind != Achieved {
		told.text = strings.Join(textsOf(opening, statesProblem), "")
	}
	switch reminder := strings.TrimRight(s.text, "!. "); {
	case told.text == "":
	case told.kind == Achieved && strings.Contains(strings.ToLower(told.text), strings.ToLower(reminder)):
		s.text = told.text
	default:
		s.text = reminder + ": " + told.text
	}
}

func statesProblem(e *Entry) bool {
	return e.Account.Source == describe.Question || e.Account.Source == describe.Problem
}

func (s *subject) nameByTurns() {
	if e := cmp.Or(bestTold(s.entries, describe.Planned), bestTold(s.entries, describe.Result)); e != nil {
		s.kind, s.text = Achieved, e.Account.Text
		return
	}
	for _, e := range s.entries {
		switch {
		case e.Account.Source == describe.Problem:
			s.kind, s.text = Problem, e.Account.Text
			return
		case e.Leans() && describe.NamesChange(e.Title): // it took up an offer
			s.kind, s.text = Achieved, e.Title
			return
		}
	}
}

// bestTold returns the turn that names some work, among those whose account is good enough.
// One that is smaller than the first turn only corrects that.
func bestTold(entries []*Entry, least describe.Source) (best *Entry) {
	for _, e := range entries {
		fits := e.Account.Source >= least && e.lines() >= entries[0].lines()
		if fits && (best == nil || e.lines() > takeover*best.lines()) {
			best = e
		}
	}
	return best
}
