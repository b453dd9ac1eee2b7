// Package when reads time as people write it: the dates in a question, such as "last Tuesday", durations and zones.
package when

import (
	"slices"
	"time"
)

// Period is a run of local days. To is exclusive, and an open end is the zero time.
type Period struct{ From, To time.Time }

// Mention is a date in a text.
type Mention struct {
	Start, End int      // in bytes, without a leading "in" or "on"
	Periods    []Period // what it may mean, likeliest first
}

// Find returns the dates that a text names in English or Korean, in order.
// Weeks start on Monday, and seasons are the northern ones.
func Find(text string, now time.Time) []Mention {
	p := parser{words: split(text), today: date(now.Local().Date()), rangeEnd: -1}
	var found []Mention
	for i := 0; i < len(p.words); {
		periods, next := p.mention(i)
		if len(periods) > 0 {
			for j, period := range periods {
				periods[j] = Period{local(period.From), local(period.To)}
			}
			found = append(found, Mention{p.words[i].start, p.words[next-1].end, periods})
		}
		i = max(next, i+1)
		for len(periods) > 0 && p.at(i).end == p.at(i-1).end { // the rest of a Korean word
			i++
		}
	}
	return found
}

// Day returns the first moment of a local day. As in [time.Date], the month and
// day may be out of range.
func Day(year int, month time.Month, day int) time.Time {
	noon := time.Date(year, month, day, 12, 0, 0, 0, time.Local)
	start := time.Date(year, month, day, 0, 0, 0, 0, time.Local)
	// Where the clocks change at midnight, 00:00 is skipped or comes twice.
	began, ends := start.ZoneBounds()
	if start.Day() != noon.Day() {
		return ends
	}
	if before := began.Add(-time.Second); !began.IsZero() && before.YearDay() == noon.YearDay() && before.Year() == noon.Year() {
		hour, minute, second := before.Clock()
		return before.Add(-time.Duration(hour*3600+minute*60+second) * time.Second)
	}
	return start
}

// date is a day of the calendar. The parser counts in UTC, where every day is as long as the next.
func date(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func local(day time.Time) time.Time {
	if day.IsZero() {
		return day
	}
	return Day(day.Date())
}

func days(from time.Time, n int) Period { return Period{from, from.AddDate(0, 0, n)} }

func months(year int, first time.Month, n int) Period {
	return Period{date(year, first, 1), date(year, first+time.Month(n), 1)}
}

// A parser's methods read from the word at i. They return what it may mean and
// the word that follows, or no periods.
type parser struct {
	words    []word
	today    time.Time
	rangeEnd int // the word at which a range's second date is due
}

func (p parser) at(i int) word {
	if i < 0 || i >= len(p.words) {
		return word{}
	}
	return p.words[i]
}

func (p parser) is(i int, texts ...string) bool { return slices.Contains(texts, p.at(i).text) }

// skip passes the word at i if it is one of these.
func (p parser) skip(i int, texts ...string) int {
	if p.is(i, texts...) {
		return i + 1
	}
	return i
}

func (p parser) mention(i int) ([]Period, int) {
	switch bound := p.at(i).text; bound {
	case "between", "from":
		first, next := p.span(i + 1)
		joined := p.is(next, "to", "until", "till", "through") || bound == "between" && p.is(next, "and")
		if len(first) == 0 || !joined {
			return nil, i
		}
		p.rangeEnd = next + 1
		last, end := p.span(next + 1)
		if len(last) == 0 {
			return nil, i
		}
		return between(first, last), end
	case "before", "after", "since", "until", "till":
		periods, next := p.span(i + 1)
		return open(bound, periods), next
	}
	periods, next := p.span(i)
	bound := koreanBound(p.at(next).text)
	if len(periods) == 0 || bound == "" {
		return periods, next
	}
	last, end := p.span(next + 1)
	if bound == "since" && len(last) > 0 && p.is(end, "까지") {
		return between(periods, last), end + 1
	}
	return open(bound, periods), next + 1
}

func open(bound string, periods []Period) []Period {
	for i, period := range periods {
		switch bound {
		case "before":
			periods[i] = Period{To: period.From}
		case "after":
			periods[i] = Period{From: period.To}
		case "since":
			periods[i] = Period{From: period.From}
		default:
			periods[i] = Period{To: period.To}
		}
	}
	return periods
}

// between joins each reading of the more definite end to the nearest of the other. Both have the newest first.
func between(first, last []Period) []Period {
	var joined []Period
	if len(last) < len(first) {
		for _, end := range last {
			i := slices.IndexFunc(first, func(start Period) bool { return start.From.Before(end.To) })
			if i >= 0 {
				joined = append(joined, Period{first[i].From, end.To})
			}
		}
	} else {
		for _, start := range first {
			for _, end := range slices.Backward(last) {
				if start.From.Before(end.To) {
					joined = append(joined, Period{start.From, end.To})
					break
				}
			}
		}
	}
	if len(joined) == 0 { // the later day was named first
		return []Period{{last[0].From, first[0].To}}
	}
	return joined
}

// span reads a period, or a part of one such as "the end of March".
func (p parser) span(i int) ([]Period, int) {
	i = p.skip(i, "the")
	part, next := p.part(i)
	if part != nil {
		periods, end := p.whole(p.skip(next, "the"))
		for j, period := range periods {
			periods[j] = part(period)
		}
		periods = slices.DeleteFunc(periods, func(period Period) bool { return period.From.After(p.today) })
		if len(periods) > 0 {
			return periods, end
		}
	}
	return p.whole(i)
}

func (p parser) whole(i int) ([]Period, int) {
	periods, next := p.calendar(i)
	if next > i {
		return periods, next
	}
	return p.relative(i)
}

// part reads words such as "early" or "last week of", and returns how they narrow a period.
func (p parser) part(i int) (func(Period) Period, int) {
	if p.is(i+1, "week", "weekend") && p.is(i+2, "of", "in") {
		n := slices.Index([]string{"last", "first", "second", "third", "fourth"}, p.at(i).text)
		if n < 0 {
			return nil, i
		}
		return func(whole Period) Period {
			week := days(whole.From.AddDate(0, 0, 7*(n-1)), 7)
			if n == 0 {
				week = days(whole.To.AddDate(0, 0, -7), 7)
			}
			if p.is(i+1, "weekend") {
				return days(week.From.AddDate(0, 0, int(time.Saturday-week.From.Weekday())), 2)
			}
			return week
		}, i + 3
	}
	third := 0
	switch p.at(i).text {
	case "early", "start", "beginning":
	case "mid", "middle":
		third = 1
	case "late", "end":
		third = 2
	default:
		return nil, i
	}
	if !p.is(i, "early", "mid", "late") && !p.is(i+1, "of") {
		return nil, i
	}
	return func(whole Period) Period {
		length := int(whole.To.Sub(whole.From) / (24 * time.Hour))
		from := length * third / 3
		return days(whole.From.AddDate(0, 0, from), max(1, length*(third+1)/3-from))
	}, p.skip(i+1, "of", "in")
}
