// Package fix answers "how did we fix this?": it finds the turn that met an error, and
// what changed before the same command passed. It claims no pass that the record does not show.
package fix

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/failure"
)

// The size of an answer.
const (
	maxChanges   = 12
	maxDiffLines = 40 // of one edit
	maxAllLines  = 120
	longestLine  = 300 // in characters
)

// Fix is what came of an error.
type Fix struct {
	Item index.Item `json:"-"` // the turn that met it, without steps

	Status  Status   `json:"status"`
	Command string   `json:"command,omitempty"` // that failed, if it is known
	Exit    *int     `json:"exit,omitempty"`
	Error   []string `json:"error"`
	Pasted  bool     `json:"pasted,omitempty"` // the error was in a prompt

	Changes []Change `json:"changes,omitempty"`
	LeftOut int      `json:"left_out,omitempty"` // further changes
	Passed  *Run     `json:"passed,omitempty"`   // with [Fixed]
	Rerun   *Run     `json:"rerun,omitempty"`    // with [Unconfirmed]

	// Unordered says that a turn has no steps, so its files may have changed at any point in it.
	Unordered bool `json:"unordered,omitempty"`
	// Again is the id of a later turn that met the error, with no pass after it.
	Again string `json:"again,omitempty"`

	More []string `json:"-"` // the ids of the turns whose steps hold what is left out or cut
}

// Status says how far the record shows a fix.
type Status string

// The statuses.
const (
	Fixed       Status = "fixed"       // the same command passed
	Unconfirmed Status = "unconfirmed" // it ran again and showed no error, but a pipe hides its status
	Unchecked   Status = "unchecked"   // the command is not known, so there is only what was done next
	Open        Status = "open"        // no later run is known to have passed
)

// Change is an edit or a command after the error.
type Change struct {
	Entry string         `json:"entry"`
	Type  entry.StepType `json:"type"`

	Path   string       `json:"path,omitempty"`
	From   string       `json:"from,omitempty"`
	Change entry.Change `json:"change,omitempty"`
	Diff   string       `json:"diff,omitempty"`
	Flaw   entry.Flaw   `json:"flaw,omitempty"`
	Cut    int          `json:"lines_cut,omitempty"` // from the end of the diff

	Command string `json:"command,omitempty"`
	Result  Result `json:"result,omitempty"`
	Error   string `json:"error,omitempty"` // if the command that had failed now failed in another way

	in *turn
}

// Result is how a command went, if that is known.
type Result string

// The results.
const (
	Passed    Result = "passed"
	Failed    Result = "failed"
	SameError Result = "same_error"
)

// Turn returns the entry in which the change was made.
func (c Change) Turn() index.Item { return c.in.Item }

func (c Change) isEdit() bool { return c.Type == entry.StepEdit }
func (c Change) isWork() bool { return c.isEdit() || c.Result != Failed && c.Result != SameError }

// Run is the command, run again.
type Run struct {
	Item    index.Item `json:"-"`
	Entry   string     `json:"entry"`
	Time    time.Time  `json:"time"`
	Command string     `json:"command"`
	Output  string     `json:"output,omitempty"` // its line that says most
}

func (t *trail) fix() *Fix {
	fix := &Fix{Item: t.Item, Status: Open, Pasted: t.run == nil}
	for _, line := range t.spot.excerpt() {
		fix.Error = append(fix.Error, short(line))
	}
	if t.failing != nil {
		fix.Command, fix.Exit = shortCommand(t.failing.Command), t.failing.Exit
	}
	changes := t.between()
	switch {
	case t.outcome == passed:
		fix.Status, fix.Passed = Fixed, t.lastRun()
	case t.outcome == quiet:
		fix.Status, fix.Rerun = Unconfirmed, t.lastRun()
	case t.hasCommand():
		changes = t.attempts()
	case slices.ContainsFunc(changes, Change.isWork):
		fix.Status = Unchecked
	}
	fix.keep(changes, t.spot.files)
	return fix
}

