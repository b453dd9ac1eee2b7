package notion

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Repairs is what [Workspace.Ensure] did, or in a dry run would do.
type Repairs struct {
	Year     int       `json:"year"`
	URL      string    `json:"url,omitempty"`
	Changes  []string  `json:"changes"`
	Problems []Problem `json:"problems"`
}

// Problem is something that is left for the user.
type Problem struct {
	Class  string `json:"class"`
	What   string `json:"what"`
	Failed bool   `json:"failed"` // false for advice
}

// Failed reports whether a property or view could not be put right.
func (r Repairs) Failed() bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Failed })
}

// Ensure creates or repairs a year's page, database, properties and views. It
// writes nothing where they are complete, and cannot write in a dry run.
func (w Workspace) Ensure(ctx context.Context, year int, dryRun bool) (Repairs, error) {
	job := &repair{Repairs: Repairs{Year: year, Changes: []string{}, Problems: []Problem{}}, dryRun: dryRun}
	if dryRun {
		w = w.readOnly()
	} else {
		unlock, err := w.lock(ctx)
		if err != nil {
			return job.Repairs, err
		}
		defer unlock()
	}
	t, err := w.tree()
	if err == nil {
		err = job.run(ctx, t)
	}
	return job.Repairs, err
}

type repair struct {
	Repairs
	dryRun bool
	db     *database
}

// change makes one change, unless this is a dry run, and lists it.
func (r *repair) change(what string, write func() error) error {
	if !r.dryRun {
		if err := write(); err != nil {
			return err
		}
	}
	r.Changes = append(r.Changes, what)
	return nil
}

func (r *repair) advise(class, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{Class: class, What: fmt.Sprintf(format, args...)})
}

func (r *repair) fail(what string, err error) {
	class := "api_failure"
	if isRefusedAccess(err) {
		class = "permission_or_auth"
	}
	r.Problems = append(r.Problems, Problem{Class: class, What: what + ": " + err.Error(), Failed: true})
}

func isRefusedAccess(err error) bool {
	return api.HasStatus(err, http.StatusUnauthorized) || api.HasStatus(err, http.StatusForbidden)
}

func (r *repair) run(ctx context.Context, t *tree) (err error) {
	r.db, err = t.find(ctx, r.Year)
	if errors.Is(err, ErrNoDatabase) {
		err = r.create(ctx, t)
	}
	if err != nil || r.db == nil {
		return err
	}
	r.URL = r.db.url
	if !r.dryRun {
		if err := t.remember(); err != nil {
			return err
		}
	}
	if err := r.schema(ctx); err != nil {
		return err
	}
	if err := r.views(ctx); err != nil {
		return err
	}
	r.subItems(ctx)
	return nil
}

func (r *repair) create(ctx context.Context, t *tree) error {
	what := fmt.Sprintf("create the database %s, with %d properties", databaseTitle, len(columns()))
	if t.known.Pages[r.Year] == "" {
		what += fmt.Sprintf(", in a new page %d", r.Year)
	}
	err := r.change(what, func() (err error) {
		if r.db, err = t.create(ctx, r.Year); err != nil {
			return err
		}
		return r.db.addColumns(ctx)
	})
	if r.dryRun {
		for _, plan := range new(database).viewPlans() {
			r.Changes = append(r.Changes, "create the view "+plan.name.in(t.Lang))
		}
	}
	return err
}

func (r *repair) schema(ctx context.Context) error {
	db := r.db
	if missing := db.missingColumns(); len(missing) > 0 {
		if err := r.change("add the properties "+strings.Join(missing, ", "), func() error { return db.addColumns(ctx) }); err != nil {
			return err
		}
	}
	for _, c := range columns() {
		if err := db.misfit(c); err != nil {
			r.Problems = append(r.Problems, Problem{Class: "missing_property", What: err.Error(), Failed: true})
		}
	}
	if _, exists := db.option(colStatus, task.Deployed); !exists && db.fits(colStatus) {
		r.advise("missing_filter", "no row is %s yet, so no view can filter on that; run `git diary notion ensure` again once one is", task.Deployed)
	}
	if db.hasOneWayLegacyParent() {
		return r.change("make "+legacyParent+" a two-way relation", func() error { return db.makeLegacyParentDual(ctx) })
	}
	return nil
}

