package sync

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// view is a commit of the main branch.
type view struct {
	commit, tree  repo.Hash
	diary, roster repo.Hash
	logs          map[string]shown
	synced        map[string]time.Time
}

// shown is how much of a log a view has.
type shown struct {
	repo.Position
	erased int // the sequence number of its last purge or scrub
}

const membersDir = "members/"

func (v *view) message() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Update the view\n\nDiary-Id: %s\nDiary-Roster: %s\n", v.diary, v.roster)
	for _, member := range slices.Sorted(maps.Keys(v.logs)) {
		log := v.logs[member]
		fmt.Fprintf(&text, "Diary-Log: %s %d %s %d\n", member, log.Seq, log.Chain, log.erased)
	}
	for _, member := range slices.Sorted(maps.Keys(v.synced)) {
		fmt.Fprintf(&text, "Diary-Synced: %s %s\n", member, v.synced[member].UTC().Format(time.RFC3339))
	}
	return text.String()
}

// parseView reads what a commit claims. One that is no view claims no diary.
func parseView(commit *repo.Commit) *view {
	v := &view{commit: commit.Hash, tree: commit.Tree, logs: map[string]shown{}, synced: map[string]time.Time{}}
	for line := range strings.Lines(commit.Message) {
		var member, when string
		var log shown
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case "Diary-Id":
			v.diary = repo.ParseHash(value)
		case "Diary-Roster":
			v.roster = repo.ParseHash(value)
		case "Diary-Log":
			if _, err := fmt.Sscan(value, &member, &log.Seq, &log.Chain, &log.erased); err == nil {
				v.logs[member] = log
			}
		case "Diary-Synced":
			member, when, _ = strings.Cut(value, " ")
			if at, err := time.Parse(time.RFC3339, when); err == nil {
				v.synced[member] = at
			}
		}
	}
	return v
}

// errStaleView is a view that shows a log otherwise than the log now does, as after a purge.
var errStaleView = errors.New("the view does not match the logs")

// buildView brings a view up to the tips of some logs, and leaves its other logs as they are.
func buildView(ctx context.Context, r *repo.Repo, batch *repo.Batch, roster *team.Roster, from *view, tips map[string]repo.Hash) (*view, error) {
	next := &view{diary: roster.Diary, roster: roster.Commit, logs: map[string]shown{}, synced: map[string]time.Time{}}
	maps.Copy(next.logs, from.logs)
	c := &calendar{
		repo: r, batch: batch, tree: batch.Tree(from.tree), encrypted: roster.Encrypted,
		days: map[string]map[string]string{}, changed: map[string]bool{}, written: map[string][]string{},
	}
	nodes, err := c.tree.List(strings.TrimSuffix(membersDir, "/"))
	if err != nil {
		return nil, err
	}
	folders := map[string]repo.Hash{}
	for _, node := range nodes {
		folders[node.Name] = node.Hash
	}
	for member, tip := range tips {
		log, err := c.addLog(ctx, member, from.logs[member], folders[member], tip)
		if err != nil {
			return nil, err
		}
		if log.Seq > 0 {
			next.logs[member] = log
		}
	}
	next.tree, err = c.write(roster, next.logs)
	return next, err
}

// addLog brings one member's folder and calendar lines from what was shown up to tip.
func (c *calendar) addLog(ctx context.Context, member string, was shown, folder, tip repo.Hash) (shown, error) {
	fresh, err := c.repo.StretchAfter(ctx, tip, was.Seq)
	if err != nil {
		return was, err
	}
	position, badPosition := c.repo.PositionOf(fresh.Base)
	before, badTree := c.repo.TreeOf(fresh.Base)
	if err := errors.Join(badPosition, badTree); err != nil {
		return was, err
	}
	if position != was.Position || before != folder {
		return was, errStaleView
	}
	if len(fresh.Headers) == 0 {
		return was, nil
	}
	after, err := c.repo.TreeOf(tip)
	if err != nil {
		return was, err
	}
	last := map[string]repo.Header{}
	for _, s := range fresh.Headers {
		last[s.ID], was.Position = s, s.Position
		if s.Op.Erases() {
			was.erased = s.Seq
		}
	}
	changes, err := c.repo.Diff(before, after)
	if err != nil {
		return was, err
	}
	for _, change := range changes {
		if err := c.change(member, change, last); err != nil {
			return was, err
		}
	}
	return was, c.tree.Put(membersDir+member, after, true)
}

// CheckView builds the local main branch again from the logs, and says how it differs, or "".
func CheckView(ctx context.Context, r *repo.Repo, roster *team.Roster) (string, error) {
	refs, err := r.Refs("")
	if err != nil || refs[repo.ViewRef].IsZero() {
		return "", err
	}
	const edited = "the main branch was edited, or is out of date: it has no authority, and `git diary sync --repair` builds it again"
	commit, err := r.Commit(refs[repo.ViewRef])
	if err != nil {
		return edited, nil
	}
	claimed := parseView(commit)
	if claimed.diary != roster.Diary || !r.Reaches(ctx, roster.Commit, claimed.roster) {
		return edited, nil
	}
	then, err := team.Load(r, claimed.roster)
	if err != nil {
		return "", err
	}
	tips := map[string]repo.Hash{}
	for member, log := range claimed.logs {
		tip, passes, err := r.CommitAt(ctx, refs[repo.LogRefs+member], log.Position)
		if err != nil || !passes {
			return edited, ctx.Err()
		}
		tips[member] = tip
	}
	if rebuilt, err := buildView(ctx, r, r.NewBatch(), then, &view{}, tips); err != nil || rebuilt.tree != claimed.tree {
		return edited, ctx.Err()
	}
	return "", nil
}

// LastSyncs returns when each member last synced, by the word of the newest
// view. A sync that changes nothing is noted there only once a day.
func LastSyncs(r *repo.Repo) (map[string]time.Time, error) {
	refs, err := r.Refs("")
	synced := map[string]time.Time{}
	for _, name := range []string{repo.ViewRef, quarantined(repo.ViewRef)} {
		if commit, err := r.Commit(refs[name]); err == nil {
			for member, at := range parseView(commit).synced {
				if at.After(synced[member]) {
					synced[member] = at
				}
			}
		}
	}
	return synced, err
}
