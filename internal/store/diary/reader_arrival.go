package diary

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/repo"
)

// Arrival is what an entry's first commit says of its place among the entries
// that begin in the same second. An amend leaves that commit, and a scrub its stub.
type Arrival struct {
	log             string
	seq             int
	began, recorded time.Time

	// End, if the caller knows it, decides between logs where nothing else does.
	End time.Time
}

// Known reports whether the commit was found.
func (a Arrival) Known() bool { return a.seq > 0 }

// Arrivals reads a log backwards until it has the arrival of each id. Where the
// log is damaged some stay unknown, which is the audit's to report.
func (r *Reader) Arrivals(ctx context.Context, log Log, ids []string) (map[string]Arrival, error) {
	d, err := r.shelf.Diary(ctx, log.Diary)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	arrivals, sought := map[string]Arrival{}, map[string]bool{}
	for _, id := range ids {
		sought[id] = true
	}
	for commit, err := range d.repo.Newest(ctx, repo.ParseHash(log.Tip)) {
		if err != nil || ctx.Err() != nil {
			break
		}
		record, err := commit.Record()
		if err != nil || !sought[record.ID] {
			continue
		}
		began, recorded := commit.Moments()
		arrivals[record.ID] = Arrival{log: log.Diary + "/" + log.Member, seq: record.Seq, began: began, recorded: recorded}
		if record.Op == repo.OpAdd {
			delete(sought, record.ID)
		}
		if len(sought) == 0 {
			break
		}
	}
	return arrivals, ctx.Err()
}

// SortSecond puts entries of one second in order: as they began, else as they
// were recorded, else as they stand in their log.
func SortSecond[T any](entries []T, arrivalOf func(T) Arrival) {
	type placed struct {
		Arrival
		entry T
	}
	list := lists.Map(entries, func(e T) placed { return placed{arrivalOf(e), e} })
	slices.SortStableFunc(list, func(a, b placed) int { return cmp.Or(strings.Compare(a.log, b.log), cmp.Compare(a.seq, b.seq)) })
	var latest Arrival
	for i := range list {
		a := &list[i].Arrival
		if a.log != latest.log {
			latest = Arrival{log: a.log}
		}
		a.estimate(latest)
		latest.began, latest.recorded, latest.End = later(latest.began, a.began), later(latest.recorded, a.recorded), a.End
	}
	slices.SortStableFunc(list, func(a, b placed) int {
		return cmp.Or(a.began.Compare(b.began), a.recorded.Compare(b.recorded), a.End.Compare(b.End))
	})
	for i, p := range list {
		entries[i] = p.entry
	}
}

// estimate completes a time that is known only to the second: it follows all before it in its log.
func (a *Arrival) estimate(latest Arrival) {
	if a.began.Nanosecond() == 0 {
		if a.recorded.Unix() == a.began.Unix() {
			a.began = a.recorded
		}
		a.began = later(a.began, latest.began)
	}
	if a.recorded.Nanosecond() == 0 {
		a.recorded = later(a.recorded, latest.recorded)
	}
	a.End = later(a.End, latest.End)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// sortTies orders the files of each second, which come in order of their paths,
// and returns their arrivals. Without any such files it reads no commit.
func (r *Reader) sortTies(ctx context.Context, log Log, files []repo.File) (map[string]Arrival, error) {
	var ties [][]repo.File
	var ids []string
	for len(files) > 0 {
		size := 1
		for size < len(files) && files[size].Time.Equal(files[0].Time) {
			size++
		}
		if size > 1 {
			ties = append(ties, files[:size])
			for _, file := range files[:size] {
				ids = append(ids, file.ID)
			}
		}
		files = files[size:]
	}
	arrivals, err := r.Arrivals(ctx, log, ids)
	for _, tie := range ties {
		SortSecond(tie, func(file repo.File) Arrival { return arrivals[file.ID] })
	}
	return arrivals, err
}
