package diary

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/sync"
)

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
