package index

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/s2"
	"golang.org/x/text/unicode/norm"

	"github.com/git-diary/git-diary/entry"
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
// as "=>", is looked for as it stands. The filter should have a Limit. With
// [Filter.Steps], entries that need their steps to match come last; no hit has its steps.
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
	if f.form().steps && len(q) > 0 {
		if err := x.catchUpSteps(ctx); err != nil {
			return nil, err
		}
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
			hit := r.hit(r.rowAt(key, f), find, max(len(q), 1))
			if !f.Scoped() || len(hit.Excerpt.Matches) > 0 { // else the words were in what is left out
				hits = append(hits, hit)
			}
		}
		return hits
	})
}

// hit reads the steps only if the rest of the entry lacks something that was sought.
func (r reader) hit(row Row, find func(string) []match, demands int) Hit {
	bare := row
	bare.form.steps = false
	item := r.item(bare)
	met := make([]bool, demands)
	best := excerpt(passages(item.Entry), func(text string) []match {
		matches := find(text)
		for _, m := range matches {
			met[m.demand] = true
		}
		return matches
	}, demands)
	if row.form.steps && slices.Contains(met, false) {
		whole := passages(&entry.Entry{Steps: r.stepsOf(row)})
		whole = slices.DeleteFunc(whole, func(p passage) bool {
			return !slices.ContainsFunc(find(p.text), func(m match) bool { return !met[m.demand] })
		})
		if len(whole) > 0 {
			best = excerpt(whole, find, demands)
		}
	}
	return Hit{item, best}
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
	if len(keys) < wanted && s.steps {
		keys = r.searchSteps(keys, q, f, wanted)
	}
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

// maxQueryWords is the most words that a query may have.
const maxQueryWords = 1000

// ErrLongQuery is a query past [maxQueryWords].
var ErrLongQuery = fmt.Errorf("a query has at most %d words: search for a part of it", maxQueryWords)

// phrase is words in a row.
type phrase struct {
	words []string
	open  bool // the last word may go on
}

// demand is a word or quotation of a query. An entry must hold one of its phrases.
type demand struct {
	phrases []phrase
	quoted  bool
}

type query []demand

// parseQuery reads any text. Only quotes and a final * have a meaning.
func parseQuery(text string) (q query, err error) {
	sections := strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(norm.NFC.String(text)), `"`)
	size := 0
	for i, section := range sections {
		quoted := i%2 == 1 && i < len(sections)-1
		pieces := strings.Fields(section)
		if quoted {
			pieces = []string{section}
		}
		for _, piece := range pieces {
			open := strings.HasSuffix(piece, "*") && !strings.HasPrefix(piece, "**") || quoted && strings.HasPrefix(sections[i+1], "*")
			if phrases := spellings(piece, open); phrases != nil {
				q, size = append(q, demand{phrases, quoted}), size+len(phrases[0].words)
			}
			if size > maxQueryWords {
				return nil, ErrLongQuery
			}
		}
	}
	return q, nil
}

// spellings returns a piece as it stands and, if it holds identifiers, in their parts.
func spellings(piece string, open bool) []phrase {
	found := slices.Collect(words(piece))
	if len(found) == 0 {
		return nil
	}
	// An entry may go on where the piece ends, and then pairs the last character with its next.
	if last := len(found) - 1; found[last].unspaced {
		if last > 0 && found[last-1].end == found[last].end {
			found = found[:last]
		} else {
			open = true
		}
	}
	whole, split := phrase{open: open}, phrase{open: open}
	for _, w := range found {
		whole.words = append(whole.words, w.text)
		pieces := parts(piece, w)
		if pieces == nil {
			pieces = []word{w}
		}
		for _, part := range pieces {
			split.words = append(split.words, part.text)
		}
	}
	if len(split.words) == len(whole.words) {
		return []phrase{whole}
	}
	return []phrase{whole, split}
}

// shortestStem keeps a stray letter from matching half the words.
const shortestStem = 3

// widen lets the words outside quotes go on, and reports whether that is news.
func (q query) widen() (changed bool) {
	for _, d := range q {
		for i, p := range d.phrases {
			if !d.quoted && !p.open && utf8.RuneCountInString(strings.Join(p.words, "")) >= shortestStem {
				d.phrases[i].open, changed = true, true
			}
		}
	}
	return changed
}

// String is the query for FTS5. Words hold no quotes, so they stay text.
func (q query) String() string {
	var all []string
	for _, d := range q {
		var either []string
		for _, p := range d.phrases {
			text := `"` + strings.Join(p.words, " ") + `"`
			if p.open {
				text += "*"
			}
			either = append(either, text)
		}
		if text := "(" + strings.Join(either, " OR ") + ")"; !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	return strings.Join(all, " AND ")
}

// startsAt reports whether the words begin with the phrase.
func (p phrase) startsAt(found []word) bool {
	if len(found) < len(p.words) {
		return false
	}
	for i, text := range p.words {
		if goesOn := p.open && i == len(p.words)-1; found[i].text != text && (!goesOn || !strings.HasPrefix(found[i].text, text)) {
			return false
		}
	}
	return true
}
