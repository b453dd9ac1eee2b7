package redact

import (
	"strings"
	"unicode"
)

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
	closesTemplate := strings.HasPrefix(value, "}}")
	if value == "" || closesTemplate || isExpression(value) || isPlaceholder(value) {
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

var (
	isForeignLink = wordSet(`ist lautet war es era sería est c'est é è e este is är er on je jest to brzmi adalah là
		это будет такой теперь це είναι هي هو است היא है คือ - – — → -> => =`)
	// isEnglishLink knows those that mean something else after an English name.
	isEnglishLink  = wordSet("is to on e -")
	isForeignTopic = wordSet("für vom von zum de del du des pour para do da per di voor van dla для от к till för")
	isDash         = wordSet("- – —")
)

// wideLinks tie a value to its name where no blank has to stand between words.
var wideLinks = strings.Fields(`는 은 이 가 를 을 도 は が を 就是 是 为 為 设置为 设置成 设为 设成 修改为 改为 改成 重置为 都是 还是 คือ`)

// told masks a secret in a sentence of another language, such as "das Passwort
// für die Datenbank ist x". Only the word before the value has to be known.
func (t *scan) told(b binding, i int) int {
	var first, link string
	i = t.skipRemark(i)
	for words := range 8 {
		if sign, after := t.linkSign(b, i); sign != "" {
			link, i = sign, after
		}
		i = t.skipBlanks(i)
		if end := t.valueAfter(b, i, words, first, link); end > 0 {
			return end
		}
		end := t.skip(i, 48, func(c byte) bool { return c > ' ' && !oneOf(c, ":,;?!") })
		word := strings.ToLower(t.text[i:end])
		if words == 0 {
			first = word
		}
		link = ""
		if isForeignLink(word) && (b.foreign || words == 0 && !isEnglishLink(word)) {
			link = word
		}
		endsSentence := word == "" || strings.HasSuffix(word, ".") || strings.ContainsFunc(word, isWideLetter)
		if endsSentence || link == "" && !b.foreign {
			break
		}
		i = end
	}
	return b.end
}

// valueAfter masks the value at i and returns its end, or else 0. The words
// since the name are counted, and the first and any link at their end are given.
func (t *scan) valueAfter(b binding, i, words int, first, link string) int {
	hasTopic := b.foreign && isForeignTopic(first)
	isListed := hasTopic && link == ":" || b.foreign && words == 1 && isDash(link)
	switch {
	case isListed && t.lastWord(b, i):
		return t.maskBare(i)
	case link != "", b.foreign && words == 0, hasTopic && t.looksGenerated(i):
		return t.toldValue(b, i, link != "")
	}
	return 0
}

// skipRemark passes over brackets that are joined to a label, as in "密码（测试）：".
func (t *scan) skipRemark(i int) int {
	for _, pair := range [...][2]string{{"(", "):"}, {"（", "）"}} {
		if !t.has(i, pair[0]) {
			continue
		}
		if length := strings.Index(t.text[i:min(len(t.text), i+48)], pair[1]); length > 0 {
			return i + length + len(strings.TrimSuffix(pair[1], ":"))
		}
	}
	return i
}

// linkSign returns the particle or punctuation at i that a value may follow, and its end.
func (t *scan) linkSign(b binding, i int) (sign string, end int) {
	i = t.skipBlanks(i)
	end = t.skipWideLink(i)
	particle, next := t.text[i:end], t.skipBlanks(end)
	for _, pause := range [...]string{":", "：", "、"} {
		if t.has(next, pause) && (particle != "" || b.foreign && pause != "、") {
			return pause, next + len(pause)
		}
	}
	return particle, end
}

// lastWord reports whether a password is all that is left of the line at i.
func (t *scan) lastWord(b binding, i int) bool {
	value := t.bare(i, maxValueLen)
	isWord := len(value) >= 4 && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	isUnusual := isWord && !isPlaceholder(value) && !isForeignProse(value) && !isProse(value)
	return b.kind == passwordName && isUnusual && t.endsLine(i+len(value))
}

func (t *scan) looksGenerated(i int) bool {
	value := t.bare(i, maxValueLen)
	return len(value) >= 8 && some(value, isUpper) && some(value, isLower) && some(value, isDigit) && !isWordy(value)
}

func (t *scan) skipWideLink(i int) int {
	if isASCII(t.at(i)) {
		return i
	}
	for _, link := range wideLinks {
		// A Korean particle is joined to the word before it. After a blank, it starts the next.
		if strings.HasPrefix(t.text[i:], link) && (!isBlank(t.at(i-1)) || isASCII(t.at(i+len(link))) || !isHangul(link)) {
			return i + len(link)
		}
	}
	return i
}

// toldValue masks the value at i and returns its end, or else 0.
func (t *scan) toldValue(b binding, i int, linked bool) int {
	if start, end, after, ok := t.quoted(i); ok && !t.closesString(i) {
		value := t.text[start:end]
		isPlainWord := linked && b.kind == passwordName && t.at(i) != '`' && !isForeignProse(value)
		if (isPlainWord || isSpokenSecret(value, b.kind, linked)) && t.literal(start, end, b.kind) {
			return after
		}
		return 0
	}
	value := strings.TrimRight(t.bare(i, maxValueLen), "?")
	if value == "" || isExpression(value) || isWideProse(value) || isDescription(value) {
		return 0
	}
	// A long word of another language looks generated to the test for English ones.
	isWord := isLetter(value[0]) && all(value[1:], isLower)
	continuesLabel := !linked && wideRun(value) != "" && !isBlank(t.at(i-1))
	if isWord || continuesLabel {
		return 0
	}
	kind, end := b.kind, i+len(value)
	if kind == looseName && b.foreign {
		kind = passwordName
	}
	isNumber := len(value) >= 4 && all(value, isDigit) && !t.counts(end)
	mayBeYear := !linked && isBlank(t.at(end)) && len(value) == 4
	isPIN := kind == passwordName && isNumber && !mayBeYear
	if isPIN || isSpokenSecret(value, kind, linked) {
		return t.maskBare(i)
	}
	return 0
}
