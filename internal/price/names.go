package price

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/price/genai"
)

// namesOf returns what a recorded model may be listed as, the most exact first. It
// takes off only what says where or when a model ran, never what could make it another.
func namesOf(recorded string) []string {
	name := strings.ToLower(strings.TrimSpace(recorded))
	names := []string{genai.Spell(name)}
	name = strings.TrimSuffix(name, "[1m]")
	names = append(names, genai.Spell(name))
	name = name[strings.LastIndexByte(name, '/')+1:] // a gateway's prefix, or the path of a cloud's resource

	region, inBedrock, isBedrock := strings.Cut(name, "anthropic.")
	if isBedrock {
		name, _, _ = strings.Cut(inBedrock, ":")
	}
	name = genai.Spell(name)
	bare := []string{name}
	for _, ending := range endings() {
		if rest, ok := cutShape(name, ending); ok {
			name, bare = rest, append(bare, rest)
		}
	}
	if isBedrock && region != "global." {
		for _, name := range bare {
			names = append(names, genai.Regional+name)
		}
	}
	return slices.Compact(append(names, bare...))
}

// endings name a release of a model, in the order in which they come off. # is a digit.
func endings() []string {
	return []string{"-latest", "-default", "-v#", "-20######", "-20##-##-##", "-##-20##", "-##-##", "-00#"}
}

func cutShape(name, shape string) (string, bool) {
	start := len(name) - len(shape)
	if start <= 0 {
		return name, false
	}
	for i, c := range []byte(name[start:]) {
		isDigit := '0' <= c && c <= '9'
		if c != shape[i] && (shape[i] != '#' || !isDigit) {
			return name, false
		}
	}
	return name[:start], true
}

func builtIn(names []string) *genai.Model {
	for _, name := range names {
		for i := range genai.Models {
			if slices.Contains(genai.Models[i].Names, name) {
				return &genai.Models[i]
			}
		}
	}
	return nil
}
