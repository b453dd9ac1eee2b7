package redact

import "strings"

var (
	isAuthScheme      = wordSet("basic bearer token digest negotiate ntlm apikey api-key key bot oauth ssws jwt dpop")
	isCookieAttribute = wordSet("path domain expires max-age samesite priority version")
)

// headerValue returns the start of the value of the header whose name ends at
// i, whether in HTTP, JSON or code, or else 0.
func (t *scan) headerValue(i int) int {
	closed := t.skip(i, 4, func(c byte) bool { return isQuote(c) || c == '\\' || c == ']' })
	operator := t.skipBlanks(closed)
	if !oneOf(t.at(operator), ":=") && (t.at(operator) != ',' || closed == i) {
		return 0
	}
	// Go prints each header's values as a list.
	return t.skip(operator+1, 8, func(c byte) bool { return isBlank(c) || isQuote(c) || oneOf(c, `\>[`) })
}

func (t *scan) authorization(_, end int) int {
	start := t.headerValue(end)
	if start == 0 {
		return end
	}
	schemeEnd := t.skip(start, 16, isName)
	hasScheme := isAuthScheme(strings.ToLower(t.text[start:schemeEnd])) && isBlank(t.at(schemeEnd))
	if hasScheme {
		start = t.skipBlanks(schemeEnd)
	}
	value := t.bare(start, maxValueLen)
	switch {
	case t.has(start-1, maskedPath), t.has(start-1, redactedText), isPlaceholder(value), isExpression(value), !isAlnum(value[0]) && !isRandom(value, 10):
		return end
	case hasScheme && !isProse(value) && !isLabel(value) && !isAuthNoun(strings.ToLower(value)), isPasswordLike(value):
		return t.maskBare(start)
	}
	return end
}

var isAuthNoun = wordSet("auth authentication header headers scheme tokens credentials jwt access_token")

// bearer masks the credential after "Bearer" outside a header.
func (t *scan) bearer(word, end int) int {
	start := t.skipBlanks(end)
	if start == end || !t.startsWord(word) {
		return end
	}
	value := strings.TrimRight(t.text[start:t.skip(start, maxValueLen, isToken)], ".")
	if isRandom(value, 16) || isUUID(value) || t.at(word) == 'B' && isPasswordLike(value) {
		return t.mask(start, t.tokenEnd(start))
	}
	return end
}

// loginPair masks the password in auth=("user", "password").
func (t *scan) loginPair(_, i int) int {
	comma := t.skip(i, 64, func(c byte) bool { return !oneOf(c, ",)\n") })
	if t.at(comma) != ',' {
		return i
	}
	return t.argument(comma+1, passwordName)
}

// cookies masks the values in a Cookie or Set-Cookie header.
func (t *scan) cookies(_, end int) int {
	if start := t.headerValue(end); start > 0 {
		return t.cookieValues(start)
	}
	return end
}

func (t *scan) cookieValues(i int) int {
	for {
		equals := t.skip(i, 64, isDotted)
		if equals == i || t.at(equals) != '=' {
			return i
		}
		start := equals + 1
		if isQuote(t.at(start)) && isAlnum(t.at(start+1)) {
			start++
		}
		end := t.skip(start, unbounded, func(c byte) bool { return isVisible(c) && !isQuote(c) && !oneOf(c, `;\,]`) })
		if !isCookieAttribute(strings.ToLower(t.text[i:equals])) && !isPlaceholder(t.text[start:end]) {
			t.mask(start, end)
		}
		if start > equals+1 && isQuote(t.at(end)) {
			end++
		}
		if t.at(end) != ';' {
			return end
		}
		i = t.skipBlanks(end + 1)
	}
}

func isInURL(c byte) bool { return c > ' ' && !oneOf(c, "\"`") }

// urlPassword masks the password in a URL, or a token that stands for the user.
func (t *scan) urlPassword(_, start int) int {
	userEnd := t.skip(start, 256, func(c byte) bool { return isInURL(c) && !oneOf(c, ":/?#,") })
	if user, _, ok := strings.Cut(t.text[start:userEnd], "@"); (ok || t.has(userEnd, ":x-oauth-basic@") || t.has(userEnd, ":@")) && isRandom(user, 20) {
		return t.mask(start, start+len(user))
	}
	if t.at(userEnd) != ':' || t.at(start) == '[' {
		return start
	}
	rest := t.text[userEnd+1 : t.skip(userEnd+1, maxTokenLen, isInURL)]
	rest, _, _ = strings.Cut(rest, "://")
	// People paste passwords unescaped, so one may hold "@", or "/" if it does not start like a port.
	authority := rest
	if i := strings.IndexAny(rest, "/?#,"); i >= 0 {
		authority = rest[:i]
	}
	length := strings.LastIndexByte(authority, '@')
	if length < 0 && !strings.Contains(t.text[start:userEnd], "@") && !isPlaceholder(authority) && !all(strings.TrimRight(authority, ").';"), isDigit) {
		length = strings.IndexByte(rest, '@')
		if strings.HasPrefix(rest[length+1:], "sha256:") {
			return start
		}
	}
	if length <= 0 || isURLPlaceholder(rest[:length]) {
		return start
	}
	return t.mask(userEnd+1, userEnd+1+length)
}

// isURLPlaceholder is stricter than isPlaceholder, as the place leaves no doubt about what a word is.
func isURLPlaceholder(password string) bool {
	return password == "" || isPlaceholder(password) && (!all(password, isLower) || password == "password" || password[0] == 'x')
}

// dsnPassword masks the password in user:password@tcp(host).
func (t *scan) dsnPassword(at, end int) int {
	start := t.skipBack(at, maxValueLen, isInURL)
	if _, password, ok := strings.Cut(t.text[start:at], ":"); ok && !isURLPlaceholder(password) {
		t.mask(at-len(password), at)
	}
	return end
}

// webToken masks a JSON Web Token of any length, signed or encrypted.
func (t *scan) webToken(start, end int) int {
	if !strings.HasPrefix(t.text[start:], "eyJ") || !t.startsWord(start) {
		return end
	}
	token := strings.TrimRight(t.text[start:t.skip(start, unbounded, isDotted)], ".")
	if header := strings.IndexByte(token, '.'); header >= 12 && len(token)-header > 8 {
		t.mask(start, start+len(token))
	}
	return start + len(token)
}

// botToken masks a Telegram token, which is a number, a colon and a key.
func (t *scan) botToken(colon, end int) int {
	start := t.skipBack(colon, 16, isDigit)
	if colon-start < 8 {
		return end
	}
	end = t.skip(end, unbounded, isName)
	if end-colon > 30 {
		t.mask(start, end)
	}
	return end
}
