package diary

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// CanEncrypt says why a plain diary cannot be encrypted.
func (d *Diary) CanEncrypt() error {
	own, err := d.ownLog()
	if err == nil && own.Team {
		err = fmt.Errorf("diary %s is a team's, and nobody can rewrite the others' logs: "+
			"found a new team with `git diary team init --encrypt`, and share your past with it", d.Name)
	}
	return err
}

// Encrypt rebuilds a plain diary as an encrypted one with the same history. That
// is a new diary: it has another id, only this machine's keys and no remote.
func (d *Diary) Encrypt(ctx context.Context) error {
	if err := d.CanEncrypt(); err != nil {
		return err
	}
	if err := d.retire(ctx); err != nil {
		return fmt.Errorf("nothing was encrypted, since your other machines must first be told to send no more plain text: %w; "+
			"if that remote is gone, run `git diary remote --off`", err)
	}
	return d.exclusively(ctx, func(own *ownLog) error {
		if own.roster.Encrypted {
			return nil
		}
		if err := own.checkSound(ctx); err != nil {
			return err
		}
		roster, err := d.shelf.firstRoster(ctx, d.repo, own.writer.Member, team.Settings{Signed: own.roster.Signed, Encrypted: true})
		if err != nil {
			return err
		}
		tip, err := own.copyUnder(ctx, roster)
		rosterMoves, badRoster := d.repo.Accept(repo.RosterRef, roster.Commit)
		logMoves, badLog := d.repo.Accept(own.branch(), tip)
		if err = errors.Join(err, badRoster, badLog); err != nil {
			return err
		}
		settings := map[string]string{remoteSetting: "", encryptedSetting: "true", formerlySetting: own.formerly()}
		return d.destroy(ctx, settings, append(rosterMoves, logMoves...))
	})
}

// retire marks the diary on its remote as ended, and takes in what other machines have sent there.
func (d *Diary) retire(ctx context.Context) error {
	standing, badStanding := d.Standing(ctx)
	roster, badRoster := d.Roster()
	wasSynced := standing != nil && !standing.Synced.IsZero()
	if err := errors.Join(badStanding, badRoster); err != nil || !wasSynced || roster.Retired {
		return err
	}
	err := d.editRoster(ctx, func(edit *team.Edit, _ *team.Member, _ map[string]repo.Position) (string, error) {
		edit.Retire()
		return "Retire the diary, which goes on encrypted", nil
	})
	if roster, _ := d.Roster(); roster != nil && roster.Retired {
		return nil
	}
	return err
}

// copyUnder writes the log again from its start, for another roster.
func (o *ownLog) copyUnder(ctx context.Context, roster *team.Roster) (repo.Hash, error) {
	writer, badWriter := o.Diary.writer(roster)
	reseal, badSealer := o.resealer(o.roster, roster)
	log, badLog := o.repo.Log(writer, repo.Hash{})
	if err := errors.Join(badWriter, badSealer, badLog); err != nil {
		return repo.Hash{}, err
	}
	for written, err := range o.repo.Revisions(ctx, repo.Hash{}, o.tip) {
		revision := written.Revision
		if err == nil && len(revision.Data) > 0 {
			revision, err = reseal(revision)
		}
		if err == nil && !written.Stub {
			err = log.Repeat(revision)
		}
		if err != nil {
			return repo.Hash{}, err
		}
	}
	return log.Flush()
}
