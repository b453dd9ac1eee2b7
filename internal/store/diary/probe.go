package diary

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// Probe says why the diary cannot be written, or cannot be read on this machine.
// It asks for no passphrase.
func (d *Diary) Probe() error {
	own, err := d.ownLog()
	if err != nil {
		return err
	}
	if own.closed != nil {
		return own.closed
	}
	err = safefile.Probe(d.repo.Path())
	if own.writer.Key != nil {
		_, badKey := own.writer.Key.Sign(nil)
		err = errors.Join(err, badKey)
	}
	if own.roster.Encrypted {
		_, badReader := d.shelf.keys.reader(own.roster)
		err = errors.Join(err, badReader)
	}
	if err != nil {
		return fmt.Errorf("diary %s: %w", d.Name, err)
	}
	return nil
}

// Unsaved names the encrypted diaries that would be lost with this machine's keys.
func (k *Keys) Unsaved(ctx context.Context) (names []string, err error) {
	diaries, err := k.shelf.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range diaries {
		roster, err := d.Roster()
		if err != nil {
			return nil, err
		}
		safe := slices.ContainsFunc(roster.Members, func(m team.Member) bool {
			return slices.ContainsFunc(m.ValidKeys(), func(listed team.Key) bool {
				key, _ := k.shelf.keys.get(listed.Fingerprint) // a damaged key is Probe's to report
				return listed.Reads && (key == nil || k.shelf.keys.backedUp(listed.Fingerprint))
			})
		})
		if roster.Encrypted && !safe {
			names = append(names, d.Name)
		}
	}
	return names, nil
}

// Tally counts the user's entries in the diary without reading any.
func (d *Diary) Tally() (Tally, error) {
	var tally Tally
	own, err := d.ownLog()
	if err != nil || own.tip.IsZero() {
		return tally, err
	}
	files, err := d.changedFiles(repo.Hash{}, own.tip)
	for _, file := range files {
		if file.Form != repo.Tombstone {
			tally.Entries++
			if file.Time.After(tally.Newest) {
				tally.Newest = file.Time
			}
		}
	}
	return tally, err
}

// Tally is how much the user has in a diary.
type Tally struct {
	Entries int       `json:"entries"`
	Newest  time.Time `json:"newest,omitzero"`
}
