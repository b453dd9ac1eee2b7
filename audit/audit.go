// Package audit verifies a diary from its object graph alone. It trusts no
// cache, no clock and no replace ref, and needs no secret key.
//
// To read a diary from another program, [Open] it and range over [Diary.Entries].
package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// Problem is something wrong with a diary.
type Problem struct {
	Commit string `json:"commit"`
	Entry  string `json:"entry"`
	Member string `json:"member,omitempty"`
	What   string `json:"what"`
}

func (p Problem) Error() string {
	where := ""
	if p.Commit != "" {
		where = "commit " + p.Commit[:12] + ": "
	}
	if p.Entry != "" {
		where += "entry " + p.Entry + ": "
	}
	return where + p.What
}

func problemAt(commit repo.Hash, member, format string, args ...any) Problem {
	problem := Problem{Member: member, What: fmt.Sprintf(format, args...)}
	if !commit.IsZero() {
		problem.Commit = commit.String()
	}
	return problem
}

// Report is the result of verifying a diary.
type Report struct {
	Roster     *team.Roster // as far as it is sound; nil if it is not at all
	Commits    int          // in the logs
	Erased     int          // entries whose history was purged or scrubbed
	Checkpoint Checkpoint
	Problems   []Problem

	accepted map[string]repo.Hash // by member: the last commit that was verified
}

// Verify checks the roster and every log of a diary, against this clone's own
// marks and against its checkpoints. Those of other diaries may be among them,
// but fail it if none is its own. An error means that it could not look, not
// that something is wrong.
func Verify(ctx context.Context, r *repo.Repo, since ...Checkpoint) (*Report, error) {
	// Marks first: a writer moves them last, so they are never ahead of what follows.
	marks, err := r.Refs(repo.MarkRef(""))
	if err != nil {
		return nil, err
	}
	logs, err := r.Refs(repo.LogRefs)
	if err != nil {
		return nil, err
	}
	tip, err := r.Ref(repo.RosterRef)
	if err != nil {
		return nil, err
	}
	report := &Report{accepted: map[string]repo.Hash{}}
	if report.Problems, err = checkStorage(r); err != nil {
		return nil, err
	}
	rosters, problems, err := VerifyRoster(ctx, r, repo.Hash{}, tip)
	report.Problems = append(report.Problems, problems...)
	if err != nil || rosters == nil {
		return report, err
	}
	roster := rosters.Current
	report.Roster = roster
	report.Checkpoint = Checkpoint{Diary: roster.Diary, roster: roster.Commit, Logs: map[string]repo.Position{}}

	known := witnesses{rosters: map[repo.Hash]string{}, logs: map[string][]Witness{}}
	known.addMarks(r, marks, report)
	known.addCheckpoints(since, report)
	for commit, source := range known.rosters {
		if _, err := rosters.at(ctx, commit); err != nil && len(problems) == 0 {
			report.Problems = append(report.Problems,
				problemAt(commit, "", "the roster was cut short or rewritten: it lacks this commit, which %s names", source))
		}
	}

	members := slices.Concat(slices.Collect(maps.Keys(logs)), slices.Collect(maps.Keys(known.logs)))
	for _, member := range roster.Members {
		members = append(members, member.ID)
	}
	slices.Sort(members)
	for _, member := range slices.Compact(members) {
		log, err := rosters.VerifyLog(ctx, LogCheck{
			Member: member, Tip: logs[member], Witnesses: known.logs[member],
			own: logs[member] == marks["log/"+member],
		})
		if err != nil {
			return nil, err
		}
		report.Commits += log.commits
		report.Erased += len(log.erased)
		report.Problems = slices.Concat(report.Problems, log.Problems, log.NotAccepted)
		if log.Position.Seq > 0 {
			report.Checkpoint.Logs[member], report.accepted[member] = log.Position, log.Accepted
		}
	}
	return report, nil
}

const ownMark = "this clone's own mark"

// witnesses are earlier sightings of the diary, which it must still agree with.
type witnesses struct {
	rosters map[repo.Hash]string
	logs    map[string][]Witness
}

