package when

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Moment is a time that the user has named.
type Moment struct {
	time.Time
	DayOnly bool // it is the start of a day for which no hour was given
}

// ParseMoment reads a local time such as 14:00, 2pm, "yesterday 14:00" or "2026-07-01 14:00", a day alone, or RFC 3339.
func ParseMoment(text string, now time.Time) (Moment, error) {
	typed := strings.ToLower(strings.Join(strings.Fields(text), " "))
	if typed == "now" {
		return Moment{Time: now}, nil
	}
	stamp := strings.ToUpper(strings.ReplaceAll(strings.Replace(typed, " ", "t", 1), " ", ""))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, stamp, time.Local); err == nil {
			return Moment{Time: at.Local()}, nil
		}
	}
	rest, clock, hasClock := cutClock(typed)
	day, isDay := namedDay(rest, now)
	switch {
	case typed == "" || !isDay:
		return Moment{}, fmt.Errorf("%q is not a time: use one such as 14:00, 2pm, 'yesterday 14:00' or '%s 14:00'", text, now.Format(time.DateOnly))
	case !hasClock:
		return Moment{Time: Day(day.Date()), DayOnly: true}, nil
	}
	return Moment{Time: time.Date(day.Year(), day.Month(), day.Day(), 0, 0, int(clock.Seconds()), 0, time.Local)}, nil
}

// cutClock takes the time of day out of a text. A number alone is none, since it may be a day.
func cutClock(text string) (rest string, clock time.Duration, found bool) {
	pattern := regexp.MustCompile(`(?:^|,? )(?:at )?(\d\d?)(?::([0-5]\d)(?::([0-5]\d))? ?(?:([ap])\.?m\.?)?| ?([ap])\.?m\.?)(?: |$)`)
	text = regexp.MustCompile(`\bnoon\b`).ReplaceAllString(text, "12:00")
	part := pattern.FindStringSubmatch(text)
	if part == nil {
		return text, 0, false
	}
	number := func(i int) time.Duration {
		n, _ := strconv.Atoi(part[i]) // 0 if it is left out
		return time.Duration(n)
	}
	hour, half := number(1), part[4]+part[5]
	switch {
	case hour > 23, half != "" && (hour < 1 || hour > 12):
		return text, 0, false
	case half == "a":
		hour %= 12
	case half == "p":
		hour = hour%12 + 12
	}
	return strings.TrimSpace(strings.Replace(text, part[0], " ", 1)), hour*time.Hour + number(2)*time.Minute + number(3)*time.Second, true
}

// namedDay returns a time on the one day that all of a text names; for "" it is today.
func namedDay(text string, now time.Time) (time.Time, bool) {
	if text == "" {
		return now.Local(), true
	}
	if day, err := time.Parse("2006-1-2", text); err == nil {
		return day, true
	}
	// In figures, day and month may stand either way round.
	found := Find(text, now)
	if strings.ContainsAny(text, "/.-") || len(found) != 1 || found[0].Start != 0 || found[0].End != len(text) {
		return time.Time{}, false
	}
	period := found[0].Periods[0]
	year, month, day := period.From.Date()
	return period.From, period.To.Equal(Day(year, month, day+1))
}
