package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

// Identify stores who the user is: by what is given, else by what git knows, else by the last resort for a name.
func (a *App) Identify(ctx context.Context, name, email, lastResort string) error {
	if err := a.open(); err != nil {
		return err
	}
	set := func(setting config.Setting, value, lastResort string) error {
		if value == "" && a.config.Get(setting) == "" {
			value, _ = git.Client{}.Output(ctx, "config", "--get", setting.Key) // it need not be set
			value = cmp.Or(value, lastResort)
		}
		if strings.TrimSpace(value) == "" {
			return nil
		}
		return a.config.Set(ctx, setting, strings.TrimSpace(value))
	}
	return errors.Join(set(config.UserName, name, lastResort), set(config.UserEmail, email, ""))
}

// SetUp is a diary that is ready to be written.
type SetUp struct {
	Name, Path string
	Fresh      bool // it has just been made
	team.Settings
}

// SetUp makes a diary, unless it is there.
func (a *App) SetUp(ctx context.Context, plan diary.Plan) (SetUp, error) {
	d, fresh, err := a.openOrCreate(ctx, plan)
	if err != nil {
		return SetUp{}, err
	}
	return describeSetUp(d, fresh)
}

func describeSetUp(d *diary.Diary, fresh bool) (SetUp, error) {
	roster, err := d.Roster()
	if err != nil {
		return SetUp{}, err
	}
	return SetUp{Name: d.Name, Path: d.Path(), Fresh: fresh, Settings: roster.Settings}, nil
}

func (a *App) openOrCreate(ctx context.Context, plan diary.Plan) (d *diary.Diary, fresh bool, err error) {
	if !a.shelf.Exists(plan.Name) {
		if plan.Name == diary.Personal {
			if err := capture.Start(a.config.Paths); err != nil {
				return nil, true, err
			}
		}
		d, err = a.shelf.Create(ctx, plan)
		return d, true, err
	}
	if d, err = a.shelf.Diary(ctx, plan.Name); err != nil {
		return nil, false, err
	}
	info, err := d.Info()
	switch {
	case err != nil:
	case plan.Team && !info.Team:
		err = fmt.Errorf("diary %s is your own, not a team's: choose another name with --diary", plan.Name)
	case plan.Encrypted && !info.Encrypted:
		err = fmt.Errorf("diary %s exists and is not encrypted: run `git diary encrypt --diary %[1]s`", plan.Name)
	}
	return d, false, err
}

// Connect makes a diary if need be, gives it a remote and syncs it. If that
// fails before anything has reached the remote, all is as it was.
func (a *App) Connect(ctx context.Context, plan diary.Plan, remote diary.Remote) (SetUp, Synced, error) {
	d, fresh, err := a.openOrCreate(ctx, plan)
	if err != nil {
		return SetUp{}, Synced{}, err
	}
	before, err := d.Info()
	if err != nil {
		return SetUp{}, Synced{}, err
	}
	var result sync.Result
	err = d.SetRemote(ctx, remote)
	if err == nil {
		result, err = d.Sync(ctx, diary.SyncOptions{})
	}
	switch undo := context.WithoutCancel(ctx); {
	case err == nil:
		made, err := describeSetUp(d, fresh)
		synced := Synced{Diary: d.Name, OK: true, Result: result}
		synced.addTeamNews(d)
		return made, synced, err
	case result.Touched:
		err = fmt.Errorf("%w; `git diary sync` goes on from here", err)
	case fresh:
		err = errors.Join(err, d.Discard(undo))
	default:
		err = errors.Join(err, d.SetRemote(undo, diary.Remote{URL: before.Remote}))
	}
	return SetUp{}, Synced{}, err
}

// Configure lets edit read or change the settings. If that changes a rule or a
// route, it becomes an order, which the entries that are not yet synced obey at once.
func (a *App) Configure(ctx context.Context, edit func(*config.Config) error) (ordered bool, err error) {
	if err := a.open(); err != nil {
		return false, err
	}
	// The file first gets back any rule that it has lost. What it lacks afterwards was removed on purpose.
	before := a.shelf.Rules.Orders(ctx).Edition()
	if err := a.config.Reload(); err != nil {
		return false, err
	}
	if err := edit(a.config); err != nil || a.shelf.Rules.Reread(ctx).Edition() == before {
		return false, err
	}
	a.changed = true
	return true, a.shelf.Eraser.Reconcile(ctx, false)
}

// Encryption is the rebuilding of a plain diary, which the user has yet to confirm.
type Encryption struct {
	HasRemote bool     // which it will leave
	Strays    []string // as in [Erasure]

	diary  *diary.Diary
	before *team.Roster
}

// PlanEncryption returns nil for a diary that is encrypted already.
func (a *App) PlanEncryption(ctx context.Context, name string) (*Encryption, error) {
	d, err := a.diary(ctx, name)
	if err != nil {
		return nil, err
	}
	info, badInfo := d.Info()
	roster, badRoster := d.Roster()
	if err := cmp.Or(badInfo, badRoster); err != nil || roster.Encrypted {
		return nil, err
	}
	if err := d.CanEncrypt(); err != nil {
		return nil, err
	}
	strays, err := a.shelf.Eraser.Strays(ctx, []diary.Removal{{Diary: name}})
	return &Encryption{HasRemote: info.Remote != "", Strays: strays, diary: d, before: roster}, err
}

// Encrypt rebuilds the diary, and returns the keys that the new one lacks.
func (a *App) Encrypt(ctx context.Context, e *Encryption) (leftOut []string, err error) {
	if err := e.diary.Encrypt(ctx); err != nil {
		return nil, err
	}
	if e.diary.Name == diary.Personal && a.shelf.Exists(diary.Withheld) {
		withheld, err := a.shelf.Diary(ctx, diary.Withheld)
		if err == nil {
			err = withheld.Encrypt(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	after, err := e.diary.Roster()
	if err != nil {
		return nil, err
	}
	a.changed = true
	for _, key := range e.before.Members[0].ValidKeys() {
		if after.Owner(key.Fingerprint) == nil {
			leftOut = append(leftOut, key.Fingerprint)
		}
	}
	return leftOut, nil
}
