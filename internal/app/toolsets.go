package app

import (
	_ "embed" // for the instructions
	"fmt"
	"slices"
	"strings"
)

// The sets in which the MCP server's tools come, so that nobody pays context for those they do not want.
const (
	MemoryTools     = "memory"
	RecallTools     = "recall" // served when no set is named
	ReflectionTools = "reflection"
)

// Instructions tell an agent when the reflection tools might serve it.
//
//go:embed instructions.md
var Instructions string

// ParseToolSets reads lists such as "recall,reflection". "all" is every set.
func ParseToolSets(lists ...string) ([]string, error) {
	known := []string{MemoryTools, RecallTools, ReflectionTools}
	var names []string
	for _, name := range strings.Fields(strings.ReplaceAll(strings.ToLower(strings.Join(lists, " ")), ",", " ")) {
		switch {
		case slices.Contains(known, name):
			names = append(names, name)
		case name == "all":
			names = append(names, known...)
		default:
			return nil, fmt.Errorf("%q is not a set of tools: use %s or all", name, strings.Join(known, ", "))
		}
	}
	if len(names) == 0 {
		return []string{RecallTools}, nil
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func withReflection(registered []string) []string {
	if len(registered) == 0 {
		registered = []string{RecallTools}
	}
	return append(registered, ReflectionTools)
}

func servesReflection(registered []string) bool {
	sets, _ := ParseToolSets(registered...) // a server with a wrong name serves nothing
	return slices.Contains(sets, ReflectionTools)
}
