package config

import (
	"context"
	"strings"
)

// A comment names the rules and routes that the file had when git-diary last
// held it against the user's orders. It tells an edit from an older copy of the file.
const stampPrefix = "# git-diary last saw the rules "

// Stamp returns what [Config.SetStamp] left in the file, or "".
func (c *Config) Stamp() string { return c.stamp }

func stampIn(text string) string {
	_, rest, _ := strings.Cut(text, stampPrefix)
	stamp, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(stamp)
}

// SetStamp replaces the stamp; "" removes it. It goes last, so that a file which was cut short lacks it.
func (c *Config) SetStamp(ctx context.Context, stamp string) error {
	return c.rewrite(ctx, func(data []byte) ([]byte, error) {
		var text strings.Builder
		for line := range strings.Lines(string(data)) {
			if !strings.HasPrefix(line, stampPrefix) {
				text.WriteString(strings.TrimSuffix(line, "\n") + "\n")
			}
		}
		if stamp != "" {
			text.WriteString(stampPrefix + stamp + "\n")
		}
		return []byte(text.String()), nil
	})
}
