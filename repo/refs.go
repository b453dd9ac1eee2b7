package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// The branches of a diary.
const (
	RosterRef = "refs/heads/roster"
	ViewRef   = "refs/heads/main"
	LogRefs   = "refs/heads/log/"    // followed by the member's id
	OrderRefs = "refs/heads/orders/" // followed by the member's id
)

// Quarantine holds a remote's refs as they were fetched. Nothing in it is trusted.
const Quarantine = "refs/quarantine/"

// MarkRef names the high-water mark of a branch: the furthest commit that this
// clone has written or accepted there. It shows a branch that was cut short,
// and keeps what was cut.
func MarkRef(branch string) string {
	return "refs/marks/" + strings.TrimPrefix(branch, "refs/heads/")
}

// Ref returns the commit that a ref names, or the zero Hash.
func (r *Repo) Ref(name string) (Hash, error) {
	refs, err := r.Refs(name)
	return refs[""], err
}

// Refs returns the refs that start with prefix, by the rest of their name; for
// "", all. It reads the files itself, since every query asks and a process
// costs too much.
func (r *Repo) Refs(prefix string) (map[string]Hash, error) {
	refs := map[string]Hash{}
	add := func(name, value string) error {
		rest, ok := strings.CutPrefix(name, prefix)
		// A symbolic ref, such as the HEAD that git keeps for a remote, holds no commit of its own.
		if _, known := refs[rest]; !ok || known || strings.HasPrefix(value, "ref: ") {
			return nil
		}
		value = strings.TrimSpace(value)
		if !plumbing.IsHash(value) {
			return fmt.Errorf("ref %s in %s is damaged", name, r.path)
		}
		refs[rest] = plumbing.NewHash(value)
		return nil
	}
	// Loose refs come first: git packs a ref before it deletes the file.
	err := fs.WalkDir(os.DirFS(r.path), cmp.Or(strings.TrimSuffix(prefix, "/"), "refs"), func(name string, file fs.DirEntry, err error) error {
		var value []byte
		if err == nil && !file.IsDir() && !strings.HasSuffix(name, ".lock") {
			value, err = os.ReadFile(r.file(name))
			if err == nil {
				return add(name, string(value))
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	packed, err := safefile.ReadOptional(r.file("packed-refs"))
	for line := range strings.Lines(string(packed)) {
		if value, name, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, "refs/") {
			err = errors.Join(err, add(name, value))
		}
	}
	return refs, err
}

// RefUpdate moves a ref from Old to New. A zero Old creates it; a zero New deletes it.
type RefUpdate struct {
	Name     string
	Old, New Hash
}

// UpdateRefs moves refs, in the order given, if all still have their old
// values. The objects must be on disk.
func (r *Repo) UpdateRefs(ctx context.Context, updates ...RefUpdate) error {
	var script strings.Builder
	names := []string{"packed-refs", "HEAD"}
	for _, update := range updates {
		if err := plumbing.ReferenceName(update.Name).Validate(); err != nil {
			return fmt.Errorf("%q: %w", update.Name, err)
		}
		fmt.Fprintf(&script, "update %s %s %s\n", update.Name, update.New, update.Old)
		names = append(names, update.Name)
	}
	r.clearStaleLocks(names...)
	// Without "commit", a script that our death cut short changes nothing.
	_, err := r.git.Pipe(ctx, strings.NewReader("start\n"+script.String()+"commit\n"), "update-ref", "--stdin")
	return err
}

// Accept returns the updates that move a branch, and its mark with it, to a
// commit that the caller has verified or written.
func (r *Repo) Accept(branch string, commit Hash) ([]RefUpdate, error) {
	var updates []RefUpdate
	for _, name := range []string{branch, MarkRef(branch)} {
		old, err := r.Ref(name)
		if err != nil {
			return nil, err
		}
		updates = append(updates, RefUpdate{Name: name, Old: old, New: commit})
	}
	return updates, nil
}

// Advance moves a branch forward from old. The mark follows unless the branch
// had fallen behind it, so that new commits never hide a cut.
func (r *Repo) Advance(ctx context.Context, branch string, old, tip Hash) error {
	updates := []RefUpdate{{Name: branch, Old: old, New: tip}}
	mark, err := r.Ref(MarkRef(branch))
	if err != nil {
		return err
	}
	if mark == old || mark.IsZero() || r.Reaches(ctx, old, mark) {
		updates = append(updates, RefUpdate{Name: MarkRef(branch), Old: mark, New: tip})
	}
	return r.UpdateRefs(ctx, updates...)
}

// Reaches reports whether ancestor is commit or lies in its history.
func (r *Repo) Reaches(ctx context.Context, commit, ancestor Hash) bool {
	if commit == ancestor {
		return true
	}
	_, err := r.git.Output(ctx, "merge-base", "--is-ancestor", ancestor.String(), commit.String())
	return err == nil
}

// clearStaleLocks removes the lock files of a git that was killed. A live git
// holds one for milliseconds, so one that stays is nobody's.
func (r *Repo) clearStaleLocks(names ...string) {
	const patience, pause = 3 * time.Second, 10 * time.Millisecond
	deadline := time.Now().Add(patience)
	for _, name := range names {
		path := r.file(name + ".lock")
		for info, err := os.Stat(path); err == nil; info, err = os.Stat(path) {
			if time.Since(info.ModTime()) > patience || time.Now().After(deadline) {
				_ = os.Remove(path) // if this fails, git names the file
				break
			}
			time.Sleep(pause)
		}
	}
}

// Strays names what the user has made in the repository with git itself, and
// what could keep erased text alive: refs, and the folders of worktrees.
func (r *Repo) Strays() (refs map[string]Hash, worktrees []string, err error) {
	refs, err = r.Refs("")
	maps.DeleteFunc(refs, func(name string, _ Hash) bool {
		return name == RosterRef || name == ViewRef || slices.ContainsFunc([]string{LogRefs, MarkRef(""), Quarantine},
			func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	for _, name := range r.glob("worktrees/*/gitdir") {
		pointer, unread := safefile.ReadOptional(r.file(name))
		worktrees, err = append(worktrees, filepath.Dir(strings.TrimSpace(string(pointer)))), errors.Join(err, unread)
	}
	return refs, worktrees, err
}

// StraysKeepEntries reports whether the [Repo.Strays] or a reflog reach commits of entries that no log has any more.
func (r *Repo) StraysKeepEntries(ctx context.Context) (bool, error) {
	refs, worktrees, err := r.Strays()
	if err != nil || len(refs)+len(worktrees) == 0 && !safefile.Exists(r.file("logs")) {
		return false, err
	}
	found, err := r.git.Output(ctx, "rev-list", "-1", "--basic-regexp", "--grep=^Diary-Entry: ", "--all", "--reflog",
		"--not", "--glob="+LogRefs, "--glob="+MarkRef(""), "--glob="+Quarantine)
	return found != "", err
}
