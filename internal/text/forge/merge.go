package forge

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Merge is what a commit's message says of the pull request that it brings in.
type Merge struct {
	Pull   int
	Sign   string // "#" or "!" before the number, if the forge writes one
	Branch string // may start with its owner, as in "sam/fix"
	Title  string
	// Squash is set if only the subject's end has the number, which may then be an issue's.
	Squash bool
}

var mergeForms = sync.OnceValue(func() (forms []*regexp.Regexp) {
	const (
		name  = `(?P<sign>[#!])(?P<pull>\d+)`
		title = `(?:\n\n(?P<title>.+)|\n|$)`
	)
	for _, form := range []string{
		`Merge pull request ` + name + `(?: in \S+)?(?: from (?P<branch>\S+))?(?: (?:in|to) .*)?` + title, // GitHub, and older Bitbucket servers
		`Merge pull request '(?P<title>.*)' \(` + name + `\) from (?P<branch>\S+)`,                        // Gitea and Forgejo
		`Merged in (?P<branch>.*) \(pull request ` + name + `\)` + title,                                  // Bitbucket
		`Pull request ` + name + `: (?P<title>.*)`,                                                        // its servers
		`Merged PR (?P<pull>\d+): (?P<title>.*)`,                                                          // Azure DevOps
		`Merge pull request (?P<pull>\d+) from (?P<branch>\S+)`,
		`Merge branch '(?P<branch>.*?)' into .*\n(?:\n(?P<title>.+)\n)?(?s:.*\n)?See merge request \S*(?P<sign>!)(?P<pull>\d+)(?:\n|$)`, // GitLab
		`(?P<title>.*)\n(?s:.*\n)?See merge request \S*(?P<sign>!)(?P<pull>\d+)(?:\n|$)`,
		`(?P<title>.*) \(` + name + `\)(?P<squash>)(?:\n|$)`,
	} {
		forms = append(forms, regexp.MustCompile(`^`+form))
	}
	return forms
})

// ParseMerge reads the message that a forge gives a merge or a squash.
func ParseMerge(message string) (merge Merge, ok bool) {
	if !strings.ContainsAny(message, "#!") && !strings.HasPrefix(message, "Merge") {
		return merge, false
	}
	message = strings.ReplaceAll(message, "\r", "")
	for _, form := range mergeForms() {
		found := form.FindStringSubmatch(message)
		if found == nil {
			continue
		}
		part := func(name string) string {
			if i := form.SubexpIndex(name); i > 0 {
				return strings.TrimSpace(found[i])
			}
			return ""
		}
		merge = Merge{Sign: part("sign"), Branch: part("branch"), Title: part("title"), Squash: form.SubexpIndex("squash") > 0}
		if strings.HasPrefix(merge.Title, "* commit '") { // a list of commits stands where others have the title
			merge.Title = ""
		}
		number, err := strconv.ParseUint(part("pull"), 10, 31)
		merge.Pull = int(number)
		return merge, err == nil
	}
	return merge, false
}

// IsOf reports whether the merge names a branch.
func (m Merge) IsOf(branch string) bool {
	return m.Branch == branch || strings.HasSuffix(m.Branch, "/"+branch) || strings.HasSuffix(m.Branch, ":"+branch)
}
