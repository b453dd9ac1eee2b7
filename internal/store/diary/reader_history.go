package diary

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/repo"
)

// Event is one commit of a log, as its trailers and signature describe it. It
// has not been verified.
type Event struct {
	Diary    string    `json:"diary"`
	Member   string    `json:"member"`
	Commit   string    `json:"commit"`
	Seq      int       `json:"seq"`
	Op       string    `json:"op"`
	ID       string    `json:"entry"`
	Recorded time.Time `json:"time"`
	Began    time.Time `json:"began"`
	Subject  string    `json:"subject"`
	Key      string    `json:"key,omitempty"`    // the fingerprint that its signature names
	Erased   bool      `json:"erased,omitempty"` // a purge or scrub took its content
}

func newEvent(log Log, commit *repo.Commit) Event {
	record, _ := commit.Record() // a foreign commit is listed without an operation
	return Event{
		Diary: log.Diary, Member: log.Member, Commit: commit.Hash.String(),
		Seq: record.Seq, Op: string(record.Op), ID: record.ID, Erased: record.Stub,
		Recorded: commit.Committed, Began: commit.Authored, Subject: commit.Subject(), Key: crypt.Issuer(commit.Signature),
	}
}

// Events yields the commits of a log, newest first. It needs no key.
func (r *Reader) Events(ctx context.Context, log Log) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		d, err := r.shelf.Diary(ctx, log.Diary)
		if err != nil {
			yield(Event{}, err)
			return
		}
		for commit, err := range d.repo.Newest(ctx, repo.ParseHash(log.Tip)) {
			if err != nil {
				yield(Event{}, fmt.Errorf("the log of %s in diary %s: %w", log.Member, log.Diary, err))
				return
			}
			if !yield(newEvent(log, commit), nil) {
				return
			}
		}
	}
}

// Timeline yields the commits of several logs, newest first. Each log keeps its
// own order, whatever its clock said.
func (r *Reader) Timeline(ctx context.Context, logs []Log) iter.Seq2[Event, error] {
	type head struct {
		Event
		next func() (Event, error, bool)
	}
	return func(yield func(Event, error) bool) {
		var heads []head
		// A damaged log ends with its error, and hides no other.
		advance := func(next func() (Event, error, bool)) bool {
			event, err, more := next()
			if more && err == nil {
				heads = append(heads, head{event, next})
			}
			return err == nil || yield(Event{}, err)
		}
		for _, log := range logs {
			next, stop := iter.Pull2(r.Events(ctx, log))
			defer stop()
			if !advance(next) {
				return
			}
		}
		for len(heads) > 0 {
			newest := 0
			for i, h := range heads {
				if h.Recorded.After(heads[newest].Recorded) {
					newest = i
				}
			}
			h := heads[newest]
			heads = slices.Delete(heads, newest, newest+1)
			if !yield(h.Event, nil) || !advance(h.next) {
				return
			}
		}
	}
}

// RosterEvents returns the commits of a diary's roster, newest first.
func (d *Diary) RosterEvents(ctx context.Context) ([]Event, error) {
	roster, err := d.Roster()
	if err != nil {
		return nil, err
	}
	var events []Event
	for commit, err := range d.repo.Newest(ctx, roster.Commit) {
		if err != nil {
			return nil, fmt.Errorf("the roster of diary %s: %w", d.Name, err)
		}
		event := newEvent(Log{Diary: d.Name}, commit)
		for _, member := range roster.Members {
			if member.Key(event.Key) != nil || !roster.Signed {
				event.Member = member.ID
			}
		}
		event.Op = "roster"
		events = append(events, event)
	}
	return events, nil
}

// Revision is one version of an entry.
type Revision struct {
	Event
	Entry    *entry.Entry `json:"content,omitempty"` // nil if the commit removed it or was erased
	Markdown string       `json:"-"`

	whole *entry.Entry
}

// AddSteps puts into a revision the steps that [Reader.History] has left out.
func (r *Revision) AddSteps() error {
	if r.whole == nil {
		return nil
	}
	return r.show(r.whole)
}

func (r *Revision) show(e *entry.Entry) error {
	shown := *e
	shown.Nonce = "" // it differs in each revision, and says nothing
	markdown, err := entry.Render(&shown)
	r.Entry, r.Markdown = e, string(markdown)
	return err
}

// History returns the revisions of the entries whose id starts with prefix in
// a member's log, oldest first. It finds deleted entries too.
func (r *Reader) History(ctx context.Context, log Log, prefix string) ([]Revision, error) {
	d, err := r.shelf.Diary(ctx, log.Diary)
	if err != nil {
		return nil, err
	}
	var revisions []Revision
	for commit, err := range d.repo.Newest(ctx, repo.ParseHash(log.Tip)) {
		if err != nil {
			return nil, err
		}
		record, err := commit.Record()
		if err != nil || !strings.HasPrefix(record.ID, prefix) {
			continue
		}
		revision := Revision{Event: newEvent(log, commit)}
		if !record.Stub && !record.Op.Removes() {
			if err := d.readRevision(commit, &revision); err != nil {
				return nil, err
			}
		}
		revisions = append(revisions, revision)
		if record.Op == repo.OpAdd && prefix == record.ID {
			break
		}
	}
	slices.Reverse(revisions)
	return revisions, nil
}

func (d *Diary) readRevision(commit *repo.Commit, revision *Revision) error {
	o, err := d.currentOpener()
	if err != nil {
		return err
	}
	file, found, err := d.repo.Tree(commit.Tree).Find(commit.Authored, revision.ID)
	if !found {
		return errors.Join(err, fmt.Errorf("commit %s lacks entry %s", commit.Hash, revision.ID))
	}
	if revision.whole, err = o.read(d.repo, file.ID, file.Blob); err != nil {
		return err
	}
	return revision.show(revision.whole.WithoutSteps())
}
