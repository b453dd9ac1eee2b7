package sync

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

func quarantined(ref string) string {
	return repo.Quarantine + strings.TrimPrefix(ref, "refs/")
}

// errLost is a push that someone else's came before.
var errLost = errors.New("another push came first")

// CheckURL says why a text cannot be a diary's remote.
func CheckURL(url string) error {
	switch {
	case url == "":
		return errors.New("the remote's URL is empty")
	case strings.HasPrefix(url, "-"), strings.HasPrefix(url, "ext::"), strings.HasPrefix(url, "fd::"), strings.ContainsFunc(url, unicode.IsControl):
		return fmt.Errorf("%q is not the URL or path of a repository", Display(url))
	}
	return nil
}

// Display returns a URL without the password or token in it.
func Display(url string) string {
	scheme, rest, found := strings.Cut(url, "://")
	if at := strings.LastIndexByte(rest, '@'); found && at >= 0 && (scheme != "ssh" || strings.Contains(rest[:at], ":")) {
		return scheme + "://****" + rest[at:]
	}
	return url
}

// remote goes through the user's own git, with their SSH aliases, credential helpers and proxies.
type remote struct {
	repo *repo.Repo
	url  string
	git  git.Client
}

func newRemote(r *repo.Repo, url string, unattended bool) (remote, error) {
	return remote{repo: r, url: url, git: git.Client{
		Dir: r.Path(), Env: []string{"GIT_DIR=" + r.Path()}, Unattended: unattended,
		Config: []string{
			"core.hooksPath=" + os.DevNull, "core.commitGraph=false", "fetch.writeCommitGraph=false",
			"fetch.fsckObjects=false", // one member's bad object must not stop the others' logs
			"fetch.unpackLimit=1",     // one pack needs one wait for the disk
			"fetch.pruneTags=false", "push.negotiate=false", "push.pushOption=",
		},
	}}, CheckURL(url)
}

func (r remote) failure(what string, err error) error {
	if failure, ok := errors.AsType[*git.Error](err); ok && failure.Stderr != "" {
		err = errors.New(strings.Join(strings.Fields(strings.ReplaceAll(failure.Stderr, r.url, Display(r.url))), " "))
	}
	return fmt.Errorf("cannot %s %s: %w", what, Display(r.url), err)
}

// list returns the remote's refs without fetching anything.
func (r remote) list(ctx context.Context) (map[string]repo.Hash, error) {
	listing, err := r.git.Output(ctx, "ls-remote", "--refs", "--", r.url)
	if err != nil {
		return nil, r.failure("reach", err)
	}
	refs := map[string]repo.Hash{}
	for line := range strings.Lines(listing) {
		if hash, name, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			refs[name] = repo.ParseHash(hash)
		}
	}
	return refs, nil
}

// fetch brings the diary's branches, or with all set every ref, into quarantine,
// and returns them by their names on the remote.
func (r remote) fetch(ctx context.Context, all bool) (map[string]repo.Hash, error) {
	// As patterns, they may match nothing.
	prefixes := []string{repo.RosterRef, repo.ViewRef, repo.LogRefs, repo.OrderRefs, team.RequestRefs}
	if all {
		prefixes = []string{"refs/"}
	}
	args := []string{
		"fetch", "--quiet", "--prune", "--no-tags", "--refmap=", "--no-write-fetch-head",
		"--no-recurse-submodules", "--no-auto-gc", "--", r.url,
	}
	for _, prefix := range prefixes {
		args = append(args, "+"+prefix+"*:"+quarantined(prefix)+"*")
	}
	r.clearLocks()
	if _, err := r.git.Output(ctx, args...); err != nil {
		return nil, r.failure("fetch from", err)
	}
	refs, err := r.repo.Refs(repo.Quarantine)
	named := make(map[string]repo.Hash, len(refs))
	for name, commit := range refs {
		named["refs/"+name] = commit
	}
	return named, err
}

// Copy fetches a remote diary's branches into an empty repository as they are, for an audit by someone who need not be a member.
func Copy(ctx context.Context, r *repo.Repo, url string, unattended bool) error {
	from, err := newRemote(r, url, unattended)
	if err != nil {
		return err
	}
	refs, err := from.fetch(ctx, false)
	if err != nil {
		return err
	} else if refs[repo.RosterRef].IsZero() {
		return fmt.Errorf("%s holds no diary", Display(url))
	}
	var updates []repo.RefUpdate
	for name, commit := range refs {
		updates = append(updates, repo.RefUpdate{Name: name, New: commit})
	}
	return r.UpdateRefs(ctx, updates...)
}

// clearLocks removes what a killed fetch left. Only the holder of the upkeep lock fetches.
func (r remote) clearLocks() {
	_ = filepath.WalkDir(filepath.Join(r.repo.Path(), repo.Quarantine), func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".lock") {
			_ = os.Remove(path) // if this fails, git names the file
		}
		return nil
	})
}

// push sets refs, all or none, if each still has its old value there.
func (r remote) push(ctx context.Context, updates ...repo.RefUpdate) error {
	args := []string{"push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"}
	if len(updates) > 1 {
		args = append(args, "--atomic")
	}
	text := func(hash repo.Hash) string {
		if hash.IsZero() {
			return ""
		}
		return hash.String()
	}
	var refspecs []string
	for _, update := range updates {
		args = append(args, "--force-with-lease="+update.Name+":"+text(update.Old))
		refspecs = append(refspecs, text(update.New)+":"+update.Name)
	}
	report, err := r.git.Output(ctx, slices.Concat(args, []string{"--", r.url}, refspecs)...)
	if err == nil {
		return nil
	}
	var refusals []string
	for line := range strings.Lines(report) {
		if field := strings.Split(strings.TrimSpace(line), "\t"); len(field) == 3 && field[0] == "!" {
			_, name, _ := strings.Cut(field[1], ":")
			if lostRace(field[2]) {
				return fmt.Errorf("cannot push %s to %s: %w %s", branchName(name), Display(r.url), errLost, field[2])
			}
			refusals = append(refusals, branchName(name)+" "+field[2])
		}
	}
	if len(refusals) == 0 {
		return r.failure("push to", err)
	}
	return fmt.Errorf("%s refuses %s%s: you need the right to push there, and after a purge to force-push, so do not protect the diary's branches",
		Display(r.url), strings.Join(refusals, ", "), remoteMessage(err))
}

func lostRace(reason string) bool {
	return slices.ContainsFunc([]string{
		"stale info", "failed to update ref", "cannot lock ref", "atomic transaction failed", "failed to delete",
		"incorrect old value", "reference already exists", "reference does not exist",
	}, func(words string) bool { return strings.Contains(reason, words) })
}

// remoteMessage is what the host said of a push that it refused.
func remoteMessage(err error) string {
	var words []string
	if failure, ok := errors.AsType[*git.Error](err); ok {
		for line := range strings.Lines(failure.Stderr) {
			if text, ok := strings.CutPrefix(line, "remote:"); ok {
				words = append(words, strings.Fields(text)...)
			}
		}
	}
	if len(words) == 0 {
		return ""
	}
	return fmt.Sprintf(", saying %q", strings.Join(words[:min(len(words), 40)], " "))
}

func branchName(ref string) string {
	return strings.TrimPrefix(ref, "refs/heads/")
}
