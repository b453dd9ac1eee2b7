// Package team is a diary's roster: its members, their roles and keys, the
// diary keys and the team's rules. A personal diary is a team of one.
package team

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/repo"
)

// Format is the newest version of the diary format that this release knows. A
// diary starts at format 1, and rises only with an event that needs it.
const Format = 2

// ErrNewerFormat is a diary that this release must not touch.
var ErrNewerFormat = errors.New("the diary has a newer format than this version knows: upgrade git-diary")

// The files of the roster branch.
const (
	rosterFile     = "roster.json"
	plainRulesFile = "rules.json"
	diaryKeysDir   = "diary-keys/"
	keysDir        = "keys/"

	// In each key's folder.
	publicKeyFile   = "public.asc"
	wrappedKeysFile = "diary-keys.gpg"
	sealedRulesFile = "rules.gpg"
	scrubsFile      = "scrubs.gpg"
)

func keyFile(fingerprint, name string) string { return keysDir + fingerprint + "/" + name }
func diaryKeyFile(fingerprint string) string  { return diaryKeysDir + fingerprint + ".asc" }

// Settings are fixed by a roster's first commit.
type Settings struct {
	Signed    bool `json:"signed"`
	Encrypted bool `json:"encrypted"`
	Team      bool `json:"team"` // other people may join
}

// Roster is the roster as of one commit.
type Roster struct {
	Commit repo.Hash
	Diary  repo.Hash // the first commit, which is the diary's id
	Settings
	Format    int
	Members   []Member
	DiaryKeys []string // fingerprints, oldest first; entries are encrypted to the last
	Retired   bool     // an encrypted diary has taken its place, so it gets no more entries

	repo *repo.Repo
	tree repo.Hash
}

// document is roster.json.
type document struct {
	Format int    `json:"format"`
	Diary  string `json:"diary,omitempty"` // the first commit cannot name itself
	Nonce  string `json:"nonce,omitempty"` // makes the first commit unique
	Settings
	Members   []Member `json:"members"`
	DiaryKeys []string `json:"diary_keys,omitempty"`
	Retired   bool     `json:"retired,omitempty"`
}

// Load reads the roster at a commit. It checks the form, not who wrote it.
func Load(r *repo.Repo, commit repo.Hash) (*Roster, error) {
	parsed, err := r.Commit(commit)
	if err != nil {
		return nil, fmt.Errorf("read the roster: %w", err)
	}
	roster := &Roster{Commit: commit, Diary: commit, repo: r, tree: parsed.Tree}
	data, err := roster.require(rosterFile)
	if err != nil {
		return nil, err
	}
	var doc document
	err = json.Unmarshal(data, &doc)
	if doc.Format > Format {
		return nil, ErrNewerFormat
	}
	if err != nil || doc.Format < 1 {
		return nil, fmt.Errorf("%s at %s is not a roster", rosterFile, commit)
	}
	if len(parsed.Parents) > 0 {
		roster.Diary = repo.ParseHash(doc.Diary)
	}
	roster.Settings, roster.Members, roster.DiaryKeys = doc.Settings, doc.Members, doc.DiaryKeys
	roster.Format, roster.Retired = doc.Format, doc.Retired
	return roster, roster.checkForm()
}

// file returns a file of the roster, or nil.
func (r *Roster) file(name string) ([]byte, error) {
	dir, base := path.Split(name)
	nodes, err := r.repo.Tree(r.tree).List(dir)
	i := slices.IndexFunc(nodes, func(node repo.Node) bool { return node.Name == base && !node.Dir })
	if err != nil || i < 0 {
		return nil, err
	}
	return r.repo.Blob(nodes[i].Hash)
}

func (r *Roster) require(name string) ([]byte, error) {
	data, err := r.file(name)
	if err != nil {
		return nil, fmt.Errorf("read the roster's %s: %w", name, err)
	}
	if data == nil {
		return nil, fmt.Errorf("the roster lacks %s", name)
	}
	return data, nil
}

// Member returns a present or removed member, or nil.
func (r *Roster) Member(id string) *Member {
	if i := slices.IndexFunc(r.Members, func(m Member) bool { return m.ID == id }); i >= 0 {
		return &r.Members[i]
	}
	return nil
}

