package when

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	yearsBack = 20 // how far a date without a year may lie back
	firstYear = 1970
)

// yearly is a day, month or season that comes every year.
type yearly struct {
	month       time.Month
	day, months int  // one of them is zero
	doubtful    bool // the words have another meaning too
}

// calendar reads a date that is named by the calendar. It passes over a log's timestamp, with no periods.
func (p parser) calendar(i int) ([]Period, int) {
	if period, ok := numeric(p.at(i).text); ok {
		return p.unlessTimestamp([]Period{period}, i+1)
	}
	year, start := 0, i
	if p.at(i).korean { // where the year comes first
		year, start = p.year(i)
	}
	last := year == 0 && p.is(i, "last")
	if year == 0 {
		start = p.skip(i, "last", "this")
	}
	named, next := p.yearly(start)
	if next == start {
		return p.wholeYear(i)
	}
	if given, end := p.year(p.skip(next, "of", "in")); year == 0 && given != 0 {
		year, next = given, end
	}
	if year == 0 && named.doubtful && !p.meantAsDate(start, next) {
		return nil, i
	}
	var periods []Period
	for _, period := range named.in(year, p.today.Year()) {
		if year != 0 || !period.From.After(p.today) && (!last || !period.To.After(p.today)) {
			periods = append(periods, period)
		}
	}
	if year == 0 && start > i {
		periods = periods[:min(1, len(periods))]
	}
	return p.unlessTimestamp(periods[:min(yearsBack, len(periods))], next)
}

// in returns its periods in one year, or without one in each of the latest.
func (y yearly) in(year, thisYear int) []Period {
	oldest := year
	if year == 0 {
		year, oldest = thisYear, thisYear-yearsBack
	} else if y.month == time.December && y.months > 1 {
		oldest-- // either winter that the year has a part of
	}
	var periods []Period
	for ; year >= oldest; year-- {
		if y.day == 0 {
			periods = append(periods, months(year, y.month, y.months))
		} else if day := date(year, y.month, y.day); day.Day() == y.day {
			periods = append(periods, days(day, 1))
		}
	}
	return periods
}

func (p parser) unlessTimestamp(periods []Period, next int) ([]Period, int) {
	hour, rest, _ := strings.Cut(p.at(next).text, ":")
	if number(hour) >= 0 && len(rest) >= 2 && number(rest[:2]) >= 0 {
		return nil, next + 1
	}
	return periods, next
}

func numeric(text string) (Period, bool) {
	if len(text) < len("2006-01") || number(text[:4]) < firstYear {
		return Period{}, false
	}
	for _, layout := range []string{"2006-1-2", "2006/1/2"} {
		if day, err := time.Parse(layout, text); err == nil {
			return days(day, 1), true
		}
	}
	first, err := time.Parse("2006-01", text)
	return months(first.Year(), first.Month(), 1), err == nil
}

func (p parser) yearly(i int) (yearly, int) {
	text := p.at(i).text
	if season := slices.Index([]string{"spring", "summer", "autumn", "winter"}, strings.Replace(text, "fall", "autumn", 1)); season >= 0 {
		return yearly{month: time.Month(3 + 3*season), months: 3, doubtful: true}, i + 1
	}
	if quarter := slices.Index([]string{"q1", "q2", "q3", "q4"}, text); quarter >= 0 {
		return yearly{month: time.Month(1 + 3*quarter), months: 3, doubtful: true}, i + 1
	}
	if day, _ := dayOfMonth(text); day > 0 {
		at := p.skip(i+1, "of")
		month, doubtful := monthNamed(p.at(at).text)
		if month == 0 || p.at(at).korean {
			return yearly{}, i
		}
		return yearly{month: month, day: day, doubtful: doubtful && at == i+1}, at + 1
	}
	month, doubtful := monthNamed(text)
	if month == 0 {
		return yearly{}, i
	}
	at := p.skip(i+1, "the")
	if day, ordinal := dayOfMonth(p.at(at).text); day > 0 && (ordinal || at == i+1 && !p.counts(at)) {
		return yearly{month: month, day: day, doubtful: doubtful && !ordinal}, p.skip(at+1, "day")
	}
	return yearly{month: month, months: 1, doubtful: doubtful}, i + 1
}

