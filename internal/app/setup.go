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

// SetUp makes a diary, unless it is there. The App must be open.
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
// fails before anything has reached the remote, all is as it was. The App must be open.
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
		return made, a.describeSync(d, result, true), err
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
