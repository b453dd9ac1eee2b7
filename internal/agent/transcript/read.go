// Package transcript is the part of reading that is the same for every agent:
// gathering lines into turns, adding subagents' work, and going on from a cursor.
//
// A read starts at the cursor. The last few turns before it count as open but
// are not loaded; if anything new turns out to belong to one of them, the read
// starts again from that turn's first line.
package transcript

import (
	"cmp"
	"encoding/json"
	"hash/fnv"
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
	// Continues returns the session that one in a transcript was rebuilt or forked from, or "". It may be nil.
	Continues func(path, session string) string
	// ByClock is set if the file lags behind the hooks or is rewritten, or if they do not name it. See [agent.Turn.Offset].
	ByClock bool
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
	continues := map[string]string{}
	deliver := func(d *Draft, next time.Time) error {
		if _, asked := continues[d.Session]; !asked && f.Continues != nil {
			continues[d.Session] = f.Continues(path, d.Session)
		}
		d.Continues = cmp.Or(d.Continues, continues[d.Session])
		if d.Start.IsZero() { // not one of its lines has a time
			d.Touch(info.ModTime().UTC())
		}
		if err := family.join(d, next); err != nil {
			return err
		}
		if turn := d.finish(); turn != nil {
			if f.ByClock {
				turn.Offset = 0
			}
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

// runs is a [runReader].
func (f Format[S]) runs(path string, known int64) (runs []*Draft, end int64, badLines int, err error) {
	p := f.newPass(path, cursor[S]{End: place[S]{At: known}}, place[S]{}, func(d *Draft, _ time.Time) error {
		if !d.Skip && !d.Start.IsZero() {
			runs = append(runs, d)
		}
		return nil
	})
	p.Subagent = true
	err = p.run()
	return runs, p.here.At, p.badLines, err
}

// IDSet holds the hashes of identifiers.
type IDSet map[uint64]bool

// Has reports whether the set holds an identifier.
func (s IDSet) Has(id string) bool { return s[Hash(id)] }

// IDsBefore returns the identifiers in a file up to an offset, as far as it can be read.
func (f Format[S]) IDsBefore(path string, end int64) IDSet {
	set := IDSet{}
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // without them nothing is taken for a copy
		if line.At >= end {
			return false
		}
		for _, id := range f.IDs(line.Value) {
			if id != "" {
				set[Hash(id)] = true
			}
		}
		return true
	})
	return set
}

// sampleSize is how much of each end of the text read is hashed, to know it again.
const sampleSize = 1024

// place is a point between two lines, with all that is needed to read on from there.
type place[S any] struct {
	At    int64    `json:"at"`
	Clock int64    `json:"clock,omitempty"` // the latest time before it, in milliseconds
	Open  []uint64 `json:"open,omitempty"`  // the keys of the open turns
	State S        `json:"state,omitzero"`
}

// opening is where a turn begins.
type opening[S any] struct {
	Place place[S] `json:"place"`
	Key   uint64   `json:"key"`
	Start int64    `json:"start"` // in milliseconds
	Done  bool     `json:"done,omitempty"`
}

type cursor[S any] struct {
	End      place[S]             `json:"end"`
	Openings []opening[S]         `json:"marks,omitempty"` // of the open turns
	Children map[uint64]childNote `json:"children,omitempty"`

	Head     uint64 `json:"head"`
	Tail     uint64 `json:"tail"`
	TailSize int    `json:"tail_size"`
	Sum      uint64 `json:"sum"`
}

// Hash stands in for an identifier. It fits a JSON number.
func Hash[T string | []byte](id T) uint64 {
	h := fnv.New64a()
	h.Write([]byte(id))
	return h.Sum64() >> 11
}

// loadCursor returns the saved cursor if it is whole and fits the file, else an empty one.
func loadCursor[S any](path string, saved agent.Cursor) cursor[S] {
	var c cursor[S]
	if json.Unmarshal(saved, &c) != nil || c.Sum != c.checksum() {
		return cursor[S]{}
	}
	tail, err := jsonl.Bytes(path, c.End.At-int64(c.TailSize), c.TailSize)
	if err != nil || Hash(tail) != c.Tail || c.headOf(path) != c.Head {
		return cursor[S]{}
	}
	return c
}

func (c cursor[S]) save(path string) (agent.Cursor, error) {
	c.Head = c.headOf(path)
	c.Sum = c.checksum()
	return json.Marshal(c)
}

func (c cursor[S]) headOf(path string) uint64 {
	head, err := jsonl.Bytes(path, 0, int(min(c.End.At, sampleSize)))
	if err != nil {
		return 0
	}
	return Hash(head)
}

func (c cursor[S]) checksum() uint64 {
	c.Sum = 0
	text, err := json.Marshal(c)
	if err != nil {
		return 0
	}
	return Hash(text)
}
