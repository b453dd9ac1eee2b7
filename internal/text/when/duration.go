package when

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a length of time as people type it: 45m, 1h30m, 1h30, 1.5h, 1:30, 90min or 2 hours.
// The result is never negative. A number needs its unit, unless it is 0.
func ParseDuration(text string) (time.Duration, error) {
	typed := strings.ToLower(strings.TrimSpace(text))
	if typed == "0" {
		return 0, nil
	}
	if clock := regexp.MustCompile(`^(\d+):([0-5]\d)(?::([0-5]\d))?$`).FindStringSubmatch(typed); clock != nil {
		typed = clock[1] + "h" + clock[2] + "m" + cmp.Or(clock[3], "0") + "s"
	}
	if regexp.MustCompile(`^\d+ ?h ?[0-5]?\d$`).MatchString(typed) {
		typed += "m"
	}
	total, ok := sumOfParts(typed)
	if !ok {
		return 0, fmt.Errorf("%q is not a length of time: use a number with its unit, as in 45m, 1h30m or 1.5h", text)
	}
	return total, nil
}

// sumOfParts adds up numbers with units, which must get smaller.
func sumOfParts(text string) (time.Duration, bool) {
	// A comma before three digits may as well part thousands.
	part := regexp.MustCompile(`^(\d*\.\d+|\d+,\d\d?|\d+)\s*(\pL+)\.?(?:,?\s+(?:and\s+)?)?`)
	total, previous := 0.0, time.Duration(math.MaxInt64)
	for {
		found := part.FindStringSubmatch(text)
		if found == nil {
			return 0, false
		}
		number, err := strconv.ParseFloat(strings.Replace(found[1], ",", ".", 1), 64)
		unit := durationUnit(found[2])
		total += number * float64(unit)
		if err != nil || unit == 0 || unit >= previous || total >= math.MaxInt64 {
			return 0, false
		}
		if text, previous = text[len(found[0]):], unit; text == "" {
			return time.Duration(math.Round(total)), true
		}
	}
}

func durationUnit(word string) time.Duration {
	switch word {
	case "h", "hr", "hrs", "hour", "hours", "시간":
		return time.Hour
	case "m", "min", "mins", "minute", "minutes", "분":
		return time.Minute
	case "s", "sec", "secs", "second", "seconds", "초":
		return time.Second
	}
	return 0
}
