package repo

import (
	"context"
	"fmt"
	"time"
)

// Writer is who writes a log, and under which roster.
type Writer struct {
	Author
	Member string
	Diary  Hash // the roster's first commit
	Roster Hash
	Tool   string
}

// Revision is one change to one entry, to be appended to a log.
type Revision struct {
	Op       Op
	Name     Name // an entry that is already there keeps its time and project
	Data     []byte
	Subject  string // one line; if empty, it names only the operation and the id
	Extent   int64
	Recorded time.Time // now, if zero
}

// Log extends a member's log. It moves no ref: see [Log.Flush] and [Repo.Advance].
type Log struct {
	writer   Writer
	batch    *Batch
	tree     *Tree
	tip      Hash
	position Position
}

// Log starts to write after the commit tip; after the zero Hash, from the origin.
func (r *Repo) Log(writer Writer, tip Hash) (*Log, error) {
	log := &Log{writer: writer, batch: r.NewBatch(), tip: tip, position: Origin(writer.Diary, writer.Member)}
	var tree Hash
	if !tip.IsZero() {
		commit, err := r.Commit(tip)
		if err != nil {
			return nil, err
		}
		record, err := commit.Record()
		if err != nil {
			return nil, fmt.Errorf("the log of %s ends at %s, but %w", writer.Member, tip, err)
		}
		tree, log.position = commit.Tree, record.Position
	}
	log.tree = log.batch.Tree(tree)
	return log, nil
}

// Find is [Tree.Find] on the log as written so far.
func (l *Log) Find(start time.Time, id string) (File, bool, error) {
	return l.tree.Find(start, id)
}

// Append commits a revision.
func (l *Log) Append(revision Revision) error {
	name := revision.Name
	if revision.Op.Removes() {
		name.Form, revision.Data = Tombstone, nil
	}
	old, exists, err := l.Find(name.Time, name.ID)
	if err != nil {
		return err
	}
	if !revision.Op.Allowed(exists, old.Form) {
		return fmt.Errorf("entry %s cannot take the operation %q now", name.ID, revision.Op)
	}
	if exists {
		name.Time, name.Project = old.Time.In(name.Time.Location()), old.Project
		if err := l.tree.Put(old.String(), Hash{}, false); err != nil {
			return err
		}
	}
	if _, valid := ParseName(name.String()); !valid {
		return fmt.Errorf("%q is not a path for an entry", name)
	}
	if err := l.tree.Put(name.String(), l.batch.AddBlob(revision.Data), false); err != nil {
		return err
	}
	record := Record{Op: revision.Op, ID: name.ID, Blob: Digest(revision.Data), Extent: revision.Extent, tool: l.writer.Tool}
	return l.commit(record, revision.Subject, name.Time, revision.Recorded)
}

// Repeat commits a revision of another history, with the operation that fits
// the entry's state in this one. After a tombstone it does nothing.
func (l *Log) Repeat(revision Revision) error {
	file, exists, err := l.Find(revision.Name.Time, revision.Name.ID)
	switch {
	case err != nil || file.Form == Tombstone:
		return err
	case revision.Op.Removes() && exists:
		revision.Op = OpDelete
	case revision.Op.Removes():
		revision.Op = OpPurge // only that leaves a tombstone where there is no entry
	case revision.Op == OpScrub:
	case exists:
		revision.Op = OpAmend
	default:
		revision.Op = OpAdd
	}
	if revision.Op.Removes() || revision.Name.Form != Plain {
		revision.Subject = "" // it names the operation
	}
	return l.Append(revision)
}

// Allowed reports whether the operation may follow the entry's present state.
// Nothing follows a tombstone: a purge of a deleted entry first makes stubs.
func (op Op) Allowed(exists bool, form Form) bool {
	if exists {
		return form != Tombstone && op != OpAdd && op != OpPurge
	}
	return op == OpAdd || op.Erases()
}

// keep commits a step of another history again, at the same position: with its
// file or, if stub is set, without file and subject.
func (l *Log) keep(step Step, stub bool) error {
	if step.Err != nil {
		return step.Err
	}
	record, err := step.Commit.Record()
	if err != nil {
		return fmt.Errorf("commit %s: %w", step.Hash, err)
	}
	if l.position.Next(record.Op, record.ID, record.Blob) != record.Position {
		return fmt.Errorf("commit %s does not continue the chain", step.Hash)
	}
	subject := step.Commit.Subject()
	record.Stub = record.Stub || stub
	if record.Stub {
		subject, step.Changes = "Erased: entry "+record.ID, nil
	}
	for _, change := range step.Changes {
		if err := l.tree.Put(change.Path, change.New, false); err != nil {
			return err
		}
	}
	began, recorded := step.Commit.Moments()
	return l.commit(record, subject, began, recorded)
}

func (l *Log) commit(record Record, subject string, began, recorded time.Time) error {
	if subject == "" {
		subject = fmt.Sprintf("%s: entry %s", record.Op, record.ID)
	}
	if recorded.IsZero() {
		recorded = time.Now()
	}
	record.Position, record.Roster = l.position.Next(record.Op, record.ID, record.Blob), l.writer.Roster
	commit := Commit{Tree: l.tree.Write(), Message: record.message(subject) + nanosTrailer(began, recorded), Authored: began, Committed: recorded}
	if !l.tip.IsZero() {
		commit.Parents = []Hash{l.tip}
	}
	tip, err := l.batch.AddCommit(commit, l.writer.Author)
	if err != nil {
		return err
	}
	l.tip, l.position = tip, record.Position
	return nil
}

// Flush puts the new commits on disk and returns the last.
func (l *Log) Flush() (Hash, error) {
	return l.tip, l.batch.Flush()
}

// Erase writes the log up to tip again, with every commit of the given entries
// as a stub, and returns it for the purge or scrub commits that must follow.
// Positions stay as they were.
func (r *Repo) Erase(ctx context.Context, writer Writer, tip Hash, ids map[string]bool) (*Log, error) {
	if len(ids) == 0 {
		return r.Log(writer, tip)
	}
	history, err := r.History(ctx, Hash{}, tip)
	if err != nil {
		return nil, err
	}
	var log *Log
	for steps, err := range r.Steps(ctx, history) {
		if err != nil {
			return nil, err
		}
		for _, step := range steps {
			if step.Commit == nil {
				return nil, step.Err
			}
			record, _ := step.Commit.Record() // keep reports a bad one
			if log == nil && ids[record.ID] && !record.Stub {
				log, err = r.Log(writer, step.Commit.Parent())
			}
			if log != nil {
				err = log.keep(step, ids[record.ID])
			}
			if err != nil {
				return nil, err
			}
		}
	}
	if log == nil {
		return r.Log(writer, tip)
	}
	return log, nil
}
