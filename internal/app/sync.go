package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

// SyncJob names the sync's lock, failures and schedule.
const SyncJob = "sync"

// SyncRequest says what to sync, and how.
type SyncRequest struct {
	Diary          string // "" is every one that has a remote
	DryRun, Repair bool
	Unattended     bool
}

// Synced is what came and went in one diary.
type Synced struct {
	Diary string `json:"diary"`
	OK    bool   `json:"ok"`
	sync.Result

	YetToScrub error          `json:"-"`
	Member     string         `json:"-"` // the user's id
	Requests   []team.Request `json:"-"` // to join, that the user can answer
}

// Sync gets [App.Ready], syncs each diary, hands on what one has learnt to
// the others, and takes what was erased elsewhere out of the copies here.
//
// Each diary's own sync fetches, verifies what came, learns the orders in it, erases
// what breaks them, replays this machine's entries on top, pushes, and looks whether what was erased is gone.
func (a *App) Sync(ctx context.Context, r SyncRequest) (synced []Synced, copies []string, err error) {
	if r.Unattended {
		a.goUnattended()
	}
	diaries, err := a.syncable(ctx, r.Diary)
	if err != nil {
		return nil, nil, err
	}
	synced, err = a.syncEach(ctx, diaries, diary.SyncOptions{DryRun: r.DryRun, Repair: r.Repair})
	for i, d := range diaries {
		synced[i].addTeamNews(d)
	}
	if r.DryRun {
		return synced, nil, err
	}
	err = errors.Join(err, handOn(ctx, diaries, synced))
	if err != nil || r.Diary == "" {
		background.Note(a.config.State, SyncJob, err)
	}
	copies, unreconciled := a.reconcileCopies(ctx)
	return synced, copies, errors.Join(err, unreconciled)
}

// CanSync returns nil if there is a remote to sync with.
func (a *App) CanSync(ctx context.Context, name string) error {
	_, err := a.syncable(ctx, name)
	return err
}

func (a *App) syncable(ctx context.Context, name string) ([]*diary.Diary, error) {
	diaries, err := a.diaries(ctx, name) // which gets the App ready
	diaries = withRemote(diaries)
	if err == nil && len(diaries) == 0 {
		err = errors.New("there is no remote to sync with: set one with `git diary remote URL`, or start a team with `git diary team init`")
	}
	return diaries, err
}

func withRemote(diaries []*diary.Diary) []*diary.Diary {
	return slices.DeleteFunc(diaries, func(d *diary.Diary) bool {
		info, err := d.Info()
		return err == nil && info.Remote == ""
	})
}

// syncEach goes on after a diary that fails.
func (a *App) syncEach(ctx context.Context, diaries []*diary.Diary, options diary.SyncOptions) (synced []Synced, err error) {
	for _, d := range diaries {
		result, failure := d.Sync(ctx, options)
		if !options.DryRun && (len(result.Received) > 0 || result.Joined) {
			a.changed = true
		}
		a.notesOf(d, result) // for status, if nobody is watching
		synced = append(synced, Synced{Diary: d.Name, OK: failure == nil, Result: result})
		err = errors.Join(err, inDiary(d, failure))
	}
	return synced, err
}

// handOn syncs a diary again if a later one has left it orders or entries.
func handOn(ctx context.Context, diaries []*diary.Diary, synced []Synced) (err error) {
	for i, d := range diaries {
		if !synced[i].OK || synced[i].Waiting != nil || len(diaries) == 1 {
			continue
		}
		if standing, _ := d.Standing(ctx); standing != nil && hasMoreToSend(standing, synced[i].Held) {
			_, failure := d.Sync(ctx, diary.SyncOptions{})
			err = errors.Join(err, inDiary(d, failure))
		}
	}
	return err
}

func hasMoreToSend(standing *sync.Standing, held int) bool {
	return standing.Orders || standing.Erasing || standing.Unsent > held
}

// syncIfDue is the follow-up of sync.auto. It syncs all diaries or none, since
// any remote may hold an order against what another is to get.
func (a *App) syncIfDue(ctx context.Context) error {
	const fetchEvery = 10 * time.Minute // even with nothing to send
	diaries, err := a.shelf.Diaries(ctx)
	diaries = withRemote(diaries)
	isDue := func(d *diary.Diary) bool {
		standing, err := d.Standing(ctx)
		return err != nil || hasMoreToSend(standing, 0) || a.Now().Sub(standing.Synced).Abs() > fetchEvery
	}
	if !slices.ContainsFunc(diaries, isDue) {
		return err
	}
	synced, failure := a.syncEach(ctx, diaries, diary.SyncOptions{})
	return errors.Join(err, failure, handOn(ctx, diaries, synced))
}

// addTeamNews is for a user who is watching: a worker has no use for it.
func (s *Synced) addTeamNews(d *diary.Diary) {
	if s.Waiting != nil {
		return
	}
	s.YetToScrub = yetToScrub(d)
	if !s.OK {
		return
	}
	info, _ := d.Info() // a courtesy, after a sync that has just read all three
	roster, _ := d.Roster()
	requests, _ := d.Requests()
	s.Member = info.Member
	s.Requests = slices.DeleteFunc(requests, func(r team.Request) bool {
		me := roster.Member(info.Member)
		isAdmin := me != nil && me.Role == team.RoleAdmin
		return r.Member.ID != info.Member && !isAdmin
	})
}

// notesOf returns what a sync has to tell, and keeps it if nobody is watching.
func (a *App) notesOf(d *diary.Diary, result sync.Result) (notes []string) {
	return lists.Map(result.Notes, func(note string) string { return a.notice(d.Name + ": " + note) })
}

// refresh fetches, to learn who is in and who is waiting. A failure is only a
// warning: a log that is refused must not keep the roster from being mended.
func (a *App) refresh(ctx context.Context, d *diary.Diary) {
	result, err := d.Sync(ctx, diary.SyncOptions{FetchOnly: true})
	if err != nil && !errors.Is(err, diary.ErrNoRemote) {
		a.Warn("diary %s: %v", d.Name, err)
	}
	if len(result.Received) > 0 {
		a.changed = true
	}
}

// SetRemote says where a diary is pushed, or with "" that it is not.
func (a *App) SetRemote(ctx context.Context, name, url string) error {
	d, err := a.diary(ctx, name)
	if err != nil {
		return err
	}
	return d.SetRemote(ctx, diary.Remote{URL: url})
}
