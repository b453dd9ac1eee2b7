package coderepo

import (
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"
)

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

// sshHosts returns the hosts that a destination leads to. A hook may lack the
// shell's GIT_SSH_COMMAND or have one of its own, so both commands count.
func (r *Remotes) sshHosts(ctx context.Context, destination string) []string {
	if !regexp.MustCompile(`^(\w[\w.+-]*@)?\w[\w.+-]*$`).MatchString(destination) {
		return nil // a glob, or what ssh would take for an option
	}
	commands := []string{r.sshCommand}
	if command := os.Getenv("GIT_SSH_COMMAND"); command != "" {
		commands = append(commands, command)
	}
	var hosts []string
	for _, command := range commands {
		question := sshQuestion{dir: r.finder.home, args: destination}
		if options := hostOptions(command); len(options) > 0 {
			question = sshQuestion{dir: r.dir, args: strings.Join(append(options, destination), "\x00")}
		}
		hosts = append(hosts, r.finder.hosts.get(question, func() string { return r.finder.askSSH(ctx, question) }))
	}
	return hosts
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
