package transcript

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// childNote is what a cursor keeps about a subagent's transcript.
type childNote struct {
	Size  int64 `json:"size"`
	End   int64 `json:"end"`   // how far it was read
	Given int64 `json:"given"` // how far its runs were given to turns
	First int64 `json:"first"` // when its first and last runs began, in milliseconds
	Last  int64 `json:"last"`
}

// runReader reads a subagent's transcript whole, and counts bad lines from an offset on.
type runReader func(path string, known int64) (runs []*Draft, end int64, badLines int, err error)

type child struct {
	path   string
	key    uint64
	note   childNote
	given  int64 // as of the old cursor
	runs   []*Draft
	loaded bool
}

// family gives each run of a session's subagents to the turn during which it began.
type family struct {
	children []*child
	read     runReader
	badLines int
}

// newFamily reads the transcripts that have changed since the notes were taken.
func newFamily(paths []string, notes map[uint64]childNote, read runReader) (*family, error) {
	f := &family{read: read}
	taken := map[uint64]bool{}
	for _, path := range paths {
		// The name outlasts both archiving and compression.
		key := Hash(strings.TrimSuffix(filepath.Base(path), ".zst"))
		info, err := os.Stat(path)
		if err != nil || taken[key] {
			continue
		}
		taken[key] = true
		c := &child{path: path, key: key, note: notes[key], given: notes[key].Given}
		f.children = append(f.children, c)
		if c.note.Size != info.Size() || c.note.Given < c.note.End {
			c.note.Size = info.Size()
			if err := f.load(c); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

func (f *family) load(c *child) error {
	runs, end, badLines, err := f.read(c.path, c.note.End)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if end < c.note.End { // it was rewritten
		c.given = 0
	}
	c.runs, c.loaded = runs, true
	c.note.End, c.note.Given = end, end
	f.badLines += badLines
	for i, run := range c.runs {
		start := run.Start.UnixMilli()
		if i == 0 {
			c.note.First, c.note.Last = start, start
		}
		c.note.First, c.note.Last = min(c.note.First, start), max(c.note.Last, start)
	}
	return nil
}

// earliestNews returns the start of the earliest run that is new or has grown, if any.
func (f *family) earliestNews() (earliest time.Time) {
	for _, c := range f.children {
		for _, run := range c.runs {
			if run.reach > c.given && (earliest.IsZero() || run.Start.Before(earliest)) {
				earliest = run.Start
			}
		}
	}
	return earliest
}

// join adds to a turn the runs that began between its start and the next turn's, if there is one.
func (f *family) join(d *Draft, next time.Time) error {
	type childRun struct {
		*Draft
		of *child
	}
	var runs []childRun
	for _, c := range f.children {
		allBefore := c.note.Last < min(d.after, d.Start.UnixMilli())
		allAfter := !next.IsZero() && c.note.First > next.UnixMilli()
		if allBefore || allAfter {
			continue
		}
		if !c.loaded {
			if err := f.load(c); err != nil {
				return err
			}
		}
		for _, run := range c.runs {
			if d.takes(run, next) {
				runs = append(runs, childRun{run, c})
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b childRun) int { return a.Start.Compare(b.Start) })

	// The session's transcript can lag behind its subagents'. A run that began
	// after its last line may belong to a turn that is not in it yet.
	end, awaited := d.End, d.Awaited
	var given []*Draft
	for _, run := range runs {
		if run.Overhead {
			d.bear(run.Draft)
			continue
		}
		if next.IsZero() && !run.Unannounced && run.Start.After(end) {
			awaited--
			if awaited < 0 {
				run.of.note.Given = min(run.of.note.Given, run.reach-1)
				continue
			}
		}
		given = append(given, run.Draft)
	}
	d.absorb(given)
	mayCompact := func(run childRun) bool { return run.Hidden || run.Overhead && !run.Prepares }
	d.Undercounts = d.Compacted && !slices.ContainsFunc(runs, mayCompact)
	return nil
}

// takes reports whether a run is the turn's, given when the next turn starts.
func (d *Draft) takes(run *Draft, next time.Time) bool {
	if run.Prepares {
		return d.after < run.Start.UnixMilli() && run.Start.UnixMilli() <= d.upTo
	}
	return !run.Start.Before(d.Start) && (next.IsZero() || run.Start.Before(next))
}

func (f *family) notes() map[uint64]childNote {
	notes := make(map[uint64]childNote, len(f.children))
	for _, c := range f.children {
		notes[c.key] = c.note
	}
	return notes
}

// Folders lists folders and remembers the answers, since a backfill asks about
// the same one for each session in it. It is safe for concurrent use.
type Folders struct {
	listings sync.Map // listingKey to listing
}

type listingKey struct{ dir, prefix string }

type listing struct {
	changed time.Time
	names   []string
}

// Names returns the names in a folder that start with a prefix, sorted. A folder that cannot be read has none.
func (f *Folders) Names(dir, prefix string) []string {
	info, err := os.Stat(dir)
	if err != nil {
		return nil
	}
	key := listingKey{dir, prefix}
	if known, ok := f.listings.Load(key); ok && known.(listing).changed.Equal(info.ModTime()) {
		return known.(listing).names
	}
	// A file system's clock may be too coarse to show a second change this soon.
	settled := time.Since(info.ModTime()) > 2*time.Second
	items, err := os.ReadDir(dir)
	var names []string
	for _, item := range items {
		if strings.HasPrefix(item.Name(), prefix) {
			names = append(names, item.Name())
		}
	}
	if settled && err == nil {
		f.listings.Store(key, listing{info.ModTime(), names})
	}
	return names
}

// IsFile reports whether a regular file is at a path.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsName reports whether a session's id can be part of a file's name.
func IsName(session string) bool {
	return strings.Trim(session, ".") != "" && !strings.ContainsAny(session, `/\:`)
}
