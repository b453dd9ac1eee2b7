package audit

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"sync"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/repo"
)

// inspection is all that can be learned of one commit without looking at its neighbours.
type inspection struct {
	repo.Step
	record    repo.Record
	recordErr error

	keys         []*crypt.Key // the member's valid keys when it was written
	signer       string
	signatureErr error

	digest  string // of the file that it wrote
	blobErr error
}

// inspect yields the commits of a history in order. Git reads the next chunk
// while all processors check the signatures of this one.
func (r *Rosters) inspect(ctx context.Context, member string, history []repo.Hash) iter.Seq2[inspection, error] {
	return func(yield func(inspection, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		chunks := make(chan []inspection, 2)
		var failure error
		var reader sync.WaitGroup
		reader.Go(func() {
			defer close(chunks)
			failure = r.read(ctx, member, history, chunks)
		})
		defer reader.Wait()
		defer cancel()

		for chunk := range chunks {
			if r.Current.Signed {
				verifySignatures(chunk, member)
			}
			for _, inspection := range chunk {
				if !yield(inspection, nil) {
					return
				}
			}
		}
		if failure != nil {
			yield(inspection{}, failure)
		}
	}
}

func (r *Rosters) read(ctx context.Context, member string, history []repo.Hash, chunks chan<- []inspection) error {
	keysAt := map[repo.Hash][]*crypt.Key{}
	for steps, err := range r.repo.Steps(ctx, history) {
		if err != nil {
			return err
		}
		chunk := make([]inspection, len(steps))
		var blobs []repo.Hash
		var writers []*inspection
		for i, step := range steps {
			in := &chunk[i]
			in.Step, in.recordErr = step, step.Err
			if step.Commit == nil {
				continue
			}
			in.record, in.recordErr = step.Commit.Record()
			if in.recordErr != nil {
				in.record.Roster = r.Current.Commit
			}
			if keysAt[in.record.Roster] == nil {
				keysAt[in.record.Roster], in.signatureErr = r.signersAt(ctx, in.record.Roster, member)
			}
			in.keys = keysAt[in.record.Roster]
			if _, written := in.files(); len(written) == 1 {
				blobs, writers = append(blobs, written[0].New), append(writers, in)
			}
		}
		err = r.repo.Blobs(blobs, func(i int, data []byte, err error) {
			writers[i].digest, writers[i].blobErr = repo.Digest(data), err
		})
		if err != nil {
			return err
		}
		select {
		case chunks <- chunk:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (r *Rosters) signersAt(ctx context.Context, commit repo.Hash, member string) ([]*crypt.Key, error) {
	roster, err := r.at(ctx, commit)
	if err != nil {
		return nil, err
	}
	return roster.Signers(member)
}

func verifySignatures(chunk []inspection, member string) {
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(chunk); i += workers {
				chunk[i].verifySignature(member)
			}
		})
	}
	group.Wait()
}

func (in *inspection) verifySignature(member string) {
	if in.Commit == nil || in.signatureErr != nil {
		return
	}
	switch key, err := in.Commit.Verify(in.keys...); {
	case errors.Is(err, crypt.ErrUnknownSigner):
		in.signatureErr = fmt.Errorf("the commit is signed by key %s, which was not a key of %s in the roster",
			crypt.Issuer(in.Commit.Signature), member)
	case errors.Is(err, crypt.ErrBadSignature):
		in.signatureErr = errors.New("the signature does not match: the commit was changed after it was signed")
	case err != nil:
		in.signatureErr = err
	default:
		in.signer = key.Fingerprint()
	}
}

// files returns the changes that replace or remove a file, and those that write one.
func (in *inspection) files() (replaced, written []repo.Difference) {
	for _, change := range in.Changes {
		if !change.Old.IsZero() {
			replaced = append(replaced, change)
		}
		if !change.New.IsZero() {
			written = append(written, change)
		}
	}
	return replaced, written
}

// guessEntry names the entry of a commit that has no trailers.
func (in *inspection) guessEntry() string {
	for _, change := range in.Changes {
		if name, ok := repo.ParseName(change.Path); ok {
			return name.ID
		}
	}
	return ""
}

// checkContent holds what the commit changed against what its trailers say.
func (in *inspection) checkContent(encrypted bool) error {
	if in.Err != nil {
		return in.Err
	}
	for _, change := range in.Changes {
		if name, ok := repo.ParseName(change.Path); !ok || name.ID != in.record.ID || in.record.Stub {
			return fmt.Errorf("the commit also changes %q, which is not the entry that it names", change.Path)
		}
	}
	if in.record.Stub {
		return nil
	}
	replaced, written := in.files()
	if len(written) != 1 || len(replaced) > 1 {
		return errors.New("the commit does not write exactly one file for its entry")
	}
	var before repo.Name
	if len(replaced) == 1 {
		before, _ = repo.ParseName(replaced[0].Path)
	}
	after, _ := repo.ParseName(written[0].Path)
	form := repo.Plain
	if in.record.Op.Removes() {
		form = repo.Tombstone
	} else if encrypted {
		form = repo.Encrypted
	}
	allowed := in.record.Op.Allowed(len(replaced) == 1, before.Form)
	wellFormed := after.Form == form && (form != repo.Tombstone || in.digest == repo.Digest(nil))
	switch {
	case in.blobErr != nil:
		return in.blobErr
	case in.digest != in.record.Blob:
		return errors.New("the entry's content was changed: its SHA-256 is not the one that the commit names")
	case !allowed || !wellFormed:
		return fmt.Errorf("what the commit does to %s is not the operation %q that it names", written[0].Path, in.record.Op)
	}
	return nil
}
