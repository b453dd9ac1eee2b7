package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// lazily compiles a pattern at its first use, which the hook's start-up never is.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// number reads digits that a pattern has matched. None, or too many, are 0.
func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// unspan returns the text of a code span, or else the text itself.
func unspan(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > 1 && text[0] == '`' && text[len(text)-1] == '`' {
		return text[1 : len(text)-1]
	}
	return text
}

// known returns "" for the word that the old tools write in place of a value.
func known(value string) string {
	if value == "unknown" || value == "?" {
		return ""
	}
	return value
}

// The year must come first: 01/02/2026 has two readings.
const (
	dateSyntax  = `(\d{4})(?:[-/._]|년) ?(\d\d?)(?:[-/._]|월) ?(\d\d?)일?`
	clockSyntax = `(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([AaPp])[Mm])?`
)

var timePattern = lazily(`^` + dateSyntax + `(?:[Tt, ]+` + clockSyntax + `)? ?([Zz]|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)

// parseTime reads a date with or without a time of day. Without an offset it is in zone.
func parseTime(text string, zone *time.Location) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, err = parseSpelledTime(strings.Join(strings.Fields(text), " "), zone)
	}
	if err != nil || t.Unix() < 0 || t.Year() > 9000 {
		return time.Time{}, fmt.Errorf("%.40q is not a time such as 2026-09-14 09:00:00", text)
	}
	return t, nil
}

func parseSpelledTime(text string, zone *time.Location) (time.Time, error) {
	part := timePattern().FindStringSubmatch(text)
	if part == nil {
		return time.Time{}, strconv.ErrSyntax
	}
	hour := number(part[4])
	if half := strings.ToLower(part[8]); half != "" && hour <= 12 {
		hour = hour%12 + map[string]int{"p": 12}[half]
	}
	plain := fmt.Sprintf("%s-%02d-%02d %02d:%02d:%02d.%s0", part[1], number(part[2]), number(part[3]), hour, number(part[5]), number(part[6]), part[7])
	switch offset := strings.ReplaceAll(part[9], ":", ""); {
	case offset == "":
		return time.ParseInLocation(time.DateTime, plain, zone)
	case offset[0] == '+' || offset[0] == '-':
		return time.Parse(time.DateTime+"-0700", plain+(offset + "00")[:5])
	}
	return time.Parse(time.DateTime, plain)
}

// parsePeriod reads "2026-09-14, 23:40 to 00:25".
func parsePeriod(text string, zone *time.Location) (start, end time.Time, err error) {
	part := periodPattern().FindStringSubmatch(text)
	if part == nil {
		start, err = parseTime(text, zone)
		return start, start, err
	}
	if start, err = parseTime(part[1]+" "+part[2], zone); err != nil {
		return start, end, err
	}
	end, err = parseTime(part[1]+" "+cmp.Or(part[len(part)-1], part[2]), zone)
	if end.Before(start) {
		end = end.AddDate(0, 0, 1)
	}
	return start, end, err
}
