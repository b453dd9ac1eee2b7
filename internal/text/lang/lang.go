// Package lang words what git-diary shows, in English or Korean.
package lang

import (
	"fmt"
	"strconv"
	"strings"
	"time"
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

const day = 24 * time.Hour

// Date writes "Wed, 1 Jul 2026" or "2026년 7월 1일 (수)".
func (l Language) Date(t time.Time) string {
	if l == Korean {
		return t.Format("2006년 1월 2일 (") + koreanWeekday(t) + ")"
	}
	return t.Format("Mon, 2 Jan 2006")
}

// LongDate writes "Wednesday, 1 July 2026" or "2026년 7월 1일 수요일".
func (l Language) LongDate(t time.Time) string {
	if l == Korean {
		return t.Format("2006년 1월 2일 ") + koreanWeekday(t) + "요일"
	}
	return t.Format("Monday, 2 January 2006")
}

// Month writes "July 2026" or "2026년 7월".
func (l Language) Month(t time.Time) string {
	return t.Format(l.T("January 2006", "2006년 1월"))
}

// Weekday writes "Wed" or "수".
func (l Language) Weekday(t time.Time) string { return l.T(t.Format("Mon"), koreanWeekday(t)) }

func koreanWeekday(t time.Time) string {
	return [...]string{"일", "월", "화", "수", "목", "금", "토"}[t.Weekday()]
}

// Duration writes the two largest units of d: "2m 47s", "26h 5m" or "2분 47초".
// It has no days, since a day of work is not 24 hours.
func (l Language) Duration(d time.Duration) string {
	d = d.Round(time.Second)
	sign := ""
	if d < 0 {
		sign, d = "-", d.Abs()
	}
	hours, minutes, seconds := l.T("h", "시간"), l.T("m", "분"), l.T("s", "초")
	switch {
	case d < time.Minute:
		return sign + l.Number(int64(d/time.Second)) + seconds
	case d < time.Hour:
		return sign + l.sixtieths(int64(d/time.Second), minutes, seconds)
	}
	return sign + l.sixtieths(int64(d.Round(time.Minute)/time.Minute), hours, minutes)
}

func (l Language) sixtieths(n int64, large, small string) string {
	if n%60 == 0 {
		return l.Number(n/60) + large
	}
	return fmt.Sprintf("%s%s %d%s", l.Number(n/60), large, n%60, small)
}

// Ago writes how long ago something was: "3 hours ago" or "3시간 전".
func (l Language) Ago(d time.Duration) string {
	switch {
	case d < time.Minute:
		return l.T("just now", "방금")
	case d < time.Hour:
		return l.Count(int(d/time.Minute), "minute ago", "minutes ago", "%s분 전")
	case d < day:
		return l.Count(int(d/time.Hour), "hour ago", "hours ago", "%s시간 전")
	}
	return l.Count(int(d/day), "day ago", "days ago", "%s일 전")
}
