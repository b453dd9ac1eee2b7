package redact

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// skipRules are the rules of skip.project.
type skipRules struct {
	names     []glob        // match a project's name, or folders at any depth
	folders   []string      // rooted; their links are followed when asked, since they can change
	addresses *addressRules // those of the names that may be a remote
	home      string
}

func newSkipRules(rules Rules) skipRules {
	s := skipRules{home: cleanPath(rules.Home, ""), addresses: &addressRules{remotes: rules.Remotes}}
	for _, rule := range rules.SkipProjects {
		rule = strings.TrimSuffix(strings.TrimSpace(rule), "/**")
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
	return s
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

// Remotes is what the settings of git and ssh say about addresses in one folder.
// The folders of one repository should share one value, which must be comparable.
type Remotes interface {
	Addresses(ctx context.Context) []string               // of every remote, in every spelling
	Spellings(url string) []string                        // the URL, and what git rewrites it to
	Resolve(ctx context.Context, address string) []string // what it stands for, if its host is an alias
}

// addressRules are the rules of skip.project that may name a remote. Only they
// make git and ssh answer questions, once for each repository.
type addressRules struct {
	rules   []string
	remotes func(ctx context.Context, dir string) Remotes
	answers sync.Map // a Remotes to a function that returns its addressing
}

// addressing is the remotes and the rules, as the settings of one repository read them.
type addressing struct {
	remotes []string
	rules   []glob
}

// cover reports whether a rule names the origin, or any remote of the folders' repositories.
func (a *addressRules) cover(origin string, dirs []string) bool {
	ctx := context.Background() // each question has a deadline
	present := false
	for _, dir := range dirs {
		here := a.in(ctx, a.remotes(ctx, filepath.FromSlash(dir)))
		if here.covers(here.remotes...) {
			return true
		}
		present = present || slices.Contains(here.remotes, origin)
	}
	if origin == "" || present {
		return false
	}
	// The clone is gone, and with it whether its host was reached through ssh.
	outside := a.remotes(ctx, "")
	return a.in(ctx, outside).covers(append(outside.Resolve(ctx, origin), origin)...)
}

func (a *addressRules) in(ctx context.Context, remotes Remotes) addressing {
	answer, _ := a.answers.LoadOrStore(remotes, sync.OnceValue(func() addressing {
		here := addressing{remotes: remotes.Addresses(ctx)}
		for _, rule := range a.rules {
			for _, address := range meanings(ctx, rule, remotes) {
				here.rules = append(here.rules, newGlob(cleanOrigin(address), false))
			}
		}
		return here
	}))
	return answer.(func() addressing)()
}

// meanings returns a rule with the addresses that its alias stands for. One that
// names no owner, such as "work:", is about the alias and not the whole host.
func meanings(ctx context.Context, rule string, remotes Remotes) []string {
	addresses := []string{rule}
	for _, spelling := range remotes.Spellings(rule) {
		address := cleanOrigin(spelling)
		_, repository, _ := strings.Cut(address, "/")
		if strings.Trim(repository, "*/") != "" {
			addresses = slices.Concat(addresses, []string{address}, remotes.Resolve(ctx, address))
		}
	}
	return addresses
}

func (a addressing) covers(addresses ...string) bool {
	return slices.ContainsFunc(addresses, func(address string) bool { return anyCovers(a.rules, cleanOrigin(address)) })
}

// cleanOrigin reduces a remote, as a user may paste it, to host/path.
func cleanOrigin(remote string) string {
	remote = strings.ToLower(remote)
	_, rest, isURL := strings.Cut(remote, "://")
	if !isURL {
		rest = strings.Replace(remote, ":", "/", 1)
	}
	host, repository, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
	return strings.TrimSuffix(path.Join(host, repository), ".git")
}
