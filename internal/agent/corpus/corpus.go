// Package corpus writes seeded transcripts in Claude Code's format, with their
// right answers, for tests and benchmarks.
package corpus

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// Options says what to write. The same options give the same bytes.
type Options struct {
	Sessions int
	Turns    int // in each session
	Seed     uint64
	Secrets  bool // plant a fake secret or a harmless look-alike in each turn
	Lean     bool // leave out the bulky tool output, which is nine tenths of the bytes
}

// Truth is what the transcripts hold.
type Truth struct {
	Counts
	Projects map[string]Counts // by name
	Markers  []Marker          // one for each turn, in the order written
	Secrets  []Planted
	Decoys   []Planted // look-alikes, which must survive masking
}

// Counts are totals for a corpus or a project.
type Counts struct {
	Sessions, Turns  int
	Commands, Failed int // Failed counts commands
	Bytes            int64
	Tokens           entry.Tokens // of all models
}

// Marker describes a turn.
type Marker struct {
	Word       string // is in this turn's prompt and nowhere else
	ID         string // of its entry
	Session    string
	Project    string // ran in /home/dev/<Project>
	Transcript string
	Time       time.Time
	Files      []string // the edited files, relative to the project, without repeats
}

// Planted is a fake secret or a look-alike.
type Planted struct {
	Kind   string
	Place  string // prompt, command or reply
	Value  string // the random part
	Text   string // the value with what surrounds it
	Marker string
}

// Write writes the transcripts below dir/projects. Dir can serve as CLAUDE_CONFIG_DIR.
func Write(dir string, options Options) (Truth, error) {
	g := &generator{
		prose:   newProse(rand.New(rand.NewPCG(options.Seed, 0))),
		options: options,
		truth:   Truth{Projects: map[string]Counts{}},
	}
	for range options.Sessions {
		if err := g.writeSession(dir); err != nil {
			return Truth{}, fmt.Errorf("write the corpus: %w", err)
		}
	}
	return g.truth, nil
}

func (g *generator) writeSession(dir string) error {
	projects := []string{"shop-api", "web-app", "infra", "ml-pipeline", "cli-tools", "docs-site"}
	branches := []string{"main", "main", "feat/login", "fix/timeout", "chore/deps"}
	project := projects[g.rank(len(projects))]
	g.session = session{
		id: g.uuid(), project: project, cwd: "/home/dev/" + project, branch: g.pick(branches), parent: "null",
		now:    time.Date(2025, 1, 1, 0, 0, g.IntN(364*86400), 0, time.UTC),
		text:   g.text[:0],
		counts: Counts{Sessions: 1},
	}
	g.path = filepath.Join(dir, "projects", strings.ReplaceAll(g.cwd, "/", "-"), g.id+".jsonl")
	for range g.options.Turns {
		g.turn()
	}
	g.counts.Bytes = int64(len(g.text))
	g.truth.Counts = g.truth.plus(g.counts)
	g.truth.Projects[project] = g.truth.Projects[project].plus(g.counts)
	if err := os.MkdirAll(filepath.Dir(g.path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(g.path, g.text, 0o600)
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
