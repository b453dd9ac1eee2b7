package team

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/repo"
)

// checkForm holds a roster to what must be true of every one.
func (r *Roster) checkForm() error {
	switch {
	case r.Encrypted != (len(r.DiaryKeys) > 0):
		return errors.New("the roster's diary keys do not fit its settings")
	case r.Team && !r.Signed:
		return errors.New("an unsigned diary cannot be a team")
	case !r.Team && len(r.Members) > 1:
		return errors.New("a personal diary has one member: start a team with `git diary team init`")
	case !slices.ContainsFunc(r.Members, func(m Member) bool { return m.Role == RoleAdmin && m.Removed == nil }):
		return errors.New("the last admin cannot be removed: make someone else an admin first")
	}
	names := slices.Clone(r.DiaryKeys)
	for _, member := range r.Members {
		if err := r.checkMember(member); err != nil {
			return err
		}
		for _, key := range member.Keys {
			names = append(names, key.Fingerprint)
		}
	}
	for _, fingerprint := range names {
		if len(fingerprint) < 40 || strings.Trim(fingerprint, "0123456789ABCDEF") != "" {
			return fmt.Errorf("%q is not a fingerprint", fingerprint)
		}
	}
	for _, member := range r.Members {
		names = append(names, member.ID)
	}
	slices.Sort(names)
	for i := 1; i < len(names); i++ {
		if names[i] == names[i-1] {
			return fmt.Errorf("%s is in the roster twice", names[i])
		}
	}
	return nil
}

func (r *Roster) checkMember(member Member) error {
	_, badRole := ParseRole(string(member.Role))
	if err := errors.Join(CheckID(member.ID), badRole); err != nil || member.Removed != nil {
		return err
	}
	keys := member.ValidKeys()
	switch {
	case member.Dropped:
		return fmt.Errorf("the log of %s is dropped, but they are still a member", member.ID)
	case r.Signed && len(keys) == 0:
		return fmt.Errorf("%s would have no key left: add another first", member.ID)
	case r.Encrypted && !slices.ContainsFunc(keys, func(k Key) bool { return k.Reads }):
		return fmt.Errorf("%s would have no key left that can read: add another first", member.ID)
	}
	return nil
}

// CheckChange says why the holder of a key may not turn the roster before into
// r, by changing the given files.
func (r *Roster) CheckChange(before *Roster, fingerprint string, paths []string) error {
	if err := r.checkContinues(before); err != nil || !before.Signed {
		return err
	}
	editor := before.Owner(fingerprint)
	if editor == nil {
		return fmt.Errorf("key %s is not a valid key of any member", fingerprint)
	}
	if editor.Role == RoleAdmin {
		return nil
	}
	notAdmin := func(what string) error {
		return fmt.Errorf("%s is not an admin, and may not change %s", editor.ID, what)
	}
	// Apart from the editor's own keys, all must be as it was.
	expected := slices.Clone(before.Members)
	own := r.Member(editor.ID)
	expected[slices.IndexFunc(expected, func(m Member) bool { return m.ID == editor.ID })].Keys = own.Keys
	if !reflect.DeepEqual(expected, r.Members) {
		return notAdmin("members, roles or other people's keys")
	}
	if !slices.Equal(before.DiaryKeys, r.DiaryKeys) {
		return notAdmin("the diary key")
	}
	if r.Format != before.Format || r.Retired != before.Retired {
		return notAdmin("the diary's format, which this needs")
	}
	for _, path := range paths {
		folder, _, _ := strings.Cut(strings.TrimPrefix(path, keysDir), "/")
		isOwn := strings.HasPrefix(path, keysDir) && own.Key(folder) != nil
		isRules := path == plainRulesFile || path == keyFile(folder, sealedRulesFile) || path == keyFile(folder, scrubsFile)
		switch {
		case path == rosterFile || isOwn || isRules && editor.Role == RoleLead:
		case isRules:
			return fmt.Errorf("%s is neither a lead nor an admin, and may not change the team's rules", editor.ID)
		default:
			return notAdmin(path)
		}
	}
	return nil
}

// checkContinues holds a change to what not even an admin may undo.
func (r *Roster) checkContinues(before *Roster) error {
	if err := r.checkKeeps(before, func(old, now repo.Position) bool { return old == now }); err != nil {
		return err
	}
	if len(r.DiaryKeys) < len(before.DiaryKeys) || !slices.Equal(r.DiaryKeys[:len(before.DiaryKeys)], before.DiaryKeys) {
		return errors.New("a diary key cannot be withdrawn")
	}
	return nil
}

// checkKeeps holds that no member, key or removal was withdrawn. fits says whether a pin may stand for an earlier one.
func (r *Roster) checkKeeps(before *Roster, fits func(old, now repo.Position) bool) error {
	if r.Diary != before.Diary || r.Settings != before.Settings {
		return errors.New("the diary's id and settings are fixed by its first commit")
	}
	if r.Format < before.Format || before.Retired && !r.Retired {
		return errors.New("the diary's format cannot fall, and a retired diary stays so")
	}
	keeps := func(old, now *repo.Position) bool { return old == nil || now != nil && fits(*old, *now) }
	for _, old := range before.Members {
		now := r.Member(old.ID)
		if now == nil || !keeps(old.Removed, now.Removed) || old.Dropped && !now.Dropped {
			return fmt.Errorf("the record of member %s cannot be withdrawn", old.ID)
		}
		for _, key := range old.Keys {
			if kept := now.Key(key.Fingerprint); kept == nil || !keeps(key.Removed, kept.Removed) {
				return fmt.Errorf("the record of key %s cannot be withdrawn", key.Fingerprint)
			}
		}
	}
	return nil
}
