package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// maxLogCommits is the length of the longest log that is verified.
const maxLogCommits = 2_000_000

// Witness is a position that a log is known to have had.
type Witness struct {
	repo.Position
	Source string    // who says so, for the message
	commit repo.Hash // the commit that was there, if known
}

// LogCheck asks for a log to be verified.
type LogCheck struct {
	Member    string
	Tip       repo.Hash
	Trusted   repo.Hash // verified before, with all that it reaches; may be zero
	Witnesses []Witness
	FailFast  bool // stop at the first problem

	erasing []string // entries whose files need not be readable
	own     bool     // this clone wrote it, so what it erased after a removal counts here
}

// LogResult is what verifying a log found.
type LogResult struct {
	// Accepted is the last commit before those that came after their key or
	// member was removed. It means nothing if there are Problems.
	Accepted    repo.Hash
	Position    repo.Position // of Accepted
	Problems    []Problem
	NotAccepted []Problem

	commits int             // those verified now, up to Accepted
	erased  map[string]bool // the entries that they purge or scrub
}

type logVerifier struct {
	LogResult
	rosters   *Rosters
	member    *team.Member
	own       bool
	previous  repo.Hash
	position  repo.Position
	witnesses []Witness            // those not passed yet, lowest first
	stubs     map[string][]Problem // by entry, until a purge or scrub names it
}

// VerifyLog verifies a member's log: its chain, each signature against the
// roster of its time, each blob, and that each commit changes only its entry.
func (r *Rosters) VerifyLog(ctx context.Context, check LogCheck) (*LogResult, error) {
	member := r.Current.Member(check.Member)
	if member == nil || member.Dropped {
		result := &LogResult{}
		if !check.Tip.IsZero() {
			result.NotAccepted = []Problem{problemAt(check.Tip, check.Member,
				"the log of %q is not accepted: the roster has no such member, or has dropped their log", check.Member)}
		}
		return result, nil
	}
	v := &logVerifier{
		LogResult: LogResult{erased: map[string]bool{}}, stubs: map[string][]Problem{},
		rosters: r, member: member, own: check.own, position: repo.Origin(r.Current.Diary, member.ID),
	}
	history, err := r.repo.History(ctx, check.Trusted, check.Tip)
	if err != nil {
		return nil, err
	}
	if len(history) > maxLogCommits {
		v.report(check.Tip, "", fmt.Errorf("the log of %s has more than %d commits", member.ID, maxLogCommits))
		return &v.LogResult, nil
	}
	if !check.Trusted.IsZero() {
		v.resume(history, check.Tip)
	}
	v.expect(check.Witnesses)

	for inspection, err := range r.inspect(ctx, member.ID, history) {
		if err != nil {
			return nil, err
		}
		if inspection.blobErr != nil && slices.Contains(check.erasing, inspection.record.ID) {
			inspection.blobErr, inspection.digest = nil, inspection.record.Blob
		}
		v.verify(inspection)
		if check.FailFast && len(v.Problems) > 0 {
			return &v.LogResult, nil
		}
	}
	v.finish()
	return &v.LogResult, nil
}

// resume starts from the last commit that the new history shares with the trusted one.
func (v *logVerifier) resume(history []repo.Hash, tip repo.Hash) {
	shared := tip
	if len(history) > 0 {
		first, err := v.rosters.repo.Commit(history[0])
		if err != nil {
			return // reported in its turn
		}
		shared = first.Parent()
	}
	if position, err := v.rosters.repo.PositionOf(shared); err == nil && !shared.IsZero() {
		v.previous, v.position = shared, position
		v.Accepted, v.Position = shared, position
	}
}

// expect notes the positions that the log must pass. Those behind the start were checked before.
func (v *logVerifier) expect(witnesses []Witness) {
	witnesses = slices.Clone(witnesses)
	for _, pin := range v.member.Pins() {
		witnesses = append(witnesses, Witness{Position: pin, Source: "the roster's pin"})
	}
	slices.SortFunc(witnesses, func(a, b Witness) int { return a.Seq - b.Seq })
	for _, witness := range witnesses {
		switch {
		case witness.Seq > v.position.Seq:
			v.witnesses = append(v.witnesses, witness)
		case witness.Seq == v.position.Seq && witness.Seq > 0 && witness.Position != v.position:
			v.report(v.previous, "", v.rewritten(witness))
		}
	}
}

func (v *logVerifier) rewritten(witness Witness) error {
	return fmt.Errorf("the log of %s was rewritten: its commit number %d is not the one that %s names",
		v.member.ID, witness.Seq, witness.Source)
}

