package index

import (
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// The lexicon lists, for each word, the documents that hold it. SQLite's own full-text search
// takes microseconds to score one match, and so cannot rank a whole diary while a person waits.
//
// Each batch of documents is written as a segment of its own, so no update rewrites another's pages.
// A segment is its words in order, cut into blocks. For each of its words a block has a list of postings, and their positions.

// corpus keeps the words of steps apart from those of their entries.
type corpus int

const (
	ofEntries corpus = iota
	ofSteps
)

// postings says which documents hold a word. Its list has two varints for each: how far the document's number is from the
// one before, in either direction, and the word's weight there. The positions in each document follow their size.
type postings struct {
	list, positions []byte
	last            int32
}

// A weight is stored as its square root, in which the usual ones fit a byte.
const rootUnit = 16

func packWeight(weight float32) uint64 {
	return uint64(max(math.Round(math.Sqrt(float64(weight))*rootUnit), 1))
}

func unpackWeight(root uint64) float32 { return float32(int64(root*root)) / (rootUnit * rootUnit) }

// cutPositions returns those of the first document, and the rest.
func cutPositions(all []byte) (first, rest []byte) {
	size, used := binary.Uvarint(all)
	return all[used : used+int(size)], all[used+int(size):]
}

// batch is a segment in the making.
type batch struct {
	words map[string]*postings
	size  int
}

func (b *batch) add(word string, doc int32, weight uint64, positions []byte) {
	if b.words == nil {
		b.words = map[string]*postings{}
	}
	p := b.words[word]
	if p == nil {
		const overhead = 100
		p, b.size = new(postings), b.size+overhead
		b.words[strings.Clone(word)] = p
	}
	p.list = binary.AppendUvarint(binary.AppendVarint(p.list, int64(doc-p.last)), weight)
	p.positions, p.last = append(binary.AppendUvarint(p.positions, uint64(len(positions))), positions...), doc
	b.size += len(positions) + 3
}

const (
	fullBatch   = 24 << 20 // bytes of memory
	blockSize   = 3000     // about a page
	mergedUpTo  = 6 << 20  // a larger segment stays as it is
	mergeAtOnce = 4        // segments of about one size
)

// flush writes a batch, and then merges segments until few are of any one size.
func (s *store) flush(b *batch, c corpus, docs *documents) {
	for len(b.words) > 0 && s.err == nil {
		s.writeSegment(b, c)
		*b = batch{}
		for _, segment := range s.crowded(c) {
			s.takeUp(b, segment, docs)
		}
	}
}

// takeUp moves a segment into a batch, without the documents that are gone.
func (s *store) takeUp(b *batch, segment int64, docs *documents) {
	var list []uint64
	for block := range s.query("SELECT words, lists, positions FROM blocks WHERE segment = ?", segment) {
		for h := range headwordsIn(block.ColumnText(0)) {
			list = appendVarints(list[:0], block.ColumnRawBlob(1)[h.list[0]:h.list[1]])
			var doc int32
			var positions []byte
			for i, rest := 0, block.ColumnRawBlob(2)[h.positions[0]:]; i < len(list); i += 2 {
				doc += int32(signed(list[i]))
				positions, rest = cutPositions(rest)
				if !docs.get(doc).isGone() {
					b.add(h.text, doc, list[i+1], positions)
				}
			}
		}
	}
	s.exec("DELETE FROM blocks WHERE segment = ?", segment)
	s.exec("DELETE FROM segments WHERE segment = ?", segment)
}

func (s *store) crowded(c corpus) []int64 {
	bySize := map[int][]int64{}
	for row := range s.query("SELECT segment, size FROM segments WHERE corpus = ? AND size <= ?", int(c), mergedUpTo) {
		class := bits.Len(uint(row.ColumnInt(1)/(4*blockSize))) / 2
		bySize[class] = append(bySize[class], row.ColumnInt64(0))
		if len(bySize[class]) == mergeAtOnce {
			return bySize[class]
		}
	}
	return nil
}

func (s *store) writeSegment(b *batch, c corpus) {
	segment, size := s.number("SELECT max(segment) + 1 FROM segments"), 0
	var words encoder
	var lists, positions []byte
	sorted := slices.Sorted(maps.Keys(b.words))
	for i, word := range sorted {
		p := b.words[word]
		words.texts(word)
		words.counts(len(p.list), len(p.positions))
		lists, positions = append(lists, p.list...), append(positions, p.positions...)
		filled := len(words) + len(lists) + len(positions)
		if i+1 < len(sorted) && filled+len(b.words[sorted[i+1]].list)+len(b.words[sorted[i+1]].positions) < blockSize {
			continue
		}
		s.exec("INSERT INTO blocks (segment, last, words, lists, positions) VALUES (?, ?, ?, ?, ?)", segment, word, []byte(words), lists, positions)
		words, lists, positions, size = words[:0], lists[:0], positions[:0], size+filled
	}
	s.exec("INSERT INTO segments VALUES (?, ?, ?)", segment, int(c), size)
}

// headword is a word in one segment.
type headword struct {
	text            string
	corpus          corpus
	block           int64
	list, positions [2]int // where they are in the block
}

func headwordsIn(words string) iter.Seq[headword] {
	return func(yield func(headword) bool) {
		var h headword
		for d := (decoder{words}); d.rest != ""; {
			h.text = d.text()
			h.list = [2]int{h.list[1], h.list[1] + d.count()}
			h.positions = [2]int{h.positions[1], h.positions[1] + d.count()}
			if !yield(h) {
				return
			}
		}
	}
}

type segment struct {
	number int64
	corpus corpus
}

// segments lists those of one corpus and of any before it.
func (s *store) segments(upTo corpus) (all []segment) {
	for row := range s.query("SELECT segment, corpus FROM segments WHERE corpus <= ? ORDER BY corpus, segment", int(upTo)) {
		all = append(all, segment{row.ColumnInt64(0), corpus(row.ColumnInt(1))})
	}
	return all
}

func entriesAmong(segments []segment) []segment {
	return lists.Keep(segments, func(s segment) bool { return s.corpus == ofEntries })
}

// headwords lists a word in each segment or, if it is open, all that begin with it.
func (s *store) headwords(segments []segment, word string, open bool) iter.Seq[headword] {
	last := word
	if open {
		last += afterAll
	}
	return func(yield func(headword) bool) {
		for _, in := range segments {
			for block := range s.query("SELECT block, words FROM blocks WHERE segment = ? AND last >= ? ORDER BY last", in.number, word) {
				passed := false
				for h := range headwordsIn(block.ColumnText(1)) {
					h.corpus, h.block, passed = in.corpus, block.ColumnInt64(0), h.text >= last
					if word <= h.text && h.text <= last && !yield(h) {
						return
					}
					if passed {
						break
					}
				}
				if passed {
					break
				}
			}
		}
	}
}
