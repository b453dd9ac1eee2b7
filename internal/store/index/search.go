package index

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"
	"golang.org/x/text/unicode/norm"
)

// Hit is an entry that a search found.
type Hit struct {
	Item    Item
	Excerpt Excerpt
}

// rankedTogether is how many matches compete. The newest come first, best to
// worst, then as many older ones: so a common word costs no more than a rare one.
const rankedTogether = 1000

// Search returns the entries that hold every word of a query, best first. Any
// text is a query: "…" is a phrase, and a final * a prefix. If nothing holds
// the words whole they are taken as prefixes. A query without any word, such
// as "=>", is looked for as it stands. The filter should have a Limit.
func (x *Index) Search(ctx context.Context, text string, f Filter) ([]Hit, error) {
	q, err := parseQuery(text)
	text = strings.TrimSpace(norm.NFC.String(text))
	if err != nil || text == "" {
		return nil, err
	}
	wanted := f.Offset + f.Limit
	if f.Limit <= 0 {
		wanted = math.MaxInt
	}
	return read(ctx, x, func(r reader) (hits []Hit) {
		var keys []int64
		find := q.matches
		if len(q) == 0 {
			keys, find = r.scan(text, f, wanted), literalMatches(text)
		} else {
			keys = r.rank(q, f, wanted)
		}
		if len(keys) == 0 && q.widen() {
			keys = r.rank(q, f, wanted)
		}
		for _, key := range keys[min(max(f.Offset, 0), len(keys)):min(wanted, len(keys))] {
			item := r.item(r.rowAt(key, f))
			hit := Hit{item, excerpt(item.Entry, find, max(len(q), 1))}
			if !f.Scoped() || len(hit.Excerpt.Matches) > 0 { // else the words were in what is left out
				hits = append(hits, hit)
			}
		}
		return hits
	})
}

func (r reader) rank(q query, f Filter, wanted int) (keys []int64) {
	r.needWords()
	s := r.selection(f)
	// The + keeps SQLite from starting a search of its own for each key of a list.
	sql := "SELECT words.rowid, " + ranking + " FROM words"
	if s.sql != "" {
		sql += " CROSS JOIN entries ON n = +words.rowid"
	}
	sql += " WHERE words.rowid BETWEEN ?1 AND ?2" + s.sql + " AND words MATCH ? ORDER BY words.rowid DESC"
	_, args := s.where(q.String())

	type rival struct {
		key   int64
		score float64 // the lower, the better
	}
	var rivals []rival
	settle := func() {
		slices.SortFunc(rivals, func(a, b rival) int { return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(b.key, a.key)) })
		for _, m := range rivals {
			keys = append(keys, m.key)
		}
		rivals = rivals[:0]
	}
	for row := range r.query(sql, args...) {
		rivals = append(rivals, rival{row.ColumnInt64(0), row.ColumnFloat(1)})
		if len(rivals) == rankedTogether {
			settle()
			if len(keys) >= wanted {
				break
			}
		}
	}
	settle()
	return keys
}

// scan reads entry after entry, newest first, for signs that the words leave out.
func (r reader) scan(signs string, f Filter, wanted int) (keys []int64) {
	// Decoding costs most, so first look for the signs as JSON spells them.
	spelled, _ := json.Marshal(signs)
	spelled = spelled[1 : len(spelled)-1]

	where, args := r.selection(f).where()
	for row := range r.query("SELECT n, body FROM entries JOIN bodies USING (n)"+where+" ORDER BY n DESC", args...) {
		if data, err := s2.Decode(nil, row.ColumnRawBlob(1)); err == nil && !bytes.Contains(data, spelled) && norm.NFC.IsNormal(data) {
			continue
		}
		e, err := unpack(row.ColumnRawBlob(1))
		r.fail(err)
		if err == nil && slices.ContainsFunc(passages(e), func(p passage) bool { return strings.Contains(p.text, signs) }) {
			keys = append(keys, row.ColumnInt64(0))
			if len(keys) == wanted {
				break
			}
		}
	}
	return keys
}
