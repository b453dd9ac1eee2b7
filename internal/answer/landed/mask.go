package landed

import (
	"context"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

// redactor returns the user's rules, with those of a diary's team.
func (f *Finder) redactor(ctx context.Context, name string) (rules *redact.Redactor, err error) {
	if name == diary.Personal {
		name = ""
	}
	if f.redactors[name] != nil {
		return f.redactors[name], nil
	}
	if name != "" {
		if d, err := f.shelf.Diary(ctx, name); err == nil {
			rules, _ = f.shelf.Rules.RedactorFor(ctx, d) // one who cannot write there has only their own
		}
	}
	if rules == nil {
		rules, err = f.shelf.Rules.Redactor()
	}
	f.redactors[name] = rules
	return rules, err
}

// mask treats a commit's subject as if a turn's entry held it, and reports whether that would be kept at all.
func (p *project) mask(ctx context.Context, subject string, turn *index.Row) (masked string, shown bool, err error) {
	rules, err := p.redactor(ctx, turn.Diary)
	if err != nil {
		return "", false, err
	}
	e := &entry.Entry{Kind: entry.KindTurn, Cwd: p.code.Shorten(p.clones[0].top), Commits: []entry.Commit{{Subject: subject}}}
	if rules.SkipsProject(turn.Project, turn.Origin) || !rules.Entry(e) {
		return "", false, nil
	}
	if !p.filter.Scoped() {
		return e.Commits[0].Subject, true, nil
	}
	e = &entry.Entry{Kind: entry.KindTurn, Project: turn.Project, Origin: turn.Origin, Commits: e.Commits}
	kept, err := p.index.Within(ctx, []index.Item{{Entry: e, Diary: turn.Diary, Member: turn.Member}}, []string{p.filter.Project})
	if len(kept) == 0 || len(kept[0].Commits) == 0 {
		return "", false, err
	}
	return kept[0].Commits[0].Subject, true, nil
}
