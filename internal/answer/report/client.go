package report

import (
	"context"
	"errors"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// ErrWhichProject is a report for a client whose filter does not choose one project.
var ErrWhichProject = errors.New("a report for a client covers one project")

// ClientMaySee reports whether a key's values may be in a report for a client.
func ClientMaySee(key work.Key) bool {
	return key != work.ByBranch && key != work.BySession && key != work.ByModel && key != work.ByAgent
}

// restateForClient words each entry anew from the parts that a client may see.
// Titles are not among them: most are the opening of a prompt.
func (r *Report) restateForClient(ctx context.Context, x *index.Index, f index.Filter) error {
	projects, _ := lists.Group(r.period.Pieces, func(p *work.Piece) string { return p.Project })
	if len(projects) > 1 || len(projects) == 1 && f.Project == "" {
		return ErrWhichProject
	}
	accounts := map[[2]string]describe.Account{}
	for item, err := range x.Entries(ctx, f) {
		if err != nil {
			return err
		}
		accounts[[2]string{item.Member, item.ID}] = clientAccount(item.Entry, r.options.Lang)
	}
	r.period.Restate(func(e *work.Entry) describe.Account { return accounts[[2]string{e.Member, e.ID}] })
	return nil
}

func clientAccount(e *entry.Entry, l lang.Language) describe.Account {
	told := func(source describe.Source, texts ...string) describe.Account {
		return describe.Account{Source: source, Text: describe.Joined(lists.Map(texts, func(text string) string { return withoutBranches(text, l) }))}
	}
	changed := lists.Keep(e.Files, func(f entry.File) bool { return !f.Seen })
	switch completed := describe.Completed(e); {
	case e.Kind == entry.KindWork:
		return told(describe.Statement, e.Title)
	case e.Kind == entry.KindNote && len(e.Summary) > 0:
		return told(describe.Statement, e.Summary...)
	case e.Kind == entry.KindNote && e.Text != "":
		return told(describe.Statement, describe.AccountOf(&entry.Entry{Kind: e.Kind, Text: e.Text}).Text)
	case len(completed) > 0 && len(changed) > 0:
		return told(describe.Result, completed...)
	case len(completed) > 0:
		return told(describe.Statement, completed...)
	case len(changed) > 0:
		return describe.Account{Source: describe.Places, Text: describe.PlacesText(changed)}
	}
	return describe.Account{}
}

// subject is a commit's, as the report's reader may see it.
func (r *Report) subject(subject string) string {
	if r.options.ClientSafe {
		return withoutBranches(subject, r.options.Lang)
	}
	if r.options.Gitmoji && describe.Gitmoji(subject) != "" {
		return describe.Gitmoji(subject) + " " + subject
	}
	return subject
}

// withoutBranches puts a subject that names branches into words that do not.
func withoutBranches(subject string, l lang.Language) string {
	merge, stash := describe.IsMerge(subject), describe.IsStash(subject)
	switch lower := strings.ToLower(subject); {
	case !merge && !stash:
		return subject
	case strings.HasPrefix(lower, "revert ") || strings.HasPrefix(lower, "revert:") || strings.HasPrefix(lower, "revert("):
		return l.T("Reverted changes", "변경 사항 되돌림")
	case merge:
		return l.T("Merged changes", "변경 사항 병합")
	}
	return l.T("Work in progress", "진행 중인 작업")
}
