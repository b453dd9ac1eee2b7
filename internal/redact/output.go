package redact

import "strings"

// outputDetectors know the files and tools that give a secret no name of the usual kind.
func outputDetectors() []detector {
	return []detector{
		{strings.Fields(":543 :643 :654 :25060: :26257: :*:"), (*scan).pgpass},
		{strings.Fields("$1$ $5$ $6$ $y$ $2a$ $2b$ $2y$ $apr1$ $argon2 scram-sha-256$"), (*scan).passwordHash},
		{[]string{"requirepass ", "masterauth ", "rootpw "}, (*scan).directive},
		{strings.Fields(`"securestring" "keyname" .vault.azure.net/secrets/`), (*scan).storedValue},
		{[]string{`"kind": "secret"`, `"kind":"secret"`}, (*scan).kubernetesJSON},
		{strings.Fields("secret_id secret-id"), (*scan).roleSecret},
	}
}

func isUnbroken(c byte) bool { return c > ' ' && !isQuote(c) }

// pgpass masks the last field of host:port:database:user:password.
func (t *scan) pgpass(colon, end int) int {
	i := colon
	for field := range 3 {
		next := t.skip(i+1, 64, func(c byte) bool { return isDotted(c) || c == '*' || c == '@' })
		value := t.text[i+1 : next]
		fits := value == "*" || all(value, isDigit) == (field == 0) // only the port is a number
		isIPv6 := field > 0 && len(value) == 4 && all(value, isHex)
		if t.at(next) != ':' || !fits || isIPv6 {
			return end
		}
		i = next
	}
	host := t.skipBack(colon, 256, func(c byte) bool { return isDotted(c) || c == '*' })
	if host == colon || t.at(host-1) == ':' && t.at(colon+1) == '*' {
		return end
	}
	last := t.skip(i+1, unbounded, isUnbroken)
	t.password(i+1, last)
	return last
}

// passwordHash masks a hash as /etc/shadow holds it, since a weak password can be guessed from it.
func (t *scan) passwordHash(start, i int) int {
	end := t.skip(i, unbounded, func(c byte) bool { return isBase64(c) || oneOf(c, ".$,") || c == ':' && t.at(start) != '$' })
	hash := strings.TrimRight(t.text[start:end], ".,")
	if len(hash)-strings.LastIndexByte(hash, '$') > 20 {
		t.mask(start, start+len(hash))
	}
	return end
}

// directive masks the one word that follows a setting such as Redis's requirepass.
func (t *scan) directive(_, i int) int {
	start, end, after := t.shellWord(t.skipBlanks(i))
	if t.endsLine(after) && !isProse(t.text[start:end]) {
		t.password(start, end)
	}
	return after
}

// storedValue masks the next "value" of an object from a cloud's store of secrets.
func (t *scan) storedValue(_, i int) int {
	const reach = 1 << 10
	for limit := min(len(t.text), i+reach); i < limit; i++ {
		if t.text[i] != '"' || !t.has(i, `"value":`) {
			continue
		}
		start, end, after, ok := t.quoted(t.skipBlanks(i + len(`"value":`)))
		if !ok {
			break
		}
		t.literal(start, end, passwordName)
		return after
	}
	return i
}

// kubernetesJSON masks the values under a Secret's "data", which may come before or after its kind.
func (t *scan) kubernetesJSON(kind, end int) int {
	t.suspect = true
	i := t.skipBack(kind, 64, isJSONGap)
	if t.at(i-1) == '}' {
		open := t.skipBack(i-1, unbounded, func(c byte) bool { return c != '{' && c != '}' })
		if name := t.skipBack(open-1, 4, isJSONGap); t.has(name-len(`"data"`), `"data"`) {
			t.jsonValues(open)
		}
	}
	after := t.text[end:min(len(t.text), end+4<<10)]
	after, _, _ = strings.Cut(after, `"kind"`)
	for _, name := range [...]string{`"data"`, `"stringData"`} {
		if at := strings.Index(after, name); at >= 0 {
			t.jsonValues(t.skip(end+at+len(name), 4, isJSONGap) + 1)
		}
	}
	return end
}

