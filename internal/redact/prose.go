package redact

import "strings"

var (
	isLinkWord   = wordSet("is was to be")
	isFillerWord = wordSet("now still just currently actually simply set")
	isTopicWord  = wordSet("for of on")
)

// spoken masks a secret in a sentence such as "the password for the database
// is x", or one that simply follows its name, as in .netrc and SQL.
func (t *scan) spoken(b binding, i int) int {
	linked, topicWords := false, 0
	for range 8 {
		end := t.skip(i, 24, isDotted)
		word, next := strings.ToLower(t.text[i:end]), t.skipBlanks(t.skip(end, 1, func(c byte) bool { return c == ':' }))
		switch {
		case next == end || word == "":
			return t.spokenValue(b, i, linked, topicWords)
		case isLinkWord(word) && (word != "to" || !linked || topicWords == 0), topicWords > 0 && t.at(end) == ':':
			linked, topicWords = true, 0
		case isFillerWord(word) && linked:
		case isTopicWord(word) && !linked, topicWords > 0:
			topicWords++
		default:
			return t.spokenValue(b, i, linked, topicWords)
		}
		i = next
	}
	return b.end
}

func (t *scan) spokenValue(b binding, i int, linked bool, topicWords int) int {
	if topicWords > 0 {
		return b.end
	}
	owned := t.has(b.start-3, "my ") || t.has(b.start-4, "our ")
	if start, end, after, ok := t.quoted(i); ok && !t.closesString(i) {
		value := t.text[start:end]
		told := b.kind == passwordName && (linked && t.at(i) != '`' || owned || t.text[b.start:b.end] == "PASSWORD")
		defined := b.kind >= secretName && t.has(b.start-len("#define "), "#define ")
		if (told || defined || isSpokenSecret(value, b.kind, linked)) && t.literal(start, end, b.kind) {
			return after
		}
		return b.end
	}
	value := strings.TrimRight(t.bare(i, maxValueLen), "?")
	if value == "" || isExpression(value) || isPlaceholder(value) {
		return b.end
	}
	if linked && b.kind == passwordName && !isProse(value) {
		end := i + len(value)
		lastWord := t.endsLine(end) || oneOf(t.at(end), ".,") || t.has(end, " and ")
		if len(value) >= 4 && all(value, isDigit) || owned && lastWord {
			return t.mask(i, end)
		}
	}
	if isSpokenSecret(value, b.kind, linked || !some(t.text[b.start:b.end], isLower) && b.end-b.start > 8) {
		return t.maskBare(i)
	}
	return b.end
}

// isSpokenSecret asks more of a value the less its name and sentence promise.
func isSpokenSecret(value string, kind nameKind, linked bool) bool {
	switch {
	case value == "" || isLocation(value) || kind < looseName && !linked:
		return false
	case kind == passwordName || kind == secretName && linked:
		hasUnit := isDigit(value[0]) && strings.Contains(value, "-") && isWordy(value) // "12-character"
		return isPasswordLike(value) && !hasUnit && (linked || !isID(value) && !strings.ContainsAny(value, "/:()="))
	}
	isGenerated := isRandom(value, 16) && some(value, isDigit) && !strings.ContainsAny(value, "_.")
	return isGenerated && (!isID(value) || linked && kind >= tokenName)
}
