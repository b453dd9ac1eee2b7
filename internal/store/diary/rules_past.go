package diary

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Past is the old work of a project, ready to be copied along a route.
type Past struct {
	Drafts   []Draft        // for [Recorder.Record], once the route is set
	Closings []Draft        // of their tasks, to be recorded after them
	Shown    []*entry.Entry // each as the route's diary would get it, team rules aside
	Folders  map[string]int // how many of them began in each
	Withheld int            // entries that also touched something else, and stay personal
}

// Past finds the old entries that a route would take, where no other route says otherwise.
// Those of kin, which are origins whose folders are gone, count as the project's.
func (r *Rules) Past(ctx context.Context, route Route, project coderepo.Project, kin []string) (past Past, err error) {
	past.Folders = map[string]int{}
	holdings, err := r.shelf.Reader.Holdings(ctx)
	if err != nil {
		return past, err
	}
	order := r.routeOrder(ctx, holdings.book, route)
	p := r.policy(holdings.book.With(order.Line()), holdings.logs)
	target, seen := p.log(route.Diary), map[string]bool{}
	err = p.eachStored(ctx, []string{Withheld, Personal}, func(draft Draft) error {
		if isClosing(draft) {
			past.Closings = append(past.Closings, draft)
			return nil
		}
		e := draft.Entry
		own, _ := p.projectsIn(ctx, e)
		if slices.Contains(kin, e.Origin) && !safefile.Exists(p.expand(folderOf(e))) && !p.target(own, time.Time{}, draft).known {
			// The copy bears the project's origin, so that it follows the project's later routes.
			e = e.Clone()
			e.Project, e.Origin, draft.Entry = project.Name, project.Origin, e
			own, _ = p.projectsIn(ctx, e)
		}
		covered := p.routes.closest([]*orders.Order{&order}, own, true).Order != nil
		if !covered || seen[e.ID] || target.Team && e.Kind.Personal() {
			return nil
		}
		seen[e.ID], draft.past = true, true
		held, deleted, err := p.holdings(ctx, draft)
		if deleted || err != nil {
			return err
		}
		ruling := p.decide(ctx, draft, held)
		if ruling.team != target && ruling.home != target.Name {
			if p.target(own, time.Time{}, draft).log == target {
				past.Withheld++
			}
			return nil
		}
		if ruling.team == target {
			e = atLevel(e, ruling.level)
		}
		if held[target] != nil && !held[target].isBelow(levelOf(e)) {
			return nil
		}
		past.Folders[cmp.Or(draft.Entry.Began, draft.Entry.Cwd, draft.Entry.Origin)]++
		past.Drafts, past.Shown = append(past.Drafts, draft), append(past.Shown, e)
		return nil
	})
	past.Closings = closingsOf(past.Drafts, past.Closings)
	return past, err
}

// eachStored calls use with a draft of each of the user's entries in some diaries.
func (p *policy) eachStored(ctx context.Context, diaries []string, use func(Draft) error) error {
	for _, name := range diaries {
		log := p.log(name)
		if log == nil {
			continue
		}
		err := p.shelf.Reader.Updates(ctx, Log{Diary: name, Tip: log.tip.String()}, "", func(update Update) error {
			if update.Stored == nil {
				return update.Err
			}
			last, err := log.lastRecord(ctx, log.tip, update.ID)
			if err != nil {
				return err
			}
			e := update.Stored.Entry
			return use(storedDraft(e, last.Extent, cmp.Or(last.began, e.Time)))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// release copies withheld entries to the diaries that may have them by now.
func (r *Rules) release(ctx context.Context) error {
	if !r.shelf.Exists(Withheld) {
		return nil
	}
	holdings, err := r.shelf.Reader.Holdings(ctx)
	if err != nil {
		return err
	}
	var drafts, closings []Draft
	p := r.policy(holdings.book, holdings.logs)
	err = p.eachStored(ctx, []string{Withheld}, func(draft Draft) error {
		if isClosing(draft) {
			closings = append(closings, draft)
			return nil
		}
		// What a rule or a source kept here has no route to follow.
		if home := p.decide(ctx, draft, nil).home; home != Personal && home != Withheld {
			drafts = append(drafts, draft)
		}
		return nil
	})
	if err == nil {
		_, err = NewRecorder(r.shelf).Record(ctx, append(drafts, closingsOf(drafts, closings)...)...)
	}
	return err
}

// OnlyWithheld counts the entries that no diary but the withheld one has. It needs no key.
func (r *Rules) OnlyWithheld(ctx context.Context) (count int, err error) {
	if !r.shelf.Exists(Withheld) {
		return 0, nil
	}
	all, err := r.shelf.Reader.Locate(ctx, "")
	elsewhere := map[string]bool{}
	for _, one := range all {
		elsewhere[one.ID] = elsewhere[one.ID] || one.Diary != Withheld || one.Deleted
	}
	return len(slices.DeleteFunc(all, func(one Removal) bool { return elsewhere[one.ID] })), err
}
