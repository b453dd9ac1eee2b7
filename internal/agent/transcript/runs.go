package transcript

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// Aside returns a run whose lines stand among the draft's own. The subagent may have a transcript too.
func (d *Draft) Aside(caller, runner string) *Draft {
	for _, run := range slices.Backward(d.asides) {
		if run.Caller == caller && run.Runner == runner {
			return run
		}
	}
	run := &Draft{Caller: caller, Runner: runner}
	d.asides = append(d.asides, run)
	return run
}

// absorb adds the work of subagents: the runs from their transcripts, and the asides.
// It changes none of them, since a pass that starts again hands them over again.
func (d *Draft) absorb(filed []*Draft) {
	runs := slices.Clone(filed)
	for _, host := range append(filed, d) {
		for _, aside := range host.asides {
			runs = withAside(runs, aside)
		}
	}
	if len(runs) == 0 {
		return
	}
	slices.SortStableFunc(runs, func(a, b *Draft) int { return a.Start.Compare(b.Start) })
	for _, run := range runs {
		d.absorbRun(run)
	}
	slices.SortStableFunc(d.order, func(a, b *Call) int { return a.Time.Compare(b.Time) })
	slices.SortStableFunc(d.Tasks, func(a, b entry.Task) int { return a.Time.Compare(b.Time) })
}

// absorbRun leaves out what a subagent was told and what it answered, which are
// not the user's conversation, and a list of its own, which is not the session's.
func (d *Draft) absorbRun(run *Draft) {
	if !run.Hidden {
		d.place(run)
	}
	for _, at := range run.times {
		d.Touch(at)
	}
	for _, call := range run.order {
		if d.calls[call.ID] == nil {
			d.order = append(d.order, call)
		}
	}
	unpaid := d.unpaid + run.unpaid
	for response, usage := range run.responses {
		d.Spend(response, *usage)
	}
	d.unpaid, d.interjected = unpaid, d.interjected || run.interjected
	d.Surplus += run.Surplus
	for _, message := range run.Errors {
		d.Fail(message)
	}
	for _, task := range run.Tasks {
		if task.ID != "" {
			d.Tasks = append(d.Tasks, task)
		}
	}
}

// bear adds what a run cost, and nothing else of it.
func (d *Draft) bear(run *Draft) {
	unpaid := d.unpaid
	for response, usage := range run.responses {
		overhead := *usage
		overhead.Overhead = true
		d.Spend(response, overhead)
	}
	d.unpaid = unpaid
}

// withAside adds an aside to the runs, or to the one that it is a second account of.
func withAside(runs []*Draft, aside *Draft) []*Draft {
	twin, settled := -1, map[string]bool{}
	for i, run := range runs {
		for _, call := range aside.order {
			if own := run.calls[call.ID]; own != nil {
				twin, settled[call.ID] = i, settled[call.ID] || own.Settled || !call.Settled
			}
		}
	}
	if twin < 0 {
		twin = slices.IndexFunc(runs, func(run *Draft) bool {
			isOtherCall := run.Caller != "" && aside.Caller != "" && run.Caller != aside.Caller
			return aside.Runner != "" && run.Runner == aside.Runner && !isOtherCall
		})
	}
	if twin < 0 {
		return append(runs, aside)
	}
	runs[twin] = runs[twin].completedBy(aside, settled)
	return runs
}

// completedBy returns a copy of a run, with what a second account has beyond the calls that are told in full.
func (d *Draft) completedBy(other *Draft, told map[string]bool) *Draft {
	run := *d
	run.Caller, run.calls, run.responses = cmp.Or(d.Caller, other.Caller), maps.Clone(d.calls), nil
	for _, account := range []*Draft{d, other} {
		for response, usage := range account.responses {
			run.Spend(response, *usage)
		}
	}
	run.unpaid = d.unpaid
	first := slices.IndexFunc(other.story, func(m moment) bool { return m.call != nil && !told[m.call.ID] })
	if first < 0 {
		return &run
	}
	// Its own transcript lags, so the rest of the story is the other's.
	isRetold := func(call *Call) bool { return call != nil && other.calls[call.ID] != nil && !told[call.ID] }
	run.order = slices.DeleteFunc(slices.Clone(d.order), isRetold)
	run.story = slices.DeleteFunc(slices.Clone(d.story), func(m moment) bool { return isRetold(m.call) })
	for _, m := range other.story[first:] {
		if m.call != nil && !told[m.call.ID] {
			run.order, run.story = append(run.order, m.call), append(run.story, m)
			put(&run.calls, m.call.ID, m.call)
		} else if m.byUser && !slices.Contains(d.Prompts, m.step.Text) {
			run.story, run.interjected = append(run.story, m), true
		}
	}
	run.times, run.Errors = slices.Concat(d.times, other.times), slices.Concat(d.Errors, other.Errors)
	run.Tasks = slices.Concat(d.Tasks, other.Tasks[min(len(d.Tasks), len(other.Tasks)):])
	run.unpaid, run.Done = other.unpaid, other.Done
	return &run
}

// place gives a run to the call that asked for it, or else a moment of its own.
func (d *Draft) place(run *Draft) {
	if call := d.callerOf(run); call != nil {
		if d.placed == nil {
			d.placed = map[*Call]*Draft{}
		}
		d.placed[call] = run
		return
	}
	at := slices.IndexFunc(d.story, func(m moment) bool { return m.time().After(run.Start) })
	if at < 0 {
		at = len(d.story)
	}
	d.story = slices.Insert(d.story, at, moment{run: run})
}

// callerOf prefers the call that the run names, then the one whose task it was given, then the latest before it.
func (d *Draft) callerOf(run *Draft) *Call {
	var byTask, latest *Call
	for _, call := range d.order {
		if call.Step.Type != entry.StepAgent || d.placed[call] != nil {
			continue
		}
		task := strings.TrimSpace(call.Step.Text)
		switch {
		case run.Caller != "" && call.ID == run.Caller:
			return call
		case call.Time.After(run.Start):
		case task != "" && len(run.Prompts) > 0:
			if byTask == nil && strings.Contains(run.Prompts[0], task) {
				byTask = call
			}
		case !run.Unannounced:
			latest = call
		}
	}
	return cmp.Or(byTask, latest)
}

// agentStep puts a run into a step.
func (d *Draft) agentStep(step entry.Step, run *Draft, depth int) []entry.Step {
	inner := d.steps(run, depth+1)
	if isBriefed := len(inner) > 0 && run.story[0].step.Type == entry.StepPrompt && !run.story[0].byUser; isBriefed {
		step.Text, inner = cmp.Or(step.Text, inner[0].Text), inner[1:]
	}
	if run.Done && len(run.Replies) > 0 && !step.Failed {
		step.Output, step.Flaw = "", "" // its last reply says it
	}
	if depth >= maxDepth {
		return append([]entry.Step{step}, inner...)
	}
	if len(inner) > 0 {
		step.Steps = inner
	}
	return []entry.Step{step}
}
