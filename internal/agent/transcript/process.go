package transcript

import (
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/clip"
)

// Process is a command whose output comes in pieces.
type Process struct {
	Command *agent.Command
	output  string
}

// Printed is [Draft.Conclude] for the next piece of a command's output.
func (d *Draft) Printed(process *Process, exit *int, piece string) {
	if piece == "" && exit == nil {
		return
	}
	command, whole := process.Command, process.output+piece
	d.held -= min(len(process.output), maxOutput) // the new output replaces it
	earlier := command.Commits
	command.Commits = nil
	d.Conclude(command, exit, whole)
	later := slices.DeleteFunc(command.Commits, func(commit entry.Commit) bool {
		return slices.ContainsFunc(earlier, func(known entry.Commit) bool { return known.Hash == commit.Hash })
	})
	command.Commits = slices.Concat(earlier, later)
	process.output = clip.Ends(whole, 2*maxOutput)
}

// Began makes a call known by the id of the subagent that it began, which that one's runs give as their Caller.
func (d *Draft) Began(call *Call, subagent string) {
	call.ID = subagent
	d.Alias(subagent, call)
}
