package redact

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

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
