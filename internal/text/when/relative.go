package when

import (
	"slices"
	"strings"
	"time"
)

// relative reads a date that is counted from today.
func (p parser) relative(i int) ([]Period, int) {
	day := func(back int) Period { return days(p.today.AddDate(0, 0, -back), 1) }
	switch {
	case p.is(i, "today", "tonight"):
		return []Period{day(0)}, i + 1
	case p.is(i, "this") && p.is(i+1, "morning", "afternoon", "evening"):
		return []Period{day(0)}, i + 2
	case p.is(i, "yesterday"):
		return []Period{day(1)}, p.skip(i+1, "morning", "afternoon", "evening")
	case p.is(i, "last") && p.is(i+1, "night"):
		return []Period{day(1), day(0)}, i + 2
	case p.is(i, "day") && p.is(i+1, "before") && p.is(i+2, "yesterday"):
		return []Period{day(2)}, i + 3
	}
	if earlier, ok := p.unit(i, 2); ok && p.is(i+1, "before") && p.is(i+2, "last") {
		if named, _ := p.whole(i + 2); len(named) == 0 { // else it is "before last Friday"
			return []Period{earlier}, i + 3
		}
	}
	if periods, next := p.weekday(i); len(periods) > 0 {
		return periods, next
	}
	if p.is(i, "this", "last", "past", "previous") {
		return p.latest(i)
	}
	return p.ago(i)
}

// unit returns the day, week, weekend, month, quarter or year that lies some way back from the present one.
func (p parser) unit(i, back int) (Period, bool) {
	year, month, _ := p.today.Date()
	monday := p.today.AddDate(0, 0, -(int(p.today.Weekday())+6)%7-7*back)
	switch strings.TrimSuffix(p.at(i).text, "s") {
	case "day":
		return days(p.today.AddDate(0, 0, -back), 1), true
	case "week":
		return days(monday, 7), true
	case "weekend":
		return days(monday.AddDate(0, 0, 5), 2), true
	case "month":
		return months(year, month-time.Month(back), 1), true
	case "quarter":
		return months(year, month-(month-1)%3-time.Month(3*back), 3), true
	case "year":
		return months(year-back, time.January, 12), true
	}
	return Period{}, false
}

// before returns the day that lies n of the units at i before today.
func (p parser) before(i, n int) time.Time {
	present, _ := p.unit(i, 0)
	then, _ := p.unit(i, n)
	day := then.From.Add(p.today.Sub(present.From))
	if day.Before(then.To) {
		return day
	}
	return then.To.AddDate(0, 0, -1) // a shorter month
}

// latest reads "this week", "last month" and "the last 10 days".
func (p parser) latest(i int) ([]Period, int) {
	_, most, at := p.count(i + 1)
	if p.is(at, "hours") && at > i+1 || p.is(at, "hour") {
		back := (max(1, most) + 23) / 24
		return []Period{days(p.today.AddDate(0, 0, -back), back+1)}, at + 1
	}
	present, ok := p.unit(at, 0)
	if !ok || at == i+1 && p.is(at, "day", "days") {
		return nil, i
	}
	previous, _ := p.unit(at, 1)
	rolling := Period{p.before(at, max(1, most)), p.today.AddDate(0, 0, 1)}
	switch {
	case p.is(i, "this") && !present.From.After(p.today):
		return []Period{present}, at + 1
	case p.is(at, "weekend"):
		return []Period{previous}, at + 1
	case at > i+1 || p.is(i, "past"):
		return []Period{rolling}, at + 1
	case p.is(i-1, "the") && p.is(i, "last"):
		return []Period{rolling, previous}, at + 1
	}
	return []Period{previous, rolling}, at + 1
}

// ago reads "3 days ago". People count roughly, so a wider period follows.
func (p parser) ago(i int) ([]Period, int) {
	least, most, at := p.count(i)
	if at == i || !p.is(at+1, "ago", "back", "전") {
		return nil, i
	}
	if p.is(at, "hour", "hours", "minute", "minutes") {
		if p.is(at, "minute", "minutes") {
			most /= 60
		}
		return []Period{days(p.today.AddDate(0, 0, -most/24), 1), days(p.today.AddDate(0, 0, -most/24-1), 1)}, at + 2
	}
	oldest, ok := p.unit(at, most)
	if !ok {
		return nil, i
	}
	newest, _ := p.unit(at, least)
	older, _ := p.unit(at, most+1)
	newer, _ := p.unit(at, max(0, least-1))
	return []Period{{oldest.From, newest.To}, {older.From, newer.To}}, at + 2
}

// count reads "3", "two" or "a couple of".
func (p parser) count(i int) (least, most, next int) {
	at := p.skip(i, "a", "an")
	switch {
	case p.is(at, "couple"):
		return 2, 3, p.skip(at+1, "of")
	case p.is(at, "few", "several"):
		return 2, 5, at + 1
	case at > i:
		return 1, 1, at
	}
	names := []string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"}
	n := max(number(p.at(i).text), slices.Index(names, p.at(i).text)+1)
	if n <= 0 || n > 999 {
		return 0, 0, i
	}
	return n, n, i + 1
}

// weekday reads "Tuesday", "last Tuesday", "Tuesday last week" and "last week Tuesday".
func (p parser) weekday(i int) ([]Period, int) {
	at := p.skip(i, "last", "this")
	week := -1
	if at > i && p.is(at, "week") {
		week, at = i, p.skip(at+1, "on")
	}
	names := []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
	text := p.at(at).text
	n := slices.IndexFunc(names, func(name string) bool {
		return text == name || len(text) >= 3 && strings.HasPrefix(name, text) && p.is(at-1, "on", "last", "since") && text != "sun"
	})
	if n < 0 {
		return nil, i
	}
	next := p.skip(at+1, "morning", "afternoon", "evening", "night")
	if dated, end := p.calendar(next); end > next && (len(dated) == 0 || dated[0] == days(dated[0].From, 1)) {
		return nil, i // "Tuesday, 8 May": the date says more
	}
	if after := p.skip(next, "of"); p.is(after, "last", "this") && p.is(after+1, "week") {
		week, next = after, after+2
	}
	back := (int(p.today.Weekday()) + 6 - n) % 7
	switch {
	case week >= 0:
		whole, _ := p.unit(week+1, slices.Index([]string{"this", "last"}, p.at(week).text))
		return []Period{days(whole.From.AddDate(0, 0, n), 1)}, next
	case back == 0 && p.is(i, "last"):
		back = 7
	}
	return []Period{days(p.today.AddDate(0, 0, -back), 1), days(p.today.AddDate(0, 0, -back-7), 1)}, next
}
