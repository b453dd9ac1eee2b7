package diary

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/orders"
)

// stepsOff is the rule that a user gives by switching steps off. Switching them on holds for one machine.
var stepsOff = config.Pair{Key: config.RecordSteps.Key, Value: "false"}

// StepsExtent is what steps add to an entry's extent, so that they amend a turn that has not grown.
const StepsExtent = 1

// KeepsSteps reports whether turns that are recorded on this machine get their steps.
func (r *Rules) KeepsSteps(ctx context.Context) bool {
	return r.config.Bool(config.RecordSteps) && !switchesStepsOff(r.Orders(ctx).Rules())
}

// StepsChosen reports whether the user has switched steps on here, or off anywhere.
func (r *Rules) StepsChosen(ctx context.Context) bool {
	return len(r.config.All(config.RecordSteps)) > 0 || switchesStepsOff(r.Orders(ctx).Rules())
}

func switchesStepsOff(rules []*orders.Order) bool {
	return slices.ContainsFunc(rules, func(o *orders.Order) bool { return o.Setting == stepsOff.Key && !o.Ended })
}

// steplessIn returns what skips the projects of skip.steps, by some orders and by what a file has besides; or nil.
func (r *Rules) steplessIn(list []*orders.Order, file settings) (*redact.Redactor, error) {
	standing := map[config.Pair]bool{}
	maps.Copy(standing, file.rules)
	for _, order := range list {
		standing[config.Pair{Key: order.Setting, Value: order.Value}] = !order.Ended
	}
	var projects []string
	for pair, stands := range standing {
		if stands && pair.Key == config.SkipSteps.Key {
			projects = append(projects, pair.Value)
		}
	}
	if projects == nil {
		return nil, nil
	}
	rules := r.rulesIn(nil)
	rules.SkipProjects = projects
	return redact.New(rules)
}

// skipsSteps reports whether a draft has steps, and touched a project whose steps are never kept.
func (f *filter) skipsSteps(draft Draft) bool {
	return f.stepless != nil && draft.Entry.HasSteps() && f.touches(draft, f.stepless)
}

func (f *filter) limitsGlances() bool { return f.skipping || f.stepless != nil }

// withholdGlances empties the steps that looked into a skipped project from outside it, and reports whether there were any.
func (f *filter) withholdGlances(e *entry.Entry) (found bool) {
	if !f.limitsGlances() {
		return false
	}
	isSkipped := func(path string) bool {
		return f.SkipsProject("", "", path, filepath.Dir(path)) || f.stepless != nil && f.stepless.SkipsProject("", "", path, filepath.Dir(path))
	}
	for step := range entry.Walk(e.Steps) {
		if slices.ContainsFunc(placesNamed(step, e, f.paths), isSkipped) {
			found = found || step.Path+step.Input+step.Output+step.Diff != ""
			step.Path, step.From, step.Input, step.Output, step.Diff = "", "", "", "", ""
			step.Mark(entry.Withheld)
		}
	}
	return found
}

// placesNamed returns the paths in a step that may lead out of its project.
func placesNamed(step *entry.Step, e *entry.Entry, paths config.Paths) (places []string) {
	words, cwd := []string{step.Path, step.From}, paths.Expand(filepath.FromSlash(e.Cwd))
	for _, text := range []string{step.Command, step.Input} {
		// Once by words and once by quotes, since a path may have spaces.
		for _, breaks := range []string{" \t\n\"'`=;|&<>(),", "\n\"'"} {
			words = slices.AppendSeq(words, strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(breaks, r) }))
		}
	}
	for _, word := range words {
		for _, home := range []string{"$HOME/", "${HOME}/"} {
			if rest, found := strings.CutPrefix(word, home); found {
				word = "~/" + rest
			}
		}
		switch place := paths.Expand(filepath.FromSlash(word)); {
		case filepath.IsAbs(place):
			places = append(places, filepath.Clean(place))
		case strings.Contains(word, "../"):
			places = append(places, filepath.Join(cwd, place))
		}
	}
	return places
}

// glancedAt returns the other repositories that an entry's steps may show something of, and an empty project for an agent's memory.
func (p *policy) glancedAt(ctx context.Context, e *entry.Entry) (projects []coderepo.Project) {
	seen := map[string]bool{}
	for step := range entry.Walk(e.Steps) {
		for _, place := range placesNamed(step, e, p.shelf.config.Paths) {
			// An agent's memory is as personal as the diary's own. A plan is in the entry anyway.
			if step.Diff+step.Output != "" && p.finder().IsAgentNote(place) && filepath.Base(filepath.Dir(place)) != "plans" {
				projects = append(projects, coderepo.Project{})
			}
			if info, err := os.Stat(place); err != nil || !info.IsDir() {
				place = filepath.Dir(place)
			}
			if seen[place] {
				continue
			}
			seen[place] = true
			project := p.finder().Project(ctx, place)
			isRouted := p.target(project, time.Time{}, Draft{}).away
			if project.CommonDir != "" && project.Origin != e.Origin || isRouted {
				projects = append(projects, project)
			}
		}
	}
	return projects
}

// rulesOutSteps reports whether a rule skips the steps of an unsent revision, and
// whether they were recorded against it, on a machine that had not heard of it yet.
func (r *reading) rulesOutSteps(draft Draft, recorded time.Time) (ruledOut, forbidden bool) {
	if !draft.Entry.HasSteps() {
		return false, false
	}
	earlier := slices.DeleteFunc(r.book.Rules(), func(o *orders.Order) bool { return !o.At.Before(recorded) })
	if switchesStepsOff(earlier) {
		return true, true
	}
	if !r.rules.skipsSteps(draft) {
		return false, false
	}
	then, err := r.shelf.Rules.steplessIn(earlier, settings{})
	return true, err == nil && then != nil && r.rules.touches(draft, then)
}
