package team

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/repo"
)

// Editor is who changes a roster.
type Editor struct {
	repo.Author
	// DiaryKeys opens an encrypted diary's keys. It is called only to wrap them again.
	DiaryKeys func() ([]*crypt.Key, error)
}

// Credential is a key to admit.
type Credential struct {
	Key   *crypt.Key
	Reads bool
}

// Edit is a roster being changed. Nothing is written before [Edit.Commit].
type Edit struct {
	Roster
	before *Roster // nil when founding
	editor Editor

	added    map[string]*crypt.Key
	diaryKey *crypt.Key // a new one
	rules    *Rules     // new ones
	scrubs   []string   // all, if there are new ones
	merged   *Roster    // the other side of a fork
}

// Found writes the first commit of a new diary's roster, with one admin. It moves no ref.
func Found(r *repo.Repo, settings Settings, founder Member, keys []Credential, author repo.Author) (*Roster, error) {
	edit := &Edit{Roster: Roster{Settings: settings, Format: 1, repo: r}, added: map[string]*crypt.Key{}}
	edit.editor = Editor{Author: author, DiaryKeys: func() ([]*crypt.Key, error) { return nil, nil }}
	founder.Role = RoleAdmin
	if err := errors.Join(edit.AddMember(founder, keys...), edit.RotateDiaryKey()); err != nil {
		return nil, err
	}
	return edit.Commit("Start the diary")
}

// Edit starts a change to the roster.
func (r *Roster) Edit(editor Editor) *Edit {
	edit := &Edit{Roster: *r, before: r, editor: editor, added: map[string]*crypt.Key{}}
	edit.Members, edit.DiaryKeys = slices.Clone(r.Members), slices.Clone(r.DiaryKeys)
	for i := range edit.Members {
		edit.Members[i].Keys = slices.Clone(edit.Members[i].Keys)
	}
	return edit
}

// AddMember admits a person with their first keys.
func (e *Edit) AddMember(member Member, keys ...Credential) error {
	if known := e.Member(member.ID); known != nil && known.Removed != nil {
		return fmt.Errorf("%s was removed, and a name is never used again: join under another", member.ID)
	} else if known != nil {
		return fmt.Errorf("%s is already a member", member.ID)
	}
	member.Keys = nil
	e.Members = append(e.Members, member)
	return e.AddKeys(member.ID, keys...)
}

// AddKeys admits further keys of a member, or renews the public half of known ones.
func (e *Edit) AddKeys(id string, keys ...Credential) error {
	member, err := e.present(id)
	if err != nil {
		return err
	}
	for _, key := range keys {
		fingerprint := key.Key.Fingerprint()
		switch known := member.Key(fingerprint); {
		case known == nil:
			member.Keys = append(member.Keys, Key{Fingerprint: fingerprint, Reads: key.Reads && e.Encrypted})
		case known.Removed != nil:
			return fmt.Errorf("key %s was removed, and cannot come back", fingerprint)
		}
		e.added[fingerprint] = key.Key
	}
	return nil
}

// RemoveKey ends a key. What it signed after the given position no longer counts.
func (e *Edit) RemoveKey(fingerprint string, last repo.Position) error {
	member := e.Owner(fingerprint)
	if member == nil {
		return fmt.Errorf("key %s is not a valid key of this diary", fingerprint)
	}
	member.Key(fingerprint).Removed = &last
	return nil
}

// RemoveMember ends a membership at the given position of the member's log. With
// drop, none of the log is kept; that also works on someone removed before.
func (e *Edit) RemoveMember(id string, last repo.Position, drop bool) error {
	if former := e.Member(id); drop && former != nil && former.Removed != nil {
		former.Dropped = true
		return nil
	}
	member, err := e.present(id)
	if err != nil {
		return err
	}
	member.Removed, member.Dropped = &last, drop
	return e.RotateDiaryKey()
}

// SetRole changes a member's role.
func (e *Edit) SetRole(id string, role Role) error {
	member, err := e.present(id)
	if err == nil {
		member.Role = role
	}
	return err
}

// SetRules replaces the team's rules.
func (e *Edit) SetRules(rules Rules) {
	e.rules = &rules
}

// SetScrubs replaces the scrubs that every member applies to their log.
func (e *Edit) SetScrubs(scrubs []string) {
	e.scrubs, e.Format = scrubs, Format // an earlier release would go on publishing the text
}

// Retire ends a plain diary whose entries go on in an encrypted one.
func (e *Edit) Retire() {
	e.Retired, e.Format = true, Format // an earlier release would go on publishing plain text
}

// RotateDiaryKey starts a new diary key, which removed keys never get. It does
// nothing in a plain diary.
func (e *Edit) RotateDiaryKey() (err error) {
	if !e.Encrypted || e.diaryKey != nil {
		return nil
	}
	e.diaryKey, err = crypt.Generate("Diary key", "")
	if err == nil {
		e.DiaryKeys = append(e.DiaryKeys, e.diaryKey.Fingerprint())
	}
	return err
}

func (e *Edit) present(id string) (*Member, error) {
	if member := e.Member(id); member != nil && member.Removed == nil {
		return member, nil
	}
	return nil, fmt.Errorf("%s is not a member", id)
}

// Commit writes the change, if the editor may make it. It moves no ref.
func (e *Edit) Commit(subject string) (*Roster, error) {
	if err := e.checkForm(); err != nil {
		return nil, err
	}
	files, err := e.files()
	if err != nil {
		return nil, err
	}
	doc := document{Format: e.Format, Settings: e.Settings, Members: e.Members, DiaryKeys: e.DiaryKeys, Retired: e.Retired}
	commit := repo.Commit{Message: subject + "\n"}
	if e.before == nil {
		doc.Nonce = rand.Text()
	} else {
		doc.Diary, commit.Parents = e.Diary.String(), []repo.Hash{e.before.Commit}
	}
	if e.merged != nil {
		commit.Parents = append(commit.Parents, e.merged.Commit)
	}
	if files[rosterFile], err = indented(doc); err != nil {
		return nil, err
	}

	batch := e.repo.NewBatch()
	tree := batch.Tree(e.tree)
	var paths []string
	for path, data := range files {
		var blob repo.Hash
		if data != nil {
			blob = batch.AddBlob(data)
		}
		if err := tree.Put(path, blob, false); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	if e.before != nil && e.Signed && e.merged == nil {
		if err := e.CheckChange(e.before, e.editor.Key.Fingerprint(), paths); err != nil {
			return nil, err
		}
	}
	commit.Tree = tree.Write()
	author := e.editor.Author
	if !e.Signed {
		author.Key = nil
	}
	hash, err := batch.AddCommit(commit, author)
	if err = errors.Join(err, batch.Flush()); err != nil {
		return nil, err
	}
	return Load(e.repo, hash)
}

func indented(value any) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", "  ")
	return append(data, '\n'), err
}
