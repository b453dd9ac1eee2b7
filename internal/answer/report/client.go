package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// ErrWhichProject is a report for a client whose filter does not choose one project.
var ErrWhichProject = errors.New("a report for a client covers one project")

// readForClient builds each record anew from the parts that a client may see.
// Titles are not among them: most are the opening of a prompt.
func (r *Report) readForClient(ctx context.Context, x *index.Index, f index.Filter) error {
	if len(r.Totals.Projects) > 1 || f.Project == "" {
		return ErrWhichProject
	}
	r.Totals.Tokens = entry.Tokens{}
	for item, err := range x.Entries(ctx, f) {
		if err != nil {
			return err
		}
		e := item.Entry
		e.Files = slices.DeleteFunc(e.Files, func(f entry.File) bool { return f.Seen })
		for i, commit := range e.Commits {
			e.Commits[i].Subject = withoutBranches(commit.Subject, r.options.Lang)
		}
		row := index.Row{
			ID: e.ID, Kind: e.Kind, Member: item.Member, Time: e.Time.Local(), Project: e.Project,
			Categories: e.Categories, Commits: e.Commits, Files: len(e.Files),
		}
		row.Added, row.Removed = e.Lines()
		r.records = append(r.records, record{Row: row, lines: r.clientLines(e)})
	}
	return nil
}

func (r *Report) clientLines(e *entry.Entry) (lines []Line) {
	add := func(w weight, texts ...string) {
		for _, text := range texts {
			lines = append(lines, Line{Text: withoutBranches(text, r.options.Lang), weight: w})
		}
	}
	switch {
	case e.Kind == entry.KindWork:
		add(stated, e.Title)
	case e.Kind == entry.KindNote && len(e.Summary) > 0:
		add(stated, e.Summary...)
	case e.Kind == entry.KindNote && e.Text != "":
		add(stated, describe.Title(&entry.Entry{Text: e.Text}))
	case len(e.Commits) == 0:
		add(told, describe.Completed(e)...)
	}
	lines = append(lines, commitLines(e.Commits)...)
	switch l := r.options.Lang; {
	case len(lines) > 0:
	case len(e.Files) > 0:
		paths := lists.Map(e.Files, func(file entry.File) string { return cmp.Or(file.RepoPath, file.Path) })
		lines = append(lines, r.changes(paths))
	default:
		add(inquired, l.T("Investigation and review", "조사 및 검토"))
	}
	return lines
}

func (r *Report) changes(paths []string) Line {
	const named = 4
	l, list := r.options.Lang, strings.Join(paths[:min(len(paths), named)], ", ")
	if len(paths) > named {
		list += l.T(" and ", " 외 ") + l.Count(len(paths)-named, "more file", "more files", "%s개")
	}
	return Line{Text: fmt.Sprintf(l.T("Changed %s", "%s 수정"), list), weight: requested, paths: paths}
}

// withChangesJoined makes one line of those that only name files, the most often changed first.
func (r *Report) withChangesJoined(lines []Line) []Line {
	changes := map[string]int{}
	for _, line := range lines {
		for _, file := range line.paths {
			changes[file]++
		}
	}
	if len(changes) == 0 {
		return lines
	}
	return append(slices.DeleteFunc(lines, func(line Line) bool { return line.paths != nil }), r.changes(largestFirst(changes)))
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
