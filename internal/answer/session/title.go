package session

import (
	"cmp"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/describe"
)

// People know a session by how it began, so a later subject names it only with this many times the weight.
const takeover = 3

// mostTurns bounds the work, which grows with the square of the turns.
const mostTurns = 100

// title is that of the turn which raised the session's main subject. It is never stored, so it goes when that turn is erased.
func title(rows []index.Row) string {
	turns := slices.DeleteFunc(slices.Clone(rows), func(row index.Row) bool { return row.Kind != entry.KindTurn || row.Title == "" })
	if len(turns) == 0 {
		return rows[0].Title
	}
	subjects := subjectsOf(turns[:min(len(turns), mostTurns)])
	if len(subjects) == 0 {
		return lastResort(turns)
	}
	heaviest := slices.MaxFunc(subjects, func(a, b *subject) int { return cmp.Compare(a.weight, b.weight) })
	if heaviest.weight >= takeover*subjects[0].weight {
		return heaviest.turns[0].Title
	}
	return subjects[0].turns[0].Title
}

// A subject is a turn that stands alone, with those that go on with it.
type subject struct {
	turns  []index.Row
	topics []string
	weight int
}

// subjectsOf stops once no later subject can take over from the first.
func subjectsOf(turns []index.Row) (subjects []*subject) {
	var current *subject
	total := 0
	for _, turn := range turns {
		total += weight(turn)
	}
	for _, turn := range turns {
		if len(subjects) > 0 && total-subjects[0].weight < takeover*subjects[0].weight {
			break
		}
		// Whoever says "yes" goes on with the subject, however well the offer names the work.
		topics := topicsOf(turn)
		goesOn := current != nil && (turn.Leans() || current.covers(turn, topics))
		if !goesOn && standing(turn) == describe.Standalone || current == nil && asksForWork(turn) {
			earlier := slices.IndexFunc(subjects, func(s *subject) bool { return s.covers(turn, topics) })
			if earlier < 0 {
				earlier, subjects = len(subjects), append(subjects, new(subject))
			}
			current = subjects[earlier]
		}
		if current != nil {
			current.turns, current.topics = append(current.turns, turn), append(current.topics, topics...)
			current.weight += weight(turn)
		}
	}
	return subjects
}

// standing distrusts a title that was taken from the reply to "hi" or "continue", unless work came of it.
func standing(turn index.Row) describe.Standing {
	if turn.Brief && turn.Outcome() == index.Investigated { // a summary then has a stock title
		return describe.Routine
	}
	if turn.Leans() && turn.Outcome() == index.Investigated {
		return min(describe.StandingOf(turn.Title), describe.Dependent)
	}
	return describe.StandingOf(turn.Title)
}

// asksForWork knows a request by its result, where its words are those of a chore or a remark: "fix the session state".
func asksForWork(turn index.Row) bool {
	return turn.Files > 0 && !turn.Leans() && !describe.NamesNothing(turn.Title)
}

func (s *subject) covers(turn index.Row, topics []string) bool {
	sharesFile := slices.ContainsFunc(s.turns, func(other index.Row) bool { return turn.SharesFile(&other) })
	return sharesFile || slices.ContainsFunc(topics, func(topic string) bool { return slices.Contains(s.topics, topic) })
}

func topicsOf(turn index.Row) []string {
	topics := describe.Topics(turn.Title)
	if turn.Account.TellsResult() {
		topics = append(topics, describe.Topics(turn.Account.Text)...)
	}
	for _, commit := range turn.Commits {
		topics = append(topics, describe.Topics(commit.Subject)...)
	}
	return topics
}

// weight counts a question once, a one-line change twice, another thrice, and a large one more.
func weight(turn index.Row) int {
	const change, linesAPoint, mostForSize = 3, 50, 6
	if turn.Files == 0 {
		return 1
	}
	if max(turn.Added, turn.Removed) == 1 {
		return change - 1
	}
	return change + min((turn.Added+turn.Removed)/linesAPoint, mostForSize)
}

// lastResort names a session in which no turn stands alone: by what came of it, or else by the best that was said.
func lastResort(turns []index.Row) string {
	for _, turn := range turns {
		for _, commit := range turn.Commits {
			if describe.StandingOf(commit.Subject) == describe.Standalone {
				return describe.Title(&entry.Entry{Title: commit.Subject})
			}
		}
	}
	return slices.MaxFunc(turns, func(a, b index.Row) int { return cmp.Compare(standing(a), standing(b)) }).Title
}
