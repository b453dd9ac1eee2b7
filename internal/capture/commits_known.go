package capture

import (
	"cmp"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/text/forge"
)

// fate says why a past commit is not to be recorded. Of two, the greater holds.
type fate int

const (
	unknown fate = iota
	copied
	awaiting
	inTurn
	entered
	skipped
	deleted
)

// ofCopy returns the fate of a commit's copy.
func (f fate) ofCopy() fate {
	if f == entered || f == unknown {
		return copied
	}
	return f
}

// trace is what is known of a commit that is accounted for.
type trace struct {
	entry.Commit
	fate     fate
	from, to time.Time // it was authored between these

	here    *coderepo.PastCommit // if the repository has it
	hasCopy bool
}

func (t *trace) covers(at time.Time) bool { return !at.Before(t.from) && !at.After(t.to) }

// isLive reports whether a branch or tag still leads to the commit.
func (t *trace) isLive() bool { return t.here != nil && !t.here.Gone }

// erasure is an entry that was deleted or skipped. Its time and digests are all that is left of it.
type erasure struct {
	*orders.Order
	fate    fate
	hasCopy bool
}

// line is a branch in a repository.
type line struct{ origin, branch string }

// knowledge is what the user's diaries and orders say of the commits of all repositories.
type knowledge struct {
	byID      map[string]fate
	traces    []trace
	erasures  []erasure
	pulls     map[int][]line // the branches for which turns opened pull requests
	committed map[line]fate
}

func (k *knowledge) noteErased(held []diary.Removal, book *orders.Book) {
	for _, order := range book.Of(orders.Skip, orders.Delete, orders.Purge) {
		f := deleted
		if order.Kind == orders.Skip {
			f = skipped
		}
		if order.ID != "" {
			k.byID[order.ID], k.erasures = f, append(k.erasures, erasure{Order: order, fate: f})
		}
	}
	// By its id alone, since the hook files a commit under the committer's date.
	for _, file := range held {
		switch {
		case k.byID[file.ID] > entered:
		case file.Deleted: // by a release that gave no orders
			k.byID[file.ID], k.erasures = deleted, append(k.erasures, erasure{Order: &orders.Order{ID: file.ID, Began: file.Began}, fate: deleted})
		default:
			k.byID[file.ID] = entered
		}
	}
}

func (k *knowledge) noteEntry(e *entry.Entry, f fate) {
	on := line{e.Origin, e.Branch}
	for _, commit := range e.Commits {
		commit.Origin = cmp.Or(commit.Origin, e.Origin)
		k.traces = append(k.traces, trace{Commit: commit, fate: f, from: e.Time.Truncate(time.Second), to: cmp.Or(e.End, e.Time)})
		k.committed[on] = f
	}
	for _, address := range e.Pulls {
		if pull, ok := forge.ParsePull(address); ok && !coderepo.IsSharedBranch(e.Branch) {
			k.pulls[pull.Number] = append(k.pulls[pull.Number], on)
		}
	}
}
