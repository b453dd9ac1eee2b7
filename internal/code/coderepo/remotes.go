package coderepo

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"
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

// sshQuestion is a run of ssh -G. Its arguments are joined by NUL.
type sshQuestion struct{ dir, args string }

// sshDestination returns the [user@]host of a remote that git reaches through ssh.
func sshDestination(remote string) (string, bool) {
	scheme, rest, isURL := strings.Cut(remote, "://")
	if !isURL {
		destination, _, ok := strings.Cut(remote, ":")
		return destination, ok && !strings.Contains(destination, "/") && filepath.VolumeName(remote) == ""
	}
	destination, _, _ := strings.Cut(rest, "/")
	destination, _, _ = strings.Cut(destination, ":")
	return destination, strings.Contains(scheme, "ssh")
}

// resolve returns an address at each host that its destination leads to. A hook may
// lack the shell's GIT_SSH_COMMAND or have one of its own, so both commands count.
func (r *Remotes) resolve(ctx context.Context, destination, address string) []string {
	if !regexp.MustCompile(`^(\w[\w.+-]*@)?\w[\w.+-]*$`).MatchString(destination) {
		return nil // a glob, or what ssh would take for an option
	}
	commands := []string{r.sshCommand}
	if command := os.Getenv("GIT_SSH_COMMAND"); command != "" {
		commands = append(commands, command)
	}
	_, path, _ := strings.Cut(address, "/")
	var addresses []string
	for _, command := range commands {
		question := sshQuestion{dir: r.finder.home, args: destination}
		if options := hostOptions(command); len(options) > 0 {
			question = sshQuestion{dir: r.dir, args: strings.Join(append(options, destination), "\x00")}
		}
		host := r.finder.hosts.get(question, func() string { return r.finder.askSSH(ctx, question) })
		addresses = append(addresses, hosted(host, path))
	}
	return addresses
}

// hostOptions picks what can change the host from an ssh command, which is not run: it could be any program.
func hostOptions(command string) []string {
	words, _ := shell.Fields(command, nil) // it refuses to run a substitution
	var options []string
	for i, word := range words {
		if !strings.HasPrefix(word, "-F") && !strings.HasPrefix(word, "-o") {
			continue
		}
		flag, value := word[:2], word[2:]
		if value == "" && i+1 < len(words) {
			value = words[i+1]
		}
		if flag == "-F" || strings.HasPrefix(strings.ToLower(value), "hostname") {
			options = append(options, flag, value)
		}
	}
	return options
}

// askSSH has ssh read its settings, without connecting.
func (f *Finder) askSSH(ctx context.Context, question sshQuestion) string {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	options, args := []string{"-G"}, strings.Split(question.args, "\x00")
	// ssh goes by the account's home, whatever HOME says. A later -F beats this one.
	if account, err := user.Current(); err != nil || filepath.Clean(account.HomeDir) != f.home {
		file := filepath.Join(f.home, ".ssh", "config")
		if !exists(file) {
			file = os.DevNull
		}
		options = append(options, "-F", file)
	}
	cmd := exec.CommandContext(ctx, "ssh", append(options, args...)...)
	cmd.Dir, cmd.WaitDelay = question.dir, time.Second
	settings, _ := cmd.Output() // without an answer, the name is all there is
	destination := args[len(args)-1]
	host := destination[strings.LastIndexByte(destination, '@')+1:]
	for line := range strings.Lines(string(settings)) {
		if name, ok := strings.CutPrefix(line, "hostname "); ok {
			host = strings.TrimSpace(name)
		}
	}
	// No top-level domain has such an ending, so github.com-work tells its host even where no setting does.
	return regexp.MustCompile(`(\.(?:com|org|net|io))[-_][^.]+$`).ReplaceAllString(host, "$1")
}
