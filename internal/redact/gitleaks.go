package redact

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/redact/gitleaks"
)

const (
	maxTokenLen = 1200 // more than any rule needs to see of a token
	maxNameTail = 64   // from a keyword to its value
	nearby      = 300

	genericRule = "generic-api-key"
)

// gitleaksRule runs one rule of gitleaks on the text around its keywords.
type gitleaksRule struct {
	*gitleaks.Rule
	regex func() *regexp.Regexp
	allow []allowlist
}

type allowlist struct {
	*gitleaks.Allowlist
	regex func() *regexp.Regexp
}

func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func gitleaksDetectors() []detector {
	global := allowlist{&gitleaks.Global, lazyRegexp(gitleaks.Global.Regex)}
	detectors := make([]detector, len(gitleaks.Rules))
	for i := range gitleaks.Rules {
		rule := &gitleaksRule{Rule: &gitleaks.Rules[i], regex: lazyRegexp(gitleaks.Rules[i].Regex)}
		for j := range rule.Allow {
			rule.allow = append(rule.allow, allowlist{&rule.Allow[j], lazyRegexp(rule.Allow[j].Regex)})
		}
		rule.allow = append(rule.allow, global)
		detectors[i] = detector{rule.Keywords, rule.token}
		switch rule.Shape {
		case gitleaks.Named:
			detectors[i].detect = rule.named
		case gitleaks.Near:
			detectors[i].detect = rule.near
		}
	}
	return detectors
}

func (r *gitleaksRule) token(t *scan, start, end int) int {
	if r.WordStart && !t.startsWord(start) {
		return end
	}
	limit := t.skip(start, max(4*r.MinLen, 128), func(c byte) bool { return isToken(c) || c == '\\' })
	if limit-start < r.MinLen || isWordy(t.text[start:start+r.MinLen]) && isWordy(t.text[start:limit]) {
		return end
	}
	if t.isMasked(start, limit) {
		return end
	}
	limit = t.skip(limit, maxTokenLen, isVisible)
	match := r.regex().FindStringSubmatchIndex(t.text[start:limit])
	if match == nil {
		// A token may follow a false start, but not dozens of them.
		return start + r.MinLen/4
	}
	end = start + match[2*r.Group+1]
	if r.accepts(t, start, start, end) {
		return t.mask(start, t.skip(end, unbounded, isAlnum))
	}
	return end
}

func (r *gitleaksRule) named(t *scan, start, end int) int {
	// Most keywords are words in prose or code: look before running the expression.
	operator := t.skip(end, maxNameTail, func(c byte) bool { return !oneOf(c, "=>:|,") })
	value := t.skip(operator, 10, func(c byte) bool { return c <= ' ' || isQuote(c) || oneOf(c, "=>:|,") })
	valueEnd := t.skip(value, nearby, func(c byte) bool { return isToken(c) || c == ':' })
	if value == operator || valueEnd-t.skipBack(value, 2, func(c byte) bool { return c == '=' }) < r.MinLen {
		return end
	}
	if t.isMasked(value, valueEnd) || t.at(valueEnd) == '(' || isWordy(t.text[value:valueEnd]) || t.isLabelledID(start, operator, value) {
		return operator
	}
	match := r.regex().FindStringSubmatchIndex(t.text[start:min(len(t.text), valueEnd+1)])
	if match == nil {
		return end
	}
	from, to := start+match[2*r.Group], start+match[2*r.Group+1]
	if isWordy(t.text[from:to]) || r.ID == genericRule && !t.isPlausibleKey(start, operator, from, to) || !r.accepts(t, start, from, to) {
		return operator
	}
	return t.mask(from, t.tokenEnd(to))
}

var isIDLabel = wordSet("commit hash digest checksum integrity rev revision uuid sha sha1 sha256 sha384 sha512 md5 h1")

// isLabelledID reports whether the word before the operator says that the value is public.
func (t *scan) isLabelledID(name, operator, value int) bool {
	words := splitName(t.text[name:operator])
	return len(words) > 0 && isIDLabel(words[len(words)-1]) || isIntegrityHash(t.text[value:])
}

// isPlausibleKey narrows the generic rule, which in prose and code takes
// anything irregular that follows a word such as "key" or "api".
func (t *scan) isPlausibleKey(name, operator, start, end int) bool {
	value := strings.TrimRight(t.text[start:end], ".")
	isCode := !isQuote(t.at(start-1)) && (isSelector(value) || t.at(operator) == ',' || isVariableForSecret(value))
	if isCode || isUUID(value) || !isRandom(value, 10) {
		return false
	}
	label := strings.TrimSpace(t.text[t.skipBack(name, 64, isName):operator])
	if words := splitName(label); len(words) > 1 && (isPublicQualifier(words[len(words)-2]) || isDetailWord(words[len(words)-1])) {
		return false
	}
	if isID(value) && t.at(operator) == ':' && !isQuote(t.at(start-1)) || t.has(operator, ":-") {
		return false
	}
	assigned := t.at(operator) != ',' && !some(label, isBlank)
	return assigned || !isID(value) && isRandom(value, 20)
}

func (r *gitleaksRule) near(t *scan, start, end int) int {
	from, to := max(0, start-nearby), min(len(t.text), end+2*nearby)
	for _, match := range r.regex().FindAllStringSubmatchIndex(t.text[from:to], -1) {
		if first, last := from+match[2*r.Group], from+match[2*r.Group+1]; r.accepts(t, from+match[0], first, last) {
			t.mask(first, t.skip(last, maxTokenLen, isAlnum))
		}
	}
	return end + nearby
}

// accepts applies the entropy and allowlists to the secret at [start, end).
func (r *gitleaksRule) accepts(t *scan, matchStart, start, end int) bool {
	secret := t.text[start:end]
	if entropy(secret) <= r.Entropy || isPlaceholder(secret) {
		return false
	}
	lower := strings.ToLower(secret)
	return !slices.ContainsFunc(r.allow, func(list allowlist) bool {
		target := secret
		switch list.Target {
		case "match":
			target = t.text[t.skipBack(matchStart, 50, isDotted):end]
		case "line":
			target = t.lineBefore(start) + t.text[start:t.skip(end, nearby, isInLine)]
		}
		return anyOf(strings.Contains, lower, list.Stopwords...) || list.regex().MatchString(target)
	})
}

// entropy is Shannon's, in bits per byte.
func entropy(s string) (bits float64) {
	var counts [256]int32
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(s))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
