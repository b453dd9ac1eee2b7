package dashboard

import (
	"context"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Save writes the dashboard as one page that needs no server. Its overview
// covers all entries within the bounds, and it holds the newest of them whole:
// at most limit, unless that is 0. It returns how many it left out.
func (d *Dashboard) Save(ctx context.Context, w io.Writer, limit int) (omitted int, err error) {
	f := d.readable()
	summary, err := d.index.Summary(ctx, f)
	if err != nil {
		return 0, err
	}
	f.Limit = limit
	items, err := index.Collect(d.index.Entries(ctx, f))
	if err != nil {
		return 0, err
	}
	entries := append([]wholeEntry{}, lists.Map(items, d.wholes(ctx))...)
	if err := d.addRevisions(ctx, entries); err != nil {
		return 0, err
	}
	if err := d.addSessionTitles(ctx, f, entries); err != nil {
		return 0, err
	}
	saved := map[string]any{"time": stamp(time.Now()), "entries": entries, "by_kind": d.bounds.Kinds != nil}
	for _, add := range []func(context.Context, map[string]any, []wholeEntry) error{d.saveSums, d.saveTasks, d.saveReports, d.saveTrust} {
		if err := add(ctx, saved, entries); err != nil {
			return 0, err
		}
	}
	doc, err := d.newDocument(saved)
	if err != nil {
		return 0, err
	}
	return summary.Totals.Entries - len(entries), doc.write(w)
}

// ask answers a question of our own.
func (d *Dashboard) ask(ctx context.Context, name string, params url.Values) (any, error) {
	q, err := d.question(params)
	if err != nil {
		return nil, err
	}
	return d.answerers()[name](ctx, q)
}

func (d *Dashboard) saveSums(ctx context.Context, saved map[string]any, _ []wholeEntry) (err error) {
	for _, name := range []string{"choices", "overview", "hours"} {
		if saved[name], err = d.ask(ctx, name, nil); err != nil {
			return err
		}
	}
	return nil
}

// saveTasks keeps those that lead to an entry in the page.
func (d *Dashboard) saveTasks(ctx context.Context, saved map[string]any, entries []wholeEntry) error {
	held := map[string]bool{}
	for _, e := range entries {
		held[e.ID] = true
	}
	current, err := d.currentTasks(ctx, d.readable())
	saved["tasks"] = slices.DeleteFunc(current, func(t task) bool { return !held[t.Entry] })
	return err
}

func (d *Dashboard) saveReports(ctx context.Context, saved map[string]any, _ []wholeEntry) (err error) {
	reports := map[string]any{}
	for form := range reportForms() {
		if form == "team" && !d.index.Shared() {
			continue
		}
		if reports[form], err = d.ask(ctx, "report", url.Values{"form": {form}, "lang": {string(d.language())}}); err != nil {
			return err
		}
	}
	saved["reports"] = reports
	return nil
}

// saveTrust names no other diary in a filtered page: it may go to one client, and that be another's.
func (d *Dashboard) saveTrust(ctx context.Context, saved map[string]any, entries []wholeEntry) error {
	result, err := d.verify(ctx)
	if err != nil {
		return err
	}
	members, err := d.roster(ctx)
	if d.scope != "" {
		foreign := func(name string) bool {
			return !slices.ContainsFunc(entries, func(e wholeEntry) bool { return e.Diary == name })
		}
		members = slices.DeleteFunc(members, func(m member) bool { return foreign(m.Diary) })
		result.Verdict = without(result.Verdict, foreign)
	}
	if d.bounds.Scoped() {
		all := len(members)
		members = slices.DeleteFunc(members, func(m member) bool {
			return !slices.ContainsFunc(entries, func(e wholeEntry) bool { return d.wrote(m, e.card) })
		})
		if len(members) < all {
			result.Checkpoint = "" // it names every member
		}
		withoutDetails(result.Problems)
		withoutDetails(result.Notes)
	}
	saved["audit"], saved["members"] = result, members
	return err
}

func (d *Dashboard) wrote(m member, c card) bool {
	return d.index.Holds(diary.Log{Diary: m.Diary, Member: m.ID, Own: m.own}, c.Diary, c.Member)
}

// withoutDetails blanks findings, which may be about any project's entry.
func withoutDetails(findings []diary.Finding) {
	for i, f := range findings {
		if f.What != diary.UnsignedNote {
			findings[i] = diary.Finding{Diary: f.Diary}
			findings[i].What = "`git diary audit --verify` gives the details"
		}
	}
}

// without leaves some diaries out of a verdict.
func without(v diary.Verdict, foreign func(name string) bool) diary.Verdict {
	for _, one := range v.Diaries {
		if foreign(one.Name) {
			v.Commits, v.Checkpoint = v.Commits-one.Commits, ""
		}
	}
	v.Diaries = slices.DeleteFunc(v.Diaries, func(one diary.Audited) bool { return foreign(one.Name) })
	v.Problems = slices.DeleteFunc(v.Problems, func(f diary.Finding) bool { return foreign(f.Diary) })
	v.Notes = slices.DeleteFunc(v.Notes, func(f diary.Finding) bool { return foreign(f.Diary) })
	v.OK = len(v.Problems) == 0
	return v
}
