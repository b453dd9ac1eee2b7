// Package transcript is the part of reading that is the same for every agent:
// gathering lines into turns, adding subagents' work, and going on from a cursor.
//
// A read starts at the cursor. The last few turns before it count as open but
// are not loaded; if anything new turns out to belong to one of them, the read
// starts again from that turn's first line.
package transcript

import (
	"os"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// Format is one agent's way of writing a transcript. S is what its parser must
// know of earlier turns. It goes into the cursor, so it holds only numbers,
// and is copied by assignment, so a slice in it is replaced and never changed.
type Format[S any] struct {
	Agent string
	// Parser returns the function that takes each record of a pass.
	Parser func(*Pass[S]) func(jsonl.Value)
	// IDs lists a record's identifiers, for [Pass.Repeats].
	IDs func(jsonl.Value) []string
}

// Read implements [agent.Reader.Read] for a session and its subagents' transcripts.
func (f Format[S]) Read(path string, subagents []string, saved agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	info, err := os.Stat(path)
	if err != nil {
		return agent.Progress{}, err
	}
	old := loadCursor[S](path, saved)
	family, err := newFamily(subagents, old.Children, f.runs)
	if err != nil {
		return agent.Progress{}, err
	}
	deliver := func(d *Draft, next time.Time) error {
		if d.Start.IsZero() { // not one of its lines has a time
			d.Touch(info.ModTime().UTC())
		}
		if err := family.join(d, next); err != nil {
			return err
		}
		if turn := d.finish(); turn != nil {
			return emit(turn)
		}
		return nil
	}
	for from := old.resumeAt(family.earliestNews()); ; {
		p := f.newPass(path, old, from, deliver)
		p.news = family.earliestNews()
		if err := p.run(); err != nil {
			return agent.Progress{}, err
		}
		if p.rewind != nil {
			from = *p.rewind
			continue
		}
		next := p.cursor()
		next.Children = family.notes()
		saved, err := next.save(path)
		return agent.Progress{Cursor: saved, BadLines: p.badLines + family.badLines}, err
	}
}

// resumeAt returns where to start, given the time of the earliest new work of a
// subagent. Whether that belongs to the last turn or a new one, only reading on can tell.
func (c cursor[S]) resumeAt(news time.Time) place[S] {
	if news.IsZero() {
		return c.End
	}
	for i := len(c.Openings) - 1; i >= 0; i-- {
		switch {
		case c.Openings[i].Start > news.UnixMilli():
		case i == len(c.Openings)-1:
			return c.End
		default:
			return c.Openings[i].Place
		}
	}
	return place[S]{}
}

// runs reads a subagent's transcript whole, and counts bad lines from an offset on.
func (f Format[S]) runs(path string, known int64) (result childRuns, err error) {
	p := f.newPass(path, cursor[S]{End: place[S]{At: known}}, place[S]{}, func(d *Draft, _ time.Time) error {
		if !d.Skip && !d.Start.IsZero() {
			result.runs = append(result.runs, d)
		}
		return nil
	})
	p.Subagent = true
	err = p.run()
	result.end, result.badLines = p.here.At, p.badLines
	return result, err
}

// IDSet holds the hashes of identifiers.
type IDSet map[uint64]struct{}

// Has reports whether the set holds an identifier.
func (s IDSet) Has(id string) bool {
	_, has := s[Hash(id)]
	return has
}

// IDsBefore returns the identifiers in a file up to an offset, as far as it can be read.
func (f Format[S]) IDsBefore(path string, end int64) IDSet {
	set := IDSet{}
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // without them nothing is taken for a copy
		if line.At >= end {
			return false
		}
		for _, id := range f.IDs(line.Value) {
			if id != "" {
				set[Hash(id)] = struct{}{}
			}
		}
		return true
	})
	return set
}
