package redact

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
)

// parts yields the words and numbers of an identifier: "HTTP", "Key" and "2" of "HTTPKey_2".
func parts(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		t := scan{text: s}
		for start := 0; start < len(s); {
			end := start + 1
			switch c := s[start]; {
			case isDigit(c):
				end = t.skip(end, unbounded, isDigit)
			case isUpper(c) && isUpper(t.at(end)):
				end = t.skip(end, unbounded, isUpper)
				if isLower(t.at(end)) {
					end--
				}
			case isLetter(c):
				end = t.skip(end, unbounded, isLower)
			default:
				start++
				continue
			}
			if !yield(s[start:end]) {
				return
			}
			start = end
		}
	}
}

// isWordy reports whether s is mostly words, as identifiers and paths are and
// generated secrets are not.
func isWordy(s string) bool {
	inWords, total, count := 0, 0, 0
	for part := range parts(s) {
		total, count = total+len(part), count+1
		if isPronounceable(part) {
			inWords += len(part)
		}
	}
	return total > 0 && 10*inWords >= 7*total && total >= 3*count
}

// followers lists, for each letter, those that often come next in a word.
var followers = [26]string{
	"bcdfgiklmnprstuvwxy", "aeijlorsuy", "acehiklorstuy", "adegilmorsuy", "abcdefgilmnopqrstvwxy", "aefilortuy",
	"aeghilnorsu", "aeimortuy", "abcdefglmnoprstvxz", "aeosu", "aeinsu", "adefilostuy", "abeilmopsuy",
	"acdefgiklnopstuvy", "abcdefgiklmnoprstuvwxy", "adehiloprstuy", "u", "acdefgiklmnorstuvy", "acehiklmopstuwy",
	"acehiloprstuwy", "abcdefgilmnprst", "aeio", "aehinors", "aceipt", "elmnopst", "aeio",
}

func isPronounceable(word string) bool {
	if len(word) < 3 || len(word) > 20 || !all(word, isLetter) {
		return false
	}
	odd := 0
	for i := 1; i < len(word); i++ {
		if !oneOf(word[i]|0x20, followers[(word[i-1]|0x20)-'a']) {
			odd++
		}
	}
	// A long word may be two, with any pair of letters where they join.
	return odd <= len(word)/6 && strings.ContainsAny(word, "aeiouyAEIOUY")
}

// isRandom reports whether s looks generated, and has at least minLen bytes.
func isRandom(s string, minLen int) bool {
	if len(s) < minLen || !all(s, isToken) || !some(s, isLetter) || isWordy(s) {
		return false
	}
	// Names such as TLS_AES_128_GCM are no words either, but come in short pieces.
	return slices.ContainsFunc(base64Runs(s), func(run string) bool { return len(run) >= 10 }) && !isPlaceholder(s)
}

func base64Runs(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r > unicode.MaxASCII || !isBase64(byte(r)) })
}

// isPasswordLike reports whether s is unlike any word or number in a sentence.
func isPasswordLike(s string) bool {
	if len(s) < 6 || !strings.ContainsFunc(s, unicode.IsLetter) {
		return false
	}
	if pointsElsewhere(s) || isTechnicalTerm(strings.ToLower(strings.TrimLeft(s, "*&[]"))) {
		return false
	}
	marked := strings.ContainsFunc(s, unicode.IsDigit) || strings.ContainsAny(strings.TrimRight(s, "!"), "!@#$%^&*")
	return marked && !some(s, isBlank) || isRandom(s, 12)
}

var isTechnicalTerm = wordSet(`base64 base32 base64url base64-encoded sha256 sha512 sha-256 sha-512 argon2 argon2id
	pbkdf2 aes128 aes256 aes-128 aes-256 ed25519 x25519 oauth2 uint16 uint32 uint64 float32 float64 bytes32 pkcs12 utf-16`)

// isID reports whether s is a UUID, or a hash as git and package managers write them.
func isID(s string) bool {
	return isUUID(s) || (len(s) == 40 || len(s) == 64) && all(s, isHex) || isIntegrityHash(s)
}

func isUUID(s string) bool {
	return len(s) == 36 && s[8] == '-' && s[23] == '-' && all(s, func(c byte) bool { return isHex(c) || c == '-' })
}

func isIntegrityHash(s string) bool {
	t := scan{text: s}
	end := t.skip(3, 3, isDigit)
	return t.has(0, "sha") && end > 3 && oneOf(t.at(end), "-:")
}

// pointsElsewhere reports whether s stands for a value, or says where one is.
func pointsElsewhere(s string) bool { return isPlaceholder(s) || isLocation(s) }