// attempts leaves out the work that went on after the last run, in other turns than the first.
func (t *trail) attempts() []Change {
	end := 0
	for i, c := range t.changes {
		if c.in == t.turn || c.Result == SameError || c.Error != "" {
			end = i + 1
		}
	}
	return t.changes[:end]
}

func (t *trail) lastRun() *Run {
	run := &Run{Item: t.endTurn.Item, Entry: t.endTurn.ID, Time: cmp.Or(t.end.Time, t.endTurn.Time), Command: shortCommand(t.end.Command)}
	for _, line := range failure.Sift(t.end.Output) {
		saysPassed := func(text string) bool { return failure.Read(text).Passed() && !strings.Contains(text, "ok. 0 passed") }
		if saysPassed(line.Text) || !saysPassed(run.Output) {
			run.Output = short(strings.Trim(line.Text, "= "))
		}
	}
	return run
}

// keep takes the changes that fit, in their order. Room goes first to the files that
// the error names, then to what came after the last run that still had it.
func (f *Fix) keep(changes []Change, named []string) {
	lastFailure := -1
	order := make([]int, len(changes))
	for i, c := range changes {
		order[i] = i
		if c.Result == SameError {
			lastFailure = i
		}
	}
	weight := func(i int) int {
		return 2*score(slices.Contains(named, path.Base(changes[i].Path))) + score(i >= lastFailure)
	}
	slices.SortStableFunc(order, func(a, b int) int { return weight(b) - weight(a) })
	kept := make([]*Change, len(changes))
	room := maxAllLines
	for rank, i := range order {
		c := changes[i]
		c.Command, c.Error = shortCommand(c.Command), short(c.Error)
		room -= c.cutDiff(min(room, maxDiffLines))
		if rank < maxChanges {
			kept[i] = &c
		}
		if (rank >= maxChanges || c.Cut > 0) && !slices.Contains(f.More, c.Entry) {
			f.More = append(f.More, c.Entry)
		}
	}
	for _, c := range kept {
		if c != nil {
			f.Changes, f.Unordered = append(f.Changes, *c), f.Unordered || c.isEdit() && !c.in.hasSteps
		}
	}
	f.LeftOut = len(changes) - len(f.Changes)
}

// cutDiff returns how many lines it has kept.
func (c *Change) cutDiff(most int) (kept int) {
	var b strings.Builder
	for line := range strings.Lines(c.Diff) {
		if kept == most {
			c.Cut++
			continue
		}
		b.WriteString(short(strings.TrimSuffix(line, "\n")) + "\n")
		kept++
	}
	c.Diff = b.String()
	return kept
}

func short(text string) string { return clip.Cut(text, longestLine, clip.Runes, "…") }

// shortCommand keeps both ends, since a script is often written first and run last.
func shortCommand(text string) string {
	const linesAtAnEnd = 3
	lines := strings.Split(text, "\n")
	if len(lines) > 2*linesAtAnEnd+1 {
		lines = slices.Concat(lines[:linesAtAnEnd], []string{"…"}, lines[len(lines)-linesAtAnEnd:])
	}
	return clip.Middle(strings.Join(lines, "\n"), 2*longestLine, longestLine, longestLine, "…")
}

// Others returns the hits without the turn that met the error, and few enough to leave it room. A limit of 0 is none,
// and a nil Fix leaves the hits as they are.
func (f *Fix) Others(hits []index.Hit, limit int) []index.Hit {
	if f == nil {
		return hits
	}
	hits = slices.DeleteFunc(slices.Clone(hits), func(hit index.Hit) bool { return isSame(hit.Item, f.Item) })
	if limit > 0 {
		return hits[:min(len(hits), limit-1)]
	}
	return hits
}

// Entry returns the turn that met the error as JSON, with the further key "fix".
func (f *Fix) Entry() (json.RawMessage, error) {
	item := f.Item
	item.Entry = item.Clone()
	delete(item.Fields, "fix") // a note may have any field
	return item.JSONWith(map[string]*Fix{"fix": f})
}
