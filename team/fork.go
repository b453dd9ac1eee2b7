package team

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/repo"
)

// Fork is a roster that was changed in two ways, as after its remote was restored from a backup.
type Fork struct {
	Base          *Roster // where they parted
	First, Second Side
}

// Side is one line of a [Fork].
type Side struct {
	Tip *Roster
	// Trusted is the line before its first change by someone whom the other line
	// [Roster.Disowns]. Else a removed admin could come back through a fork.
	Trusted *Roster
}

// Disowns reports whether the roster has removed a key, or lowered its member's role since base.
func (r *Roster) Disowns(fingerprint string, base *Roster) bool {
	now, before := r.Owner(fingerprint), base.Owner(fingerprint)
	if now == nil {
		return slices.ContainsFunc(r.Members, func(m Member) bool { return m.Key(fingerprint) != nil })
	}
	return before != nil && now.Role.rank() < before.Role.rank()
}

// members joins both sides. Every removal stands. Whoever was let in without
// trust is listed as removed, where their log ends, so that their entries stay.
func (f Fork) members(ends map[string]repo.Position) (members []Member) {
	joined := &Roster{}
	for _, member := range slices.Concat(f.First.Tip.Members, f.Second.Tip.Members) {
		if known := joined.Member(member.ID); known != nil {
			known.absorb(member)
		} else {
			member.Keys = slices.Clone(member.Keys)
			joined.Members = append(joined.Members, member)
		}
	}
	for _, member := range joined.Members {
		end := ends[member.ID]
		for i, key := range member.Keys {
			if key.Removed == nil && !f.trusts(member.ID, key.Fingerprint) {
				member.Keys[i].Removed = &end
			}
		}
		member.Role = f.role(member.ID)
		if f.Base.checkMember(member) != nil {
			member.Removed = &end // no key is left
		}
		members = append(members, member)
	}
	return members
}

// absorb takes in what the other side of a fork says of the same member.
func (m *Member) absorb(other Member) {
	m.Removed, m.Dropped = laterPin(m.Removed, other.Removed), m.Dropped || other.Dropped
	for _, key := range other.Keys {
		if known := m.Key(key.Fingerprint); known != nil {
			known.Removed, known.Reads = laterPin(known.Removed, key.Removed), known.Reads || key.Reads
		} else {
			m.Keys = append(m.Keys, key)
		}
	}
}

func laterPin(a, b *repo.Position) *repo.Position {
	if a == nil || b != nil && b.Seq > a.Seq {
		return b
	}
	return a
}

func (f Fork) trusts(id, fingerprint string) bool {
	return slices.ContainsFunc([]*Roster{f.First.Trusted, f.Second.Trusted}, func(r *Roster) bool {
		member := r.Member(id)
		return member != nil && member.Key(fingerprint) != nil
	})
}

// role follows the side that changed it. If both did, the lower holds.
func (f Fork) role(id string) Role {
	var was Role
	if member := f.Base.Member(id); member != nil {
		was = member.Role
	}
	var changed []Role
	for _, side := range []Side{f.First, f.Second} {
		if member := side.Trusted.Member(id); member != nil && member.Role != was {
			changed = append(changed, member.Role)
		}
	}
	if changed == nil {
		return cmp.Or(was, RoleMember)
	}
	return slices.MinFunc(changed, func(a, b Role) int { return a.rank() - b.rank() })
}

// ErrNotAdmin is a fork that only someone else can settle.
var ErrNotAdmin = errors.New("only an admin whom neither side has removed may merge it")

// CheckEditor says why the holder of a key may not merge the fork.
func (f Fork) CheckEditor(fingerprint string) error {
	joined := Roster{Members: f.members(nil)}
	if f.Base.Signed && !joined.isAdmin(fingerprint) {
		return ErrNotAdmin
	}
	return nil
}