// meantAsDate judges a word such as "may" or "fall" by its neighbours.
func (p parser) meantAsDate(i, next int) bool {
	first := p.at(i)
	switch {
	case first.korean:
		return true
	case p.is(next, "be", "not", "have", "back", "through", "boot") && !p.is(i-1, "from"):
		return false
	case first.text == "spring" && first.capital: // the framework
		return p.is(i-1, "last")
	case p.is(i-1, "this"):
		return first.text != "may" || first.capital
	case p.is(i-1, "last") || p.introduced(i):
		return true
	case p.is(i-1, "on"):
		return next > i+1
	case p.is(i-1, "the"):
		if p.introduced(i-1) && p.is(i, "spring", "summer", "autumn", "fall", "winter") {
			return true
		}
	}
	// A capital inside a sentence makes a month of it, but not in A Title Like This.
	for j := i; j < next; j++ {
		month, _ := monthNamed(p.at(j).text)
		if month != 0 && p.at(j).capital && !p.at(next).capital {
			return next > i+1 || p.is(j, "may", "march") && !p.at(j).opens
		}
	}
	return false
}

// introduced reports whether the words before i call for a date.
func (p parser) introduced(i int) bool {
	switch p.at(i - 1).text {
	case "in", "during", "since", "before", "after", "until", "till", "between", "from", "around", "early", "mid", "late":
		return true
	case "of":
		return p.is(i-2, "start", "beginning", "middle", "end", "week", "weekend", "month", "as")
	}
	return i == p.rangeEnd
}

// year reads "2023" or "last year". It returns zero for none.
func (p parser) year(i int) (int, int) {
	if p.is(i+1, "year") && p.is(i, "last", "this") {
		return p.today.Year() - slices.Index([]string{"this", "last"}, p.at(i).text), i + 2
	}
	year := number(p.at(i).text)
	switch {
	case year < firstYear || year > p.today.Year()+1:
		return 0, i
	case p.at(i).korean && p.is(i+1, "year"):
		return year, i + 2
	}
	return year, i + 1
}

func (p parser) wholeYear(i int) ([]Period, int) {
	year, next := p.year(i)
	named := next > i+1 || p.introduced(i) && !p.counts(i)
	if year == 0 || !named || p.is(i, "last", "this") {
		return nil, i
	}
	return []Period{months(year, time.January, 12)}, next
}

// counts reports whether the number at i is of things, as in "after 2000 requests".
func (p parser) counts(i int) bool {
	next := p.at(i + 1)
	plural := strings.HasSuffix(next.text, "s") && !p.is(i+1, "was", "is", "as", "has", "does", "this", "his", "its")
	return !next.opens && !next.capital && (plural || p.is(i+1, "kb", "mb", "gb", "px", "sec", "min"))
}

func monthNamed(text string) (month time.Month, doubtful bool) {
	names := []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	for i, name := range names {
		if text == name || text == name[:3] || text == "sept" && name == "september" {
			return time.Month(i + 1), text != name || name == "may" || name == "march"
		}
	}
	return 0, false
}

func dayOfMonth(text string) (day int, ordinal bool) {
	for _, ending := range []string{"st", "nd", "rd", "th"} {
		if bare, ok := strings.CutSuffix(text, ending); ok {
			text, ordinal = bare, true
			break
		}
	}
	if day = number(text); day > 31 {
		return 0, false
	}
	return day, ordinal
}

// number reads up to four digits, or returns -1.
func number(text string) int {
	if text == "" || len(text) > 4 || strings.TrimLeft(text, digits) != "" {
		return -1
	}
	n, _ := strconv.Atoi(text)
	return n
}
