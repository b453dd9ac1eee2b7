package describe

import (
	"slices"
	"strings"
)

// leadIns open a request and say nothing about it.
var leadIns = []string{
	"ok, ", "okay, ", "ok ", "so ", "great, ", "thanks, ", "thanks! ", "hey, ", "hey ", "hi, ", "and ", "also, ", "also ", "now, ", "now ", "next, ", "next up: ", "then ",
	"quick question: ", "quick q: ", "question: ", "can you ", "could you ", "would you ", "can we ", "please ", "pls ", "let's ", "lets ",
	"i want you to ", "i'd like you to ", "i need you to ", "i want to ", "i'd like to ", "i need to ", "we need to ", "we should ", "need to ", "help me ", "이제 ", "그리고 ",
}

// Plainly turns "now can you add a licence?" into "Add a licence", and "라이선스 추가해줘" into "라이선스 추가".
func Plainly(request string) string {
	text := request
	for _, lead := range leadIns {
		if rest, leads := cutAny(text, lead); leads && rest != "" {
			text = rest
			if hasPrefix(lead, "can ", "could ", "would ") {
				text = strings.TrimSuffix(text, "?")
			}
		}
	}
	for _, ending := range []string{", please", " please", " pls", "해줘", "해 줘", "해주세요", "해 주세요"} {
		text = strings.TrimSuffix(text, ending)
	}
	if text == "" {
		return request
	}
	return capital(strings.TrimSpace(text))
}

// NamesChange reports whether a title is an order that can be read by itself, such as "Retry failed uploads".
func NamesChange(title string) bool {
	return isOrder(title) && !strings.HasSuffix(title, "…") && canStandAlone(title)
}

// isOrder reports whether a request names a change, and not a problem or a question.
func isOrder(request string) bool {
	const verbs = `add adjust allow build bump cache change clean configure convert create delete deprecate disable document drop enable expose extend extract
		fix generate handle hide implement improve introduce let limit log make migrate move optimize pin port prevent refactor remove rename
		reorganize replace restore retry return rewrite set show simplify skip sort speed split stop store support switch translate turn update upgrade use validate wire write
		accept attach calculate charge compress compute debounce decouple deduplicate detect embed encrypt enforce ensure escape harden increase inline insert
		install integrate lower normalize notify paginate parse persist raise redesign redirect reduce reject render require rework round sanitize send
		throttle truncate unify warn wrap`
	words := wordsOf(request)
	if len(words) == 0 || strings.HasSuffix(request, "?") {
		return false
	}
	return slices.Contains(strings.Fields(verbs), words[0]) || slices.Contains(strings.Fields(koreanChanges), words[len(words)-1])
}
