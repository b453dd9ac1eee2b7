package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// A rewrite is decided once movesFile is on disk. When the refs have moved it
// is renamed to pruneFile, which goes when the old objects have.
const (
	movesFile = "diary-pending-moves"
	pruneFile = "diary-pending-prune"
	setWord   = "set" // stands for the hash in a line that changes a setting
)

// Rewrite moves refs and then destroys every object that no ref reaches. If it
// is killed, either nothing has happened or the next to lock completes it. The
// caller holds both locks. Settings, as for [Repo.SetSetting], take effect with
// the moves or not at all.
func (r *Repo) Rewrite(ctx context.Context, settings map[string]string, updates ...RefUpdate) error {
	if err := r.moveWhole(ctx, settings, updates); err != nil {
		return err
	}
	return r.prune(ctx)
}

// Replace is [Repo.Rewrite] where nothing is secret, so the old objects may stay.
func (r *Repo) Replace(ctx context.Context, updates ...RefUpdate) error {
	if err := r.moveWhole(ctx, nil, updates); err != nil {
		return err
	}
	return os.Remove(r.file(pruneFile))
}

func (r *Repo) moveWhole(ctx context.Context, settings map[string]string, updates []RefUpdate) error {
	var moves strings.Builder
	for key, value := range settings {
		if strings.ContainsAny(key, "=\n") || strings.Contains(value, "\n") {
			return fmt.Errorf("%q cannot be set to %q", key, value)
		}
		fmt.Fprintf(&moves, "%s %s=%s\n", setWord, key, value)
	}
	for _, update := range updates {
		fmt.Fprintf(&moves, "%s %s\n", update.New, update.Name)
	}
	if err := safefile.Write(r.file(movesFile), []byte(moves.String()), 0o600); err != nil {
		return err
	}
	return r.finishMoves(ctx)
}

// Interrupted reports whether a [Repo.Rewrite] is under way or was killed.
// [Repo.LockUpkeep] waits for the one and completes the other.
func (r *Repo) Interrupted() bool {
	return safefile.Exists(r.file(movesFile)) || safefile.Exists(r.file(pruneFile))
}

func (r *Repo) finishRewrite(ctx context.Context) error {
	if !r.Interrupted() {
		return nil
	}
	unlock, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return r.prune(ctx)
}

func (r *Repo) finishMoves(ctx context.Context) error {
	moves, err := safefile.ReadOptional(r.file(movesFile))
	if moves == nil {
		return err
	}
	var updates []RefUpdate
	for line := range strings.Lines(string(moves)) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if key, setting, _ := strings.Cut(name, "="); value == setWord {
			if err := r.SetSetting(ctx, key, setting); err != nil {
				return err
			}
			continue
		}
		if !plumbing.IsHash(value) {
			return fmt.Errorf("%s is damaged", r.file(movesFile))
		}
		old, err := r.Ref(name)
		if err != nil {
			return err
		}
		if target := plumbing.NewHash(value); target != old {
			updates = append(updates, RefUpdate{Name: name, Old: old, New: target})
		}
	}
	if err := r.UpdateRefs(ctx, updates...); err != nil {
		return err
	}
	if err := os.Rename(r.file(movesFile), r.file(pruneFile)); err != nil {
		return err
	}
	return safefile.SyncDir(r.path)
}

// prune needs both locks: a writer's new objects are unreachable at first.
func (r *Repo) prune(ctx context.Context) error {
	// Each of these can keep an old object alive.
	if err := r.removeAll("logs", "index", "worktrees"); err != nil {
		return err
	}
	if err := r.DropUnreached(ctx); err != nil {
		return err
	}
	return os.Remove(r.file(pruneFile))
}

// DropUnreached destroys the objects that no ref, reflog or worktree reaches. The caller holds both locks.
func (r *Repo) DropUnreached(ctx context.Context) error {
	// Each of these can name an old object, or hold a copy of one.
	if err := r.removeAll(
		"lost-found", "FETCH_HEAD", "ORIG_HEAD",
		"objects/info/commit-graph*", "objects/pack/multi-pack-index*",
		"objects/pack/*.keep", "objects/pack/tmp_*", "objects/pack/.tmp-*", "objects/tmp_*", "objects/??/.tmp-*",
	); err != nil {
		return err
	}
	if err := r.repack(ctx, "-a"); err != nil {
		return err
	}
	if _, err := r.git.Output(ctx, "prune", "--expire=now"); err != nil {
		return err
	}
	// A kill between a pack and its index leaves a pack that git never looks at.
	orphans := slices.DeleteFunc(r.glob("objects/pack/*.pack"), func(pack string) bool {
		return safefile.Exists(r.file(strings.TrimSuffix(pack, "pack") + "idx"))
	})
	r.objects.close() // it still has the deleted packs open
	return r.removeAll(orphans...)
}

func (r *Repo) removeAll(patterns ...string) (err error) {
	for _, pattern := range patterns {
		for _, name := range r.glob(pattern) {
			err = errors.Join(err, os.RemoveAll(r.file(name)))
		}
	}
	return err
}
