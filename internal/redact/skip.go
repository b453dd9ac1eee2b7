package redact

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// skipRules are the rules of skip.project.
type skipRules struct {
	names     []glob        // match a project's name, or folders at any depth
	folders   []string      // rooted; their links are followed when asked, since they can change
	addresses *addressRules // those of the names that may be a remote
	home      string
}

func newSkipRules(rules Rules) (skipRules, error) {
	s := skipRules{home: cleanPath(rules.Home, ""), addresses: &addressRules{remotes: rules.Remotes}}
	for _, rule := range rules.SkipProjects {
		rule, err := checkGlob("skip.project", rule)
		if err != nil {
			return s, err
		}
		rule = strings.TrimSuffix(rule, "/**")
		switch clean := cleanPath(rule, s.home); {
		case clean == "":
		case isRooted(clean):
			s.folders = append(s.folders, clean)
		case strings.ContainsAny(rule, `/\:`):
			s.addresses.rules = append(s.addresses.rules, rule)
			fallthrough
		default:
			s.names = append(s.names, newGlob(clean, true))
		}
	}
	return s, nil
}

// SkipsProject reports whether skip.project covers the project with this name
// and origin, or any of the folders or their repositories' remotes.
func (r *Redactor) SkipsProject(name, origin string, dirs ...string) bool {
	s := r.skips
	if len(s.names) == 0 && len(s.folders) == 0 {
		return false
	}
	if isRooted(cleanPath(origin, s.home)) {
		dirs, origin = append(slices.Clip(dirs), origin), ""
	}
	if anyCovers(s.names, cleanPath(name, "")) {
		return true
	}

	var folders []glob
	for _, rule := range s.folders {
		base, pattern := rule, ""
		if strings.ContainsAny(rule, globSyntax) {
			base, pattern = doublestar.SplitPattern(rule)
		}
		folders = append(folders, newGlob(rule, false), newGlob(path.Join(followLinks(base), pattern), false))
	}
	realHome := followLinks(s.home)
	var places []string
	for _, dir := range dirs {
		dir = cleanPath(dir, s.home)
		places = append(places, dir)
		for _, dir := range [...]string{dir, followLinks(dir)} {
			inHome, ok := below(dir, s.home)
			if !ok {
				inHome, _ = below(dir, realHome)
			}
			if anyCovers(s.names, inHome) || anyCovers(folders, dir) {
				return true
			}
		}
	}
	return len(s.addresses.rules) > 0 && s.addresses.cover(origin, places)
}

func anyCovers(globs []glob, name string) bool {
	return slices.ContainsFunc(globs, func(g glob) bool { return g.covers(name) })
}

// followLinks resolves as much of a path as still exists.
func followLinks(name string) string {
	parent := path.Dir(name)
	if parent == name || parent == "." {
		return name
	}
	if target, err := filepath.EvalSymlinks(filepath.FromSlash(name)); err == nil {
		return cleanPath(target, "")
	}
	return path.Join(followLinks(parent), path.Base(name))
}
