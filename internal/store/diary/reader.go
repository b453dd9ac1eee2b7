package diary

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/repo"
)

// Reader reads logs, entries and their history.
type Reader struct{ shelf *Shelf }

// Log is one member's log in one diary, as it stands.
type Log struct {
	Diary, Member string
	Tip           string // its last commit
	Own           bool   // it is the user's
}

// Stored is an entry, with where it is kept.
type Stored struct {
	*entry.Entry
	Diary string
	Blob  string // names this revision, for [Reader.Read]
}

// Logs lists the logs of all diaries. It reads a few small files and starts no process.
func (r *Reader) Logs(ctx context.Context) ([]Log, error) {
	diaries, err := r.shelf.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	var logs []Log
	for _, d := range diaries {
		info, badInfo := d.Info()
		tips, err := d.repo.Refs(repo.LogRefs)
		if err = errors.Join(badInfo, err); err != nil {
			return nil, err
		}
		for _, member := range slices.Sorted(maps.Keys(tips)) {
			logs = append(logs, Log{Diary: d.Name, Member: member, Tip: tips[member].String(), Own: member == info.Member})
		}
	}
	return logs, nil
}

// Update is what has become of one entry.
type Update struct {
	ID      string
	Stored  *Stored // nil if it is gone or unreadable
	Deleted bool    // a tombstone stands in its place
	Err     error   // why it cannot be read
	Total   int     // how many updates there are in all
	Arrival Arrival // known if another of the updates begins in the same second
}

// ErrRewritten means that an earlier tip of a log no longer exists, as after a
// purge. What was read from it may have been erased: destroy it, and start anew.
var ErrRewritten = errors.New("the log was rewritten")

// readChunk bounds how many entries are in memory at once.
const readChunk = 512

// Updates calls use, oldest first, for each entry that differs between an
// earlier tip of a log and the present one. Since "" gives all. An entry that
// cannot be read hides no other; a diary that cannot be unlocked is an error.
func (r *Reader) Updates(ctx context.Context, log Log, since string, use func(Update) error) error {
	d, err := r.shelf.Diary(ctx, log.Diary)
	if err != nil {
		return err
	}
	files, err := d.changedFiles(repo.ParseHash(since), repo.ParseHash(log.Tip))
	if err != nil || len(files) == 0 {
		return err
	}
	o, err := d.currentOpener()
	if err != nil {
		return err
	}
	arrivals, err := r.sortTies(ctx, log, files)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(files, readChunk) {
		updates, err := d.readFiles(o, chunk)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		for _, update := range updates {
			update.Total, update.Arrival = len(files), arrivals[update.ID]
			if err := use(update); err != nil {
				return err
			}
		}
	}
	return nil
}

// changedFiles is [repo.Repo.ChangedFiles] between two commits.
func (d *Diary) changedFiles(since, tip repo.Hash) ([]repo.File, error) {
	from, err := d.repo.TreeOf(since)
	if err != nil {
		return nil, ErrRewritten
	}
	to, err := d.repo.TreeOf(tip)
	if err != nil {
		return nil, fmt.Errorf("diary %s: %w", d.Name, err)
	}
	files, err := d.repo.ChangedFiles(from, to)
	if err != nil {
		return nil, fmt.Errorf("diary %s: %w; run `git diary audit --verify`", d.Name, err)
	}
	return files, nil
}

// readFiles decrypts and parses on all processors while git still reads.
func (d *Diary) readFiles(o opener, files []repo.File) ([]Update, error) {
	updates := make([]Update, len(files))
	var blobs []repo.Hash
	var wanted []*Update
	for i, file := range files {
		updates[i] = Update{ID: file.ID, Deleted: file.Form == repo.Tombstone}
		if !file.Blob.IsZero() && !updates[i].Deleted {
			blobs, wanted = append(blobs, file.Blob), append(wanted, &updates[i])
		}
	}
	var group sync.WaitGroup
	jobs := make(chan func(), len(blobs))
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() {
			for job := range jobs {
				job()
			}
		})
	}
	err := d.repo.Blobs(blobs, func(i int, data []byte, err error) {
		update := wanted[i]
		if err != nil {
			update.Err = fmt.Errorf("entry %s: %w", update.ID, err)
			return
		}
		jobs <- func() {
			e, err := o.open(update.ID, data)
			update.Err = err
			if err == nil {
				update.Stored = &Stored{Entry: e, Diary: d.Name, Blob: blobs[i].String()}
			}
		}
	})
	close(jobs)
	group.Wait()
	return updates, err
}

