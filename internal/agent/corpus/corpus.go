// Package corpus writes seeded transcripts in Claude Code's format, with the
// shape of real work and with their right answers, for tests and benchmarks.
package corpus

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// Options says what to write. The same options give the same bytes.
type Options struct {
	// Total is the number of turns, in sessions of real lengths, across worktrees and clones.
	Total int
	// Sessions of so many Turns each are written instead if Total is 0. They suit a test that cuts a transcript or follows
	// a turn: each has no subagent, runs in its project's own folder, and has a Marker.Word in every prompt.
	Sessions, Turns int

	Seed    uint64
	Secrets bool // plant a fake secret or a harmless look-alike in each turn
	// Lean leaves out the bulk that no entry keeps: content read, reasoning and copies.
	// An edit then has no originalFile, so a reader may mark its diff as an excerpt.
	Lean  bool
	Light bool // make a fifth of the tool calls, which is less than real work does
}

// Truth is what the transcripts hold.
type Truth struct {
	Counts
	Projects map[string]Counts          // by name
	Files    map[string]map[string]File // those that were edited, by project and path
	Markers  []Marker                   // one for each turn, in the order written
	Secrets  []Planted
	Decoys   []Planted // look-alikes, which must survive masking
}

// Counts are totals for a corpus or a project.
type Counts struct {
	Sessions, Turns  int
	Commands, Failed int // Failed counts the commands whose exit status says so
	Bytes            int64
	Tokens           entry.Tokens // of all models
}

// File is a file's content before and after all turns. A project has one history: its sessions
// never overlap, and each sees the edits of those before it, whatever its folder and branch.
type File struct {
	Before string // empty if a turn created it
	After  string
}

// Marker describes a turn.
type Marker struct {
	Word       string // is in this turn's prompt and nowhere else; with Options.Total, only a pasted text has one
	OutputWord string // is in the output of one of this turn's commands and nowhere else; few turns have one
	ID         string // of its entry
	Session    string
	Project    string // whose own folder is /home/dev/<Project>
	Folder     string // where it ran: that folder, a worktree or a clone
	Branch     string
	Transcript string
	Time       time.Time
	Files      []string // the edited files, relative to Folder, without repeats
}

// Planted is a fake secret or a look-alike.
type Planted struct {
	Kind   string
	Place  string // prompt, command or reply
	Value  string // the random part
	Text   string // the value with what surrounds it
	Marker string
}

type generator struct {
	prose
	// filler draws what Options.Lean leaves out, so that all else is the same with and without it.
	filler  prose
	dir     string
	options Options
	truth   Truth

	projects []*project
	handover *handover
	session
	turn
}

// Write writes the transcripts below dir/projects. Dir can serve as CLAUDE_CONFIG_DIR.
func Write(dir string, options Options) (Truth, error) {
	shared := &scene{values: map[string]string{}}
	g := &generator{
		prose:    prose{rand.New(rand.NewPCG(options.Seed, 0)), shared, map[*rule][]string{}},
		filler:   prose{rand.New(rand.NewPCG(options.Seed, 1)), shared, map[*rule][]string{}},
		dir:      dir,
		options:  options,
		truth:    Truth{Projects: map[string]Counts{}, Files: map[string]map[string]File{}},
		projects: newProjects(),
	}
	lengths := g.sessionLengths()
	for i, turns := range lengths {
		g.beginSession((float64(i) + g.Float64()) / float64(len(lengths)))
		g.converse(turns, i == len(lengths)-1)
		if err := g.endSession(); err != nil {
			return Truth{}, fmt.Errorf("write the corpus: %w", err)
		}
	}
	for _, project := range g.projects {
		g.truth.Files[project.name] = project.edited()
	}
	return g.truth, nil
}

// isForTests reports whether the sessions are those of Options.Sessions.
func (g *generator) isForTests() bool { return g.options.Total == 0 }

func (g *generator) sessionLengths() (lengths []int) {
	const median, longest = 4, 42
	for left := g.options.Total; left > 0; left -= lengths[len(lengths)-1] {
		drawn := int(math.Round(median * math.Exp(g.NormFloat64())))
		lengths = append(lengths, min(max(1, drawn), longest, left))
	}
	if g.isForTests() {
		for range g.options.Sessions {
			lengths = append(lengths, g.options.Turns)
		}
	}
	return lengths
}

func (c Counts) plus(other Counts) Counts {
	c.Sessions += other.Sessions
	c.Turns += other.Turns
	c.Commands += other.Commands
	c.Failed += other.Failed
	c.Bytes += other.Bytes
	c.Tokens.Add(other.Tokens)
	return c
}
