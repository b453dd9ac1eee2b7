package repo

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	walkChunk      = 256 // commits read at once
	maxStepChanges = 256 // an honest commit changes one entry
)

// Step is a commit of a linear branch, with what it changed.
type Step struct {
	Hash    Hash
	Commit  *Commit // nil if it cannot be read
	Changes []Difference
	Err     error // why the commit or its trees cannot be read
}

// History lists the commits up to tip, oldest first, leaving out those that
// after reaches. Where a commit cannot be read, the list starts with it.
func (r *Repo) History(ctx context.Context, after, tip Hash) ([]Hash, error) {
	history, err := r.revList(ctx, after, tip, "--first-parent")
	if err != nil {
		// git gives up on damage without saying where, so follow the parents.
		for hash := tip; ctx.Err() == nil && !hash.IsZero() && hash != after; {
			history = append(history, hash)
			commit, err := r.Commit(hash)
			if err != nil {
				break
			}
			hash = commit.Parent()
		}
	}
	slices.Reverse(history)
	return history, ctx.Err()
}

// Ancestry is [Repo.History] for a branch that has merges: it follows every
// parent, and lists each commit after its parents.
func (r *Repo) Ancestry(ctx context.Context, after, tip Hash) ([]Hash, error) {
	ancestry, err := r.revList(ctx, after, tip, "--topo-order", "--reverse")
	if err != nil {
		return r.History(ctx, after, tip) // it finds the damage
	}
	return ancestry, nil
}

func (r *Repo) revList(ctx context.Context, after, tip Hash, flags ...string) (commits []Hash, err error) {
	if tip.IsZero() || tip == after {
		return nil, nil
	}
	args := append(sparingly("rev-list", tip.String()), flags...)
	if !after.IsZero() {
		args = append(args, "^"+after.String())
	}
	listing, err := r.git.Output(ctx, args...)
	if err != nil {
		return nil, err
	}
	for line := range strings.FieldsSeq(listing) {
		commits = append(commits, plumbing.NewHash(line))
	}
	return commits, nil
}

// Steps reads a stretch of [Repo.History] in chunks, each commit compared with
// the one before. Damage is reported in the Step, and ends nothing.
func (r *Repo) Steps(ctx context.Context, history []Hash) iter.Seq2[[]Step, error] {
	return func(yield func([]Step, error) bool) {
		var previous *Commit
		for hashes := range slices.Chunk(history, walkChunk) {
			steps, err := r.readSteps(hashes, previous)
			if err == nil {
				err = ctx.Err()
			}
			if !yield(steps, err) || err != nil {
				return
			}
			previous = steps[len(steps)-1].Commit
		}
	}
}

func (r *Repo) readCommits(hashes []Hash) ([]Step, error) {
	steps := make([]Step, len(hashes))
	return steps, r.objects.each(plumbing.CommitObject, hashes, func(i int, data []byte, err error) {
		steps[i] = Step{Hash: hashes[i], Err: err}
		if err == nil {
			steps[i].Commit, steps[i].Err = parseCommit(hashes[i], data)
		}
	})
}

func (r *Repo) readSteps(hashes []Hash, previous *Commit) ([]Step, error) {
	steps, err := r.readCommits(hashes)
	if err != nil {
		return nil, err
	}
	jobs := make([]*diffJob, len(steps))
	for i, step := range steps {
		jobs[i] = &diffJob{budget: maxStepChanges, err: step.Err}
		if step.Commit != nil {
			jobs[i].from, jobs[i].err = r.parentTree(step.Commit, previous)
			if jobs[i].err == nil {
				jobs[i].to = step.Commit.Tree
			}
		}
		previous = step.Commit
	}
	err = r.diff(jobs)
	for i, job := range jobs {
		steps[i].Changes, steps[i].Err = job.changes, job.err
	}
	return steps, err
}

func (r *Repo) parentTree(commit, previous *Commit) (Hash, error) {
	if previous != nil && previous.Hash == commit.Parent() {
		return previous.Tree, nil
	}
	return r.TreeOf(commit.Parent())
}

// TreeOf returns the tree of a commit; of the zero Hash, the zero Hash.
func (r *Repo) TreeOf(commit Hash) (Hash, error) {
	if commit.IsZero() {
		return Hash{}, nil
	}
	parsed, err := r.Commit(commit)
	if err != nil {
		return Hash{}, err
	}
	return parsed.Tree, nil
}

// Newest yields the commits of a linear branch from its tip backwards. It
// reads little for a caller that stops early, and in bulk for one that does not.
func (r *Repo) Newest(ctx context.Context, tip Hash) iter.Seq2[*Commit, error] {
	return func(yield func(*Commit, error) bool) {
		const oneByOne = 32
		for read := 0; !tip.IsZero(); {
			hashes := []Hash{tip}
			if read >= oneByOne {
				if more, _ := r.revList(ctx, Hash{}, tip, "--first-parent", "-n", strconv.Itoa(min(8*read, 2048))); more != nil {
					hashes = more // else the damage shows one by one
				}
			}
			steps, err := r.readCommits(hashes)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, step := range steps {
				if !yield(step.Commit, step.Err) || step.Err != nil {
					return
				}
				tip = step.Commit.Parent()
			}
			read += len(steps)
		}
	}
}

// PositionOf returns where the commit of a log stands. The zero Hash gives the zero Position.
func (r *Repo) PositionOf(commit Hash) (Position, error) {
	if commit.IsZero() {
		return Position{}, nil
	}
	parsed, err := r.Commit(commit)
	if err != nil {
		return Position{}, err
	}
	record, err := parsed.Record()
	return record.Position, err
}

// CommitNumber returns the last commit of a log whose sequence number is at most seq, or the zero Hash.
func (r *Repo) CommitNumber(ctx context.Context, tip Hash, seq int) (Hash, error) {
	commit, _, err := r.CommitAt(ctx, tip, Position{Seq: seq})
	return commit, err
}

// CommitAt returns the commit that has a position in the log up to tip. It
// reports false if the log is shorter, or has another chain there.
func (r *Repo) CommitAt(ctx context.Context, tip Hash, position Position) (Hash, bool, error) {
	if position.Seq == 0 {
		return Hash{}, true, nil
	}
	for commit, err := range r.Newest(ctx, tip) {
		if err != nil {
			return Hash{}, false, err
		}
		if record, err := commit.Record(); err == nil && record.Seq <= position.Seq {
			return commit.Hash, record.Position == position, nil
		}
	}
	return Hash{}, false, nil
}
