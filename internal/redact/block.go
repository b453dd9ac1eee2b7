package redact

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
)

// minKeyLine is the shortest run of base64 that is taken for a line of a key.
const minKeyLine = 16

// privateKey masks the body of a PEM, PGP, SSH2 or PuTTY private key, and keeps
// the lines around it. Either of them may be missing.
func (t *scan) privateKey(keyword, end int) int {
	t.suspect = true
	if t.at(end-1) == ':' {
		return t.keyLines(t.skip(t.skipBlanks(end), 4, isDigit))
	}
	if t.has(end, " block") {
		end += len(" block")
	}
	dashes := t.skip(end, 1, isBlank)
	body := t.skip(dashes, 5, func(c byte) bool { return c == '-' })
	if body-dashes < 3 {
		return end
	}
	label := t.skipBack(keyword, 40, func(c byte) bool { return isAlnum(c) || c == ' ' })
	switch words := strings.ToUpper(t.text[label:keyword]); {
	case strings.Contains(words, "END "):
		t.keyLinesBefore(t.skipBack(label, 5, func(c byte) bool { return c == '-' }))
		return body
	case !strings.Contains(words, "BEGIN "):
		return end
	}

	// The next armour line bounds the search, so no text is read twice.
	length := strings.Index(t.text[body:], "---")
	isArmour := func(c byte) bool { return c == '-' || c == ' ' }
	if length < 0 || !t.has(t.skip(body+length, 6, isArmour), "end ") {
		return max(t.keyLines(body), body)
	}
	start, stop := trimSpan(t.text, body, body+length)
	inner := t.text[start:stop]
	isOneWord := some(inner, isAlnum) && !strings.ContainsAny(inner, " \"'`{$<")
	if slices.ContainsFunc(base64Runs(inner), isKeyLine) || isOneWord && !isPlaceholder(strings.ReplaceAll(inner, `\n`, "")) {
		t.mask(start, stop)
	}
	return body + length
}

func isKeyLine(run string) bool { return len(run) >= minKeyLine && !isWordy(run) }

var isArmourHeader = wordSet("Proc-Type DEK-Info Version Comment Charset Hash")

// keyLines masks the lines of base64 that follow i, whatever quotes, escapes or
// line numbers stand between them.
func (t *scan) keyLines(i int) int {
	const maxGap = 80
	start, end := -1, 0
	for gap := i; i < len(t.text) && i-gap < maxGap; {
		run := t.skip(i, unbounded, isBase64)
		word := t.text[i:run]
		switch header := t.skip(i, 12, isName); {
		case t.text[i] == '\\' && oneOf(t.at(i+1), "nrt"):
			i += 2
		case t.at(header) == ':' && isArmourHeader(t.text[i:header]):
			i = t.skip(header, maxValueLen, func(c byte) bool { return isInLine(c) && c != '\\' })
			gap = i
		case len(word) < minKeyLine && !some(word, isLetter):
			i = max(run, i+1)
		case isKeyLine(word), t.isLastKeyLine(i, run):
			if start < 0 {
				start = i
			}
			i, end, gap = run, run, run
		default:
			i = len(t.text)
		}
	}
	return t.mask(max(start, 0), end)
}

// isLastKeyLine reports whether a short run of base64 ends a key, or is where it was cut.
func (t *scan) isLastKeyLine(start, end int) bool {
	run := t.text[start:end]
	irregular := some(run[1:], func(c byte) bool { return !isLower(c) }) && !isWordy(run)
	return strings.HasSuffix(run, "=") && t.endsLine(end) || irregular && len(run) >= 4
}

// keyLinesBefore masks the lines of base64 that end at i, for a key whose start is missing.
func (t *scan) keyLinesBefore(i int) {
	start, end := i, 0
	for lines := 0; ; lines++ {
		// In source code, each line may be a string of its own.
		i = t.skipBack(i, 32, func(c byte) bool { return isSpace(c) || isQuote(c) || c == ',' })
		if t.has(i-2, " +") || t.has(i-2, " .") || t.has(i-2, `"+`) || t.has(i-2, ` \`) {
			i = t.skipBack(i-1, 4, func(c byte) bool { return isBlank(c) || isQuote(c) })
		}
		if t.has(i-2, `\n`) {
			i -= 2
		}
		run := t.skipBack(i, unbounded, isBase64)
		if t.at(run-1) == '\\' && run < i {
			run++
		}
		if isKeyLine(t.text[run:i]) {
			start = run
		} else if lines == 0 && run < i && all(t.text[run:i], isDigit) { // a line's number
			i = run
			continue
		} else if lines > 0 || run == i {
			break
		}
		i, end = run, max(end, i)
	}
	t.mask(start, end)
}

// keyStarts are how a private key starts in base64: RSA, PKCS #8, EC, Ed25519, OpenSSH, and a whole PEM file.
const keyStarts = "ibaakc ibaakb ibadanbgkqhkig9w0baq mhccaqee migkagebb mighageambmg mc4caqawbqydk2v b3blbnnzac1rzxktdje ls0tls1crudjti"

// bareKey masks a private key that has lost both of the lines around it, or is encoded with them.
func (t *scan) bareKey(keyword, end int) int {
	start := keyword
	if t.has(keyword, "iba") {
		start -= len("MIIEow")
	}
	if !t.has(start, "MII") && start < keyword || !t.startsWord(start) || t.skip(end, minKeyLine, isBase64)-end < minKeyLine {
		return end
	}
	if t.has(start, "ls0t") {
		const headingLen = 48
		heading, _ := base64.RawStdEncoding.DecodeString(t.text[start:t.skip(start, headingLen, isAlnum)])
		if !bytes.Contains(heading, []byte("PRIVATE")) {
			return end
		}
		return t.mask(start, t.skip(end, unbounded, isBase64))
	}
	t.suspect = true
	if t.isMasked(start, end) {
		return end
	}
	return max(t.skip(end, unbounded, isBase64), t.keyLines(start))
}

// kubernetesSecret masks the values under data and stringData in a Secret's manifest.
func (t *scan) kubernetesSecret(kind, end int) int {
	const reach = 4 << 10
	if !t.endsLine(end) {
		return end
	}
	t.suspect = true
	from, to := max(0, kind-reach), min(len(t.text), end+reach)
	if i := strings.LastIndex(t.text[from:kind], "\n---"); i >= 0 {
		from += i
	}
	if i := strings.Index(t.text[end:to], "\n---"); i >= 0 {
		to = end + i
	}
	indent, inData := len(t.lineBefore(kind)), false
	line := from
	for ; line < to; line = t.lineEnd(line) + 1 {
		first := t.skipBlanks(line)
		colon := t.skip(first, 128, isDotted)
		if t.endsLine(first) {
			continue
		}
		if first-line <= indent {
			inData = first-line == indent && (t.has(first, "data:") || t.has(first, "stringData:"))
			continue
		}
		if !inData || t.at(colon) != ':' {
			continue
		}
		start, stop := trimSpan(t.text, colon+1, t.lineEnd(colon))
		if value := t.text[start:stop]; strings.Trim(value, "|>-+") == "" {
			line = t.maskBlock(colon, first-line)
		} else if !isPlaceholder(strings.Trim(value, `"'`)) {
			t.mask(start, stop)
		}
	}
	return line
}
