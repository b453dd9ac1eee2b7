package diary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// Keys of a diary's own git config. They let a query decide without starting git.
const (
	memberSetting    = "diary.member"
	teamSetting      = "diary.team"      // also while it waits to be let in
	encryptedSetting = "diary.encrypted" // set before the roster is
	remoteSetting    = "remote.origin.url"
	formerlySetting  = "diary.formerly" // its ids before it joined another diary or was encrypted
)

// Diary is one of the user's diaries.
type Diary struct {
	Name string

	shelf *Shelf
	repo  *repo.Repo

	mu     sync.Mutex
	roster *team.Roster
	opened map[string][]*crypt.Key // all diary keys, by the fingerprint of the newest
	index  logIndex
}

// Info is what is known of a diary without reading its objects.
type Info struct {
	Member    string // the user's id in it
	Team      bool
	Encrypted bool
	Remote    string

	formerIDs []string
}

// Path is the folder of the diary's repository.
func (d *Diary) Path() string { return d.repo.Path() }

func (d *Diary) file(name string) string { return filepath.Join(d.repo.Path(), name) }

// NeedsPacking reports whether so much has gathered that a light packing pays.
func (d *Diary) NeedsPacking() bool { return d.repo.NeedsPacking() }

// Pack packs the repository, and drops nothing.
func (d *Diary) Pack(ctx context.Context, tightly bool) error { return d.repo.Pack(ctx, tightly) }

// Info returns the diary's local settings.
func (d *Diary) Info() (Info, error) {
	values, err := d.repo.Settings(memberSetting, teamSetting, encryptedSetting, remoteSetting, formerlySetting)
	if err != nil {
		return Info{}, err
	}
	return Info{
		Member: values[0], Team: values[1] == "true", Encrypted: values[2] == "true", Remote: values[3], formerIDs: strings.Fields(values[4]),
	}, nil
}

// Roster returns the roster as it is now.
func (d *Diary) Roster() (*team.Roster, error) {
	tip, err := d.repo.Ref(repo.RosterRef)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.roster == nil || d.roster.Commit != tip {
		roster, err := team.Load(d.repo, tip)
		if err != nil {
			return nil, fmt.Errorf("diary %s: %w", d.Name, err)
		}
		d.roster = roster
	}
	return d.roster, nil
}

// errNotMember is a diary that no key on this machine may write to.
var errNotMember = errors.New("no key on this machine is a valid key of it")

// writer returns who the user is under a roster.
func (d *Diary) writer(roster *team.Roster) (repo.Writer, error) {
	cfg := d.shelf.config
	writer := repo.Writer{Diary: roster.Diary, Roster: roster.Commit, Tool: "git-diary " + d.shelf.options.Version}
	member := &roster.Members[0]
	if roster.Signed {
		key, err := d.shelf.Keys.signer(roster, cfg.Get(config.UserKey))
		if err != nil {
			return writer, fmt.Errorf("diary %s: %w", d.Name, err)
		}
		writer.Key, member = key, roster.Owner(key.Fingerprint())
	}
	writer.Member = member.ID
	writer.Name = cmp.Or(cfg.Get(config.UserName), member.Name, member.ID)
	writer.Email = cmp.Or(cfg.Get(config.UserEmail), member.Email)
	return writer, nil
}

// diaryKeys unlocks the keys of an encrypted diary, once.
func (d *Diary) diaryKeys(roster *team.Roster) ([]*crypt.Key, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	newest := roster.DiaryKeys[len(roster.DiaryKeys)-1]
	if d.opened[newest] == nil {
		reader, err := d.shelf.Keys.reader(roster)
		if err == nil {
			err = d.shelf.Keys.unlock(reader)
		}
		if err == nil {
			d.opened[newest], err = roster.OpenDiaryKeys(reader)
		}
		if err != nil {
			return nil, fmt.Errorf("diary %s: %w", d.Name, err)
		}
	}
	return d.opened[newest], nil
}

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
		_, badReader := d.shelf.Keys.reader(own.roster)
		err = errors.Join(err, badReader)
	}
	if err != nil {
		return fmt.Errorf("diary %s: %w", d.Name, err)
	}
	return nil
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
