package report

import (
	"regexp"
	"sync"

	"github.com/git-diary/git-diary/internal/text/lang"
)

// These are the subjects in which git and its hosts name branches, and people who follow them.
const (
	// What may come first: a revert, a fixup, a commit's type, a ticket, an emoji.
	subjectLead = `^(?:(?i:revert|reapply):? |(?:fixup|squash|amend)! |\w+(?:\([^)]*\))?!?: |\[[^\]]*\]|[A-Z]+-\d+:? |:\w+:|[^\pL\pN])*`

	mergeVerb  = `(?:(?:auto|automatic|automated|rollup|squash|squashed|back)[ -]?)?merg(?:e|ed|es|ing):? `
	mergedWhat = `.*\b(?:branch|branches|tag|tags|commit|commits|topic|request|pr|mr|main|master|develop|trunk|origin|upstream)\b` +
		`|.*(?:[/'"#]|->)|(?:in |from )?\S+(?: (?:back )?(?:into|to|with|from|in) \S+)?(?: \(.*\))?$`
	mergeSubject = `(?i:` + mergeVerb + `(?:` + mergedWhat + `)|(?:pull|merge) request [#!]\d)` +
		`|[\w.-]+/[\w ./-]+ \([#!]\d+\)"*$` // a host's title for a squashed branch
	stashSubject = `(?:WIP on|On|index on|untracked files on) (?:\S+|\(no branch\)):|WIP on `
)

var (
	mergePattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(subjectLead + `(?:` + mergeSubject + `)`) })
	stashPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(subjectLead + `(?:` + stashSubject + `)`) })
	revertPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i)revert\b`) })
)

// withoutBranches puts a subject that names branches into words that do not.
func withoutBranches(subject string, l lang.Language) string {
	merge, stash := mergePattern().MatchString(subject), stashPattern().MatchString(subject)
	switch {
	case !merge && !stash:
		return subject
	case revertPattern().MatchString(subject):
		return l.T("Reverted changes", "변경 사항 되돌림")
	case merge:
		return l.T("Merged changes", "변경 사항 병합")
	}
	return l.T("Work in progress", "진행 중인 작업")
}
