package diary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// Plan describes a diary to create.
type Plan struct {
	Name   string
	Member string // the user's id in it; "" derives one from their name
	team.Settings
}

// Create makes a diary whose only member is the user. It appears whole or not at all.
func (s *Shelf) Create(ctx context.Context, plan Plan) (*Diary, error) {
	if err := team.CheckID(plan.Name); err != nil {
		return nil, err
	}
	parent := filepath.Dir(s.path(plan.Name))
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	draft, err := os.MkdirTemp(parent, ".new-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft)
	if err := s.found(ctx, draft, plan); err != nil {
		return nil, err
	}
	if err := os.Rename(draft, s.path(plan.Name)); err != nil {
		return nil, fmt.Errorf("create diary %s: %w", plan.Name, err)
	}
	if err := safefile.SyncDir(parent); err != nil {
		return nil, err
	}
	return s.Diary(ctx, plan.Name)
}

func (s *Shelf) found(ctx context.Context, path string, plan Plan) error {
	r, err := repo.Init(path)
	if err != nil {
		return err
	}
	defer r.Close()
	roster, err := s.firstRoster(ctx, r, plan.Member, plan.Settings)
	if err != nil {
		return err
	}
	if err := s.describe(ctx, r, roster.Members[0].ID, plan.Settings); err != nil {
		return err
	}
	if err := (progress{Logs: map[string]seen{}}).save(filepath.Join(path, progressFile)); err != nil {
		return err
	}
	return r.Advance(ctx, repo.RosterRef, repo.Hash{}, roster.Commit)
}

func (s *Shelf) firstRoster(ctx context.Context, r *repo.Repo, id string, settings team.Settings) (*team.Roster, error) {
	keys, err := s.Keys.credentials(ctx)
	if err != nil {
		return nil, err
	}
	member := s.member(id)
	return team.Found(r, settings, member, keys, repo.Author{Name: member.Name, Email: member.Email, Key: keys[0].Key})
}

func (s *Shelf) member(id string) team.Member {
	name, email := s.config.Get(config.UserName), s.config.Get(config.UserEmail)
	id = cmp.Or(id, team.DeriveID(name, filepath.Base(s.config.Home)))
	return team.Member{ID: id, Name: cmp.Or(name, id), Email: email}
}

// describe brings a repository's local settings into line with its roster.
func (s *Shelf) describe(ctx context.Context, r *repo.Repo, member string, settings team.Settings) error {
	if settings.Encrypted {
		if err := s.dropCache(); err != nil { // it may be in the clear
			return err
		}
	}
	_, err := r.Git(ctx, nil, "symbolic-ref", "HEAD", repo.LogRefs+member)
	return errors.Join(err,
		r.SetSetting(ctx, encryptedSetting, strconv.FormatBool(settings.Encrypted)),
		r.SetSetting(ctx, teamSetting, strconv.FormatBool(settings.Team)),
		r.SetSetting(ctx, memberSetting, member))
}

// Discard removes a diary in which nothing was ever recorded, so that a set-up that failed can be tried otherwise.
func (d *Diary) Discard(ctx context.Context) error {
	unlock, err := d.repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if logs, err := d.repo.Refs(repo.LogRefs); err != nil || len(logs) > 0 {
		return err
	}
	d.repo.Close()
	d.shelf.mu.Lock()
	defer d.shelf.mu.Unlock()
	delete(d.shelf.diaries, d.Name)
	return os.RemoveAll(d.repo.Path())
}
