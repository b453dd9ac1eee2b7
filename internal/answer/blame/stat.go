package blame

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Scope is the lines that [Tracer.Stat] counts.
type Scope struct {
	Revision string   // a commit's hash; "" for the tracked files of the work tree
	Since    string   // a commit's hash: count only what was added after it
	Paths    []string // files and folders, from the root; none for all
}

// Kind says what is known of some lines' writer.
type Kind string

// The kinds, in the order in which they are listed.
const (
	AnAgent Kind = "agent"
	APerson Kind = "person"  // by git-ai's note
	Hidden  Kind = "hidden"  // by the filter
	Unknown Kind = "unknown" // a person, or an agent that was not recorded
)

// Share is some of the lines. In each list the shares sum to 100.
type Share struct {
	Kind  Kind    `json:"kind"`
	Key   string  `json:"key,omitempty"` // of an agent's lines, if it is known
	Lines int     `json:"lines"`
	Share float64 `json:"share"` // in percent, to one decimal
}

// Stat is who wrote the lines of a [Scope].
type Stat struct {
	Files      int     `json:"files"`
	Lines      int     `json:"lines"`
	NotedLines int     `json:"git_ai_lines,omitempty"` // those known only by git-ai's notes
	ByAgent    []Share `json:"by_agent"`
	ByModel    []Share `json:"by_model"`
	ByMember   []Share `json:"by_member"`

	Binary   []string `json:"binary,omitempty"` // files that are left out
	TooLarge []string `json:"too_large,omitempty"`

	shallow  bool
	badNotes []string
}

// originator is what lines are counted by.
type originator struct {
	kind                 Kind
	agent, model, member string
}

func originatorOf(line Line) originator {
	switch credit := line.Credit(); {
	case line.Hidden:
		return originator{kind: Hidden}
	case !line.Known():
		return originator{kind: Unknown}
	case line.Note == nil:
		return originator{AnAgent, credit.Agent, credit.Model, credit.Member}
	case credit.Agent == "":
		return originator{kind: APerson}
	default:
		return originator{AnAgent, credit.Agent, credit.Model, cmp.Or(line.Note.Member, line.Note.Person)}
	}
}

// census is one run of [Tracer.Stat].
type census struct {
	Scope
	survey
	strays strays
	gains  map[string]int // in a range

	mu    sync.Mutex
	stat  Stat
	lines map[originator]int
}

// Stat counts lines by their writers. It follows only the files that can have one.
func (t *Tracer) Stat(ctx context.Context, scope Scope) (*Stat, error) {
	c := &census{Scope: scope, lines: map[originator]int{}}
	paths, err := c.prepare(ctx, t)
	if err == nil {
		err = t.SideBySide(ctx, len(paths), func(ctx context.Context, t *Tracer, i int) error { return c.count(ctx, t, paths[i]) })
	}
	s := &c.stat
	s.ByAgent = c.shares(func(w originator) string { return w.agent })
	s.ByModel = c.shares(func(w originator) string { return w.model })
	s.ByMember = c.shares(func(w originator) string { return w.member })
	s.badNotes = t.notes.Problems()
	slices.Sort(s.Binary)
	slices.Sort(s.TooLarge)
	return s, err
}

// prepare returns the files to count.
func (c *census) prepare(ctx context.Context, t *Tracer) ([]string, error) {
	paths, err := t.Checkout.Files(ctx, c.Revision, c.Paths...)
	if err != nil {
		return nil, err
	}
	all, err := t.Checkout.Files(ctx, c.Revision)
	if err != nil {
		return nil, err
	}
	if c.survey, err = t.survey(ctx, cmp.Or(c.Revision, "HEAD")); err != nil {
		return nil, err
	}
	if c.Revision == "" {
		staged, _ := t.Checkout.Changes(ctx, "") // git refuses before a first commit
		c.follow(staged)
		paths = lists.Union(paths, c.Paths...) // a file that is named need not be tracked
	}
	if c.Since != "" {
		if c.gains, err = t.Checkout.Gains(ctx, c.Since, c.Revision); err != nil {
			return nil, err
		}
		paths = slices.DeleteFunc(paths, func(path string) bool { return c.gains[path] == 0 })
	}
	gone := maps.Clone(c.touched)
	for _, path := range all {
		delete(gone, path)
	}
	c.strays, err = t.strays(ctx, slices.Collect(maps.Keys(gone)))
	return paths, err
}

func (c *census) count(ctx context.Context, t *Tracer, path string) error {
	text, err := t.Checkout.Content(ctx, c.Revision, path)
	var file *File
	if err == nil && (c.touched[path] || c.gains[path] < 0 || c.strays.mayBeIn(text)) {
		file, err = t.File(ctx, Question{Path: path, Revision: c.Revision, Since: c.Since})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.stat.Lines
	switch {
	case errors.Is(err, coderepo.ErrBinary):
		c.stat.Binary = append(c.stat.Binary, path)
	case errors.Is(err, coderepo.ErrTooLarge):
		c.stat.TooLarge = append(c.stat.TooLarge, path)
	case err != nil:
		return ignoreNoText(err)
	case file != nil:
		c.addLines(file)
	case c.Since != "":
		c.add(originator{kind: Unknown}, c.gains[path])
	case text != "":
		c.add(originator{kind: Unknown}, strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1)
	}
	if c.stat.Lines > before {
		c.stat.Files++
	}
	return nil
}

func (c *census) addLines(file *File) {
	c.stat.shallow = c.stat.shallow || file.Shallow
	for _, line := range file.Lines {
		if line.Older && c.Since != "" {
			continue
		}
		c.add(originatorOf(line), 1)
		if line.Note != nil {
			c.stat.NotedLines++
		}
	}
}

func (c *census) add(w originator, lines int) {
	c.lines[w] += lines
	c.stat.Lines += lines
}

func (c *census) shares(keyOf func(originator) string) []Share {
	lines := map[Share]int{}
	for w, count := range c.lines {
		lines[Share{Kind: w.kind, Key: keyOf(w)}] += count
	}
	shares := []Share{}
	for share, count := range lines {
		share.Lines = count
		shares = append(shares, share)
	}
	kinds := []Kind{AnAgent, APerson, Hidden, Unknown}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), b.Lines-a.Lines, strings.Compare(a.Key, b.Key))
	})
	apportion(shares, c.stat.Lines)
	return shares
}

// apportion rounds down, and gives what is left to those that lost most by it.
func apportion(shares []Share, total int) {
	const whole = 1000
	left, order := whole, make([]*Share, len(shares))
	for i := range shares {
		order[i], left = &shares[i], left-shares[i].Lines*whole/total
	}
	slices.SortStableFunc(order, func(a, b *Share) int { return b.Lines*whole%total - a.Lines*whole%total })
	for rank, share := range order {
		tenths := share.Lines * whole / total
		if rank < left {
			tenths++
		}
		share.Share = float64(tenths) / 10
	}
}

// Caveats returns what a reader should know.
func (s *Stat) Caveats() (notes []string) {
	leftOut := func(paths []string, one, many string) {
		const named = 3
		list := strings.Join(paths[:min(len(paths), named)], ", ")
		if len(paths) > named {
			list += ", …"
		}
		if len(paths) > 0 {
			notes = append(notes, fmt.Sprintf("Left out %s: %s", lang.English.Count(len(paths), one, many, ""), list))
		}
	}
	leftOut(s.Binary, "binary file", "binary files")
	leftOut(s.TooLarge, "file that is larger than 8 MB", "files that are larger than 8 MB")
	if s.shallow {
		notes = append(notes, shallowClone)
	}
	return append(notes, s.badNotes...)
}
