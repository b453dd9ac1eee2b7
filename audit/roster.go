package audit

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

const maxRosterCommits = 100_000

// Rosters is a verified history of the roster, against which logs are verified.
type Rosters struct {
	Current *team.Roster

	repo    *repo.Repo
	history []repo.Hash // read when first needed
	loaded  map[repo.Hash]*team.Roster
}

// VerifyRoster verifies the roster's commits after trusted (all, for the zero
// Hash) up to tip. The result reaches as far as the first problem, and is nil
// if no commit is sound.
func VerifyRoster(ctx context.Context, r *repo.Repo, trusted, tip repo.Hash) (*Rosters, []Problem, error) {
	var current *team.Roster
	history, err := r.Ancestry(ctx, trusted, tip)
	sound := map[repo.Hash]*team.Roster{}
	if err == nil && !trusted.IsZero() {
		current, err = team.Load(r, trusted)
		sound[trusted] = current
	}
	if err != nil {
		return nil, nil, err
	}
	var problems []Problem
	switch {
	case tip.IsZero():
		problems = append(problems, Problem{What: "the roster branch is missing"})
	case len(history) == 0 && tip != trusted:
		problems = append(problems, problemAt(tip, "", "the roster was cut short: it lacks commit %.12s", trusted))
	case len(history) > maxRosterCommits:
		problems, history = append(problems, problemAt(tip, "", "the roster has more than %d commits", maxRosterCommits)), nil
	}
	v := rosterVerifier{repo: r, trusted: trusted, sound: sound}
	for _, hash := range history {
		next, parents, err := v.verify(ctx, hash)
		if errors.Is(err, team.ErrNewerFormat) {
			return nil, nil, err
		}
		if err != nil {
			problems = append(problems, problemAt(hash, "", "the roster change is not accepted: %v", err))
			break
		}
		// The other side of a fork counts only once it is merged.
		sound[hash] = next
		if current == nil || slices.Contains(parents, current.Commit) {
			current = next
		}
	}
	if current == nil {
		return nil, problems, nil
	}
	if current.Commit != tip && problems == nil {
		problems = append(problems, problemAt(tip, "", "the roster was rewritten: this commit does not follow %.12s", trusted))
	}
	return &Rosters{Current: current, repo: r, loaded: map[repo.Hash]*team.Roster{current.Commit: current}}, problems, nil
}

type rosterVerifier struct {
	repo    *repo.Repo
	trusted repo.Hash
	sound   map[repo.Hash]*team.Roster
}

// verify returns the roster at a commit, if it may follow its parents, which are verified.
func (v rosterVerifier) verify(ctx context.Context, hash repo.Hash) (*team.Roster, []repo.Hash, error) {
	commit, err := v.repo.Commit(hash)
	if err != nil {
		return nil, nil, err
	}
	var parents []*team.Roster
	for _, parent := range commit.Parents {
		roster := v.sound[parent]
		if roster == nil && !v.trusted.IsZero() && v.repo.Reaches(ctx, v.trusted, parent) {
			roster, _ = team.Load(v.repo, parent)
		}
		if roster == nil {
			return nil, nil, errors.New("the commits before it are missing")
		}
		parents = append(parents, roster)
	}
	var roster *team.Roster
	switch {
	case len(parents) == 0 && len(v.sound) == 0:
		roster, err = team.Load(v.repo, hash)
		if err == nil {
			_, err = signerOf(commit, roster)
		}
	case len(parents) == 1:
		roster, err = verifyChange(v.repo, parents[0], commit)
	case len(parents) == 2:
		roster, err = verifyMerge(ctx, v.repo, parents[0], parents[1], commit)
	default:
		err = errors.New("the roster was rewritten: this commit neither follows one of its commits nor merges two")
	}
	return roster, commit.Parents, err
}