// CheckMerge says why the holder of a key may not settle a fork as r.
func (r *Roster) CheckMerge(f Fork, fingerprint string) error {
	first, second := f.First.Tip, f.Second.Tip
	known := slices.Concat(first.DiaryKeys, second.DiaryKeys)
	if slices.ContainsFunc(known, func(key string) bool { return !slices.Contains(r.DiaryKeys, key) }) {
		return errors.New("a diary key cannot be withdrawn")
	}
	if r.Encrypted && slices.Contains(known, r.DiaryKeys[len(r.DiaryKeys)-1]) {
		return errors.New("a merge must start a new diary key")
	}
	// The sides may have pinned logs that forked too, so a pin may move.
	anywhere := func(_, _ repo.Position) bool { return true }
	return cmp.Or(f.CheckEditor(fingerprint), r.checkKeeps(first, anywhere), r.checkKeeps(second, anywhere))
}

// Secrets are what a roster holds encrypted.
type Secrets struct {
	DiaryKeys []*crypt.Key
	Rules     Rules
	Scrubs    []string
}

// Merge starts the change that settles the fork: it has the members, rules and
// scrubs of both sides, and a new diary key. ends holds where each log ends.
func (f Fork) Merge(author repo.Author, ends map[string]repo.Position, open func(*Roster) (Secrets, error)) (*Edit, error) {
	first, badFirst := open(f.First.Tip)
	second, badSecond := open(f.Second.Tip)
	if err := cmp.Or(badFirst, badSecond); err != nil {
		return nil, fmt.Errorf("this machine cannot read both sides: %w", err)
	}
	diaryKeys := union(first.DiaryKeys, second.DiaryKeys, (*crypt.Key).Fingerprint)
	editor := Editor{Author: author, DiaryKeys: func() ([]*crypt.Key, error) { return diaryKeys, nil }}

	before, err := f.First.Tip.Raise(editor)
	if err != nil {
		return nil, err
	}

	edit, same := before.Edit(editor), func(text string) string { return text }
	edit.merged, edit.Members, edit.Retired = f.Second.Tip, f.members(ends), before.Retired || f.Second.Tip.Retired
	edit.DiaryKeys = union(edit.DiaryKeys, f.Second.Tip.DiaryKeys, same)
	edit.SetRules(Rules{
		Patterns: union(first.Rules.Patterns, second.Rules.Patterns, same),
		Paths:    union(first.Rules.Paths, second.Rules.Paths, same),
		Words:    union(first.Rules.Words, second.Rules.Words, same),
	})
	edit.SetScrubs(union(first.Scrubs, second.Scrubs, same))
	return edit, edit.RotateDiaryKey()
}

// Raise returns the roster in the newest format, or itself if the editor may not
// raise it. An earlier release stops at that commit, and asks to be upgraded.
func (r *Roster) Raise(editor Editor) (*Roster, error) {
	if r.Format == Format || r.Signed && !r.isAdmin(editor.Key.Fingerprint()) {
		return r, nil
	}
	edit := r.Edit(editor)
	edit.Format = Format
	return edit.Commit("Raise the format, for a merge")
}

// Misses reports whether a key is valid in the roster that another has removed.
func (r *Roster) Misses(other *Roster) bool {
	return slices.ContainsFunc(other.Members, func(member Member) bool {
		return slices.ContainsFunc(member.Keys, func(key Key) bool {
			return other.Owner(key.Fingerprint) == nil && r.Owner(key.Fingerprint) != nil
		})
	})
}

func (r *Roster) isAdmin(fingerprint string) bool {
	member := r.Owner(fingerprint)
	return member != nil && member.Role == RoleAdmin
}

func union[T any](a, b []T, name func(T) string) []T {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.ContainsFunc(all, func(known T) bool { return name(known) == name(item) }) {
			all = append(all, item)
		}
	}
	return all
}

// mergedFiles returns the files that only the other side of a fork has, and notes its keys as added.
func (e *Edit) mergedFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	if e.merged == nil {
		return files, nil
	}
	changes, err := e.repo.Diff(e.tree, e.merged.tree)
	for _, change := range changes {
		if change.Old.IsZero() && err == nil {
			files[change.Path], err = e.repo.Blob(change.New)
		}
	}
	for _, member := range e.merged.Members {
		for _, key := range member.Keys {
			if files[keyFile(key.Fingerprint, publicKeyFile)] != nil && err == nil {
				e.added[key.Fingerprint], err = e.merged.PublicKey(key.Fingerprint)
			}
		}
	}
	return files, err
}
