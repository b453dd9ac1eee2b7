package agent

import (
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// AnyFolder is a [Turn.Blurred] of which nothing is known.
const AnyFolder = "*"

// IdleAfter is the longest wait that still counts as work.
const IdleAfter = 5 * time.Minute

// Turn is what a transcript says about one request to an agent: unmasked,
// valid UTF-8, and with absolute paths.
type Turn struct {
	Agent      string
	Key        string // the turn's own identifier, the same in every copy of it
	Session    string
	Continues  string // see [entry.Entry.Continues]
	Cwd        string // where the turn began
	SessionCwd string // where its session did; "" for the same
	Branch     string
	Remote     string // the code repository's remote URL, if the transcript names it

	// Nearby lists further folders that it may have worked in. Blurred has the
	// letters and digits of its folder's path, if no more is known. Skip rules heed both.
	Nearby  []string
	Blurred string

	Start, End time.Time
	Idle       []entry.Span
	// Floating is set if Start may differ when it is next read. An entry of the turn then has the say.
	Floating bool
	// Vague is by how much Start may be off, if no hook vouches for the turn.
	Vague time.Duration

	// Claims names the words of hooks that it has used. Faded is set if some of its own are gone. See [Turn.Claim].
	Claims []string
	Faded  bool

	// Offset is the size that the transcript had once the first prompt was in it. It is 0 if
	// the size says nothing of when a hook fired: the turn and its hooks are then ordered by the clock.
	Offset int64
	// Done is set if the turn looks finished: answered, interrupted or failed.
	Done bool
	// Sent is set if it was sent whole as it ended, so that its own times stand for those of hooks.
	Sent bool
	// SplitOff is set if diaries may hold this turn as a part of the one before it.
	SplitOff bool

	Prompts  []string
	Replies  []string
	Errors   []string
	Edits    []Edit
	Commands []Command
	Pulls    []string // the URLs of the pull requests that it opened or was linked to
	Tasks    []entry.Task
	Tokens   []entry.Tokens // one for each model
	Usage    []entry.Usage
	// Undercounts is set if the agent is known to have made requests that are in no transcript.
	Undercounts bool

	// Steps have long texts cut already, but with room to spare, so that masks still know what a cut would halve.
	Steps []entry.Step
	// Surplus adds to the extent: for what only the steps show, and for what diaries may hold as a prompt or an error.
	Surplus int64
}

// Edit is one successful use of an editing tool.
type Edit struct {
	Path    string
	Change  entry.Change
	Added   []string // the lines themselves, to be hashed
	Removed int
	Guessed bool // the agent does not say whether the file was there

	Diff string // the hunks of a unified diff
	Flaw entry.Flaw
	From string // where the file was, if this creation ends a move; the edit before it is the deletion
}

// Command is a shell command that the agent ran.
type Command struct {
	Text       string
	Dir        string
	Exit       *int
	Hidden     bool // the shell reported success, but the output shows a failure: Exit is nil
	Failed     bool // it ran and failed, but its status is unknown: Exit is nil
	Output     string
	Flaw       entry.Flaw // of the output
	Start, End time.Time
	Commits    []entry.Commit // those that git announced in the command's output
}

// Reported is the status that the shell gave, if it is known.
func (c *Command) Reported() *int {
	if c.Hidden {
		return new(0)
	}
	return c.Exit
}

// ID is the id of the turn's entry.
func (t *Turn) ID() string {
	return entry.DeriveID(t.Agent, t.Key)
}

// BeganAt gives the turn another start. The time that it so gains is no work.
func (t *Turn) BeganAt(start time.Time) {
	if start.Equal(t.Start.Truncate(time.Second)) {
		return
	}
	if t.Start.Sub(start) > IdleAfter {
		t.Idle = slices.Insert(t.Idle, 0, entry.Span{From: start, To: t.Start})
	}
	for i := range t.Usage {
		t.Usage[i].Time = start.UTC().Truncate(15 * time.Minute)
	}
	t.Start = start
	if t.End.Before(start) {
		t.End = start
	}
}

// Extent measures how much of the turn is known. It depends on the transcript
// alone, and grows whenever the entry would gain something.
func (t *Turn) Extent() int64 {
	extent := t.Length()
	for _, row := range t.Usage {
		if row.Overhead {
			extent += row.Total()
		}
	}
	if t.Undercounts {
		extent++
	}
	return extent
}

// Length is the part of the extent that grows with the conversation.
func (t *Turn) Length() int64 {
	extent := t.Surplus + int64(len(t.Prompts)+len(t.Errors)+len(t.Edits)+len(t.Commands)+len(t.Tasks))
	for _, reply := range t.Replies {
		extent += int64(len(reply))
	}
	for _, command := range t.Commands {
		if command.Reported() != nil {
			extent++
		}
	}
	extent += t.repeatedFailures()
	for _, tokens := range t.Tokens {
		extent += tokens.Total()
	}
	return extent
}

// ExitPrefix begins the error of a command that ended with a status other than 0.
const ExitPrefix = "Exit code "

// repeatedFailures counts the failed commands that share their error with another,
// so that the extent does not depend on which of their lines stand for them.
func (t *Turn) repeatedFailures() int64 {
	var count int64
	for _, command := range t.Commands {
		if command.Exit != nil && *command.Exit != 0 {
			count++
		}
	}
	for _, message := range t.Errors {
		if strings.HasPrefix(message, ExitPrefix) {
			count--
		}
	}
	return max(count, 0)
}
