package redact

import (
	"slices"
	"strings"
)

// printed masks what echo and its like give to a command that reads a secret.
func (t *scan) printed(name, i int) int {
	if !t.startsWord(name) {
		return i
	}
	printer := t.command(i, maxShellWords)
	kind := t.readerKind(name, printer)
	if kind == notSecret {
		return i
	}
	args := printer.words
	for len(args) > 0 && isPrintOption(t.spell(args[0])) {
		args = args[1:]
	}
	for _, arg := range args {
		if isRedirection(t.spell(arg)) {
			break
		}
		t.maskInput(t.unquote(arg), kind)
	}
	return i
}

var (
	isPrintOption = wordSet("-n -e -E -ne -en -r -rn --")
	isAnswer      = wordSet("y n yes no")
)

func isRedirection(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "12"), ">") }

func (t *scan) skipBlanksBack(i int) int { return t.skipBack(i, 64, isBlank) }

// pipedString masks a string that starts a pipeline by itself, as in PowerShell.
func (t *scan) pipedString(quote, end int) int {
	line := t.lineBefore(quote)
	open := strings.LastIndexByte(line, t.text[quote])
	if open < 0 {
		return end
	}
	start := quote - len(line) + open
	if before := t.at(t.skipBlanksBack(start) - 1); before == 0 || oneOf(before, "\n`;&>$") {
		t.maskInput(word{start + 1, quote}, t.downstream(t.command(quote+1, 1)))
	}
	return end
}

// readerKind says how surely the output of c, which starts at start, is taken for a secret.
func (t *scan) readerKind(start int, c command) nameKind {
	if t.storesSecret(c.words) {
		return passwordName
	}
	kind := t.downstream(c)
	opened := t.skipBlanksBack(start)
	if t.has(opened-2, "<(") || t.has(opened-2, "$(") {
		kind = max(kind, t.inputKind(t.wordsBefore(opened-1)))
	}
	return kind
}

// downstream says how surely the output of c, through any filters, is read as a secret.
func (t *scan) downstream(c command) (kind nameKind) {
	budget := maxShellWords - len(c.words)
	next := func(i int) command {
		read := t.command(i, budget)
		budget -= 1 + len(read.words)
		return read
	}
	// The output of a group, as in (echo a; echo a) | passwd, is that of all its commands.
	for slices.Contains([]string{";", "&&", "\n", "\r\n"}, c.operator) {
		c = next(c.end)
		if c.pipes() {
			return notSecret
		}
	}
	if c.operator == ")" || c.operator == "}" {
		c = next(c.end)
	}
	budget = maxShellWords
	for c.pipes() {
		c = next(t.skip(c.end, 64, isSpace))
		kind = max(kind, t.inputKind(c.words))
	}
	return kind
}

// hereText masks the here-string or here-document of a command that reads a secret.
func (t *scan) hereText(start, i int) int {
	isString := t.at(i) == '<'
	if isString || t.at(i) == '-' {
		i++
	}
	if first := t.at(t.skipBlanks(i)); first == '<' || !isString && !isLetter(first) && !oneOf(first, `'"\_`) {
		return i
	}
	rest := t.command(i, maxShellWords)
	if len(rest.words) == 0 {
		return i
	}
	first := start
	whole := rest
	whole.words = append(t.wordsBefore(start), rest.words[1:]...)
	if len(whole.words) > 0 {
		first = min(start, whole.words[0].start)
	}
	if !isString && !whole.pipes() {
		whole.operator = "" // what follows is the document
	}
	kind := max(t.inputKind(whole.words), t.readerKind(first, whole))
	switch {
	case kind == notSecret:
		return i
	case isString:
		t.maskInput(t.unquote(rest.words[0]), kind)
		return i
	}
	body := t.hereDocument(i)
	t.maskInput(body, kind)
	return body.end
}

// hereDocument returns the lines up to the delimiter that is named at i. If that
// never comes, the text was cut, and they end with their paragraph.
func (t *scan) hereDocument(i int) word {
	name := t.skip(i, 16, func(c byte) bool { return !isIdent(c) })
	delimiter := t.text[name:t.skip(name, 64, isDotted)]
	opener, start := t.inputLine(name, len(t.text))
	for strings.HasSuffix(t.spell(opener), ` \`) {
		opener, start = t.inputLine(start, len(t.text))
	}
	paragraphEnd := 0
	for line := start; line < len(t.text); {
		content, next := t.inputLine(line, len(t.text))
		rest, isLast := strings.CutPrefix(t.spell(content), delimiter)
		if isLast && (rest == "" || oneOf(rest[0], "\"'`)")) {
			return word{start, line}
		}
		if paragraphEnd == 0 && (content.start == content.end || t.has(content.start, "```")) {
			paragraphEnd = line
		}
		if paragraphEnd > 0 && line-start > maxShellWordLen {
			break
		}
		line = next
	}
	if paragraphEnd == 0 {
		return word{start, len(t.text)}
	}
	return word{start, paragraphEnd}
}

// inputLine returns the line at i without the space around it, and the start of
// the next. A written \n breaks a line too.
func (t *scan) inputLine(i, limit int) (content word, next int) {
	end := i
	for end < limit && t.text[end] != '\n' && !strings.HasPrefix(t.text[end:limit], `\n`) {
		end++
	}
	content.start, content.end = trimSpan(t.text, i, end)
	if t.at(end) == '\\' {
		end++
	}
	return content, min(limit, end+1)
}

// maskInput masks an input from its first literal line to its last.
func (t *scan) maskInput(input word, kind nameKind) {
	if kind == notSecret {
		return
	}
	var secret word
	for i := input.start; i < input.end; {
		line, next := t.inputLine(i, input.end)
		value := t.spell(line)
		// Between single quotes, a dollar sign is one more character.
		isVerbatim := t.at(input.start-1) == '\'' && strings.HasPrefix(value, "$") && some(value, isLower) && !strings.ContainsAny(value, "{(")
		mayBeSecret := kind == passwordName || isPasswordLike(value) && !strings.ContainsAny(value, `{"=`)
		if isVerbatim || mayBeSecret && isLiteralInput(value) {
			if secret.end == 0 {
				secret.start = line.start
			}
			secret.end = line.end
		}
		i = next
	}
	t.mask(secret.start, secret.end)
}

// inputLabel matches the first half of user:password or NAME=value.
var inputLabel = lazyRegexp(`^(\$\{\w+\}|[$%]?[\w.-]{1,64})[:=]`)

func isLiteralInput(line string) bool {
	line = strings.TrimRight(strings.TrimLeft(line, `"'`), `\`)
	lower := strings.ToLower(line)
	if isAnswer(lower) || strings.HasPrefix(lower, "$env:") || strings.HasPrefix(line, "`") {
		return false
	}
	if label := inputLabel().FindString(line); label != "" && label != line {
		value := strings.Trim(line[len(label):], `"`)
		return !isReference(value) && value != Mask
	}
	return !isURLPlaceholder(line)
}
