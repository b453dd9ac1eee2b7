package diary

import (
	"context"
	"errors"

	"github.com/git-diary/git-diary/team"
)

// lockAll gives work the user's log in every diary, personal first, with its lock held.
func (s *Shelf) lockAll(ctx context.Context, work func([]*ownLog) error) error {
	diaries, err := s.Diaries(ctx)
	if err != nil {
		return err
	}
	for _, d := range diaries {
		unlock, err := d.repo.Lock(ctx)
		if err != nil {
			return err
		}
		defer unlock()
	}
	logs, err := ownLogs(diaries)
	if err != nil {
		return err
	}
	return work(logs)
}

func ownLogs(diaries []*Diary) (logs []*ownLog, err error) {
	for _, d := range diaries {
		own, failure := d.ownLog()
		logs, err = append(logs, own), errors.Join(err, failure)
	}
	return logs, err
}

// errNoWithheld asks for the withheld diary to be made, which cannot be done under the locks.
var errNoWithheld = errors.New("the diary for withheld entries is missing")

// underLocks does work while nobody else writes to any diary.
func (s *Shelf) underLocks(ctx context.Context, work func(*policy) error) error {
	attempt := func(logs []*ownLog) error { return work(s.Rules.policy(s.Rules.Orders(ctx), logs)) }
	if err := s.lockAll(ctx, attempt); !errors.Is(err, errNoWithheld) {
		return err
	}
	encrypted, err := s.Encrypted(ctx)
	if err == nil {
		_, err = s.Create(ctx, Plan{Name: Withheld, Settings: team.Settings{Signed: true, Encrypted: encrypted}})
	}
	if err != nil && !s.Exists(Withheld) {
		return err
	}
	return s.lockAll(ctx, attempt)
}

// exclusively holds both of the diary's locks.
func (d *Diary) exclusively(ctx context.Context, work func(*ownLog) error) error {
	endUpkeep, err := d.repo.LockUpkeep(ctx)
	if err != nil {
		return err
	}
	defer endUpkeep()
	unlock, err := d.repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	own, err := d.ownLog()
	if err != nil {
		return err
	}
	return work(own)
}
