package diary

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

// SyncOptions change what a sync does.
type SyncOptions struct {
	DryRun, FetchOnly, Repair bool
	OnlyErasures              bool // send the orders and what they erase, and no new entry
}

// ErrNoRemote is the result of syncing a diary that has nowhere to go.
var ErrNoRemote = errors.New("it has no remote: set one with `git diary remote URL`")

// Sync exchanges the diary with its remote. The result counts also after an error.
func (d *Diary) Sync(ctx context.Context, options SyncOptions) (sync.Result, error) {
	var hold time.Duration
	if options.OnlyErasures {
		hold = math.MaxInt64
	}
	return d.sync(ctx, sync.Options{DryRun: options.DryRun, FetchOnly: options.FetchOnly, Repair: options.Repair, Hold: hold})
}

func (d *Diary) sync(ctx context.Context, options sync.Options) (result sync.Result, err error) {
	cfg := d.shelf.config
	values, err := d.repo.Settings(remoteSetting, joinAsSetting, trustSetting)
	if err == nil && values[0] == "" {
		err = ErrNoRemote
	}
	// A mistyped hold must not publish at once.
	if _, badHold := cfg.Strict(config.SyncHold); err != nil || badHold != nil {
		return result, errors.Join(err, badHold)
	}
	options.URL, options.JoinAs, options.Trust = values[0], values[1], values[2]
	options.Hold = max(options.Hold, cfg.Duration(config.SyncHold))
	options.Unattended = d.shelf.options.Unattended || d.shelf.options.Passphrase == nil
	if limit := cfg.Duration(config.SyncTimeout); options.Unattended && limit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("no end after %s, the limit of sync.timeout", limit))
		defer cancel()
	}
	return d.run(ctx, options)
}

// run syncs between two looks at the orders: the first for what was killed, the second
// for the other diaries. Where either fails, so does that diary's own sync, and status says why.
func (d *Diary) run(ctx context.Context, options sync.Options) (sync.Result, error) {
	options.Machine = d.machine(ctx, options.Repair)
	if options.DryRun {
		return sync.Run(ctx, d.repo, options)
	}
	if options.Repair {
		if err := orders.DropDamaged(ctx, d.shelf.Rules.file); err != nil {
			return sync.Result{}, err
		}
	}
	_ = d.shelf.Eraser.Reconcile(ctx, false)
	if d.shelf.Rules.Orders(ctx).Size() > 0 {
		if err := os.WriteFile(d.file(fetchingFile), nil, 0o600); err != nil {
			return sync.Result{}, err
		}
	}
	if options.Change == nil {
		options.Change = func(roster *team.Roster, pins map[string]repo.Position) (*team.Roster, error) {
			if roster.Team {
				return d.edited(roster, pins, d.handOnScrubs(ctx))
			}
			return d.edited(roster, pins, d.listOwnKey(ctx))
		}
	}
	result, err := sync.Run(ctx, d.repo, options)
	if result.Joined || result.Founded {
		err = errors.Join(err, d.shelf.Rules.release(ctx))
	}
	_ = d.shelf.Eraser.Reconcile(ctx, false)
	return result, err
}

func (d *Diary) machine(ctx context.Context, repair bool) sync.Machine {
	return sync.Machine{
		Writer: d.writer, Holds: d.shelf.Keys.Holds, Reseal: d.resealer, Forget: d.shelf.dropCache, Secrets: d.secrets,
		Orders: &courier{Diary: d, repair: repair},
		Vouch:  func(roster *team.Roster) (*team.Roster, error) { return d.vouch(ctx, roster) },
		Request: func(member string) (team.Request, error) {
			keys, err := d.shelf.Keys.credentials(ctx)
			return team.Request{Member: d.shelf.member(member), Keys: keys}, err
		},
		Adopt: func(roster *team.Roster, member string) error {
			own, err := d.ownLog()
			if err != nil {
				return err
			}
			return errors.Join(d.repo.SetSetting(ctx, formerlySetting, own.formerly()), d.shelf.describe(ctx, d.repo, member, roster.Settings))
		},
	}
}

