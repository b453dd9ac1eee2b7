package index

import (
	"context"
	"math"
	"time"
)

// Finding is something that took long to find out about a commit.
type Finding struct {
	Key   string
	Value []byte
	// Until is the time up to which it rests on entries: it goes when one of those changes. It is zero if it rests on none.
	Until time.Time
}

const maxFindings = 100_000

// Findings returns the values that are kept under some keys, and the state of the diaries, for [Index.KeepFindings].
func (x *Index) Findings(ctx context.Context, keys []string) (values map[string][]byte, state string, err error) {
	values, err = read(ctx, x, func(r reader) map[string][]byte {
		found := map[string][]byte{}
		for row := range r.query("SELECT question, answer FROM json_each(?) CROSS JOIN findings ON question = value", keys) {
			found[row.ColumnText(0)] = row.ColumnBlob(1, nil)
		}
		state = r.state()
		return found
	})
	return values, state, err
}

func (s *store) state() (tips string) {
	for row := range s.query("SELECT tip FROM logs") {
		tips += row.ColumnText(0) + " "
	}
	return tips
}

// KeepFindings saves some, unless the diaries have changed since they were sought, or the file is busy or read-only.
func (x *Index) KeepFindings(ctx context.Context, state string, findings []Finding) {
	if len(findings) == 0 {
		return
	}
	_, _ = read(ctx, x, func(r reader) bool { // it only saves time
		if r.state() != state || r.err != nil {
			return false
		}
		for _, f := range findings {
			last := int64(math.MinInt64)
			if !f.Until.IsZero() {
				last = keyAt(f.Until) | tieMask
			}
			r.exec("REPLACE INTO findings VALUES (?, ?, ?)", f.Key, last, f.Value)
		}
		r.exec("DELETE FROM findings WHERE rowid <= (SELECT max(rowid) FROM findings) - ?", maxFindings)
		r.exec("COMMIT")
		r.err = nil
		return true
	})
}