// verifyChange returns the roster at a commit, if it may follow before.
func verifyChange(r *repo.Repo, before *team.Roster, commit *repo.Commit) (*team.Roster, error) {
	signer, err := signerOf(commit, before)
	if err != nil {
		return nil, err
	}
	after, err := team.Load(r, commit.Hash)
	// Or any member could stop everyone with a call to upgrade.
	editor := before.Owner(signer)
	if errors.Is(err, team.ErrNewerFormat) && editor != nil && editor.Role != team.RoleAdmin {
		return nil, fmt.Errorf("%s is not an admin, and may not change the diary's format", editor.ID)
	}
	if err != nil {
		return nil, err
	}
	paths, err := changedPaths(r, before.Commit, commit.Tree)
	if err != nil {
		return nil, err
	}
	if err := after.CheckChange(before, signer, paths); err != nil {
		return nil, err
	}
	return after, checkNewKeys(before, after, paths)
}

// checkNewKeys refuses a key file that does not hold its key. Accepted, it
// would stop every later change from being verified.
func checkNewKeys(before, after *team.Roster, paths []string) error {
	for _, member := range after.Members {
		for _, key := range member.ValidKeys() {
			touched := slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path, key.Fingerprint) })
			if touched || before.Owner(key.Fingerprint) == nil {
				if _, err := after.PublicKey(key.Fingerprint); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// signerOf returns the fingerprint of the key, valid in one of the rosters, that signed a commit.
func signerOf(commit *repo.Commit, rosters ...*team.Roster) (signer string, err error) {
	for _, roster := range rosters {
		signer, err = signerIn(commit, roster)
		if err == nil {
			break
		}
	}
	return signer, err
}

func signerIn(commit *repo.Commit, roster *team.Roster) (string, error) {
	if !roster.Signed {
		return "", nil
	}
	// Most signatures name a primary key, which spares reading all the others.
	claimed := ""
	if owner := roster.Owner(crypt.Issuer(commit.Signature)); owner != nil {
		claimed = owner.ID
	}
	keys, err := roster.Signers(claimed)
	if err != nil {
		return "", err
	}
	key, err := commit.Verify(keys...)
	if err != nil {
		return "", err
	}
	return key.Fingerprint(), nil
}

// Signer returns the present member whose valid key signed a commit. In an
// unsigned diary that is its only member.
func (r *Rosters) Signer(commit *repo.Commit) (*team.Member, error) {
	if !r.Current.Signed {
		return &r.Current.Members[0], nil
	}
	fingerprint, err := signerOf(commit, r.Current)
	return r.Current.Owner(fingerprint), err
}

func changedPaths(r *repo.Repo, parent, tree repo.Hash) ([]string, error) {
	from, err := r.TreeOf(parent)
	if err != nil {
		return nil, err
	}
	changes, err := r.Diff(from, tree)
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths, err
}

// at returns the roster at a commit of the verified history.
func (r *Rosters) at(ctx context.Context, commit repo.Hash) (roster *team.Roster, err error) {
	if roster, ok := r.loaded[commit]; ok {
		return roster, nil
	}
	if r.history == nil {
		if r.history, err = r.repo.Ancestry(ctx, repo.Hash{}, r.Current.Commit); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(r.history, commit) {
		return nil, fmt.Errorf("it was written under roster commit %.12s, which is not in the accepted roster", commit)
	}
	roster, err = team.Load(r.repo, commit)
	if err == nil {
		r.loaded[commit] = roster
	}
	return roster, err
}

// RosterEdit is a commit of the roster, with the key that signed it.
type RosterEdit struct {
	Roster *team.Roster
	Signer string
}

// Changes yields the commits of a verified roster after one commit up to another, each after its parents.
func Changes(ctx context.Context, r *repo.Repo, after, tip repo.Hash) iter.Seq2[RosterEdit, error] {
	return func(yield func(RosterEdit, error) bool) {
		history, err := r.Ancestry(ctx, after, tip)
		if err != nil {
			yield(RosterEdit{}, err)
		}
		for _, hash := range history {
			if change, err := changeAt(r, hash); !yield(change, err) || err != nil {
				return
			}
		}
	}
}

func changeAt(r *repo.Repo, hash repo.Hash) (change RosterEdit, err error) {
	commit, err := r.Commit(hash)
	if err != nil {
		return change, err
	}
	var known []*team.Roster
	for _, at := range append(commit.Parents, hash) {
		if change.Roster, err = team.Load(r, at); err != nil {
			return change, err
		}
		known = append(known, change.Roster)
	}
	change.Signer, err = signerOf(commit, known...)
	return change, err
}