func (v *logVerifier) report(commit repo.Hash, entry string, errs ...error) {
	for _, err := range errs {
		if err != nil {
			v.Problems = append(v.Problems, v.problem(commit, entry, err.Error()))
		}
	}
}

func (v *logVerifier) problem(commit repo.Hash, entry, what string) Problem {
	problem := problemAt(commit, v.member.ID, "%s", what)
	problem.Entry = entry
	return problem
}

func (v *logVerifier) verify(in inspection) {
	record, previous := in.record, v.previous
	v.previous = in.Hash
	if in.recordErr != nil {
		v.report(in.Hash, in.guessEntry(), in.recordErr, in.signatureErr)
		return
	}
	late := len(v.NotAccepted) > 0 || in.signatureErr == nil && !v.member.Accepts(in.signer, record.Seq)
	erasure := record.Stub || record.Op.Erases() || record.Op.Removes()
	excused := v.own && erasure && len(v.NotAccepted) == 0
	if late && !excused {
		what := "the commit is not accepted: it came after " + v.member.ID + " or their key was removed"
		v.NotAccepted = append(v.NotAccepted, v.problem(in.Hash, record.ID, what))
		return
	}
	if len(in.Commit.Parents) > 1 || in.Commit.Parent() != previous {
		v.report(in.Hash, record.ID, errors.New("the commit is a merge, or the commits before it are hidden"))
	}
	v.report(in.Hash, record.ID, in.signatureErr, v.checkChain(record), in.checkContent(v.rosters.Current.Encrypted))

	// Going on from what the commit claims makes one fault one problem.
	v.position = record.Position
	v.Accepted, v.Position = in.Hash, record.Position
	v.commits++
	for len(v.witnesses) > 0 && v.witnesses[0].Seq <= record.Seq {
		if v.witnesses[0].Position != record.Position {
			v.report(in.Hash, record.ID, v.rewritten(v.witnesses[0]))
		}
		v.witnesses = v.witnesses[1:]
	}
	switch {
	case record.Stub:
		v.stubs[record.ID] = append(v.stubs[record.ID], v.problem(in.Hash, record.ID, "the commit is a stub, but no purge or scrub names its entry"))
	case record.Op.Erases():
		delete(v.stubs, record.ID)
		v.erased[record.ID] = true
	}
}

func (v *logVerifier) checkChain(record repo.Record) error {
	switch next := v.position.Next(record.Op, record.ID, record.Blob); {
	case record.Seq != next.Seq:
		return fmt.Errorf("the commit has sequence number %d where %d belongs: a commit was dropped, inserted or reordered", record.Seq, next.Seq)
	case record.Chain != next.Chain:
		return errors.New("the chain digest is wrong: this commit, or the one before it, was changed")
	}
	return nil
}

func (v *logVerifier) finish() {
	for _, id := range slices.Sorted(maps.Keys(v.stubs)) {
		v.Problems = append(v.Problems, v.stubs[id]...)
	}
	for _, witness := range v.witnesses {
		var lost repo.Record
		if commit, err := v.rosters.repo.Commit(witness.commit); err == nil {
			lost, _ = commit.Record()
		}
		v.report(cmp.Or(witness.commit, v.Accepted), lost.ID, fmt.Errorf("the log of %s was cut short: it ends at commit number %d, but %s names number %d",
			v.member.ID, v.position.Seq, witness.Source, witness.Seq))
	}
}

// VerifyOwn verifies a writer's roster and log, against this clone's mark.
// It is the check before that writer signs the log again. The files of entries
// that are about to be erased may be lost, so that such a diary can be made whole.
func VerifyOwn(ctx context.Context, r *repo.Repo, writer repo.Writer, erasing ...string) ([]Problem, error) {
	refs, err := r.Refs("")
	if err != nil {
		return nil, err
	}
	rosters, problems, err := VerifyRoster(ctx, r, repo.Hash{}, writer.Roster)
	if err != nil || len(problems) > 0 {
		return problems, err
	}
	branch := repo.LogRefs + writer.Member
	mark, err := r.PositionOf(refs[repo.MarkRef(branch)])
	if err != nil {
		return nil, err
	}
	log, err := rosters.VerifyLog(ctx, LogCheck{
		Member: writer.Member, Tip: refs[branch], Witnesses: []Witness{{Position: mark, Source: ownMark}}, FailFast: true, erasing: erasing,
	})
	if err != nil {
		return nil, err
	}
	return append(log.Problems, log.NotAccepted...), nil
}
