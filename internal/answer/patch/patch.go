// Package patch turns the edits of turns into a patch for `git apply`.
package patch

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Patch is the edits that can be given exactly.
type Patch struct {
	Text string
	// Gaps say what else the turns changed. With any, the patch is not whole.
	Gaps []string
	// ByCommands lists the files that commands changed, for which there is no edit.
	ByCommands []string
}

// edit is an edit step, with why it cannot be given, if so.
type edit struct {
	entry.Step
	trouble string
}

// Of returns the patch of some turns, oldest first. If one edit of a file cannot be given, none of them is.
func Of(turns []*entry.Entry) (p Patch) {
	var edits []edit
	for _, e := range turns {
		if e.Origin == turns[0].Origin {
			edits = append(edits, p.editsOf(e)...)
		} else if len(e.Files) > 0 {
			p.addGap("all of turn %.8s, which was in another project", e.ID)
		}
	}
	var b strings.Builder
	for _, f := range follow(edits) {
		if f.trouble != "" {
			p.addGap("%s: %s", term.Line(f.name), f.trouble)
		} else {
			f.write(&b)
		}
	}
	p.Text = b.String()
	return p
}

func (p *Patch) addGap(format string, args ...any) {
	p.Gaps = lists.Union(p.Gaps, fmt.Sprintf(format, args...))
}

func (p *Patch) editsOf(e *entry.Entry) (edits []edit) {
	listed, edited := map[string]bool{}, map[string]bool{}
	for _, file := range e.Files {
		listed[file.Path] = true
	}
	for step := range entry.Walk(e.Steps) {
		// What is outside the project and not among the files is the agent's own notes.
		if step.Type == entry.StepEdit && !step.Failed && (isInside(step.Path) || listed[step.Path]) {
			edits = append(edits, edit{*step, troubleOf(step)})
			edited[step.Path], edited[step.From] = true, true
		}
		if step.Type == entry.StepCut && step.Flaw != "" {
			p.addGap("the steps of turn %.8s, which were too long", e.ID)
		}
	}
	// A subagent works beside the agent that called it.
	if !slices.ContainsFunc(edits, func(e edit) bool { return e.Time.IsZero() }) {
		slices.SortStableFunc(edits, func(a, b edit) int { return a.Time.Compare(b.Time) })
	}
	for _, file := range e.Files {
		switch {
		case file.Shell:
			p.ByCommands = lists.Union(p.ByCommands, term.Line(file.Path))
		case !file.Seen && !edited[file.Path]:
			edits = append(edits, edit{entry.Step{Path: file.Path}, fmt.Sprintf("turn %.8s has no step for its change", e.ID)})
		}
	}
	return edits
}

func troubleOf(step *entry.Step) string {
	switch {
	case step.Flaw == entry.Excerpt:
		return "the transcript had only an excerpt of an edit"
	case step.Flaw != "":
		return "a diff was " + term.Line(string(step.Flaw))
	case !isInside(step.Path) || step.From != "" && !isInside(step.From):
		return "it is outside the project"
	case redact.CountMasks(step.Path+step.From) > 0:
		return "its name was masked"
	case !areHunks(step.Diff):
		return "a diff is damaged"
	}
	return ""
}

func isInside(file string) bool {
	return fs.ValidPath(file) && file != "." && !strings.HasPrefix(file, "~/") && !strings.Contains(file, ":/")
}
