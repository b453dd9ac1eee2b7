package diary

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// ownLog is the user's log in one diary, held for writing.
type ownLog struct {
	*Diary
	Info
	roster *team.Roster
	writer repo.Writer
	sealer sealer
	closed error // why nothing can be written here

	tip repo.Hash
	log *repo.Log

	starts starts
}

// ownLog opens the user's log as it is now. To write, hold the diary's lock.
func (d *Diary) ownLog() (*ownLog, error) {
	info, err := d.Info()
	if err != nil {
		return nil, err
	}
	own := &ownLog{Diary: d, Info: info}
	if own.roster, err = d.Roster(); err != nil {
		return nil, err
	}
	own.Team = own.Team || own.roster.Team
	own.writer, own.closed = d.writer(own.roster)
	if own.closed != nil {
		own.writer.Member = info.Member
	}
	if own.sealer, err = d.newSealer(own.roster); err != nil {
		return nil, err
	}
	if own.tip, err = d.repo.Ref(own.branch()); err != nil {
		return nil, err
	}
	own.log, err = d.repo.Log(own.writer, own.tip)
	return own, err
}

func (o *ownLog) branch() string {
	return repo.LogRefs + o.writer.Member
}

// formerly returns the [formerlySetting] for a diary that is about to get another id.
func (o *ownLog) formerly() string {
	return strings.Join(append(o.formerIDs, o.roster.Diary.String()), " ")
}

// commit makes what was appended durable, and then visible.
func (o *ownLog) commit(ctx context.Context) error {
	tip, err := o.log.Flush()
	if err != nil || tip == o.tip {
		return err
	}
	if err := o.repo.Advance(ctx, o.branch(), o.tip, tip); err != nil {
		return err
	}
	o.tip = tip
	return nil
}

// holding is what a log has of an entry.
type holding struct {
	*ownLog
	file repo.File
	last lastCommit
}

// holding returns nil if the log has neither the entry nor its tombstone.
func (o *ownLog) holding(ctx context.Context, start time.Time, id string) (*holding, error) {
	file, found, err := o.log.Find(start, id)
	if !found {
		return nil, err
	}
	held := &holding{ownLog: o, file: file}
	if file.Form != repo.Tombstone {
		held.last, err = o.lastRecord(ctx, o.tip, id)
	}
	return held, err
}

// quietly returns the stored entry, or nil if it cannot be read without asking the user.
func (h *holding) quietly() *entry.Entry {
	if h.roster.Encrypted {
		if reader, err := h.shelf.Keys.reader(h.roster); err != nil || h.shelf.Keys.needsUser(reader) {
			return nil
		}
	}
	stored, _ := h.read() // a damaged one is only replaced
	return stored
}

func (h *holding) read() (*entry.Entry, error) {
	o, err := h.opener(h.roster)
	if err != nil {
		return nil, err
	}
	return o.read(h.repo, h.file.ID, h.file.Blob)
}

// isBelow reports whether the stored entry is known to show less than a level.
func (h *holding) isBelow(level Level) bool {
	stored := h.quietly()
	return stored != nil && levelOf(stored) < level
}

// lacksUsage reports whether the stored entry is known to have tokens without their rows, and to cover no more than an extent.
func (h *holding) lacksUsage(extent int64) bool {
	if h.last.Extent > extent {
		return false
	}
	stored := h.quietly()
	return stored != nil && len(stored.Tokens) > 0 && len(stored.Usage) == 0
}

// logIndex remembers each entry's last record in the newest part of a log.
type logIndex struct {
	tip, next repo.Hash // it covers the commits after next, up to tip
	last      map[string]lastCommit
}

type lastCommit struct {
	Seq    int
	Op     repo.Op
	Extent int64
	began  time.Time // with the fraction of its second
}

// lastRecord reads the log backwards only as far as it must, and each commit once.
func (d *Diary) lastRecord(ctx context.Context, tip repo.Hash, id string) (lastCommit, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	index := &d.index
	if index.tip != tip && !index.catchUp(ctx, d.repo, tip) {
		*index = logIndex{tip: tip, next: tip, last: map[string]lastCommit{}}
	}
	if record, known := index.last[id]; known {
		return record, nil
	}
	enough := 2 * len(index.last) // going further than asked keeps many questions linear
	for commit, err := range d.repo.Newest(ctx, index.next) {
		if err != nil {
			return lastCommit{}, err
		}
		index.note(commit)
		index.next = commit.Parent()
		if _, known := index.last[id]; known && len(index.last) >= enough {
			break
		}
	}
	record, known := index.last[id]
	if !known {
		return record, fmt.Errorf("no commit of diary %s names entry %s: run `git diary audit --verify`", d.Name, id)
	}
	return record, nil
}

func (x *logIndex) note(commit *repo.Commit) {
	if record, err := commit.Record(); err == nil && record.Seq > x.last[record.ID].Seq {
		began, _ := commit.Moments()
		x.last[record.ID] = lastCommit{Seq: record.Seq, Op: record.Op, Extent: record.Extent, began: began}
	}
}

// catchUp reports false if the log no longer goes on from what the index covers.
func (x *logIndex) catchUp(ctx context.Context, r *repo.Repo, tip repo.Hash) bool {
	if x.tip.IsZero() {
		return false
	}
	for commit, err := range r.Newest(ctx, tip) {
		if err != nil {
			return false
		}
		if commit.Hash == x.tip {
			x.tip = tip
			return true
		}
		x.note(commit)
	}
	return false
}
