package index

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/text/when"
)

// sums are those of a stretch of time, in a form that can be added to others.
type sums interface {
	addEntry(row *Row)                             // that began in the stretch
	addSpend(row *Row, u entry.Usage, spent Spend) // that falls in it, whenever its entry began
	encode() []byte
	addEncoded([]byte)
}

// memo holds the sums of one filter for one month, or for its part of the period: of the entries that began in it, and
// of what they spent before its end. The writer deletes it when an entry between its keys changes.
type memo struct {
	question, answer []byte
	first, last      int64
}

const (
	worthKeeping = 100 // entries in a month; fewer are added up faster than a write takes
	maxMemos     = 2000
)

// rollUp adds up month after month, and returns the months that it had to work out. Each kind of sums has its own name.
func rollUp[S sums](r reader, f Filter, prices *price.Table, name string, newSums func() S) (whole S, fresh []memo) {
	whole = newSums()
	s, question := r.selection(f), name+" "+prices.Digest()+" "+r.question(f)
	first, last := s.first, s.last
	for _, row := range r.overrunning(f) {
		addSpending(whole, &row, prices, first, last)
	}
	for from := first; ; from = s.last + 1 {
		const next = "SELECT n FROM entries WHERE n BETWEEN ? AND ? ORDER BY n LIMIT 1"
		var month time.Time
		for row := range r.query(next, from, last) {
			month = time.Unix(row.ColumnInt64(0)>>tieBits, 0)
		}
		if month.IsZero() {
			return whole, fresh
		}
		var days []int64 // they tell one time zone from another
		for day := range 32 {
			days = append(days, when.Day(month.Year(), month.Month(), day+1).Unix())
		}
		s.first = max(from, days[0]<<tieBits)
		s.last = min(last, max(keyAt(when.Day(month.Year(), month.Month()+1, 1))-1, keyAt(month)|tieMask))
		sum := sha256.Sum256(fmt.Append(nil, question, s.first, s.last, days))
		m := memo{question: sum[:], first: s.first, last: s.last}
		for row := range r.query("SELECT answer FROM rollups WHERE question = ?", m.question) {
			m.answer = row.ColumnBlob(0, nil)
		}
		if m.answer == nil {
			part := newSums()
			for row := range r.rows(s, "") {
				part.addEntry(&row)
				addSpending(part, &row, prices, s.first, s.last)
			}
			m.answer = part.encode()
			if r.number(next+" OFFSET ?", s.first, s.last, worthKeeping) != 0 {
				fresh = append(fresh, m)
			}
		}
		whole.addEncoded(m.answer)
		if s.last == last {
			return whole, fresh
		}
		for _, row := range r.outlasting(*s) {
			addSpending(whole, &row, prices, s.last+1, last)
		}
	}
}

// addSpending adds what an entry spent from one key to another.
func addSpending(to sums, row *Row, prices *price.Table, first, last int64) {
	for u, spent := range row.spending(prices) {
		if at := keyAt(u.Time); first <= at && at <= last {
			to.addSpend(row, u, spent)
		}
	}
}

// question spells a filter, with all that its meaning depends on but the entries of its period.
func (r reader) question(f Filter) string {
	var meaning []any
	if f.Project != "" || f.Member != "" {
		places, _ := r.placesFor(Filter{Wary: f.form().wary, Project: f.Project, Member: f.Member, Diary: f.Diary, Kinds: f.Kinds, Private: f.Private})
		meaning = append(meaning, places)
	}
	if f.Scoped() {
		r.catalog = r.as(f.form())
		meaning = append(meaning, r.ruleInputs())
	}
	if f.Session != "" {
		meaning = append(meaning, r.lastSession(f.Session))
	}
	f.From, f.To, f.Oldest, f.Offset, f.Limit = time.Time{}, time.Time{}, false, 0, 0
	return fmt.Sprintf("%#v %#v", f, meaning)
}

// remember ends the reader's transaction by writing in it, so that no entry can
// have changed since the sums were made. If the file is busy or read-only, they are forgotten.
func (r reader) remember(memos []memo) {
	if len(memos) == 0 || r.err != nil {
		return
	}
	for _, m := range memos {
		r.exec("REPLACE INTO rollups VALUES (?, ?, ?, ?)", m.question, m.first, m.last, m.answer)
	}
	r.exec("DELETE FROM rollups WHERE rowid <= (SELECT max(rowid) FROM rollups) - ?", maxMemos)
	r.exec("COMMIT")
	r.err = nil
}
