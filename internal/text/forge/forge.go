// Package forge finds pull requests and pushes in what commands printed.
package forge

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/text/shell"
)

// Pull is a pull request, or a merge request.
type Pull struct {
	URL        string // without credentials, a query or a tab
	Repository string // as host/path
	Number     int
}

// ParsePull reads the address of a pull request's page.
func ParsePull(address string) (Pull, bool) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Host == "" {
		return Pull{}, false
	}
	for _, marker := range []string{"/-/merge_requests/", "/merge_requests/", "/pull/", "/pulls/", "/pull-requests/", "/pullrequest/"} {
		at := strings.LastIndex(parsed.Path, marker)
		if at <= 0 {
			continue
		}
		repository := parsed.Path[:at]
		digits, _, _ := strings.Cut(parsed.Path[at+len(marker):], "/")
		if number, err := strconv.ParseUint(digits, 10, 31); err == nil && number > 0 {
			page := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: repository + marker + digits}
			repository = strings.Replace(repository, "/_git/", "/", 1)
			return Pull{URL: page.String(), Repository: strings.ToLower(parsed.Hostname()) + repository, Number: int(number)}, true
		}
	}
	return Pull{}, false
}

// Opened adds to some addresses those of the pull requests that a command opened, or found open for its branch.
func Opened(known []string, command, output string) []string {
	if !strings.Contains(output, "http") || !asksToOpen(command) {
		return known
	}
	var printed []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if pull, ok := ParsePull(line); ok && !strings.Contains(line, " ") {
			printed = append(printed, pull.URL)
		}
	}
	script := shell.Parse(command, "/", "/")
	clients := slices.DeleteFunc(script.Runs, func(run shell.Run) bool { return run.Program != "gh" && run.Program != "glab" })
	opens := func(run shell.Run) bool { return !run.Prints }
	switch {
	case len(printed) == 0 || !slices.ContainsFunc(clients, opens):
		return known
	case !script.Quotes: // else it also shows records, which may name any pull request
	case opens(clients[len(clients)-1]):
		printed = printed[len(printed)-1:]
	default:
		printed = printed[:1]
	}
	return Add(known, printed...)
}

// Add adds the addresses that a list lacks.
func Add(known []string, addresses ...string) []string {
	for _, address := range addresses {
		if !slices.Contains(known, address) {
			known = append(slices.Clip(known), address)
		}
	}
	return known
}

func asksToOpen(command string) bool {
	if !strings.Contains(command, "gh") && !strings.Contains(command, "glab") {
		return false
	}
	words := strings.FieldsFunc(command, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`;|&()'"\`, r) })
	for i := 1; i < len(words); i++ {
		if (words[i-1] == "pr" || words[i-1] == "mr") && (words[i] == "create" || words[i] == "new") {
			return true
		}
	}
	return false
}

// Pushed returns the remotes that git named as those that a command pushed to, as it wrote them.
func Pushed(command, output string) (remotes []string) {
	if !strings.Contains(command, "push") && !asksToOpen(command) || !strings.Contains(output, "To ") {
		return nil
	}
	var last string
	for line := range strings.Lines(output) {
		remote, announced := strings.CutPrefix(last, "To ")
		// A push that was refused may have gone to a repository that has nothing in common with this one.
		accepted := strings.Contains(line, " -> ") && !strings.HasPrefix(strings.TrimSpace(line), "!")
		if announced && accepted && !strings.Contains(remote, " ") {
			remotes = Add(remotes, remote)
		}
		last = strings.TrimSpace(line)
	}
	// A part of a repository, pushed as a repository of its own, is another project.
	if len(remotes) == 0 || strings.Contains(command, "subtree") || strings.Contains(command, "submodule") {
		return nil
	}
	pushes := func(run shell.Run) bool { return !run.Prints }
	if !slices.ContainsFunc(shell.Parse(command, "/", "/").Runs, pushes) {
		return nil
	}
	return remotes
}
