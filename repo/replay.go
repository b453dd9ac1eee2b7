package repo

import (
	"context"
	"fmt"
	"iter"
)

// Written is a commit of a log, read back as the revision that made it.
type Written struct {
	Revision // of a stub, without Data and Form
	Commit   *Commit
	Seq      int
	Stub     bool
}

// Revisions yields the commits after the commit after, up to tip, oldest first,
// with their files. It does not verify them.
func (r *Repo) Revisions(ctx context.Context, after, tip Hash) iter.Seq2[Written, error] {
	return func(yield func(Written, error) bool) {
		history, err := r.History(ctx, after, tip)
		if err != nil {
			yield(Written{}, err)
			return
		}
		for steps, err := range r.Steps(ctx, history) {
			var chunk []Written
			if err == nil {
				chunk, err = r.readWritten(steps)
			}
			if err != nil {
				yield(Written{}, err)
				return
			}
			for _, written := range chunk {
				if !yield(written, nil) {
					return
				}
			}
		}
	}
}

func (r *Repo) readWritten(steps []Step) (chunk []Written, failure error) {
	chunk = make([]Written, len(steps))
	var blobs []Hash
	var owners []*Written
	for i, step := range steps {
		if step.Err != nil {
			return nil, step.Err
		}
		record, err := step.Commit.Record()
		if err != nil {
			return nil, fmt.Errorf("commit %s: %w", step.Hash, err)
		}
		written := &chunk[i]
		began, recorded := step.Commit.Moments()
		*written = Written{Commit: step.Commit, Seq: record.Seq, Stub: record.Stub, Revision: Revision{
			Op: record.Op, Name: Name{Time: began, ID: record.ID},
			Subject: step.Commit.Subject(), Extent: record.Extent, Recorded: recorded,
		}}
		if file, ok := step.file(); ok {
			written.Name.Project, written.Name.Form = file.Project, file.Form
			blobs, owners = append(blobs, file.Blob), append(owners, written)
		}
	}
	err := r.Blobs(blobs, func(i int, data []byte, err error) {
		if owners[i].Data = data; err != nil && failure == nil {
			failure = fmt.Errorf("entry %s: %w", owners[i].Name.ID, err)
		}
	})
	if err != nil {
		return nil, err
	}
	return chunk, failure
}

// file returns the entry's file that a step of a log wrote. A stub wrote none.
func (s Step) file() (File, bool) {
	for _, change := range s.Changes {
		if name, ok := ParseName(change.Path); ok && !change.New.IsZero() {
			return File{Name: name, Blob: change.New}, true
		}
	}
	return File{}, false
}
