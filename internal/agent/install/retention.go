package install

import (
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

const (
	day              = 24 * time.Hour
	defaultRetention = 30 * day // in Claude Code and Gemini CLI alike
)

// Retention is how long an agent keeps a transcript, or 0 if for ever.
func (i Installer) Retention(agent string) time.Duration {
	c, err := i.client(agent)
	if err != nil || agent == "codex" {
		return 0
	}
	doc, err := c.settings.read()
	if err != nil {
		return defaultRetention
	}
	if agent == "gemini" {
		return geminiRetention(doc.Root().Member("general", "sessionRetention"))
	}
	if days := doc.Root().Member("cleanupPeriodDays"); days.Type == gjson.Number {
		return times(days.Num, day)
	}
	return defaultRetention
}

func geminiRetention(setting jsonedit.Value) time.Duration {
	if setting.Member("enabled").Type == gjson.False {
		return 0
	}
	age := setting.Member("maxAge").Str
	if age == "" {
		return defaultRetention
	}
	unit := map[byte]time.Duration{'h': time.Hour, 'd': day, 'w': 7 * day, 'm': 30 * day}[age[len(age)-1]]
	count, err := strconv.ParseUint(age[:len(age)-1], 10, 64)
	if err != nil || unit == 0 || count == 0 {
		return 0 // Gemini CLI deletes nothing under a setting that it rejects
	}
	return times(float64(count), unit)
}

// times is at least one unit, since 0 means for ever, and is 0 past a century.
func times(count float64, unit time.Duration) time.Duration {
	if count*float64(unit) > float64(100*365*day) {
		return 0
	}
	return time.Duration(max(count, 1) * float64(unit))
}