func isJSONGap(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

// jsonValues masks the values of the flat object whose members start at i.
func (t *scan) jsonValues(i int) {
	for isValue := false; i < len(t.text); isValue = !isValue {
		start, end, after, ok := t.quoted(t.skip(i, 64, isJSONGap))
		if !ok {
			return
		}
		if isValue {
			t.password(start, end)
		}
		i = after
	}
}

// roleSecret masks the id that logs in to Vault. Elsewhere, a secret's id is its name.
func (t *scan) roleSecret(_, i int) int {
	start := t.skip(i, 64, func(c byte) bool { return isBlank(c) || oneOf(c, `"':=`) })
	if end := t.skip(start, 37, isName); isUUID(t.text[start:end]) {
		return t.mask(start, end)
	}
	return i
}

// netrc masks the word at i if the name follows "login NAME" or "machine NAME".
func (t *scan) netrc(b binding, i int) {
	user := t.skipBack(t.skipBack(b.start, 16, isSpace), 128, isVisible)
	before := t.skipBack(user, 16, isSpace)
	isEntry := t.has(before-len("login"), "login") && strings.Contains(t.text[max(0, before-200):before], "machine ")
	if !isEntry || t.text[b.start:b.end] != "password" {
		return
	}
	start, end, _ := t.shellWord(i)
	if !isProse(t.text[start:end]) {
		t.password(start, end)
	}
}

// announced masks the secret that ends a notice, as in "The password for admin
// (save it): x", or that stands alone on the next line.
func (t *scan) announced(b binding) {
	rest := t.text[b.end:t.skip(b.end, 120, isInLine)]
	notice, _, ok := strings.Cut(rest+" ", ": ")
	if !ok {
		notice, _, ok = strings.Cut(rest, "：")
	}
	if !ok || notice != "" && !oneOf(notice[0], " *") || strings.Contains(notice, ". ") {
		return
	}
	colon := b.end + len(notice)
	start := t.skip(colon+len(t.operator(colon)), 64, isSpace)
	end := t.skip(start, maxValueLen, func(c byte) bool { return c > ' ' })
	value := t.text[start:end]
	isLoneWord := t.endsLine(end) && !isQuote(t.at(start)) && !strings.ContainsFunc(value, isWide)
	if !isLoneWord || !isPasswordLike(value) || isExpression(value) || strings.Contains(value, Mask) {
		return
	}
	if notice == "" && !t.endsLine(colon+len(t.operator(colon))) {
		return // a plain assignment
	}
	first, _, _ := strings.Cut(strings.Trim(notice, " *"), " ")
	isTopic := first == "" || first[0] == '(' || isTopicWord(first) || first == "is"
	isChosen := b.kind == passwordName && isTopic && !strings.ContainsAny(value, "/") && !strings.HasSuffix(value, ":")
	isGenerated := isRandom(value, 16) && (!isID(value) || first == "") && !strings.Contains(value, ".")
	if isChosen || isGenerated {
		t.mask(start, end)
	}
}

// dumpedValue masks a whole line's value, blanks and all, if it stands among others as env prints them.
func (t *scan) dumpedValue(b binding, start int) {
	if b.start > 0 && t.at(b.start-1) != '\n' {
		return
	}
	line, ok := t.lineAround(start)
	if !ok || strings.ContainsAny(t.text[start:line.end], `=\|;#"'`+"`") || strings.Contains(t.text[start:line.end], "&&") {
		return
	}
	below, hasBelow := t.lineBelow(line)
	above, hasAbove := t.lineAbove(line)
	if hasBelow && t.startsVariable(below.start) || hasAbove && t.startsVariable(above.start) {
		t.mask(trimSpan(t.text, start, line.end))
	}
}

func (t *scan) startsVariable(i int) bool {
	end := t.skip(i, 64, func(c byte) bool { return isUpper(c) || isDigit(c) || c == '_' })
	return end > i && t.at(end) == '='
}
