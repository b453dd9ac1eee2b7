// Package external reads the turns that any other agent sends to `git diary hook external`.
// docs/external.md gives their form.
package external

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// Sent is a turn that has been checked, with its defaults filled in and its paths absolute.
type Sent struct {
	Agent   string         `json:"agent"`
	Session string         `json:"session"`
	Suffix  string         `json:"suffix,omitempty"` // of the stored session; no part of the id, since a later release may read more agents
	ID      string         `json:"id"`
	Cwd     string         `json:"cwd"`
	Branch  string         `json:"branch,omitempty"`
	Start   time.Time      `json:"time"`
	End     time.Time      `json:"end"`
	Steps   []entry.Step   `json:"steps"`
	Tokens  []entry.Tokens `json:"tokens,omitempty"`
}

// Reader takes a file that holds a [Sent] for a transcript.
type Reader struct{}

// Name is that of the hook. Each turn names its own agent.
func (Reader) Name() string { return agent.External }

// Dirs has none.
func (Reader) Dirs() []string { return nil }

// Owns no file that a user could name.
func (Reader) Owns(string) bool { return false }

// Main returns the file itself.
func (Reader) Main(path string) string { return path }

// Locate finds no session.
func (Reader) Locate(string) string { return "" }

// Read emits the file's one turn, which claims the file as its words.
func (Reader) Read(path string, _ agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) { // it has just been recorded
		return agent.Progress{}, nil
	}
	if err != nil {
		return agent.Progress{}, err
	}
	var sent Sent
	var turn *agent.Turn
	if json.Unmarshal(data, &sent) == nil {
		turn = sent.Turn()
	}
	if turn == nil {
		return agent.Progress{BadLines: 1}, os.Remove(path) // no turn will claim it
	}
	turn.Claims = []string{filepath.Base(path)}
	return agent.Progress{}, emit(turn)
}

// stepWeight lets more steps amend a turn, whatever has become of its tokens.
const stepWeight = 1 << 36

// Turn returns nil if there is nothing to tell.
func (s *Sent) Turn() *agent.Turn {
	d := &transcript.Draft{}
	// No other key has a zero byte, so none can be posed as.
	d.Agent, d.Key = s.Agent, strings.Join([]string{agent.External, s.Session, s.ID}, "\x00")
	d.Session, d.Cwd, d.Branch = s.Session+s.Suffix, s.Cwd, s.Branch
	d.Done, d.Sent, d.Floating = true, true, true
	d.Touch(s.Start)
	t := teller{turn: d, clock: s.Start}
	t.tell(d, s.Steps)
	d.Touch(s.End)
	for i, tokens := range s.Tokens {
		d.Spend(strconv.Itoa(i), entry.Usage{Tokens: tokens, Time: s.Start})
	}
	for step := range entry.Walk(s.Steps) {
		d.Surplus += stepWeight + int64(len(step.Text)+len(step.Answer)+len(step.Diff)+len(step.Input)+len(step.Output))
	}
	turn := d.FinishWithSums()
	if turn != nil {
		turn.Offset = 0
	}
	return turn
}

// teller adds steps to a turn. One without a time has that of the step before it.
type teller struct {
	turn  *transcript.Draft
	clock time.Time
	calls int
}

func (t *teller) tell(d *transcript.Draft, steps []entry.Step) {
	for _, step := range steps {
		t.clock = cmp.Or(step.Time, t.clock)
		d.Touch(t.clock)
		switch step.Type {
		case entry.StepPrompt:
			d.Prompt(step.Text)
		case entry.StepReply:
			d.Reply("", step.Text)
		case entry.StepPlan:
			d.Plan(step.Text)
		case entry.StepQuestion:
			d.Answer(step.Text, step.Answer)
		default:
			t.calls++
			call, _ := d.Call(strconv.Itoa(t.calls), t.clock)
			t.settle(d, call, step)
		}
	}
}

func (t *teller) settle(d *transcript.Draft, call *transcript.Call, step entry.Step) {
	call.Settled = true
	switch {
	case step.Type == entry.StepCommand:
		call.Command = &agent.Command{Text: step.Command, Dir: t.turn.Cwd, Start: t.clock}
		if step.Failed && step.Exit == nil {
			d.Refused(call, step.Output)
			d.Fail(step.Output)
		} else {
			d.Conclude(call.Command, step.Exit, step.Output)
		}
	case step.Type == entry.StepEdit && step.Failed:
		d.NotEdited(call, step.Path, step.Output)
		d.Fail(step.Output)
	case step.Type == entry.StepEdit:
		d.Edited(call, editsOf(step)...)
	default:
		call.Step = entry.Step{Type: step.Type, Name: step.Name, Text: step.Text, Path: step.Path}
		call.Step.Input, call.Step.Flaw = d.Output(step.Input)
		d.Returned(call, step.Output, step.Failed)
		if step.Failed { // its message may quote its arguments
			d.Fail(cmp.Or(step.Name, string(step.Type)) + " failed")
		}
		if len(step.Steps) > 0 {
			t.tell(t.turn.Aside(call.ID, ""), step.Steps)
		}
	}
}

func editsOf(step entry.Step) []agent.Edit {
	edit := agent.Edit{Path: step.Path, Change: step.Change, Diff: step.Diff, Flaw: step.Flaw}
	transcript.Patch(&edit, edit.Diff)
	if step.From == "" {
		return []agent.Edit{edit}
	}
	edit.Path = step.From
	return transcript.EditsOf([]transcript.FileChange{{Edit: edit, Target: step.Path}})
}

// bareDiff gives an edit the hunks of its diff alone, and the change that the rest shows. It fails on a diff of several files.
func bareDiff(step *entry.Step) (ofOneFile bool) {
	hunks := transcript.Hunks(step.Diff)
	header := transcript.Lines(strings.TrimSuffix(step.Diff, hunks))
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(header, func(line string) bool { return transcript.HasPrefix(line, prefixes...) })
	}
	if hunks == "" {
		rows := slices.DeleteFunc(slices.Clone(header), func(line string) bool {
			return !transcript.HasPrefix(line, "+", "-", " ") || transcript.HasPrefix(line, "+++ ", "--- ")
		})
		if len(rows) > 0 {
			hunks = "@@\n" + strings.Join(rows, "\n")
		}
	}
	switch {
	case step.Change != "":
	case has("--- /dev/null", "new file mode"), strings.HasPrefix(hunks, "@@ -0,0 "):
		step.Change = entry.Created
	case has("+++ /dev/null", "deleted file mode"):
		step.Change = entry.Deleted
	default:
		step.Change = entry.Modified
	}
	if hunks != "" && !strings.HasSuffix(hunks, "\n") {
		hunks += "\n"
	}
	needsNone := hunks == "" && step.From != ""
	if !strings.HasPrefix(hunks, "@@ -") && !needsNone {
		step.Mark(entry.Excerpt)
	}
	step.Diff = hunks
	lines := transcript.Lines(hunks)
	for i := range len(lines) - 2 {
		if strings.HasPrefix(lines[i], "--- ") && strings.HasPrefix(lines[i+1], "+++ ") && strings.HasPrefix(lines[i+2], "@@") {
			return false
		}
	}
	return true
}
