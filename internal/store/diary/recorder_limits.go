package diary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/text/clip"
)

// The limits of an entry, in bytes. docs/format.md states them.
const (
	maxText    = 256 << 10 // a prompt, a reply, a note, or any other text
	maxCommand = 16 << 10
	maxError   = 1 << 10
	maxName    = 512 // a title, project or branch

	maxHashedLines = 5000 // of one file

	maxOutput  = 16 << 10 // a step's output or input
	maxOutputs = 2 << 20  // those of a turn
	maxDiffs   = 4 << 20
	maxSteps   = 2000
)

// cut holds each text to its limit.
func cut(e *entry.Entry) {
	for i := range e.Commands {
		e.Commands[i].Command = cutText(e.Commands[i].Command, maxCommand)
	}
	for i := range e.Errors {
		e.Errors[i] = cutText(e.Errors[i], maxError)
	}
	for _, name := range []*string{&e.Title, &e.Project, &e.Branch} {
		*name = cutText(*name, maxName)
	}
	cutSteps(e, 1)
	redact.Strings(e, func(text string) string { return cutText(strings.ToValidUTF8(text, "\uFFFD"), maxText) })
}

// cutSteps holds the steps to their limits, each divided by a number.
func cutSteps(e *entry.Entry, by int) {
	total, minor, most := 0, 0, maxSteps/by
	for step := range entry.Walk(e.Steps) {
		total++
		if isMinor(step) {
			minor++
		}
	}
	if drop := min(total-most+1, minor-most/4); drop > 1 {
		e.Steps = (&thinning{spare: (minor - drop) / 2, drop: drop}).thin(e.Steps)
	}
	var outputs, diffs []int
	for step := range entry.Walk(e.Steps) {
		outputs, diffs = append(outputs, len(step.Input), len(step.Output)), append(diffs, len(step.Diff))
	}
	outputLimit, diffLimit := fairShare(outputs, maxOutput, maxOutputs/by), fairShare(diffs, maxText, maxDiffs/by)
	for step := range entry.Walk(e.Steps) {
		if max(len(step.Input), len(step.Output)) > outputLimit || len(step.Diff) > diffLimit {
			step.Mark(entry.Cut)
		}
		step.Input, step.Output = clip.Ends(step.Input, outputLimit), clip.Ends(step.Output, outputLimit)
		step.Diff, step.Command = clip.Start(step.Diff, diffLimit), cutText(step.Command, maxCommand)
	}
}

// fairShare returns the greatest limit, up to most, under which some sizes stay within a total.
func fairShare(sizes []int, most, total int) int {
	slices.Sort(sizes)
	for i, size := range sizes {
		size = min(size, most)
		if left := len(sizes) - i; size*left > total {
			return total / left
		}
		total -= size
	}
	return most
}

// isMinor finds a call that is not known to have changed a file.
func isMinor(step *entry.Step) bool {
	return step.Type == entry.StepRead || step.Type == entry.StepCommand || step.Type == entry.StepTool
}

// thinning leaves out some minor steps, after those that it spares.
type thinning struct{ spare, drop int }

// thin puts one mark in each list that loses steps.
func (t *thinning) thin(steps []entry.Step) (kept []entry.Step) {
	mark, gone := 0, 0
	for _, step := range steps {
		switch {
		case !isMinor(&step) || t.drop == 0:
			step.Steps = t.thin(step.Steps)
			kept = append(kept, step)
		case t.spare > 0:
			t.spare--
			kept = append(kept, step)
		default:
			if gone == 0 {
				mark, kept = len(kept), append(kept, entry.Step{Type: entry.StepCut, Time: step.Time})
			}
			gone, t.drop = gone+1, t.drop-1
			kept[mark].Text = fmt.Sprintf("[cut: %d of the turn's calls]", gone)
		}
	}
	return kept
}

// cutText leaves a notice, which fits within the limit.
func cutText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const noticeRoom = 40
	kept := strings.ToValidUTF8(clip.Bytes(text, limit-noticeRoom), "")
	return fmt.Sprintf("%s… [cut: %d more bytes]", kept, len(text)-len(kept))
}

// renderWithin cuts an entry further until it fits: first its steps, then its long texts, then its long lists.
func renderWithin(e *entry.Entry) ([]byte, error) {
	data, err := entry.Render(e)
	for by := 2; err != nil && len(e.Steps) > 0 && by <= 16; by *= 2 {
		cutSteps(e, by)
		data, err = entry.Render(e)
	}
	if err != nil && len(e.Steps) > 0 {
		e.Steps = []entry.Step{{Type: entry.StepCut, Text: "[cut: the steps did not fit in this entry]", Flaw: entry.Cut}}
		data, err = entry.Render(e)
	}
	for limit := maxText / 2; (err != nil || len(data) > entry.MaxSize) && limit > 0; limit /= 2 {
		if limit >= maxError {
			redact.Strings(e, func(text string) string { return cutText(text, limit) })
		} else {
			cutLists(e, 8*limit)
		}
		data, err = entry.Render(e)
	}
	return data, err
}

func cutLists(e *entry.Entry, limit int) {
	for i := range e.Files {
		e.Files[i].LineHashes = nil
	}
	dropped := keep(&e.Prompts, limit) + keep(&e.Replies, limit) + keep(&e.Summary, limit) + keep(&e.Files, limit) +
		keep(&e.Commands, limit) + keep(&e.Errors, limit) + keep(&e.Commits, limit) + keep(&e.Pulls, limit) + keep(&e.Tasks, limit)
	if dropped > 0 {
		e.Errors = append([]string{fmt.Sprintf("[cut: %d more items did not fit in this entry]", dropped)}, e.Errors...)
	}
}

func keep[T any](list *[]T, limit int) (dropped int) {
	dropped = max(len(*list)-limit, 0)
	*list = (*list)[:len(*list)-dropped]
	return dropped
}