func (d *Diary) secrets(roster *team.Roster) (secrets team.Secrets, err error) {
	writer, closed := d.writer(roster)
	hasSealedFiles := roster.Team && (roster.Encrypted || roster.Format > 1)
	switch {
	case closed != nil && hasSealedFiles:
		return secrets, closed
	case closed != nil && roster.Team:
		secrets.Rules, err = roster.Rules(nil)
	default:
		secrets.Rules, secrets.Scrubs, err = teamOrders(roster, writer)
	}
	if err == nil && roster.Encrypted {
		secrets.DiaryKeys, err = d.diaryKeys(roster)
	}
	return secrets, err
}

// Keys of a diary's own git config, for as long as it waits to be let in.
const (
	joinAsSetting = "diary.joinas"
	trustSetting  = "diary.trust"
)

// Remote says where a diary goes, and on what terms it may join a diary that is there.
type Remote struct {
	URL    string // "" is none
	JoinAs string
	Trust  string
}

// SetRemote changes the diary's remote, and uses no network.
func (d *Diary) SetRemote(ctx context.Context, remote Remote) error {
	url, err := d.shelf.resolveURL(remote.URL)
	if err != nil {
		return err
	}
	if url != "" && d.Name == Withheld {
		return errors.New("diary withheld keeps what may go to no remote: `git diary route --diary NAME --past` copies a project out of it")
	}
	// Two diaries with one remote would each take the other's entries.
	diaries, err := d.shelf.Diaries(ctx)
	for _, other := range diaries {
		if info, _ := other.Info(); url != "" && other != d && info.Remote == url {
			return fmt.Errorf("%s is the remote of diary %s: each diary needs one of its own", sync.Display(url), other.Name)
		}
	}
	if err != nil {
		return err
	}
	unlock, err := d.repo.LockUpkeep(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	// After encrypt, the same address is another remote.
	if info, _ := d.Info(); url == "" || info.Remote == "" {
		err = sync.Disconnect(d.repo)
	}
	return errors.Join(err, d.repo.SetSetting(ctx, joinAsSetting, remote.JoinAs), d.repo.SetSetting(ctx, trustSetting, remote.Trust),
		d.repo.SetSetting(ctx, remoteSetting, url))
}

// resolveURL makes a path absolute, since git runs in another folder.
func (s *Shelf) resolveURL(url string) (string, error) {
	url = strings.TrimSpace(url)
	if url == "" {
		return "", nil
	}
	if err := sync.CheckURL(url); err != nil {
		return "", err
	}
	// As in git, a colon before any slash makes it a URL or host:path.
	if before, _, found := strings.Cut(url, ":"); found && !strings.ContainsAny(before, `/\`) && filepath.VolumeName(url) == "" {
		return url, nil
	}
	return filepath.Abs(s.config.Expand(url))
}

// Standing returns how the diary stands with its remote, or nil if it has none.
func (d *Diary) Standing(ctx context.Context) (*sync.Standing, error) {
	info, err := d.Info()
	if err != nil || info.Remote == "" {
		return nil, err
	}
	standing, err := sync.Stand(ctx, d.repo, info.Remote, info.Member, d.edition(d.shelf.Rules.Orders(ctx)))
	if d.HasLeft() { // no order reaches that remote any more
		standing.Orders, standing.Erasing = false, standing.Rewritten
	}
	return &standing, err
}

// HasLeft reports whether the user was removed from the diary's team.
func (d *Diary) HasLeft() bool {
	info, _ := d.Info()
	roster, err := d.Roster()
	return err == nil && roster.Member(info.Member) != nil && roster.Member(info.Member).Removed != nil
}

func (d *Diary) edition(book *orders.Book) sync.Edition {
	done := d.progress()
	// A teammate who has masked a text may have left it on the remote, outside their log.
	erasures := book.Digest(orders.Purge, orders.Scrub) + done.TeamScrubs + strings.Join(done.Holding, ",")
	return sync.Edition{All: book.Edition(), Erasures: erasures}
}
