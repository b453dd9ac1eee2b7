package redact

import (
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// binding is a secret's name, and the way in which a value follows it.
type binding struct {
	kind       nameKind
	start, end int    // of the name
	operator   string // such as "=", ":" or ":="
	spaced     bool   // a blank follows the operator
	foreign    bool   // the name is not English
}

// assignment finds the value given to a secret's name, in any common syntax.
func (t *scan) assignment(start, end int) int {
	b := binding{start: t.skipBack(start, 64, isName), end: t.skip(end, 64, isName)}
	name := t.text[b.start:b.end]
	b.kind = classifyName(name)
	if t.isURLSignature(b) {
		b.kind = tokenName
	} else if b.kind == notSecret {
		return b.end
	}
	if strings.EqualFold(name, "key") && t.at(b.start-1) == ' ' {
		purpose := t.text[t.skipBack(b.start-1, 12, isLetter) : b.start-1]
		if isSpokenKeyPurpose(strings.ToLower(purpose)) {
			b.kind = secretName
		}
	}
	return t.bound(b)
}

// bound masks the value that follows a name.
func (t *scan) bound(b binding) int {
	// The name may close a string, an index or Markdown's emphasis.
	closed := t.skip(b.end, 6, func(c byte) bool { return isQuote(c) || oneOf(c, `\]*?`) })
	next := t.skipBlanks(closed)
	if b.kind >= tokenName {
		t.suspect = true
		t.announced(b)
	}
	if operator := t.operator(next); operator != "" {
		b.operator = width.Narrow.String(operator)
		return max(b.end, t.assigned(b, next+len(operator)))
	}
	return max(b.end, t.unassigned(b, closed, next))
}

// isURLSignature reports whether the name is the parameter that makes a signed URL work.
func (t *scan) isURLSignature(b binding) bool {
	return oneOf(t.at(b.start-1), "?&") && (t.has(b.end-len("signature"), "signature=") || t.has(b.start, "sig="))
}

func (t *scan) operator(i int) string {
	if !oneOf(t.at(i), "=:!?|\xef") || t.has(i, "::") || t.has(i, "://") || t.has(i, ":?") {
		return ""
	}
	return t.which(i, "===", "!==", "== ", "!=", "=>", ":=", ":-", "?=", "||", "??", "=", ":", "：", "＝")
}

// assigned masks the value that follows an operator.
func (t *scan) assigned(b binding, i int) int {
	if t.has(i, "** ") {
		i += 2
	}
	value := t.skipBlanks(i)
	b.spaced = value > i
	if t.closesString(value) {
		return value
	}
	isCondition := oneOf(b.operator[0], "!|") || strings.HasPrefix(b.operator, "==") || b.operator == "??"
	if start, end, after, ok := t.quoted(value); ok {
		if isCondition && b.kind < passwordName {
			b.kind = min(b.kind, looseName)
		}
		if !repeatsName(t.text[start:end], t.text[b.start:b.end]) && t.literal(start, end, b.kind) {
			return after
		}
		return value
	}
	switch {
	case isCondition, b.operator == ":" && (t.at(b.start-1) == '/' && t.at(b.start-2) != '/' || t.text[b.start:b.end] == "PASS"):
		return value // a comparison, a file's name in a message, or a test's result
	case b.operator == "=" && b.spaced && !isBlank(t.at(i-2)) && !some(t.text[b.start:b.end], isLower):
		b.kind = min(b.kind, looseName) // an empty variable before a command
	case b.kind >= tokenName && oneOf(t.at(value), "|>") && t.endsLine(t.skip(value+1, 1, isVisible)):
		return t.maskBlock(value, len(t.lineBefore(b.start)))
	case b.kind >= looseName && t.at(value) == '[':
		if end := t.skip(value+1, maxTokenLen, isToken); !b.spaced && t.at(end) == ']' && isRandom(t.text[value+1:end], 16) {
			return t.mask(value+1, end) // as Go prints a header
		}
		return t.list(value+1, min(b.kind, looseName))
	}
	if end := t.afterType(b, value); end > 0 {
		return end
	}
	if isQuote(t.at(value)) && isAlnum(t.at(value+1)) {
		// The quote never closes: the text was cut, or the string has more lines.
		if b.kind >= secretName {
			return t.mask(value+1, t.lineEnd(value))
		}
		value++
	}
	return t.unquoted(b, value)
}

// literal masks a quoted value if it is a secret, and reports whether it is.
func (t *scan) literal(start, end int, kind nameKind) bool {
	if !isSecretLiteral(t.text[start:min(end, start+maxValueLen)], kind) {
		return false
	}
	// A private key's own detector keeps the lines that say what it is.
	if !strings.Contains(t.text[start:min(end, start+40)], "-----BEGIN") {
		t.mask(start, end)
	}
	return true
}

// list masks the secrets among the quoted values that follow i.
func (t *scan) list(i int, kind nameKind) int {
	for {
		start, end, after, ok := t.quoted(t.skip(i, 64, func(c byte) bool { return c <= ' ' || c == ',' }))
		if !ok {
			return i
		}
		t.literal(start, end, kind)
		i = after
	}
}

// afterType masks the literal of a declaration such as `token: str = "x"`, whose type starts at i.
func (t *scan) afterType(b binding, i int) int {
	if b.operator != ":" && b.operator != "" {
		return 0
	}
	typeEnd := t.skip(i, 32, func(c byte) bool { return isIdent(c) || oneOf(c, "&[]<>?.") })
	equals := t.skipBlanks(typeEnd)
	if t.at(equals) != '=' || !strings.Contains(strings.ToLower(t.text[i:typeEnd]), "str") {
		return 0
	}
	if start, end, after, ok := t.quoted(t.skipBlanks(equals + 1)); ok && t.literal(start, end, b.kind) {
		return after
	}
	return equals
}

// unquoted masks a bare value, unless it reads as code or as the rest of a sentence.
func (t *scan) unquoted(b binding, start int) int {
	value := t.bare(start, maxValueLen)
	name, end := t.text[b.start:b.end], start+len(value)
	if pointsElsewhere(value) || opensSlot(value) || isWideProse(value) && t.counts(end) {
		return start
	}
	// As in a shell, an env file, a flag or a URL, where values are never code.
	tight := (b.operator == "=" || b.operator == ":-") && !b.spaced && !oneOf(t.at(end), ",)")
	dotted := b.kind == passwordName && isSelector(value) && classifyName(value) == notSecret // unlike cfg.password
	literally := tight && (!some(name, isLower) || name[0] == '-' || dotted) && !strings.Contains(strings.ToLower(value), "env")
	if isExpression(value) && (!literally || strings.ContainsAny(value, "([") && !some(value, isDigit)) {
		return start
	}

	var secret bool
	switch {
	case b.kind == maybeSecret:
		secret = isSecretLiteral(value, b.kind)
	case all(value, func(c byte) bool { return isDigit(c) || oneOf(c, "._-") }):
		isPIN := b.kind == passwordName && (tight || len(value) >= 4)
		isSecretNumber := len(value) >= 4 && all(value, isDigit) && isSecretLiteral(value, b.kind)
		secret = isPIN || isSecretNumber || isUUID(value)
	case b.operator == ":=" && isIdentifier(value), !tight && len(value) <= 12 && strings.HasPrefix(strings.TrimPrefix(value, "-"), "0x"):
	case tight && b.kind >= tokenName:
		secret = literally || !strings.EqualFold(value, name)
	case isVariableForSecret(value) && (b.kind == secretName && b.operator != ":" || oneOf(t.at(end), ",;)}")):
	case b.kind == secretName && isIdentifier(value) && oneOf(t.at(end), ",;)"):
		secret = isRandom(value, 10)
	case isPasswordLike(value):
		secret = true
	case b.kind >= secretName:
		return t.plainWords(b, start, value)
	}
	if !secret {
		return start
	}
	if tight && b.kind == passwordName && isBlank(t.at(end)) {
		t.dumpedValue(b, start)
	}
	return t.maskBare(start)
}

// opensSlot reports whether value starts a placeholder or structure that goes on after a blank.
func opensSlot(value string) bool {
	if oneOf(value[0], "<{[(") && !isPasswordLike(value[1:]) {
		return true
	}
	return value[0] == '!' && isWordy(value) && !some(value, isDigit)
}

// plainWords masks a value made of ordinary words where it can be no variable
// and no sentence, as in YAML or an INI file.
func (t *scan) plainWords(b binding, start int, first string) int {
	lead := strings.TrimLeft(t.lineBefore(b.start), " \t-+>*")
	isPassword, end := b.kind == passwordName, start+len(first)
	labelsLine := lead == "" && b.operator == ":" && !b.foreign
	if isPassword && labelsLine && !t.endsLine(end) {
		if phraseEnd := t.passphrase(start); phraseEnd > start {
			return phraseEnd
		}
	}
	if len(first) < 3 || isOrdinaryWord(first) || isDescription(first) {
		return start
	}
	// The words of other languages are not known, so any that another follows may start a sentence.
	mayBeSentence := b.foreign || !all(first, isASCII)
	endsClause := t.which(end, ",", ".", "，", "。", "、") != ""
	if mayBeSentence && !t.endsLine(end) && (!isPassword || !endsClause) {
		return start
	}
	isVariable := isIdentifier(first) && (strings.Contains(first, "_") || some(first[1:], isUpper))
	switch {
	case b.operator != ":" && (lead != "" || !isPassword || isVariable), isVariable && some(first, isUpper):
	case t.endsLine(end), isPassword && b.operator == ":" && !isVariable && !t.isFieldValue(start, end):
		return t.mask(start, end)
	}
	return start
}

// isFieldValue reports whether a word stands as a variable or a type does in a list of fields.
func (t *scan) isFieldValue(start, end int) bool {
	return oneOf(t.at(t.skipBlanks(end)), ";)}=|?") || t.at(end) == ',' && t.endsLine(end+1) ||
		strings.ContainsAny(t.lineBefore(start), "({") || strings.Contains(t.lineBefore(start), "param ")
}

// passphrase masks the rest of a line if it is words that make no sentence.
func (t *scan) passphrase(start int) int {
	end := t.skip(start, maxValueLen, func(c byte) bool { return isAlnum(c) || c == ' ' || c == '-' })
	words := strings.Fields(t.text[start:end])
	unusual := slices.DeleteFunc(slices.Clone(words), isProse)
	isSentence := 4*len(unusual) < 3*len(words) || slices.ContainsFunc(words, isStandInNoun)
	if len(words) < 2 || isSentence || !t.endsLine(end) && t.at(end) != '#' {
		return start
	}
	return t.mask(trimSpan(t.text, start, end))
}

// unassigned masks a value that follows its name with no operator. The name's
// quotes end at closed, and the blanks after them at next.
func (t *scan) unassigned(b binding, closed, next int) int {
	if b.kind >= tokenName {
		t.table(b)
		t.netrc(b, next)
	}
	isFlag := t.at(b.start) == '-' && closed == b.end && next > closed
	switch c := t.at(next); {
	case isFlag && b.kind >= looseName:
		return t.flagValue(b, next)
	case c == '>' && t.at(b.start-1) == '<':
		end := t.skip(next+1, maxTokenLen, func(c byte) bool { return c != '<' && c != '\n' })
		if t.has(end, "</") && t.literal(next+1, end, b.kind) {
			return end
		}
		return next
	case c == '|' && t.at(t.skipBack(b.start, 8, isBlank)-1) == '|':
		cell := t.skipBlanks(next + 1)
		if value := t.bare(cell, maxValueLen); b.kind >= secretName && isPasswordLike(value) && !isExpression(value) {
			return t.maskBare(cell)
		}
		return next
	case t.has(next, "..."):
		next = t.skipBlanks(t.skip(next, 80, func(c byte) bool { return c == '.' }))
	case c == '(' && next == b.end && t.has(b.start, "set"):
		return t.argument(next+1, b.kind)
	}
	if end := t.pairedValue(b, next); end > 0 {
		return end
	}
	if t.at(next) == ',' && closed > b.end {
		if t.at(b.start) != '-' && !t.has(b.start-len("define('"), "define(") {
			b.kind = min(b.kind, looseName)
		}
		return t.argument(next+1, b.kind)
	}
	if end := t.told(b, closed); end > b.end || b.foreign {
		return end
	}
	if next == closed {
		return next
	}
	if end := t.afterType(b, next); end > 0 {
		return end
	}
	return t.spoken(b, next)
}

// argument masks a quoted argument of a call.
func (t *scan) argument(i int, kind nameKind) int {
	start, end, after, ok := t.quoted(t.skipBlanks(i))
	value := t.text[start:end]
	mayBeName := kind <= looseName && isWordy(value) && !all(value, isAlnum)
	if ok && t.at(start) != '-' && !mayBeName && t.literal(start, end, kind) {
		return after
	}
	return i
}
