package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/git-diary/git-diary/internal/system/git"
)

// parse returns a file's settings. An error begins with the line's number.
func parse(text string) ([]Pair, error) {
	if whole := strings.TrimSpace(text); strings.Contains(whole, "\r") && !strings.Contains(whole, "\n") {
		return nil, errors.New("1: git reads this as one line: save the file with LF or CRLF line ends")
	}
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return nil, fmt.Errorf("%d: this is not UTF-8: save the file in that encoding", i+1)
		}
	}
	pairs, err := git.ParseConfig(text)
	if bad, ok := errors.AsType[*git.SettingError](err); ok {
		return nil, withRightKey(err, bad.Section, bad.Line)
	}
	return pairs, err
}

// withRightKey names the right key for one that git's syntax has no room
// for, as with the dots and underscores of the replaced tools.
func withRightKey(err error, section, line string) error {
	key, _, assigns := strings.Cut(line, "=")
	key = strings.TrimSpace(key)
	if !assigns || !regexp.MustCompile(`^[\w.-]*$`).MatchString(key) {
		return err
	}
	if !strings.Contains(key, ".") {
		key = section + key
	}
	meant := meantBy(key)
	switch {
	case len(meant) == 0:
		return err
	case meant[0] == key:
		section, _, name := splitKey(key)
		return fmt.Errorf("%w; for %s did you mean `%s` below [%s]?", err, key, name, section)
	}
	return fmt.Errorf("%w; %w", err, notASetting(key, meant))
}
