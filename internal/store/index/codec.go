package index

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/price"
)

// A report reads thousands of rows in a few milliseconds, which JSON is ten
// times too slow for. Pages have checksums, so a decoder reads what was written.

type encoder []byte

func (e *encoder) numbers(values ...int64) {
	for _, value := range values {
		*e = binary.AppendVarint(*e, value)
	}
}

func (e *encoder) counts(values ...int) {
	for _, value := range values {
		e.numbers(int64(value))
	}
}

func (e *encoder) flags(values ...bool) {
	for _, value := range values {
		if value {
			e.numbers(1)
		} else {
			e.numbers(0)
		}
	}
}

func (e *encoder) texts(values ...string) {
	for _, value := range values {
		e.counts(len(value))
		*e = append(*e, value...)
	}
}

func (e *encoder) tokens(t entry.Tokens) {
	e.numbers(t.Input, t.CacheRead, t.CacheWrite, t.Output)
}

func (e *encoder) spend(s Spend) {
	e.tokens(s.Tokens)
	e.numbers(int64(s.Cost.Dollars))
	encodeList(e, s.Cost.Unpriced, func(name string) { e.texts(name) })
	e.flags(s.Cost.AtLeast, s.Cost.Rough)
}

func encodeList[T any](e *encoder, list []T, one func(T)) {
	e.counts(len(list))
	for _, item := range list {
		one(item)
	}
}

// decoder hands out parts of one string, and so allocates little.
type decoder struct{ rest string }

func (d *decoder) number() int64 {
	if d.rest != "" && d.rest[0] < 0x80 { // most are flags and short lengths
		small := uint64(d.rest[0])
		d.rest = d.rest[1:]
		return signed(small)
	}
	value, size := binary.Varint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	d.rest = d.rest[max(size, 0):]
	return value
}

func (d *decoder) count() int { return int(d.number()) }
func (d *decoder) flag() bool { return d.number() != 0 }

func (d *decoder) length() int {
	size := d.count()
	return max(min(size, len(d.rest)), 0)
}

func (d *decoder) text() string {
	size := d.length()
	text := d.rest[:size]
	d.rest = d.rest[size:]
	return text
}

func (d *decoder) tokens(model string) entry.Tokens {
	return entry.Tokens{Model: model, Input: d.number(), CacheRead: d.number(), CacheWrite: d.number(), Output: d.number()}
}

func (d *decoder) spend() Spend {
	return Spend{d.tokens(""), price.Cost{Dollars: price.Money(d.number()), Unpriced: decodeList(d, d.text), AtLeast: d.flag(), Rough: d.flag()}}
}

func decodeList[T any](d *decoder, one func() T) []T {
	size := d.length()
	if size == 0 {
		return nil
	}
	list := make([]T, size)
	for i := range list {
		list[i] = one()
	}
	return list
}

// appendVarints decodes many at once. A search reads a million, and so cannot afford a call for each.
func appendVarints(all []uint64, data []byte) []uint64 {
	count := len(all)
	all = slices.Grow(all, len(data))[:count+len(data)]
	var value uint64
	var shift uint8
	for _, b := range data {
		value |= uint64(b&0x7F) << (shift & 63)
		shift += 7
		if b < 0x80 {
			all[count] = value
			count, value, shift = count+1, 0, 0
		}
	}
	return all[:count]
}

// signed undoes what [binary.AppendVarint] does to a sign.
func signed(value uint64) int64 { return int64(value>>1) ^ -int64(value&1) }

// methodless is an entry without its JSON methods, which take three passes to sort out its Fields.
type methodless entry.Entry

type packed struct {
	*methodless
	Own map[string]any `json:"own,omitempty"`
}

// pack returns a whole entry as compressed JSON.
func pack(e *entry.Entry) ([]byte, error) { return compress(packed{(*methodless)(e), e.Fields}) }

func unpack(body []byte) (*entry.Entry, error) {
	p := packed{methodless: new(methodless)}
	if err := decompress(body, &p); err != nil {
		return nil, err
	}
	p.Fields = p.Own
	return (*entry.Entry)(p.methodless), nil
}

func compress(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	return s2.Encode(nil, data), err
}

func decompress(body []byte, into any) error {
	data, err := s2.Decode(nil, body)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errUnusable, err)
	}
	return nil
}
