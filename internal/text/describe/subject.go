package describe

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Import says how much a commit's subject tells of the work that it is part of.
type Import uint8

// The imports, least first.
const (
	Empty  Import = iota // a merge, "wip", "address review"
	Minor                // upkeep or tests, which is the work only if there is no other
	Mends                // a fix, which may be of the work itself
	Brings               // anything else
)

// ImportOf judges a subject.
func ImportOf(subject string) Import {
	kind, said := CommitType(subject), subject
	if kind != "" {
		_, said, _ = strings.Cut(subject, ":")
	}
	words := wordsOf(said)
	switch {
	case len(words) == 0 || kind == "wip" || hasPrefix(subject, "fixup! ", "squash! ", "amend! ") || IsMerge(subject) || IsStash(subject):
		return Empty
	case !slices.ContainsFunc(words, namesWork) || onlyNamesFiles(said):
		return Empty
	case slices.Contains([]string{"chore", "style", "build", "ci", "docs", "test"}, kind) || kind == "" && (words[0] == "document" || slices.ContainsFunc(words, namesMinorWork)):
		return Minor
	case kind == "fix" || kind == "refactor" || slices.Contains([]string{"refactor", "simplify", "fix", "fixes", "fixed", "correct", "tweak", "adjust", "revert", "address", "rename", "tidy"}, words[0]):
		return Mends
	}
	return Brings
}

// IsTerse reports whether a subject is only its writer's own reminder, such as "faster" or "attendance csv".
func IsTerse(subject string) bool {
	const fewestWords = 3
	isTicket := func(word string) bool { return strings.Contains(word, "-") && strings.ContainsAny(word, "0123456789") }
	words := slices.DeleteFunc(strings.Fields(subject), isTicket)
	return len(words) < fewestWords && (len(words) < 2 || !isOrder(strings.Join(words, " ")))
}

func namesWork(word string) bool {
	switch word {
	case "feedback", "comment", "comments", "pr", "code", "from", "per", "more", "minor", "small", "misc", "stuff", "things", "various", "some", "tweak", "tweaks",
		"fixes", "update", "updates", "cleanup", "nits", "nit", "typo", "typos", "oops", "tmp", "temp", "checkpoint", "progress", "save", "addressed", "reviewer",
		"ci", "linter", "linting", "fmt", "format", "formatting", "gofmt", "prettier", "rubocop", "warnings", "conflict", "conflicts", "resolve", "merge", "after", "rebase",
		"bug", "bugs", "round", "final", "작업", "중", "리뷰", "반영", "오타":
		return false
	}
	return roleOf(word) == content && strings.Trim(word, "0123456789") != ""
}

func namesMinorWork(word string) bool {
	switch word {
	case "typo", "typos", "changelog", "readme", "lint", "linter", "gofmt", "prettier", "whitespace", "formatting", "unused", "lockfile", "bump", "tests", "test",
		"specs", "snapshot", "snapshots", "feedback", "오타", "린트":
		return true
	}
	return false
}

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
	mergePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(subjectLead + `(?:` + mergeSubject + `)`) })
	stashPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(subjectLead + `(?:` + stashSubject + `)`) })
)

// IsMerge reports whether a subject is that of a merge, or of its revert, and so names branches.
func IsMerge(subject string) bool {
	lower := strings.ToLower(subject)
	mayBe := hasAny(lower, "merg", "pull request") || hasAny(lower, " (#", " (!") && strings.Contains(lower, "/") // the pattern is slow
	return mayBe && mergePattern().MatchString(subject)
}

// IsStash reports whether a subject is that of a stash, and so names a branch.
func IsStash(subject string) bool {
	mayBe := hasAny(subject, "On ", "WIP on ", "index on ", "files on ")
	return mayBe && stashPattern().MatchString(subject)
}
