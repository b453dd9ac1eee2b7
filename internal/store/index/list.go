package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/term"
)

// A listing reads in batches that grow, so that its first lines come at once.
const (
	firstBatch   = 64
	maxRowBatch  = 1024
	maxItemBatch = 512
)

// Rows lists the entries that a filter chooses, without their long texts. An error ends the listing.
func (x *Index) Rows(ctx context.Context, f Filter) iter.Seq2[Row, error] {
	return list(ctx, x, f, maxRowBatch, func(_ reader, row Row) Row { return row })
}

// Entries lists whole entries, which takes many times as long as [Index.Rows].
func (x *Index) Entries(ctx context.Context, f Filter) iter.Seq2[Item, error] {
	return list(ctx, x, f, maxItemBatch, reader.item)
}

// Originals is [Index.Entries] with projects' names, titles and categories as they are stored, not as they are displayed.
func (x *Index) Originals(ctx context.Context, f Filter) iter.Seq2[Item, error] {
	return list(ctx, x, f, maxItemBatch, reader.original)
}

// Collect gathers a listing.
func Collect[T any](listing iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for one, err := range listing {
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

// cursor is where a listing goes on. Keys are times, so it outlives a rebuild.
type cursor struct {
	Filter
	started bool
	last    int64
	touches []int64 // the keys that [Filter.Files] chooses, from the first batch on
}

func list[T any](ctx context.Context, x *Index, f Filter, maxBatch int, convert func(reader, Row) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		at, left := cursor{Filter: f}, f.Limit
		var batch []T
		for size := firstBatch; ; size = min(size*4, maxBatch) {
			if f.Limit > 0 {
				size = min(size, left)
			}
			last, err := read(ctx, x, func(r reader) (last int64) {
				batch = slices.Grow(batch[:0], size)
				for row := range r.batch(&at, size) {
					batch, last = append(batch, convert(r, row)), row.key
				}
				return last
			})
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, one := range batch {
				if !yield(one, nil) {
					return
				}
			}
			left -= size
			if len(batch) < size || left == 0 {
				return
			}
			at.started, at.last, at.Offset = true, last, 0
		}
	}
}

func (r reader) batch(at *cursor, size int) iter.Seq[Row] {
	f := at.Filter
	f.Files = nil
	s, order := r.selection(f), " ORDER BY n DESC"
	if at.Oldest {
		order = " ORDER BY n"
	}
	if at.started && at.Oldest {
		s.first = max(s.first, at.last+1)
	} else if at.started {
		s.last = min(s.last, at.last-1)
	}
	if at.Files == nil {
		return r.rows(s, order+" LIMIT ? OFFSET ?", size, at.Offset)
	}
	if files := r.numberFiles(s, at.Files); !at.started {
		at.touches = r.touches(s, files)
	}
	return r.rowsAmong(s, order, at, size)
}

// touches returns the keys of the entries that touched any of the files, in order.
func (r reader) touches(s *selection, files []int64) (keys []int64) {
	for row := range r.query("SELECT n FROM json_each(?) CROSS JOIN touches WHERE file = value AND n BETWEEN ? AND ?", files, s.first, s.last) {
		keys = append(keys, row.ColumnInt64(0))
	}
	return distinct(keys)
}

// rowsAmong hands SQLite a few keys at a time. Left to itself, it would sort all of them for each batch.
func (r reader) rowsAmong(s *selection, order string, at *cursor, size int) iter.Seq[Row] {
	first, _ := slices.BinarySearch(at.touches, s.first)
	keys := at.touches[first:]
	keys = keys[:sort.Search(len(keys), func(i int) bool { return keys[i] > s.last })]
	return func(yield func(Row) bool) {
		for skip, left := at.Offset, size; left > 0 && len(keys) > 0; {
			var some []int64
			if count := min(max(left, firstBatch), len(keys)); at.Oldest {
				some, keys = keys[:count], keys[count:]
			} else {
				some, keys = keys[len(keys)-count:], keys[:len(keys)-count]
			}
			for row := range r.rows(s, " AND n IN (SELECT value FROM json_each(?))"+order, some) {
				if skip > 0 {
					skip--
					continue
				}
				left--
				if !yield(row) || left == 0 {
					return
				}
			}
		}
	}
}

func (r reader) rows(s *selection, tail string, tailArgs ...any) iter.Seq[Row] {
	r.catalog = r.as(s.form)
	return func(yield func(Row) bool) {
		where, args := s.where(tailArgs...)
		for statement := range r.query("SELECT "+rowColumns+" FROM entries"+where+tail, args...) {
			row := scanRow(statement)
			r.label(&row)
			if s.scoped {
				row = r.scoped(row)
			}
			if s.alone {
				row.Title = row.ownTitle
			}
			row.form = s.form
			for _, t := range row.touched {
				if path, ok := s.paths[t.actual]; ok {
					row.Matched = append(row.Matched, path)
				} else if path, ok := s.paths[t.named]; ok {
					row.Matched = append(row.Matched, path)
				}
			}
			if !yield(row) {
				return
			}
		}
	}
}

func (r reader) rowAt(key int64, f Filter) Row {
	for row := range r.rows(&selection{first: key, last: key, form: f.form()}, "") {
		return row
	}
	return Row{}
}

func (r reader) item(row Row) Item {
	item := r.original(row)
	item.Project, item.Title, item.Categories = row.Project, cmp.Or(row.Title, item.Title), row.Categories
	if item.Began == "" && row.began != item.Cwd && !row.form.scoped && !row.form.alone {
		item.Began = row.began
	}
	return item
}

func (r reader) original(row Row) Item {
	if row.whole == nil {
		row.whole = r.body(row.key)
	}
	if row.form.steps {
		row.whole.Steps = r.stepsOf(row)
	}
	if row.form.withhold != nil && row.whole.Steps != nil {
		row.form.withhold(row.whole)
	}
	return Item{Entry: row.whole, Diary: row.Diary, Member: row.Member}
}

// body returns a whole entry, or an empty one once the store has failed.
func (s *store) body(key int64) *entry.Entry {
	for statement := range s.query("SELECT body FROM bodies WHERE n = ?", key) {
		e, err := unpack(statement.ColumnRawBlob(0))
		if err == nil {
			return e
		}
		s.fail(err)
	}
	return new(entry.Entry)
}

// ErrNotFound is an id that no entry has.
var ErrNotFound = errors.New("there is no such entry")

// AmbiguousError is the start of several ids.
type AmbiguousError struct {
	Prefix     string
	Candidates []Row // the newest few
}

func (e *AmbiguousError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%q is the start of several ids; give more of one:", e.Prefix)
	for _, row := range e.Candidates {
		fmt.Fprintf(&b, "\n  %s  %s  %s", row.ID, row.Time.Format("2006-01-02 15:04"), term.Line(row.Title))
	}
	return b.String()
}

const maxCandidates = 10

// Get returns the entry whose id starts with prefix, among those that a filter
// chooses. It fails with [ErrNotFound] or an [*AmbiguousError]. If several
// members hold the id, it prefers the user.
func (x *Index) Get(ctx context.Context, prefix string, f Filter) (Item, error) {
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	var found []Row
	item, err := read(ctx, x, func(r reader) Item {
		s := r.selection(f)
		s.and("n IN (SELECT n FROM entries WHERE id BETWEEN ? AND ?)", prefix, prefix+afterAll)
		found = nil
		for row := range r.rows(s, " ORDER BY n DESC") {
			if i := slices.IndexFunc(found, func(other Row) bool { return other.ID == row.ID }); i < 0 {
				found = append(found, row)
			} else if row.Own {
				found[i] = row
			}
			if len(found) == maxCandidates {
				break
			}
		}
		if len(found) != 1 {
			return Item{}
		}
		return r.item(found[0])
	})
	switch {
	case err != nil:
		return Item{}, err
	case len(found) == 0 || prefix == "":
		return Item{}, fmt.Errorf("%w as %q: `git diary log` shows the ids", ErrNotFound, prefix)
	case len(found) > 1:
		return Item{}, &AmbiguousError{Prefix: prefix, Candidates: found}
	}
	return item, nil
}
