package diary

import (
	"context"
	"maps"
	"slices"
	"time"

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
