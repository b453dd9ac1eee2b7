package transcript

import (
	"encoding/json"
	"hash/fnv"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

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