func (r *repair) views(ctx context.Context) error {
	db := r.db
	views, err := db.readViews(ctx, nil)
	if err != nil {
		return fmt.Errorf("reading the views: %w", err)
	}
	for _, plan := range db.viewPlans() {
		what := "create the view " + plan.name.in(db.Lang)
		old, exists := db.findView(views, plan)
		if exists {
			faults := db.drift(old, plan)
			if r.dryRun && len(db.missingColumns()) > 0 {
				faults = lists.Union([]string{"columns"}, faults...) // the new ones will need hiding
			}
			if len(faults) == 0 {
				continue
			}
			what = fmt.Sprintf("repair the view %s (%s)", old.Name, strings.Join(faults, ", "))
		}
		if err := r.change(what, func() error { return r.writeView(ctx, plan, old, views) }); err != nil {
			r.fail("cannot "+what, err)
		}
	}
	for _, v := range views {
		if slices.Contains([]string{"상태별", "목적별", "프로젝트별", "오늘 우선순위", "리뷰 필요"}, v.Name) {
			r.advise("retired_view", "the view %s is no longer kept up; delete it in Notion if you do not use it", v.Name)
		}
	}
	return nil
}

func (r *repair) writeView(ctx context.Context, plan viewPlan, old savedView, known []savedView) error {
	refusal := r.db.writeView(ctx, plan, old, known)
	if !plan.nested || !api.HasStatus(refusal, http.StatusBadRequest) {
		return refusal
	}
	plan.nested = false
	r.advise("subitem_missing", "the view %s does not nest sub-items; set that in its settings (%v)", plan.name.in(r.db.Lang), refusal)
	return r.db.writeView(ctx, plan, old, known)
}

func (r *repair) subItems(ctx context.Context) {
	parent, _ := r.db.subItems()
	if parent == "" {
		r.advise("subitem_missing", "tasks cannot be nested yet; %s", subItemsHint)
		return
	}
	links, err := r.db.legacyLinks(ctx, parent)
	if err != nil {
		r.advise("api_failure", "cannot read the links in %s: %v", legacyParent, err)
	}
	for _, link := range links {
		what := fmt.Sprintf("copy %s to %s in %q", legacyParent, parent, link.row.Title())
		if err := r.change(what, func() error { return r.db.setRelation(ctx, link.row, parent, link.parents) }); err != nil {
			r.advise("api_failure", "cannot %s: %v", what, err)
		}
	}
}

// Diagnose checks the token, the page and a year's database. It cannot write.
func (w Workspace) Diagnose(ctx context.Context, year int) []health.Finding {
	access, err := w.readOnly().Check(ctx)
	if err != nil {
		return []health.Finding{{Level: health.Fail, What: "Notion: " + err.Error()}}
	}
	findings := []health.Finding{{Level: health.OK, What: fmt.Sprintf("Notion accepts the token, and shares the page %q", access.PageTitle)}}
	add := func(level health.Level, what, remedy string) {
		findings = append(findings, health.Finding{Level: level, What: "Notion: " + what, Remedy: remedy})
	}
	const ensure = "Run `git diary notion ensure`."
	repairs, err := w.Ensure(ctx, year, true)
	switch {
	case err != nil:
		add(health.Fail, err.Error(), "")
	case repairs.URL == "":
		add(health.Warn, fmt.Sprintf("%d has no database yet", year), ensure)
	case len(repairs.Changes) > 0:
		add(health.Warn, fmt.Sprintf("the database of %d is incomplete; the first thing to do is to %s", year, repairs.Changes[0]), ensure)
	case !repairs.Failed():
		add(health.OK, fmt.Sprintf("the database of %d has all its properties and views", year), "")
	}
	for _, problem := range repairs.Problems {
		if problem.Failed {
			add(health.Fail, problem.What, "")
		}
	}
	return findings
}
