package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/xrash/smetrics"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// CheckRules refuses settings in which a privacy rule or a route would go unread.
func (c *Config) CheckRules() error {
	if c.mislaid() {
		return fmt.Errorf("the diary's settings and privacy rules are not in %s: if XDG_CONFIG_HOME moves them, run `git diary status` "+
			"in your shell and restart the agent; if they are lost, enter them again", c.File)
	}
	for _, pair := range c.pairs {
		if err := c.misspeltRule(pair); err != nil {
			return fmt.Errorf("in %s, %w", c.File, err)
		}
	}
	return nil
}

// mislaid reports whether the settings must be somewhere else: whatever makes a key also writes them.
func (c *Config) mislaid() bool {
	return c.Root == "" && len(c.pairs) == 0 && !safefile.Exists(c.File) && c.HasDiary() && safefile.Exists(filepath.Join(c.Data, "keys"))
}

func (c *Config) misspeltRule(pair Pair) error {
	setting, err := Lookup(pair.Key)
	if err == nil && setting.Key == pair.Key {
		return nil
	}
	meant := rulesMeantBy(pair.Key)
	if len(meant) == 0 {
		return nil
	}
	return notASetting(c.withoutRule(pair), meant)
}

// withoutRule masks the part of a key that may be the rule itself, since the
// message reaches the spool and the agent: a word alone on a line, or the name
// in [skip "NAME"] where the value is only a switch.
func (c *Config) withoutRule(pair Pair) string {
	if _, err := boolean(pair.Value); err != nil {
		return pair.Key
	}
	section, subsection, name := splitKey(pair.Key)
	if subsection != "" {
		subsection = "****"
	}
	text, _ := c.read() // without it, the name is masked
	if !regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(name) + `[ \t]*=`).Match(text) {
		name = "****"
	}
	return joinKey(section, subsection, name)
}

// rulesMeantBy returns the keys of the rules or routes that an unknown key may stand for.
func rulesMeantBy(key string) []string {
	section, subsection, name := splitKey(key)
	if name == "" {
		section, name = "", section
	}
	var named, neighbours []string
	family := ruleSection(section, name)
	for _, setting := range Settings() {
		rightSection, _, rightName := splitKey(setting.Key)
		if !slices.Contains(ruleSections(), rightSection) {
			continue
		}
		right := setting.Of(cmp.Or(subsection, "*")).Key
		switch {
		case setting.isCalled(name):
			return []string{right}
		case family == rightSection && resembles(name, rightName):
			return []string{right}
		case family == rightSection:
			neighbours = append(neighbours, right)
		case resembles(name, rightName):
			named = append(named, right)
		}
	}
	if family == "" {
		return nil
	}
	return append(named, neighbours...)
}

func ruleSections() []string { return []string{"redact", "skip", "route"} }

// ruleSection returns which of [ruleSections] a key was meant for, or "".
func ruleSection(section, name string) string {
	known := slices.ContainsFunc(settings, func(s Setting) bool { return strings.HasPrefix(s.Key, section+".") })
	for _, right := range ruleSections() {
		if section == right || name == right || !known && resembles(section, right) {
			return right
		}
	}
	singular := strings.TrimSuffix(name, "s")
	switch {
	case slices.Contains([]string{"security", "privacy", "mask"}, section):
		return "redact"
	case section == "category": // it has words of its own
		return ""
	case singular == "word", singular == "pattern": // its header is missing
		return "redact"
	case singular == "project" && !known:
		return "skip"
	}
	return ""
}

// isCalled reports whether a name is the setting's whole key, or what a replaced tool calls it.
func (s Setting) isCalled(name string) bool {
	singular := func(name string) string { return strings.TrimSuffix(fold(name), "s") }
	return slices.ContainsFunc(append([]string{strings.ReplaceAll(s.Key, ".", "")}, s.Aliases...), func(alias string) bool {
		return singular(alias[strings.LastIndexByte(alias, '.')+1:]) == singular(name)
	})
}

// meantBy returns the keys that an unknown one may stand for.
func meantBy(key string) []string {
	if rules := rulesMeantBy(key); len(rules) > 0 {
		return rules
	}
	section, subsection, name := splitKey(key)
	var meant []string
	for _, setting := range Settings() {
		rightSection, _, rightName := splitKey(setting.Key)
		misspelt := resembles(section, rightSection) && resembles(name, rightName)
		if misspelt || slices.ContainsFunc(setting.Aliases, func(alias string) bool { return fold(alias) == fold(key) }) {
			meant = append(meant, setting.Of(cmp.Or(subsection, "*")).Key)
		}
	}
	return meant
}

func notASetting(key string, meant []string) error {
	last := len(meant) - 1
	choices := meant[last]
	if last > 0 {
		choices = strings.Join(meant[:last], ", ") + " or " + choices
	}
	return fmt.Errorf("%s is not a setting: did you mean %s?", key, choices)
}

// resembles reports whether a word is the right one but for a slip, a swap of letters or an ending.
func resembles(word, right string) bool {
	word, right = fold(word), fold(right)
	sorted := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	return strings.HasPrefix(word, right) || slices.Equal(sorted(word), sorted(right)) ||
		smetrics.WagnerFischer(word, right, 1, 1, 1) <= max(1, len(right)/3)
}

// fold drops what tells mask_paths from mask-paths and maskPaths.
func fold(name string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
}
