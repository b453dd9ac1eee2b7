package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Setting is a key of the config file.
type Setting struct {
	Key     string // in lower case; "*" stands for a subsection, as in project.*.origin
	Help    string
	Default string
	Multi   bool     // it may be given several times
	Secret  bool     // its value is masked in all output
	Env     []string // variables that beat the file; the first that is set counts
	Aliases []string // how the replaced tools spell it

	// Check refuses a bad value, and returns the form to store.
	Check func(string) (string, error)
}

var settings []Setting

// Define adds a key. It belongs in a package variable, so that every command and hook knows the key.
func Define(setting Setting) Setting {
	settings = append(settings, setting)
	return setting
}

// Settings lists every key, in order.
func Settings() []Setting {
	return slices.SortedFunc(slices.Values(settings), func(a, b Setting) int { return strings.Compare(a.Key, b.Key) })
}

// Of fills in the subsection of a key that has one.
func (s Setting) Of(subsection string) Setting {
	s.Key = strings.Replace(s.Key, "*", subsection, 1)
	return s
}

// Lookup finds the setting for a key or alias as a user typed it.
func Lookup(key string) (Setting, error) {
	section, subsection, name := splitKey(key)
	for _, setting := range settings {
		switch {
		case setting.Key == joinKey(section, subsection, name), slices.Contains(setting.Aliases, strings.ToLower(key)):
			return setting, nil
		case subsection != "" && setting.Key == joinKey(section, "*", fold(name)): // git has no room for cache_read
			return setting.Of(subsection), nil
		}
	}
	if key == "diary_dir" || key == "manual_diary_dir" {
		return Setting{}, fmt.Errorf("instead of %s, `git diary mirror DIR` keeps day files in a folder, and GIT_DIARY_HOME moves the diary", key)
	}
	if meant := meantBy(key); len(meant) > 0 {
		return Setting{}, fmt.Errorf("%w `git diary config --keys` lists them all", notASetting(strconv.Quote(key), meant))
	}
	return Setting{}, fmt.Errorf("%q is not a setting: `git diary config --keys` lists them", key)
}

func splitKey(key string) (section, subsection, name string) {
	section, name, _ = strings.Cut(key, ".")
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		subsection, name = name[:dot], name[dot+1:]
	}
	return section, subsection, name
}

// joinKey follows git: only a subsection keeps its case.
func joinKey(section, subsection, name string) string {
	if subsection != "" {
		subsection += "."
	}
	return strings.ToLower(section) + "." + subsection + strings.ToLower(name)
}

// Clean returns a value as it would be stored, or says what is wrong with it.
func (s Setting) Clean(value string) (string, error) {
	if s.Check == nil {
		return value, nil
	}
	clean, err := s.Check(value)
	if err != nil {
		return "", fmt.Errorf("%s cannot be %q: %w", s.Key, s.Display(value), err)
	}
	return clean, nil
}

// Display returns a value fit to print.
func (s Setting) Display(value string) string {
	const shown = 4
	switch runes := []rune(value); {
	case !s.Secret || value == "":
		return HideLogins(value)
	case len(runes) < 6*shown:
		return "****"
	default:
		return string(runes[:shown]) + "..." + string(runes[len(runes)-shown:])
	}
}

// HideLogins masks the user and password of each web address in a text: either may be a token.
func HideLogins(text string) string {
	return regexp.MustCompile(`(?i)(https?://)[^/\s]+@`).ReplaceAllString(text, "$1****@")
}

func boolean(value string) (string, error) {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "true", "yes", "on", "1":
		return "true", nil
	case "false", "no", "off", "0", "":
		return "false", nil
	}
	return "", errors.New("use true or false")
}

func count(value string) (string, error) {
	n, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil || n < 0 {
		return "", errors.New("use a whole number")
	}
	return strconv.Itoa(n), nil
}

func duration(value string) (string, error) {
	value = strings.ToLower(strings.ReplaceAll(value, " ", ""))
	_, err := parseDuration(value)
	return value, err
}

func parseDuration(value string) (time.Duration, error) {
	unit := time.Duration(1)
	if days, ok := strings.CutSuffix(value, "d"); ok {
		value, unit = days+"h", 24
	}
	length, err := time.ParseDuration(value)
	if err != nil || length < 0 {
		return 0, errors.New("use a length of time, such as 30m, 12h or 2d")
	}
	return length * unit, nil
}

// OneOf is the Check of a choice among words.
func OneOf(allowed ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		value = strings.ToLower(strings.TrimSpace(value))
		if slices.Contains(allowed, value) {
			return value, nil
		}
		return "", fmt.Errorf("use %s", strings.Join(allowed, " or "))
	}
}

// period is a duration that is not zero.
func period(value string) (string, error) {
	value, err := duration(value)
	if length, _ := parseDuration(value); err != nil || length == 0 {
		return "", errors.New("use a length of time above zero, such as 30m or 2h")
	}
	return value, nil
}

func atLeastOne(value string) (string, error) {
	if value, err := count(value); err == nil && value != "0" {
		return value, nil
	}
	return "", errors.New("use a whole number above 0")
}

// fullPath refuses a folder that would depend on where a command is run.
func fullPath(value string) (string, error) {
	value = strings.TrimSpace(value)
	if value != "" && !filepath.IsAbs(value) && !strings.HasPrefix(filepath.ToSlash(value), "~/") {
		return "", errors.New("use a full path, or one that starts with ~/")
	}
	return value, nil
}

// DefineExporter adds the keys that every exporter has. Its name is in lower-case letters.
func DefineExporter(name, title string) (enabled, projects Setting) {
	enabled = exporterEnabled().Of(name)
	enabled.Aliases, enabled.Help = []string{"exporters." + name + ".enabled"}, "Send new entries to "+title+" in the background"
	projects = Setting{Key: "export." + name + ".project", Multi: true, Help: "A project that " + title + " is limited to, by name or origin"}
	return Define(enabled), Define(projects)
}

func exporterEnabled() Setting {
	return Setting{Key: "export.*.enabled", Default: "false", Check: boolean}
}

// Exporting names the exporters that are switched on. It goes by the file alone, for
// the store lies below their list. Each name is fit to be that of a folder.
func (c *Config) Exporting() []string {
	return slices.DeleteFunc(c.Subsections(exporterEnabled()), func(name string) bool {
		isName := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == ""
		return !isName || !c.Bool(exporterEnabled().Of(name))
	})
}

// Unwrap takes off what comes along with a pasted value.
func Unwrap(value string) string {
	return strings.Trim(value, " \t\r\n\"'<>\uFEFF")
}

// Token is the Check of a pasted token.
func Token(value string) (string, error) {
	value = Unwrap(value)
	if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("it holds a space or another stray character; copy it again")
	}
	return value, nil
}

// IsLocal reports whether an address is on this machine.
func IsLocal(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}
