// Package diary is the one door for entries. Whatever its source, an entry is
// masked, routed, encrypted and signed here, and read back or erased here.
//
// A file's name begins with the part that it serves:
//
//	shelf     [Shelf] opens, creates and locks the diaries, and holds the other parts
//	diary     [Diary] is one of them: its log, stored form, members and remote
//	keys      [Keys] are the keyring, and the keys of the cache and of private reflections
//	rules     [Rules] hold the book of orders, and by it decide where an entry may be and what is masked
//	recorder  [Recorder] takes a [Draft] past the rules and into the logs
//	reader    [Reader] gives entries and their history
//	eraser    [Eraser] finds what is to go, and rewrites the logs until they obey the orders
//	verifier  [Verifier] audits
//	outbox    [Outbox] holds what the exporters have yet to send
package diary

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// The diaries with a fixed meaning.
const (
	Personal = "personal" // everyone has it
	Withheld = "withheld" // what may go to no remote; it is made when first needed
)

// ErrNoDiary is the result of using git-diary before setting it up.
var ErrNoDiary = errors.New("there is no diary yet: run `git diary init`")

// Options say how a shelf may reach its user.
type Options struct {
	Version string // of git-diary, for commits

	// Passphrase asks for the passphrase of a key. It may be nil.
	Passphrase func(fingerprint string) ([]byte, error)
	// Unattended is set where nobody is there to answer git, ssh or gpg.
	Unattended bool
}

// Shelf is all of one user's diaries, with a part for each job on them. To
// write, see [NewRecorder]. It is safe for concurrent use, and sees what other processes write.
type Shelf struct {
	Keys     *Keys
	Rules    *Rules
	Reader   *Reader
	Eraser   *Eraser
	Verifier *Verifier
	Outbox   *Outbox

	config  *config.Config
	options Options

	mu      sync.Mutex
	diaries map[string]*Diary
}

// Open returns the user's shelf. It reads nothing yet. The caller closes it.
func Open(cfg *config.Config, options Options) *Shelf {
	s := &Shelf{config: cfg, options: options, diaries: map[string]*Diary{}}
	s.Keys = &Keys{shelf: s, config: cfg, keyring: keyring{
		dir: filepath.Join(cfg.Data, "keys"), options: options, loaded: map[string]*crypt.Key{}, guarded: map[string]bool{},
	}}
	s.Rules = &Rules{shelf: s, config: cfg, file: filepath.Join(cfg.Data, "orders")}
	s.Reader = &Reader{shelf: s}
	s.Eraser = &Eraser{shelf: s, dir: filepath.Join(cfg.State, "erased")}
	s.Verifier = &Verifier{shelf: s}
	s.Outbox = &Outbox{shelf: s, dir: filepath.Join(cfg.State, "outbox")}
	return s
}

// Close ends the git processes that the diaries keep.
func (s *Shelf) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.diaries {
		d.repo.Close()
	}
}

func (s *Shelf) path(name string) string {
	return filepath.Join(s.config.Data, "diaries", name+".git")
}

// Exists reports whether a diary of that name has been made.
func (s *Shelf) Exists(name string) bool {
	_, err := os.Stat(s.path(name))
	return team.CheckID(name) == nil && !errors.Is(err, fs.ErrNotExist)
}

// Diaries returns all diaries, the personal one first.
func (s *Shelf) Diaries(ctx context.Context) ([]*Diary, error) {
	files, err := os.ReadDir(filepath.Dir(s.path(Personal)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := []string{Personal}
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".git"); ok && team.CheckID(name) == nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	diaries := make([]*Diary, len(names))
	for i, name := range names {
		if diaries[i], err = s.Diary(ctx, name); err != nil {
			return nil, err
		}
	}
	return diaries, nil
}

// Diary returns a diary by its name, and completes an erasure in it that was killed.
func (s *Shelf) Diary(ctx context.Context, name string) (*Diary, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.diaries[name]; d != nil {
		return d, nil
	}
	switch {
	case !s.Exists(Personal):
		return nil, ErrNoDiary
	case !s.Exists(name):
		return nil, fmt.Errorf("there is no diary called %q: `git diary status` lists them", name)
	}
	r, err := repo.Open(s.path(name))
	if err != nil {
		return nil, err
	}
	d := &Diary{Name: name, shelf: s, repo: r, opened: map[string][]*crypt.Key{}}
	if d.repo.Interrupted() {
		// If that fails, as on a full disk, the diary can still be read, and the next command tries again.
		unlock, err := d.repo.LockUpkeep(ctx)
		if err == nil {
			unlock()
		}
		background.Note(s.config.State, "erasure in diary "+name, errors.Join(err, s.dropCache()))
	}
	s.diaries[name] = d
	return d, nil
}

// Named returns the diary of that name; for "", all of them.
func (s *Shelf) Named(ctx context.Context, name string) ([]*Diary, error) {
	if name == "" {
		return s.Diaries(ctx)
	}
	d, err := s.Diary(ctx, name)
	if err != nil {
		return nil, err
	}
	return []*Diary{d}, nil
}

// Encrypted reports whether any diary is encrypted. Then nothing that is
// written under git-diary's own folders may hold a prompt, path or name in the clear.
func (s *Shelf) Encrypted(ctx context.Context) (bool, error) {
	diaries, err := s.Diaries(ctx)
	for _, d := range diaries {
		if info, err := d.Info(); err != nil || info.Encrypted {
			return true, err
		}
	}
	return false, err
}

// personalRoster returns nil if that diary is missing or cannot be read.
func (s *Shelf) personalRoster(ctx context.Context) (roster *team.Roster) {
	if d, err := s.Diary(ctx, Personal); err == nil {
		roster, _ = d.Roster()
	}
	return roster
}

// dropCache deletes every copy that was made for reading.
func (s *Shelf) dropCache() error {
	return os.RemoveAll(s.config.Cache)
}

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
