package coderepo

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Remotes is what the settings of git and ssh say about addresses, in one
// repository or outside any. An address is a host/path, as an origin is.
type Remotes struct {
	finder     *Finder
	dir        string
	urls       []string
	rewrites   map[string][]rewrite // under insteadof and pushinsteadof
	sshCommand string
}

type rewrite struct{ prefix, base string }

// Remotes returns the settings that hold in a folder, which need not exist.
// The folders of one repository share the answer.
func (f *Finder) Remotes(ctx context.Context, dir string) *Remotes {
	top := f.top(f.folder(absolute(dir)))
	return f.remotes.get(top, func() *Remotes {
		r := &Remotes{finder: f, dir: cmp.Or(top, f.home), rewrites: map[string][]rewrite{}}
		list, _ := ask(ctx, r.dir, "config", "--null", "--get-regexp", `^(remote\..*\.(push)?url|url\..*\.(push)?insteadof|core\.sshcommand)$`)
		for setting := range strings.SplitSeq(list, "\x00") {
			key, value, _ := strings.Cut(setting, "\n")
			section, rest, _ := strings.Cut(key, ".")
			switch {
			case section == "core":
				r.sshCommand = value
			case section == "remote" && top != "":
				r.urls = append(r.urls, value)
			case section == "url":
				dot := strings.LastIndexByte(rest, '.')
				base, kind := rest[:dot], rest[dot+1:]
				r.rewrites[kind] = append(r.rewrites[kind], rewrite{prefix: value, base: base})
			}
		}
		return r
	})
}

// Addresses returns those of every remote: as it is written, as git rewrites it, and as ssh resolves it.
func (r *Remotes) Addresses(ctx context.Context) []string {
	var addresses []string
	for _, written := range r.urls {
		for _, remote := range r.Spellings(written) {
			address := r.finder.origin(remote, r.dir)
			addresses = append(addresses, address)
			if destination, ok := sshDestination(remote); ok {
				addresses = append(addresses, r.resolve(ctx, destination, address)...)
			}
		}
	}
	return addresses
}

// Spellings returns a URL, and what insteadOf and pushInsteadOf make of it.
func (r *Remotes) Spellings(remote string) []string {
	spellings := []string{remote}
	for _, rewrites := range r.rewrites {
		fitting := slices.DeleteFunc(slices.Clone(rewrites), func(w rewrite) bool { return !strings.HasPrefix(remote, w.prefix) })
		if len(fitting) > 0 {
			longest := slices.MaxFunc(fitting, func(a, b rewrite) int { return len(a.prefix) - len(b.prefix) })
			spellings = append(spellings, longest.base+remote[len(longest.prefix):])
		}
	}
	return spellings
}

// Resolve returns what an address stands for if its host is an SSH alias.
func (r *Remotes) Resolve(ctx context.Context, address string) []string {
	host, _, _ := strings.Cut(address, "/")
	return r.resolve(ctx, host, address)
}

func (r *Remotes) resolve(ctx context.Context, destination, address string) []string {
	_, path, _ := strings.Cut(address, "/")
	var addresses []string
	for _, host := range r.sshHosts(ctx, destination) {
		addresses = append(addresses, hosted(host, path))
	}
	return addresses
}