func (w witnesses) addMarks(r *repo.Repo, marks map[string]repo.Hash, report *Report) {
	for name, commit := range marks {
		branch := "refs/heads/" + name
		if branch == repo.RosterRef {
			w.rosters[commit] = ownMark
		} else if member, ok := strings.CutPrefix(branch, repo.LogRefs); ok {
			position, err := r.PositionOf(commit)
			if err != nil {
				report.Problems = append(report.Problems, problemAt(commit, member, "%s cannot be read: %v", ownMark, err))
			}
			w.logs[member] = append(w.logs[member], Witness{Position: position, Source: ownMark, commit: commit})
		}
	}
}

func (w witnesses) addCheckpoints(checkpoints []Checkpoint, report *Report) {
	const source = "the checkpoint"
	var foreign []Problem
	for _, checkpoint := range checkpoints {
		if checkpoint.Diary != report.Roster.Diary {
			foreign = append(foreign, checkpoint.Unmatched())
			continue
		}
		w.rosters[checkpoint.roster] = source
		for member, position := range checkpoint.Logs {
			w.logs[member] = append(w.logs[member], Witness{Position: position, Source: source})
		}
	}
	if len(foreign) == len(checkpoints) {
		report.Problems = append(report.Problems, foreign...)
	}
}

// Unmatched is the problem of a checkpoint that fits no diary at hand. A
// forger's own diary verifies in every other way.
func (c Checkpoint) Unmatched() Problem {
	return problemAt(c.Diary, "",
		"the checkpoint is of the diary that began with this commit, which is not here: it was replaced, or rebuilt by `git diary encrypt`")
}

// checkStorage looks for damage outside the object graph, and for what would
// make stock git show another history than the one verified here.
func checkStorage(r *repo.Repo) ([]Problem, error) {
	var problems []Problem
	damaged, err := r.DamagedPacks()
	if err != nil {
		return nil, err
	}
	for _, name := range damaged {
		problems = append(problems, Problem{What: "the pack file " + name + " is damaged: its checksum is wrong"})
	}
	replaced, err := r.Refs("refs/replace/")
	for _, name := range slices.Sorted(maps.Keys(replaced)) {
		problems = append(problems, problemAt(repo.ParseHash(name), "", "a replace ref makes git show another object in place of this one"))
	}
	for _, name := range []string{"info/grafts", "shallow"} {
		if info, err := os.Stat(filepath.Join(r.Path(), name)); err == nil && info.Size() > 0 {
			problems = append(problems, Problem{What: "a graft in " + name + " makes git show another history"})
		}
	}
	return problems, err
}

// Checkpoint is how far a diary had come. Kept somewhere else, it later shows
// whether the diary was rolled back or rewritten. Purges do not disturb it.
type Checkpoint struct {
	Diary  repo.Hash
	Logs   map[string]repo.Position
	roster repo.Hash
}

// String gives DIARY:ROSTER,MEMBER:SEQ:CHAIN,… with the members in order.
func (c Checkpoint) String() string {
	parts := []string{c.Diary.String() + ":" + c.roster.String()}
	for _, member := range slices.Sorted(maps.Keys(c.Logs)) {
		parts = append(parts, fmt.Sprintf("%s:%d:%s", member, c.Logs[member].Seq, c.Logs[member].Chain))
	}
	return strings.Join(parts, ",")
}

// ParseCheckpoint reads what [Checkpoint.String] wrote.
func ParseCheckpoint(text string) (Checkpoint, error) {
	malformed := errors.New("not a checkpoint: give the whole text that `git diary audit --verify` printed")
	parts := strings.Split(text, ",")
	diary, roster, _ := strings.Cut(parts[0], ":")
	checkpoint := Checkpoint{Diary: repo.ParseHash(diary), roster: repo.ParseHash(roster), Logs: map[string]repo.Position{}}
	if checkpoint.Diary.IsZero() || checkpoint.roster.IsZero() {
		return Checkpoint{}, malformed
	}
	for _, part := range parts[1:] {
		field := strings.Split(part, ":")
		if len(field) != 3 || team.CheckID(field[0]) != nil || len(field[2]) != len(repo.Digest(nil)) {
			return Checkpoint{}, malformed
		}
		seq, err := strconv.Atoi(field[1])
		if err != nil || seq < 1 {
			return Checkpoint{}, malformed
		}
		checkpoint.Logs[field[0]] = repo.Position{Seq: seq, Chain: field[2]}
	}
	return checkpoint, nil
}
