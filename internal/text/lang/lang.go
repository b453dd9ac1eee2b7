// Package lang words what git-diary shows, in English or Korean.
package lang

import (
	"fmt"
	"strconv"
	"strings"
)

// Language is a display language. The zero value reads as English.
type Language string

// The display languages.
const (
	English Language = "en"
	Korean  Language = "ko"
)

// Parse reads a language's code or name, or a locale such as "ko_KR.UTF-8".
// No name at all is English.
func Parse(name string) (Language, error) {
	code := strings.ToLower(strings.TrimSpace(name))
	if end := strings.IndexAny(code, "_-."); end > 0 {
		code = code[:end]
	}
	switch code {
	case "", "en", "english", "영어":
		return English, nil
	case "ko", "korean", "한국어":
		return Korean, nil
	}
	return "", fmt.Errorf("unknown language %q: use en or ko", name)
}

// T picks the text for the language.
func (l Language) T(en, ko string) string {
	if l == Korean {
		return ko
	}
	return en
}

// Number writes n with thousands separators, which both languages share.
func (l Language) Number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	var b strings.Builder
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%3 == 0 && digits[i-1] != '-' {
			b.WriteByte(',')
		}
		b.WriteByte(digits[i])
	}
	return b.String()
}

// Count writes a number of things. Korean puts the number between a noun and
// its counter, so ko marks the place with "%s":
//
//	l.Count(1200, "file", "files", "파일 %s개") // "1,200 files" or "파일 1,200개"
func (l Language) Count(n int, one, many, ko string) string {
	number := l.Number(int64(n))
	switch {
	case l == Korean:
		return strings.Replace(ko, "%s", number, 1)
	case n == 1:
		return number + " " + one
	}
	return number + " " + many
}
