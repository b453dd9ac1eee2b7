package lang

import (
	"fmt"
	"time"
)

const day = 24 * time.Hour

// Date writes "Wed, 1 Jul 2026" or "2026년 7월 1일 (수)".
func (l Language) Date(t time.Time) string {
	if l == Korean {
		return t.Format("2006년 1월 2일 (") + l.ShortWeekday(t.Weekday()) + ")"
	}
	return t.Format("Mon, 2 Jan 2006")
}

// LongDate writes "Wednesday, 1 July 2026" or "2026년 7월 1일 수요일".
func (l Language) LongDate(t time.Time) string {
	if l == Korean {
		return t.Format("2006년 1월 2일 ") + l.Weekday(t.Weekday())
	}
	return t.Format("Monday, 2 January 2006")
}

// Month writes "July 2026" or "2026년 7월".
func (l Language) Month(t time.Time) string {
	return t.Format(l.T("January 2006", "2006년 1월"))
}

// Weekday writes "Wednesday" or "수요일".
func (l Language) Weekday(d time.Weekday) string {
	return l.T(d.String(), Korean.ShortWeekday(d)+"요일")
}

// ShortWeekday writes "Wed" or "수".
func (l Language) ShortWeekday(d time.Weekday) string {
	return l.T(d.String()[:3], [...]string{"일", "월", "화", "수", "목", "금", "토"}[d])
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