// Read returns one revision of an entry, by its [Stored.Blob].
func (r *Reader) Read(ctx context.Context, diary, id, blob string) (*entry.Entry, error) {
	d, err := r.shelf.Diary(ctx, diary)
	if err != nil {
		return nil, err
	}
	o, err := d.currentOpener()
	if err != nil {
		return nil, err
	}
	return o.read(d.repo, id, repo.ParseHash(blob))
}

// Holdings answer whether turns are recorded, as the diaries stood when they were
// made. They need no key and no lock, and are not safe for concurrent use.
type Holdings struct {
	logs []*ownLog
	book *orders.Book

	anchors map[string]time.Time // by id
}

// Holdings returns what the user's logs hold.
func (r *Reader) Holdings(ctx context.Context) (*Holdings, error) {
	diaries, err := r.shelf.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	logs, err := ownLogs(diaries)
	return &Holdings{logs: logs, book: r.shelf.Rules.Orders(ctx)}, err
}

// NoHoldings returns those of a user who has no diary yet.
func (r *Reader) NoHoldings(ctx context.Context) *Holdings {
	return &Holdings{book: r.shelf.Rules.Orders(ctx)}
}

// Status returns what recording an entry of that extent would do, privacy rules aside.
func (h *Holdings) Status(ctx context.Context, start time.Time, id string, extent int64) (Status, error) {
	if order := h.book.On(id); order != nil {
		return statusUnder(order), nil
	}
	status := Added
	for i, log := range h.logs {
		held, err := log.holding(ctx, start, id)
		switch {
		case err != nil:
			return "", err
		case held == nil:
		case held.file.Form == repo.Tombstone:
			return Deleted, nil
		case held.last.Extent < extent && status != Unchanged:
			status = Amended
		case held.last.Extent >= extent && (i == 0 || status == Added):
			status = Unchanged
		}
	}
	return status, nil
}

// Anchor returns when the entry of an id began. For one that no log has, it is the start that was first given.
func (h *Holdings) Anchor(id string, start time.Time) (time.Time, error) {
	if anchor, asked := h.anchors[id]; asked {
		return anchor, nil
	}
	for _, log := range h.logs {
		held, err := log.startOf(id)
		if err != nil {
			return start, err
		}
		if !held.IsZero() {
			start = held
			break
		}
	}
	if h.anchors == nil {
		h.anchors = map[string]time.Time{}
	}
	h.anchors[id] = start.Truncate(time.Second)
	return h.anchors[id], nil
}

// LacksUsage reports whether a draft of that extent which [Draft.Itemises] would amend an entry. It reads with the key, if that needs no asking.
func (h *Holdings) LacksUsage(ctx context.Context, start time.Time, id string, extent int64) bool {
	return slices.ContainsFunc(h.logs, func(log *ownLog) bool {
		held, _ := log.holding(ctx, start, id) // its status has met any fault
		return held != nil && held.lacksUsage(extent)
	})
}

// Peek returns the fullest copy of an entry, and its extent. The entry is nil if its key would have to be asked for.
func (h *Holdings) Peek(ctx context.Context, start time.Time, id string) (stored *entry.Entry, extent int64, found bool) {
	var fullest *holding
	for _, log := range h.logs {
		held, err := log.holding(ctx, start, id)
		if err != nil || held == nil || held.file.Form == repo.Tombstone {
			continue
		}
		if fullest == nil || held.last.Extent > fullest.last.Extent {
			fullest = held
		}
	}
	if fullest == nil {
		return nil, 0, false
	}
	return fullest.quietly(), fullest.last.Extent, true
}

// Removal is an entry of the user's that a diary holds, or has a tombstone for.
type Removal struct {
	Diary, ID string
	Began     time.Time
	Deleted   bool

	blob repo.Hash
}

// Locate finds the user's entries whose id starts with one of the prefixes, in
// every diary, tombstones included. It needs no key.
func (r *Reader) Locate(ctx context.Context, prefixes ...string) ([]Removal, error) {
	holdings, err := r.Holdings(ctx)
	if err != nil {
		return nil, err
	}
	wanted, lengths := map[string]bool{}, map[int]bool{}
	for _, prefix := range prefixes {
		wanted[prefix], lengths[len(prefix)] = true, true
	}
	var found []Removal
	for _, log := range holdings.logs {
		files, err := log.changedFiles(repo.Hash{}, log.tip)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			for length := range lengths {
				if length <= len(file.ID) && wanted[file.ID[:length]] {
					found = append(found, Removal{
						Diary: log.Name, ID: file.ID, Began: file.Time, Deleted: file.Form == repo.Tombstone, blob: file.Blob,
					})
					break
				}
			}
		}
	}
	return found, nil
}
