package describe

import (
	"slices"
	"strings"
)

// isRemark reports whether a line only approves, thanks or takes leave, as "brilliant, that did the trick" does.
func isRemark(line string) bool {
	const (
		longest  = 10 // words
		openings = `sounds good, sounds great, sounds fine, sounds right, sounds fair, sounds reasonable, sounds like,
			looks good, looks great, looks fine, looking good, seems fine, seems good, makes sense, fair enough, good, great, nice, nicely, perfect, awesome,
			brilliant, amazing, wonderful, fantastic, lovely, beautiful, superb, neat, sweet, excellent, wow, cool, love it, love this, love that, i love, i like, i agree,
			i appreciate, well done, spot on, cheers, thanks, thank, many thanks, much appreciated, appreciate, lgtm, you rock, youre, works, all good, got it, understood, noted,
			happy to, glad, no problem, no worries, anytime, any time, will do, my pleasure, bye, goodbye, see you, 좋아요, 좋네요, 좋습니다, 완벽해요, 완벽합니다, 감사합니다, 고마워요, 수고했어요`
	)
	words := wordsOf(beginning(line))
	if len(words) == 0 || len(words) > longest || strings.Contains(line, "?") || namesFile(line) {
		return false
	}
	opening := strings.Join(words[:min(len(words), 2)], " ")
	opensSo := slices.ContainsFunc(strings.Split(openings, ","), func(phrase string) bool {
		phrase = strings.TrimSpace(phrase)
		return phrase == opening || phrase == words[0]
	})
	return opensSo && !slices.ContainsFunc(words, isOrder) && !hasPhrase(words, "why, how, what, where, explain, check, find, look, review, investigate, but")
}

// isSmallTalk knows a remark in any words by its answer, which only thanks or agrees.
func isSmallTalk(asked, reply string) bool {
	const longest = 10 // words
	return len(strings.Fields(asked)) <= longest && !strings.Contains(asked, "?") && !isOrder(asked) && isRemark(reply) && !saysDone(reply)
}

// fallsShort reports whether a reply opens by saying that the work failed, or has only begun.
func fallsShort(reply string) bool {
	all := sentences(plain(firstLine(reply)))
	if len(all) == 0 {
		return false
	}
	words := wordsOf(all[0])
	fails := hasPhrase(words, `i couldnt, i could not, i cant, i cannot, i wasnt able, i was unable, i was not able, i havent, i have not,
		im stuck, im blocked, unfortunately, still fails, still failing, not finished, not done, partly done, partially done, 못했습니다, 실패했습니다`)
	givesUp := hasPhrase(words, "i tried, i attempted") && hasPhrase(words, "but, reverted, without success")
	isCutOff := hasPrefix(strings.Join(words, " "), "api error ") || len(all) <= 2 && !strings.Contains(strings.TrimSpace(reply), "\n") &&
		!slices.ContainsFunc(all, func(sentence string) bool { return !isNarration(sentence) })
	return fails || givesUp || isCutOff
}

// isNarration reports whether a sentence tells what the agent is about to do.
func isNarration(sentence string) bool {
	_, announces := cutAny(sentence, "Let me ", "Now let me ", "I'll ", "Now I'll ", "Let's ")
	return announces
}

// isOperation reports whether a sentence tells of something that was done by commands, with no file to show for it.
func isOperation(sentence string) bool {
	const verbs = "deployed, redeployed, released, published, provisioned, rotated, renewed, migrated, restored, backfilled, imported, uploaded, upgraded, renamed, replaced, configured"
	words := wordsOf(sentence)
	return len(words) > 0 && hasPhrase(words[:1], verbs) && canStandAlone(sentence)
}

// IsAddition reports whether a deed brings something new, and not a fix, a test or upkeep.
func IsAddition(deed string) bool {
	return hasPrefix(deed, "Added ", "Wrote ", "Created ", "Built ", "Implemented ") && ImportOf(deed) == Brings
}
