package index

import (
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/store/diary"
)

// A key is an entry's start in seconds, followed by bits that count the
// entries of that second in order. So a period is a range of keys, in the words too.
const (
	tieBits = 20
	tieMask = 1<<tieBits - 1
)

func keyAt(t time.Time) int64 {
	return t.Unix() << tieBits
}

// keyFor keeps an amended entry in its place, and puts a new one last in its
// second. If it is not alone there, [writer.sortTies] has the last word.
func (w *writer) keyFor(start time.Time, replaced *held) int64 {
	first := keyAt(start)
	if replaced != nil && keyAt(replaced.Time) == first {
		return replaced.key
	}
	for row := range w.query("SELECT n FROM entries WHERE n BETWEEN ? AND ? ORDER BY n DESC LIMIT 1", first, first|tieMask) {
		w.tied[first] = true
		return row.ColumnInt64(0) + 1
	}
	return first
}

// copyID names one copy of an entry.
type copyID struct{ diary, member, id string }

func (h held) copyID() copyID { return copyID{h.diary, h.member, h.ID} }

// sortTies lets the entries of each second that has grown trade keys until they are in order.
func (w *writer) sortTies(ctx context.Context, shelf *diary.Shelf, logs []diary.Log) {
	var ties [][]held
	unknown := map[[2]string][]string{}
	for first := range w.tied {
		tie := w.held("n BETWEEN ? AND ? ORDER BY n", first, first|tieMask)
		if !slices.ContainsFunc(tie, func(h held) bool { return h.ID != tie[0].ID }) {
			continue // they are copies of one entry
		}
		ties = append(ties, tie)
		for _, h := range tie {
			if !w.arrivals[h.copyID()].Known() {
				log := [2]string{h.diary, h.member}
				unknown[log] = append(unknown[log], h.ID)
			}
		}
	}
	for _, log := range logs {
		arrivals, err := shelf.Reader.Arrivals(ctx, log, unknown[[2]string{log.Diary, log.Member}])
		w.fail(err)
		for id, arrival := range arrivals {
			w.arrivals[copyID{log.Diary, log.Member, id}] = arrival
		}
	}
	for _, tie := range ties {
		sorted := slices.Clone(tie)
		diary.SortSecond(sorted, func(h held) diary.Arrival {
			arrival := w.arrivals[h.copyID()]
			if h.End.After(h.Time) {
				arrival.End = h.End
			}
			return arrival
		})
		w.tradeKeys(tie, sorted)
	}
}

// tradeKeys gives each of sorted the key that is at its place in tie.
func (w *writer) tradeKeys(tie, sorted []held) {
	moved := map[int]update{}
	for i, h := range sorted {
		if h.key != tie[i].key {
			e := w.body(h.key)
			e.Steps = w.steps(h.key)
			moved[i] = w.newUpdate(h.witness(), diary.Update{ID: h.ID, Stored: &diary.Stored{Entry: e}})
			w.fail(moved[i].Err)
			w.remove(h)
		}
	}
	for i, u := range moved {
		if w.err == nil {
			w.add(u, tie[i].key, sorted[i].facets)
		}
	}
}
