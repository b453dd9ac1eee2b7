package repo

import (
	"fmt"
	"strings"
	"time"
)

// Git's dates end at the second. A trailer holds the rest, so that entries of
// one second can be put in order across logs.
const nanosKey = "Diary-Nanos: "

func nanosTrailer(began, recorded time.Time) string {
	return fmt.Sprintf("%s%d %d\n", nanosKey, began.Nanosecond(), recorded.Nanosecond())
}

// Moments returns the dates of a log's commit, with the fractions of their seconds where it has them.
func (c *Commit) Moments() (began, recorded time.Time) {
	_, value, _ := strings.Cut(c.Message, "\n"+nanosKey)
	var first, second time.Duration
	_, err := fmt.Sscan(value, &first, &second)
	if err != nil || min(first, second) < 0 || max(first, second) >= time.Second {
		return c.Authored, c.Committed
	}
	return c.Authored.Add(first), c.Committed.Add(second)
}
