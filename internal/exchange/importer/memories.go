package importer

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/assist/remember"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/memory"
)

// A user's two documents.
const (
	preferencesDoc   = "preferences"
	conversationsDoc = "conversations"
	metaKey          = "_meta"
)

func (r *run) readMemories(ctx context.Context) error {
	users := map[string]*memory.Memory{}
	for _, file := range r.Files {
		text, ok := r.text(file)
		user := userOf(file)
		if err := memory.CheckUser(user); err != nil {
			r.damageIn(file)(0, err)
		} else if ok {
			if users[user] == nil {
				users[user] = new(memory.Memory)
			}
			parseMemory(users[user], text, r.Tool == Tomldiary, r.damageIn(file))
		}
	}
	for _, user := range slices.Sorted(maps.Keys(users)) {
		if err := r.remember(ctx, user, *users[user]); err != nil {
			return err
		}
		r.note("`git diary memory list --user %s` shows these memories; `git diary config memory.user %[1]s` makes them your own.", user)
	}
	if store := r.config.Get(config.MemoryStore); store != config.MemoryStore.Default {
		r.note("They are in the diary, which `git diary memory` does not read while memory.store is %s.", store)
	}
	return nil
}

// userOf names the user whose document a file is. An id may hold underscores.
func userOf(file string) string {
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	for _, kind := range []string{preferencesDoc, conversationsDoc} {
		if name == kind {
			return filepath.Base(filepath.Dir(file))
		}
		if i := strings.LastIndex(name, "_"+kind); i >= 0 {
			return name[:i]
		}
	}
	return name
}

func (r *run) remember(ctx context.Context, user string, m memory.Memory) error {
	if !r.hasDiary {
		return r.add(ctx, remember.FreshDrafts(r.Tool, user, m)...)
	}
	x, err := r.openIndex(ctx)
	if err != nil {
		return err
	}
	store := remember.NewStore(r.config, r.shelf, r.recorder, x)
	if r.DryRun {
		drafts, err := store.Drafts(ctx, r.Tool, user, m)
		return errors.Join(err, r.add(ctx, drafts...))
	}
	outcomes, err := store.Import(ctx, r.Tool, user, m)
	r.count(outcomes...)
	return err
}
