package index

import (
	"encoding/binary"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
)

// document is what ranking knows of an entry. Documents are numbered as they arrive, and an amended entry gets a new number.
type document struct {
	key        int64
	place      int32 // or gone
	session    int32 // the number of its first document
	entry      int32 // the number of its first copy
	length     uint16
	importance describe.Importance
}

const gone = -1

func (d document) isGone() bool { return d.place == gone }

// chunkSize is how many documents are stored in one row.
const chunkSize = 1024

// documents reads chunks as a writer needs them.
type documents struct {
	*store
	count   int32
	chunks  map[int32][]document
	changed map[int32]bool
}

func newDocuments(s *store) *documents {
	d := &documents{store: s, chunks: map[int32][]document{}, changed: map[int32]bool{}}
	last := int32(s.number("SELECT max(chunk) FROM documents"))
	d.count = last*chunkSize + int32(len(d.chunk(last)))
	return d
}

func (d *documents) chunk(number int32) []document {
	chunk, known := d.chunks[number]
	if !known {
		for row := range d.query("SELECT data FROM documents WHERE chunk = ?", int(number)) {
			chunk = appendChunk(nil, number*chunkSize, appendVarints(nil, row.ColumnRawBlob(0)))
		}
		d.chunks[number] = chunk
	}
	return chunk
}

// get returns nothing once the store has failed.
func (d *documents) get(doc int32) document {
	if chunk := d.chunk(doc / chunkSize); int(doc%chunkSize) < len(chunk) {
		return chunk[doc%chunkSize]
	}
	return document{}
}

func (d *documents) change(doc int32, change func(*document)) {
	if chunk := d.chunk(doc / chunkSize); int(doc%chunkSize) < len(chunk) {
		change(&chunk[doc%chunkSize])
		d.changed[doc/chunkSize] = true
	}
}

func (d *documents) add(e *entry.Entry, key int64, place int, words bag) (doc int32) {
	doc = d.count
	added := document{key: key, place: int32(place), session: doc, entry: doc, length: uint16(min(words.length, 1<<16-1)), importance: words.importance}
	for row := range d.query("SELECT doc FROM entries WHERE id = ? LIMIT 1", e.ID) {
		added.entry = d.get(int32(row.ColumnInt(0))).entry
	}
	if IsSession(e.Session) {
		for row := range d.query("SELECT doc FROM entries WHERE session = ? LIMIT 1", e.Session) {
			added.session = d.get(int32(row.ColumnInt(0))).session
		}
	}
	number := doc / chunkSize
	d.chunks[number], d.changed[number] = append(d.chunk(number), added), true
	d.count++
	return doc
}

// numberOf returns the document of the entry that has a key.
func (d *documents) numberOf(key int64) int32 {
	return int32(d.number("SELECT doc FROM entries WHERE n = ?", key))
}

func (d *documents) save() {
	for number := range d.changed {
		var data []byte
		var previous int64
		for i, one := range d.chunks[number] {
			doc := number*chunkSize + int32(i)
			data = binary.AppendVarint(data, one.key>>tieBits-previous)
			previous = one.key >> tieBits
			for _, value := range [...]int32{int32(one.key & tieMask), one.place + 1, doc - one.session, doc - one.entry, int32(one.length)<<3 | int32(one.importance)} {
				data = binary.AppendUvarint(data, uint64(value))
			}
		}
		d.exec("REPLACE INTO documents VALUES (?, ?)", int(number), data)
	}
}

// appendChunk takes a chunk's varints.
func appendChunk(all []document, first int32, values []uint64) []document {
	const each = 6
	var second int64
	for doc := first; len(values) >= each; doc, values = doc+1, values[each:] {
		second += signed(values[0])
		all = append(all, document{
			key: second<<tieBits | int64(values[1]), place: int32(values[2]) - 1, session: doc - int32(values[3]), entry: doc - int32(values[4]),
			length: uint16(values[5] >> 3), importance: describe.Importance(values[5] & 7),
		})
	}
	return all
}

func (s *store) allDocuments() []document {
	all := make([]document, 0, (s.number("SELECT max(chunk) FROM documents")+1)*chunkSize)
	var values []uint64
	for row := range s.query("SELECT data FROM documents ORDER BY chunk") {
		values = appendVarints(values[:0], row.ColumnRawBlob(0))
		all = appendChunk(all, int32(len(all)), values)
	}
	return all
}
