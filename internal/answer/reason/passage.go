package reason

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
)

const (
	longestPassage = 400 // characters
	fewestWords    = 4
)

// candidate is a passage that may speak of the code.
type candidate struct {
	describe.Passage
	from, id string
	distant  bool // nothing shows that the turn took it up, so it must name the code
}

// candidates returns the passages of a turn, of the earlier ones that it followed, and of the session's last plan.
func candidates(turns []*entry.Entry, followed int) (all []candidate) {
	planned := false
	for i, turn := range turns {
		var passed []string
		if i > 0 {
			passed = describe.AssentTo(turns[i-1], turn).Passed
		}
		add := func(text, from string) {
			for _, p := range describe.Passages(text) {
				if len(strings.Fields(p.Text)) >= fewestWords && !p.IsUnder(passed) {
					all = append(all, candidate{Passage: p, from: from, id: turn.ID, distant: i > followed})
				}
			}
		}
		if plan := describe.Plan(turn); plan != "" && !planned { // an earlier one was replaced
			add(plan, FromPlan)
			planned = true
		}
		// The reply of an earlier turn that changed files is about its own code.
		isDiscussion := i <= max(followed, 1) && !slices.ContainsFunc(turn.Files, func(f entry.File) bool { return !f.Seen })
		for n, reply := range slices.Backward(turn.Replies) {
			isLast := n == len(turn.Replies)-1
			if (i == 0 || isLast && isDiscussion) && !describe.IsPlan(turn, reply) {
				add(reply, FromReply)
			}
		}
	}
	return all
}

// The weights of what a passage shares with the code. Each is less where more passages share it.
const (
	nameWeight   = 4.0 // a name from the code, spelled as there
	wordWeight   = 1.5 // a word, or a part of a name
	fileWeight   = 2.0
	nearbyShare  = 0.5 // of a weight, for another line than the first
	reasonFactor = 1.4
	enough       = 2.0
)

func bestPassage(all []candidate, path string, lines []string) (best candidate, found bool) {
	clues := cluesIn(lines)
	texts, sharing, namingFile := make([]prose, len(all)), map[string]int{}, map[string]int{}
	for i, c := range all {
		texts[i] = readProse(c.Text)
		for _, clue := range clues {
			if texts[i].has(clue) {
				sharing[c.from+clue.text]++
			}
		}
		if namesFile(c.Text, path) {
			namingFile[c.from]++
		}
	}
	most := 0.0
	for i, c := range all {
		score, named := 0.0, false
		for _, clue := range clues {
			if texts[i].has(clue) {
				isName := clue.isName || texts[i].quotes(clue)
				score, named = score+clue.weight(isName)*rarity(sharing[c.from+clue.text]), named || isName
			}
		}
		if namesFile(c.Text, path) {
			score += fileWeight * rarity(namingFile[c.from])
		} else if score > 0 && namesFile(strings.Join(c.Under, "\n"), path) {
			score += fileWeight / 2
		}
		speaks := named || score >= enough && !c.distant
		if describe.GivesReason(c.Text) {
			score *= reasonFactor
		}
		if c.distant {
			score /= 2
		}
		if speaks && score > most {
			best, most, found = c, score, true
		}
	}
	return best, found
}

// rarity is 1 for what one passage has, and falls as more do.
func rarity(passages int) float64 { return 3 / float64(passages+2) }
