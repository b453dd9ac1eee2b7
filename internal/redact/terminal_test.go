package redact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

var terminalCodes = []string{
	"\x1b[0m", "\x1b[01;31m\x1b[K", "\x1b[38:2::1:2:3m", "\x1b(B\x1b[m", "\x1b[?25l", "\x1b[2K", "\x1b7", "\u009b1m",
	"\x1b]8;;https://example.com\x1b\\", "\x1b]0;title\a", `\x1b[32m`, `\x1B[32m`, `\033[1;32m`, `\e[0m`, `\u001b[39m`,
	`\\u001b[39m`, `\u{1b}[0m`, `\e]8;;\a`, `\033]0;title\007`, `\u001b]8;;\u001b\\`, "^[[0m", "^[(B", "␛[1m", "ESC[1m", "[32m", "[m[K",
}

func TestACodeAnywhereHidesNoSecret(t *testing.T) {
	r := newRedactor(t, Rules{})
	for _, shape := range tokenShapes {
		text, want := fill(seeded(), shape)
		for _, code := range terminalCodes {
			for i := range len(text) {
				got, _ := r.Text(text[:i] + code + text[i:])
				if !assert.Equal(t, want, strings.Replace(got, code, "", 1), "%q at %d of %q", code, i, text) {
					break
				}
			}
		}
	}
}

var colouredShapes = []string{
	"\x1b[1mAPI_SEC¦RET\x1b[0m=\x1b[32m«hunter2»\x1b[0m and stops",
	"\x1b[34;1m\"pass¦word\"\x1b[0m\x1b[1m:\x1b[0m \x1b[32m\"«swordfish»\"\x1b[0m",
	"\x1b[01;31m\x1b[K«gh¦p_\x1b[m\x1b[K‹a36›»",
	"found\x1b[32m«gh¦p_‹a9›\x1b[1m‹a27›»",
	"«gh¦p_‹a9›\x1b[1C‹a27›»",
	"pass¦word\x1b[12G«hunter2»",
	"\x1b]8;;https://example.com/?token=«‹a20›»\x1b\\open\x1b]8;;\x1b\\",
	"\x1b]0;cut short\nDB_PASS¦WORD=«hunter2»\a",
	`echo -e "\033[1mPassword: \033[0m"`,
	`API_KEY=\e[32m$API_KEY\e[0m`,
	"password = \x1b[36mgetpass\x1b[0m()",
	"max_\x1b[31mtoken\x1b[0m=500",
	"commit \x1b[33m‹h40›\x1b[m",
}

func TestCodesAroundASecretStay(t *testing.T) {
	checkShapes(t, colouredShapes, "…", "first line\n…\nlast line")
}

func TestTheUsersRulesSeeThroughCodes(t *testing.T) {
	rules := everyKindOfRule()
	rules.Scrubbed = []Fingerprint{NewFingerprint("open sesame"), NewFingerprint("red\x1b[0m one")}
	rules.SkipOnWord = true
	for _, code := range terminalCodes {
		checkTexts(t, rules, map[string]string{
			"see ACME" + code + "-12 now":           "see **** now",
			"cat va" + code + "ult/a.txt":           "cat [MASKED]",
			"cat " + code + "a.pem" + code + " now": "cat " + code + "[MASKED]" + code + " now",
			"Hi. The fal" + code + "con. Bye.":      "Hi. [REDACTED] Bye.",
			"say open " + code + "sesame":           "say ****",
		})
		e := entry.Entry{Branch: "x/fal" + code + "con", Fields: map[string]any{"pass" + code + "word": "swordfish"}}
		assert.False(t, newRedactor(t, rules).Entry(&e), "%q", code)
		assert.Equal(t, redactedText, e.Branch)
		assert.Equal(t, Mask, e.Fields["pass"+code+"word"])
	}
	checkTexts(t, rules, map[string]string{"a red\x1b[0m one": "a ****"})
}
