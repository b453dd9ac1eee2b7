package diary

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/sync"
)

// Files in a diary's repository. Losing either costs only time.
const (
	progressFile = "diary-reconciled.json"
	fetchingFile = "diary-fetching" // a sync may have brought something that breaks an order
)

// progress is how far a diary has been held against the orders.
type progress struct {
	Size    int             `json:"size"` // of the book
	Edition string          `json:"edition,omitempty"`
	Logs    map[string]seen `json:"logs"` // by member

	Terms string `json:"terms,omitempty"` // a digest of all that decides what may be published
	Doubt bool   `json:"doubt,omitempty"` // unsent entries are older than those terms

	Leftovers bool `json:"leftovers,omitempty"` // an erasure has yet to reach the objects that no log has

	TeamScrubs string   `json:"team_scrubs,omitempty"`
	Holding    []string `json:"holding,omitempty"` // the members whose logs hold one of their texts
}

// seen is the commit of a log up to which it was looked at.
type seen struct {
	Seq    int    `json:"seq"`
	Commit string `json:"commit"`
}

// progress has no Logs if the diary was never reconciled.
func (d *Diary) progress() progress {
	p, _ := safefile.ReadJSON[progress](d.file(progressFile))
	return p
}

func (p progress) save(path string) error {
	data, err := json.Marshal(p)
	if old, _ := os.ReadFile(path); err != nil || string(old) == string(data) {
		return err
	}
	return safefile.WriteUnsynced(path, data, 0o600)
}

// isBehind starts no process, since every query asks.
func (d *Diary) isBehind() bool {
	fetching, done := safefile.Exists(d.file(fetchingFile)), d.progress()
	return fetching || done.Logs == nil || done.Leftovers || done.Size != sizeOf(d.shelf.Rules.file)
}

// Reconcile erases from every diary here whatever breaks an order. It can be
// repeated, so it also finishes what was killed. Unless it is to wait, it
// leaves a diary that is busy to whoever holds that. [Eraser.Erased] then says what the copies must drop.
func (er *Eraser) Reconcile(ctx context.Context, wait bool) (err error) {
	diaries, err := er.shelf.Diaries(ctx)
	// One diary's tombstones are orders for the others.
	for round := 0; round < 2 && err == nil; round++ {
		for _, d := range diaries {
			if d.isBehind() && (wait || !d.repo.UpkeepIsBusy()) {
				err = errors.Join(err, d.reconcileAlone(ctx))
			}
		}
	}
	return err
}

func (d *Diary) reconcileAlone(ctx context.Context) error {
	unlock, err := d.repo.LockUpkeep(ctx)
	if err == nil {
		defer unlock()
		_, _, err = d.reconcile(ctx, sync.Exposure{Unknown: true})
	}
	if err != nil {
		return fmt.Errorf("diary %s: %w", d.Name, err)
	}
	return nil
}

// reconcile returns the end of the user's log, and the orders that it obeys. The caller holds the upkeep lock.
func (d *Diary) reconcile(ctx context.Context, exposure sync.Exposure) (tip repo.Hash, book *orders.Book, err error) {
	// A correction may give orders itself.
	for book == nil || err == nil && book.Edition() != d.shelf.Rules.Orders(ctx).Edition() {
		book = d.shelf.Rules.Orders(ctx)
		err = d.shelf.underLocks(ctx, func(p *policy) error {
			c := &correction{policy: p, log: p.log(d.Name), exposure: exposure, was: d.progress()}
			err := c.run(ctx)
			tip, book, exposure.Replayed = c.tip, p.book, repo.Stretch{}
			return err
		})
	}
	if err == nil {
		err = os.RemoveAll(d.file(fetchingFile))
	}
	return tip, book, err
}
