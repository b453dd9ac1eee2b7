package diary

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// ownKeys returns the valid keys in the user's name: those known to be theirs,
// and the others. An admin can add a key to anyone's name, and must not thereby
// read that member's orders, or give orders for their personal diary.
func (d *Diary) ownKeys(ctx context.Context, roster *team.Roster) (own, others []*crypt.Key, err error) {
	writer, err := d.writer(roster)
	if err != nil {
		return nil, nil, err
	}
	keys, err := roster.Signers(writer.Member)
	if err != nil || !roster.Team {
		return keys, nil, err
	}
	known := d.shelf.Keys.confirmedKeys(ctx)
	isKnown := func(key *crypt.Key) bool { return known[key.Fingerprint()] || d.shelf.Keys.has(key.Fingerprint()) }
	if slices.ContainsFunc(keys, func(key *crypt.Key) bool { return !isKnown(key) }) {
		err = d.traceKeys(ctx, roster, writer.Member, known)
	}
	for _, key := range keys {
		if isKnown(key) {
			own = append(own, key)
		} else {
			others = append(others, key)
		}
	}
	return own, others, err
}

// traceKeys adds the keys that a member had when this machine was let in, and those that a known key has admitted since.
func (d *Diary) traceKeys(ctx context.Context, roster *team.Roster, id string, known map[string]bool) error {
	listed, arrived := map[string]bool{}, false
	for version, err := range audit.Changes(ctx, d.repo, repo.Hash{}, roster.Commit) {
		if err != nil {
			return err
		}
		member := version.Roster.Member(id)
		if member == nil {
			continue
		}
		vouched := !arrived || known[version.Signer] || d.shelf.Keys.has(version.Signer)
		for _, key := range member.Keys {
			known[key.Fingerprint] = known[key.Fingerprint] || vouched && !listed[key.Fingerprint]
			listed[key.Fingerprint] = true
			arrived = arrived || d.shelf.Keys.has(key.Fingerprint)
		}
	}
	return nil
}

// changeKeys also works on the stand-in of a diary that this machine waits to join.
func (d *Diary) changeKeys(ctx context.Context, edit rosterEdit) error {
	err := d.editRoster(ctx, edit)
	if errors.Is(err, errWaiting) {
		return d.editRosterHere(ctx, edit)
	}
	return err
}

// AddKeys admits a further machine of the user's, or a recovery key.
func (d *Diary) AddKeys(ctx context.Context, keys ...team.Credential) error {
	return d.changeKeys(ctx, func(edit *team.Edit, me *team.Member, _ map[string]repo.Position) (string, error) {
		return "Admit a key of " + me.ID, edit.AddKeys(me.ID, keys...)
	})
}

// RemoveKey ends a key: the user's own or, for an admin, anyone's. It reports
// whether the key can still read what is written from now on.
func (d *Diary) RemoveKey(ctx context.Context, fingerprint string) (stillReads bool, err error) {
	err = d.changeKeys(ctx, func(edit *team.Edit, me *team.Member, pins map[string]repo.Position) (string, error) {
		owner := edit.Owner(fingerprint)
		if owner == nil {
			return "", fmt.Errorf("key %s is not a valid key of this diary", fingerprint)
		}
		if err := edit.RemoveKey(fingerprint, pins[owner.ID]); err != nil {
			return "", err
		}
		if _, err := d.writer(&edit.Roster); err != nil {
			return "", errors.New("this machine signs with that key: `git diary key rotate` replaces it")
		}
		stillReads, err = rotateIfAdmin(edit, me)
		return "Remove a key of " + owner.ID, err
	})
	if err == nil {
		err = d.shelf.Keys.retireKeys(ctx)
	}
	return stillReads, err
}

func rotateIfAdmin(edit *team.Edit, me *team.Member) (skipped bool, err error) {
	if me.Role != team.RoleAdmin {
		return edit.Encrypted, nil
	}
	return false, edit.RotateDiaryKey()
}

func (d *Diary) replaceKey(ctx context.Context, key *crypt.Key) (stillReads bool, err error) {
	err = d.changeKeys(ctx, func(edit *team.Edit, me *team.Member, pins map[string]repo.Position) (string, error) {
		old, err := d.shelf.Keys.signer(&edit.Roster, d.shelf.config.Get(config.UserKey))
		if err != nil {
			return "", err
		}
		reads := me.Key(old.Fingerprint()).Reads
		if err := errors.Join(edit.AddKeys(me.ID, team.Credential{Key: key, Reads: reads}), edit.RemoveKey(old.Fingerprint(), pins[me.ID])); err != nil {
			return "", err
		}
		skipped, err := rotateIfAdmin(edit, me)
		stillReads = skipped && reads
		return "Replace a key of " + me.ID, err
	})
	return stillReads, err
}

// vouch admits this machine with a valid key that is here but cannot sign unattended.
func (d *Diary) vouch(ctx context.Context, roster *team.Roster) (*team.Roster, error) {
	held, err := d.shelf.Keys.all()
	if err != nil {
		return nil, err
	}
	for _, key := range held {
		member := roster.Owner(key.Fingerprint())
		if member == nil {
			continue
		}
		own, err := d.shelf.Keys.credentials(ctx)
		if err != nil || member.Key(own[0].Key.Fingerprint()) != nil {
			return nil, err
		}
		if err := d.shelf.Keys.unlock(key); err != nil {
			return nil, err
		}
		edit := d.edit(roster, repo.Author{Name: member.Name, Email: member.Email, Key: key})
		if err := edit.AddKeys(member.ID, own...); err != nil {
			return nil, err
		}
		return edit.Commit("Admit a key of " + member.ID)
	}
	return nil, nil
}

// listOwnKey lets a further machine read the orders of an unsigned diary, which admits nobody.
func (d *Diary) listOwnKey(ctx context.Context) rosterEdit {
	return func(edit *team.Edit, me *team.Member, _ map[string]repo.Position) (string, error) {
		if edit.Signed || edit.Encrypted || me.Key(d.shelf.Keys.ownFingerprint()) != nil {
			return "", nil
		}
		keys, err := d.shelf.Keys.credentials(ctx)
		return "List a key of " + me.ID, errors.Join(err, edit.AddKeys(me.ID, keys...))
	}
}
