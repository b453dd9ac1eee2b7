package describe

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// role is what a word does in a line that has no point of its own. Any other word gives a line a point.
type role int

const (
	content role = iota
	filler       // it adds nothing
	assent       // it takes up an offer
	order        // it asks for something that only the outcome can name
	refusal
	stock // an agent closes any turn with it, but in a prompt it has a point
)

var roles = sync.OnceValue(func() map[string]role {
	words := map[string]role{}
	for role, list := range map[role]string{
		filler: `a an the this that these those it its them they one ones both all everything each of to with for and or then also too now just only
			so but as in on up out is are was be i im id me my we us you your youre can could would will should lets let thats like think want prefer
			hi hey hmm oh ah well cool nice good great perfect awesome excellent fine better best right looks look seems makes sense thanks thank thx ty
			work works done option options approach choice number way idea plan suggestion suggestions recommendation recommended suggested proposed
			change changes here there rest above following use pick take much very really s
			좋아 좋아요 좋습니다 고마워 고마워요 감사합니다 그거 이거 그걸 이걸 그것 그대로 번 번째 옵션 방법 방안 둘 다 모두 전부 좀 걸로 완료`,
		assent: `y yes yeah yep yup ok okay k sure please pls go ahead do proceed sounds lgtm agreed agree approved approve absolutely definitely alright
			correct exactly implement apply add make
			네 넵 예 응 그래 ㅇㅇ ㅇㅋ 오케이 그렇게 진행 해 해줘 해주세요 줘 주세요 하자 가자 부탁해 부탁드립니다 적용`,
		order: `continue resume keep going carry next again try retry fix commit push amend ship undo revert finish address still same error errors
			failing fails failed broken issue issues problem wip
			계속 다시 다음 커밋 푸시 고쳐 수정`,
		refusal: `n no nope nah not dont doesnt didnt stop wait skip never mind cancel 아니 아니요 아니오 아뇨`,
		stock: `ive ill have has been heres what summary overview context result results made did changed fixed applied updated implemented committed pushed
			complete completed finished successfully ready review tests test pass passes passing passed green clean build builds lint checks working
			see found catch point question sorry apologize apologies mistake understood got welcome explains set task step expected
			맞습니다 알겠습니다 죄송합니다 요약`,
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] = role
		}
	}
	return words
})

// koreanEndings follow the stem of a word, longest first.
const koreanEndings = `해주세요 되었습니다 했습니다 됐습니다 해줘요 주세요 으로 해줘 하고 하자 해 줘 로 을 를`

// wordsOf splits a line into words in lower case, without apostrophes.
func wordsOf(line string) []string {
	line = strings.Map(func(r rune) rune {
		if r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, line)
	return strings.FieldsFunc(line, func(r rune) bool { return !isWordRune(r) })
}

// stemOf takes a Korean word's ending off.
func stemOf(word string) string {
	if word[0] < utf8.RuneSelf && word[len(word)-1] < utf8.RuneSelf {
		return word
	}
	for ending := range strings.FieldsSeq(koreanEndings) {
		if stem, ok := strings.CutSuffix(word, ending); ok && stem != "" {
			return stem
		}
	}
	return word
}

func roleOf(word string) role {
	if known := roles()[word]; known != content {
		return known
	}
	if placeOf(word) != 0 {
		return filler
	}
	return roles()[stemOf(word)]
}

// lastPlace stands for the last item of a list.
const lastPlace = -1

// placeOf returns the item of a list that a word names, counted from 1, or else 0.
func placeOf(word string) int {
	word = strings.TrimSuffix(strings.TrimSuffix(stemOf(word), "째"), "번")
	switch word {
	case "last", "latter", "마지막", "후자":
		return lastPlace
	case "former", "전자":
		return 1
	}
	for _, names := range [...][]string{
		{"1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12"}, {"a", "b", "c", "d", "e"},
		{"first", "second", "third", "fourth", "fifth"}, {"1st", "2nd", "3rd", "4th", "5th"}, {"one", "two", "three", "four"}, {"첫", "두", "세"},
	} {
		if at := slices.Index(names, word); at >= 0 {
			return at + 1
		}
	}
	return 0
}

// hasPoint reports whether a line says what it is about, unlike "yes, go ahead", "2", "fix it" or "/commit".
func hasPoint(line string) bool {
	isBareCommand := strings.HasPrefix(line, "/") && !strings.ContainsAny(line[1:], " /.")
	if isBareCommand || strings.Trim(line, "0123456789.#") == "" {
		return false
	}
	for field := range strings.FieldsSeq(line) {
		if slices.ContainsFunc(wordsOf(field), func(word string) bool { return roleOf(word) == content || roleOf(word) == stock }) {
			return true
		}
	}
	_, issue, _ := strings.Cut(line, " #")
	namesIssue := len(issue)-len(strings.TrimLeft(issue, "0123456789")) > 1
	return namesIssue || namesFile(line)
}

func namesFile(line string) bool {
	return slices.ContainsFunc(strings.Fields(line), func(field string) bool {
		name, extension, _ := strings.Cut(field, ".")
		return name != "" && extension != "" && isWordRune(rune(extension[0]))
	})
}

// isStock reports whether an agent could end any turn with a line, such as "Done." or "All 40 tests pass".
func isStock(line string) bool {
	return !namesFile(line) && !slices.ContainsFunc(wordsOf(line), func(word string) bool {
		isNumber := unicode.IsDigit(rune(word[0])) && strings.Trim(word, "0123456789abcdef") == "" // a count or a commit
		return roleOf(word) == content && !isNumber
	})
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// cutAny cuts the first of the prefixes that a text has, in any case.
func cutAny(text string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
			return text[len(prefix):], true
		}
	}
	return text, false
}

// capital begins a sentence that was cut from another. It leaves a name from the code as it is.
func capital(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if first == "" || strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") != "" || strings.ContainsFunc(first, func(r rune) bool { return r < 'a' }) {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
