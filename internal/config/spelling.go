package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
)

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