// isLocation reports whether s is a URL or a file's path, which says where a secret is.
func isLocation(s string) bool {
	t := scan{text: s}
	if scheme := t.skip(0, 16, isLower); scheme > 0 && t.has(scheme, "://") || t.has(0, "arn:") {
		return true
	}
	onDrive := isLetter(t.at(0)) && t.has(1, `:\`)
	if onDrive || t.has(0, "~/") || t.has(0, "./") || t.has(0, "../") {
		return true
	}
	if isKeyFileType(path.Ext(s)) && all(s, isToken) {
		return true
	}
	// One secret in 64 of those in base64 starts with a slash too.
	return t.at(0) == '/' && (isWordy(s) || len(s) < 16 || strings.Count(s, "/") > 1 && !all(s, isBase64))
}

var isKeyFileType = wordSet(".pem .key .crt .pub .p12 .pfx .jks .gpg .asc .json .yaml .yml .txt .env")

var isStandIn = wordSet(`true false null nil none undefined empty unset yes no on off n/a na todo tbd fixme
	password passwd pass pwd token bearer key apikey api_key api-key value changeme change_me change-me
	placeholder example dummy redacted masked hidden omitted filtered required optional
	string str text int bool boolean number bytes any object`)

// isPlaceholder reports whether s only stands for a value: a variable, a
// template's slot, a mask, or a word such as "null" or "your-key-here".
func isPlaceholder(s string) bool {
	if s == "" || isReference(s) {
		return true
	}
	if !some(s, func(c byte) bool { return isAlnum(c) || c >= 0x80 }) && (len(s) < 6 || strings.Trim(s, "*.-_=#?\\ ") == "") {
		return true
	}
	if len(s) > 128 {
		return false
	}
	lower := strings.ToLower(s)
	if isStandIn(lower) || strings.Trim(s, "•●…") == "" {
		return true
	}
	// "xxxx" and "sk-...", with at most a vendor's prefix before them.
	rest := strings.TrimRight(lower, "x*.…-_")
	if filler := lower[len(rest):]; len(strings.Trim(filler, "-_")) >= 3 && len(rest) <= 12 && (rest == "" || oneOf(filler[0], "-_")) {
		return true
	}
	hinted := anyOf(strings.Contains, lower, "your", "replace", "insert", "placeholder", "example", "_here", "-here")
	return hinted && !some(s, isDigit) && isWordy(s)
}

// isReference reports whether s is filled in by a shell, a template or a format.
func isReference(s string) bool {
	if len(s) < 2 {
		return false
	}
	first, rest, last := s[0], s[1:], s[len(s)-1]
	switch first {
	case '$':
		t := scan{text: rest}
		name := rest[:t.skip(0, unbounded, isIdent)]
		chosen := some(name, isDigit) && some(name, isLower) && some(name, isUpper) || isDigit(rest[0]) && len(rest) > 2
		return oneOf(rest[0], "{(") || name != "" && !chosen && !strings.ContainsAny(rest, "!#%^&*")
	case '\\':
		return rest[0] == '$' && isReference(rest) || rest[0] == '('
	case '#':
		return rest[0] == '{'
	case '%':
		return last == '%' || oneOf(rest[0], "({") || len(s) <= 5 && isLetter(last)
	case '{':
		return rest[0] == '{' || last == '}' && !isRandom(rest[:len(rest)-1], 16)
	case '<':
		return last == '>' && !isRandom(rest[:len(rest)-1], 16) || oneOf(rest[0], "%?")
	case '[':
		return last == ']' && !some(s, isDigit)
	}
	return len(s) > 4 && strings.HasPrefix(s, "__") && strings.HasSuffix(s, "__")
}

// isIdentifier reports whether a programmer could have chosen s as a name.
func isIdentifier(s string) bool {
	if s == "" || isDigit(s[0]) || !all(s, isIdent) {
		return false
	}
	count := 0
	for range parts(s) {
		count++
	}
	return len(s) <= 12 && count <= 3 || isWordy(s) || strings.Contains(s, "_") && !isRandom(s, 16)
}

// isSelector reports whether s is a chain of names, such as cfg.Auth.Token.
func isSelector(s string) bool {
	if !strings.Contains(s, ".") {
		return false
	}
	for name := range strings.SplitSeq(s, ".") {
		if !isIdentifier(name) && !isWordy(s) || !all(name, isIdent) {
			return false
		}
	}
	return true
}

// isExpression reports whether s starts as code does: a call, an index, a member or an address.
func isExpression(s string) bool {
	t := scan{text: strings.TrimLeft(s, "&*!@:(<-[]")}
	head := t.skip(0, unbounded, isIdent)
	chain := t.skip(head, unbounded, func(c byte) bool { return isIdent(c) || c == '.' })
	if head > 0 && t.has(chain, "()") {
		return true
	}
	if !isIdentifier(t.text[:head]) {
		return false
	}
	switch rest := t.text[head:]; {
	case rest == "":
		return len(t.text) < len(s) && !some(s, isDigit)
	case anyOf(strings.HasPrefix, rest, "::", "->", "?.", "!("):
		return true
	}
	if rest := t.text[chain:]; rest != "" && oneOf(rest[0], "([{<") {
		// An open bracket may also be one character of a password.
		return chain > head || !some(rest, isDigit) || strings.ContainsAny(rest, `)]}>"',.`)
	}
	return isSelector(t.text[:chain]) && strings.Trim(t.text[chain:], "!?:+)]},;") == ""
}

var isCommonWord = wordSet(`a an the this that these those it its my our his her their i we you they if is are was were
	be been not no and or but of to in on at by for from with without as than then so too very also now still just only
	must should shall will would can cannot can't could may might does doesn't do don't did has have had isn't please see
	use set get got want need same other new old all any some one what which when where how why there here ok okay fine
	good bad wrong right correct incorrect valid invalid weak strong short long blank secure insecure safe unsafe public
	private unknown absent present available unavailable mandatory necessary sent kept read write written shown lost known given
	error fail failure mismatch open reset change enter type input output prompt field flag flags option options argument
	parameter switch instead name file path plain plaintext default env auto never always either both via like about
	await async func function lambda fn def return yield self typeof char byte uint varchar array list dict map
	inherit true false minimum maximum sensitive case-sensitive different simple easy hard gone broken visible clear`)

// isOrdinaryWord reports whether a word is likely in a sentence about a secret, in any language.
func isOrdinaryWord(word string) bool {
	return isProse(word) || isTechnicalTerm(word) || isForeignProse(word)
}

// isProse reports whether word is likelier the next word of a sentence than a value.
func isProse(word string) bool {
	word = strings.ToLower(word)
	inflected := anyOf(strings.HasSuffix, word, "ed", "ing", "ly", "tion", "able")
	return isCommonWord(word) || inflected && isPronounceable(word)
}