// Owner returns the present member for whom a key is valid, or nil.
func (r *Roster) Owner(fingerprint string) *Member {
	for i, member := range r.Members {
		if key := member.Key(fingerprint); key != nil && key.Removed == nil && member.Removed == nil {
			return &r.Members[i]
		}
	}
	return nil
}

// PublicKey returns the public half of a member's key.
func (r *Roster) PublicKey(fingerprint string) (*crypt.Key, error) {
	return r.key(keyFile(fingerprint, publicKeyFile), fingerprint)
}

// Signers returns the valid keys of a member; of "", those of all members.
func (r *Roster) Signers(id string) ([]*crypt.Key, error) {
	var keys []*crypt.Key
	for _, member := range r.Members {
		if id != "" && member.ID != id {
			continue
		}
		for _, key := range member.ValidKeys() {
			public, err := r.PublicKey(key.Fingerprint)
			if err != nil {
				return nil, err
			}
			keys = append(keys, public)
		}
	}
	return keys, nil
}

// DiaryKey returns the public key that new entries of an encrypted diary are encrypted to.
func (r *Roster) DiaryKey() (*crypt.Key, error) {
	if !r.Encrypted {
		return nil, errors.New("the diary is not encrypted")
	}
	fingerprint := r.DiaryKeys[len(r.DiaryKeys)-1]
	return r.key(diaryKeyFile(fingerprint), fingerprint)
}

// OpenDiaryKeys returns all diary keys, old and new, with their secret halves.
// reader is an unlocked key that the roster lets read.
func (r *Roster) OpenDiaryKeys(reader *crypt.Key) ([]*crypt.Key, error) {
	wrapped, err := r.require(keyFile(reader.Fingerprint(), wrappedKeysFile))
	if err != nil {
		return nil, err
	}
	secrets, err := crypt.Decrypt(wrapped, reader)
	if err != nil {
		return nil, fmt.Errorf("open the diary keys with key %s: %w", reader.Fingerprint(), err)
	}
	return crypt.ParseAll(secrets)
}

func (r *Roster) key(name, fingerprint string) (*crypt.Key, error) {
	data, err := r.require(name)
	if err != nil {
		return nil, err
	}
	key, err := crypt.Parse(data)
	if err != nil || key.Fingerprint() != fingerprint {
		return nil, fmt.Errorf("the roster's %s is not key %s", name, fingerprint)
	}
	return key, nil
}

// Rules are privacy rules that every member applies, on top of their own, to
// what they write into the diary.
type Rules struct {
	Patterns []string `json:"patterns,omitempty"`
	Paths    []string `json:"paths,omitempty"`
	Words    []string `json:"words,omitempty"`
}

// Empty reports whether there is no rule.
func (r Rules) Empty() bool {
	return len(r.Patterns)+len(r.Paths)+len(r.Words) == 0
}

// Rules returns the team's rules. An encrypted diary holds a copy for each
// key, so that a machine which may only write can still obey them.
func (r *Roster) Rules(key *crypt.Key) (rules Rules, err error) {
	name := plainRulesFile
	if r.Encrypted {
		name = keyFile(key.Fingerprint(), sealedRulesFile)
	}
	data, err := r.file(name)
	if data != nil && r.Encrypted {
		data, err = crypt.Decrypt(data, key)
	}
	if data != nil {
		err = json.Unmarshal(data, &rules)
	}
	if err != nil {
		return Rules{}, fmt.Errorf("read the team's rules: %w", err)
	}
	return rules, nil
}

// Scrubs returns what every member masks in their own log, history included, a
// line each. A line could confirm a guess at its text, so even a plain diary
// holds them encrypted, in a copy for each key.
func (r *Roster) Scrubs(key *crypt.Key) ([]string, error) {
	data, err := r.file(keyFile(key.Fingerprint(), scrubsFile))
	if data != nil {
		data, err = crypt.Decrypt(data, key)
	}
	if err != nil {
		return nil, fmt.Errorf("read the team's scrubs: %w", err)
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' }), nil
}

// CheckScrubber says why a member may not add a scrub for the whole team.
func (r *Roster) CheckScrubber(id string) error {
	switch role := r.Member(id).Role; {
	case role == RoleMember:
		return fmt.Errorf("%s is neither a lead nor an admin, and may not change other members' entries: ask one who is", id)
	case role == RoleLead && r.Format < Format:
		return fmt.Errorf("%s is not an admin, and a team's first scrub raises its format, which only an admin may", id)
	}
	return nil
}
