package coderepo

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/all"
)

// notePlaces says where below one folder an agent keeps its plans and memories.
type notePlaces struct {
	dir      string
	patterns []string
}

// findNotes includes an agent's usual folder even if it has been moved, since older transcripts name it.
func (f *Finder) findNotes() (places []notePlaces) {
	for _, a := range all.Agents() {
		moved, usual := filepath.Clean(a.Dir(f.home)), filepath.Join(f.home, a.Folder)
		for _, dir := range distinct([]string{moved, usual, f.folder(moved).path, f.folder(usual).path}) {
			places = append(places, notePlaces{dir, a.Notes})
		}
	}
	return places
}

// IsAgentNote reports whether an absolute path is among the plans and memories
// that an agent keeps in its own folder. They belong to no project.
func (f *Finder) IsAgentNote(file string) bool {
	for _, place := range f.notes() {
		rest, inside := within(place.dir, file)
		if inside && slices.ContainsFunc(place.patterns, func(pattern string) bool { return startsLike(path.Clean(rest), pattern) }) {
			return true
		}
	}
	return false
}

// startsLike reports whether a path, or a folder above it, matches a pattern.
func startsLike(file, pattern string) bool {
	parts := strings.Split(file, "/")
	depth := min(len(parts), strings.Count(pattern, "/")+1)
	matches, _ := path.Match(pattern, path.Join(parts[:depth]...))
	return matches
}
