package describe

import (
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// PlacesOf returns a few files and folders that hold all of some paths. A folder ends with a slash.
func PlacesOf(paths []string) []string {
	const few = 4
	places := lists.Union(paths)
	depth := func(place string) int { return strings.Count(strings.Trim(place, "/"), "/") }
	for len(places) > few {
		deepest := slices.Max(lists.Map(places, depth))
		if deepest == 0 {
			break
		}
		places = lists.Union(lists.Map(places, func(place string) string {
			if depth(place) < deepest {
				return place
			}
			return path.Dir(strings.TrimSuffix(place, "/")) + "/"
		}))
	}
	return places
}
