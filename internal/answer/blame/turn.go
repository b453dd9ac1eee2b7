package blame

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// turn is an entry, with those of its steps that may have changed a file.
type turn struct {
	index.Item // without steps
	acts       []*act
}

// act is an edit or a command.
type act struct {
	entry.Step
	script *shell.Script // once it was needed
}

func (t *Tracer) turnOf(item index.Item) *turn {
	key := [2]string{item.ID, item.Member}
	if known := t.turns[key]; known != nil {
		return known
	}
	made := &turn{Item: item}
	for step := range entry.Walk(item.Steps) {
		if !step.Failed && (step.Type == entry.StepEdit || step.Type == entry.StepCommand) {
			made.acts = append(made.acts, &act{Step: *step})
			made.acts[len(made.acts)-1].Output = ""
		}
	}
	// A subagent works beside the agent that called it.
	if !slices.ContainsFunc(made.acts, func(a *act) bool { return a.Time.IsZero() }) {
		slices.SortStableFunc(made.acts, func(a, b *act) int { return a.Time.Compare(b.Time) })
	}
	if len(made.acts) == 0 {
		for _, command := range item.Commands {
			made.acts = append(made.acts, &act{Step: entry.Step{Type: entry.StepCommand, Command: command.Command}})
		}
	}
	made.Entry, t.turns[key] = item.WithoutSteps(), made
	return made
}

// anywhere stands for the folder of a command, which an entry does not keep.
const anywhere = "/\x01"

func (a *act) parsed() *shell.Script {
	if a.script == nil {
		a.script = new(shell.Script)
		if shell.MayAct(a.Command) {
			*a.script = shell.Parse(a.Command, anywhere, "/~")
		}
	}
	return a.script
}

// means reports whether a path in a command can be a file's path from the repository's root.
func means(named, file string) bool {
	named = strings.TrimPrefix(filepath.ToSlash(named), anywhere)
	return named != "" && (strings.HasSuffix(named, "/"+file) || strings.HasSuffix("/"+file, named))
}

// made reports whether the turn made this very commit.
func (t *turn) made(commit coderepo.Logged) bool {
	return slices.ContainsFunc(t.Commits, func(made entry.Commit) bool { return made.Hash != "" && strings.HasPrefix(commit.Hash, made.Hash) })
}

// authored reports whether a commit began as one of the turn's: a rebase or an amend keeps the author's date.
func (t *turn) authored(commit coderepo.Logged) bool {
	const slack = 2 * time.Second
	during := !commit.Authored.Before(t.Time) && !commit.Authored.After(t.ended().Add(slack))
	return t.made(commit) || during && slices.ContainsFunc(t.Commits, func(made entry.Commit) bool { return made.Subject == commit.Subject })
}

func (t *turn) hasRemoval(file entry.File) bool {
	return slices.ContainsFunc(t.acts, func(a *act) bool { return a.Path == file.Path && strings.Contains(a.Diff, "\n-") })
}

func (t *turn) ended() time.Time { return cmp.Or(t.End, t.Time) }

// takes reports whether a move brings a file from one path to another: by itself, into a folder, or with its folder.
func takes(move shell.Write, from, to string) bool {
	if path.Base(from) != path.Base(to) {
		return means(move.From, from) && means(move.Path, to)
	}
	for ; from != "." && from != "/"; from = path.Dir(from) {
		if means(move.From, from) {
			return true
		}
	}
	return false
}

// movedFrom returns the name that a file had before the turn moved it, or "".
func (t *Tracer) movedFrom(turn *turn, file entry.File) string {
	to, _ := t.Repository.Path(turn.Entry, file)
	for _, gone := range turn.Files {
		from, here := t.Repository.Path(turn.Entry, gone)
		moves := func(write shell.Write) bool { return write.Op == shell.Move && takes(write, from, to) }
		didIt := func(a *act) bool {
			return a.Path == file.Path && a.From == gone.Path || slices.ContainsFunc(a.parsed().Writes, moves)
		}
		if here && gone.Change == entry.Deleted && file.Change == entry.Created && slices.ContainsFunc(turn.acts, didIt) {
			return from
		}
	}
	return ""
}

// movedTo returns the name that the turn moved a file to, or "".
func (t *Tracer) movedTo(turn *turn, from string) string {
	for _, file := range turn.Files {
		if to, here := t.Repository.Path(turn.Entry, file); here && file.Change == entry.Created && t.movedFrom(turn, file) == from {
			return to
		}
	}
	return ""
}
