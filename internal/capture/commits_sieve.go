package capture

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// sieve finds the commits of one repository that are accounted for, under their own hash or another.
type sieve struct {
	*knowledge
	past    *coderepo.Past
	origins []string               // of its project
	wanted  []*coderepo.PastCommit // those of the period that a branch or tag leads to
	fates   map[*coderepo.PastCommit]fate
	patches map[string]string // by hash

	own                []*trace
	byPatch, bySubject map[string][]*trace
	unexplained        []erasure // by any commit that is here
}

func (k *knowledge) sift(ctx context.Context, x *index.Index, past *coderepo.Past, since time.Time) (*sieve, error) {
	s := &sieve{
		knowledge: k, past: past, origins: []string{past.Project.Origin}, fates: map[*coderepo.PastCommit]fate{},
		byPatch: map[string][]*trace{}, bySubject: map[string][]*trace{},
	}
	projects, err := x.Projects(ctx, past.Project.Origin)
	for _, project := range projects {
		s.origins = append(s.origins, project.Origins...)
	}
	s.wanted = lists.Keep(past.Commits, func(c *coderepo.PastCommit) bool { return !c.Gone && !c.AuthorTime.Before(since) })
	s.matchHashes()
	if len(s.undecided()) == 0 {
		return s, err
	}
	s.readPatches(ctx)
	s.matchCopies()
	s.matchTimes()
	s.matchSquashes(past.Runs(ctx))
	for _, c := range s.undecided() { // the next repository may be another clone
		k.noteEntry(&entry.Entry{Time: c.AuthorTime, Origin: past.Project.Origin, Commits: []entry.Commit{s.traceOf(c).Commit}}, copied)
	}
	return s, cmp.Or(err, ctx.Err())
}

func (s *sieve) undecided() []*coderepo.PastCommit {
	return lists.Keep(s.wanted, func(c *coderepo.PastCommit) bool { return s.fates[c] == unknown })
}

func (s *sieve) traceOf(c *coderepo.PastCommit) *trace {
	commit := entry.Commit{Hash: c.Hash, Subject: c.Subject, PatchID: s.patches[c.Hash]}
	return &trace{Commit: commit, fate: s.fates[c], from: c.AuthorTime, to: c.AuthorTime, here: c}
}

func (s *sieve) matchHashes() {
	const shortest = 4 // a transcript may give only the start of a hash
	_, byStart := lists.Group(s.past.Commits, func(c *coderepo.PastCommit) string { return c.Hash[:shortest] })
	stored := map[*coderepo.PastCommit]string{}
	for _, t := range s.traces {
		near := byStart[t.Hash[:min(len(t.Hash), shortest)]]
		i := slices.IndexFunc(near, func(c *coderepo.PastCommit) bool { return strings.HasPrefix(c.Hash, t.Hash) })
		isOurs := slices.Contains(s.origins, t.Origin)
		switch {
		case i >= 0 && (isOurs || t.Hash == near[i].Hash):
			s.fates[near[i]], stored[near[i]] = max(s.fates[near[i]], t.fate), t.PatchID
		case isOurs:
			s.own = append(s.own, &t)
		}
	}
	explained := map[string]bool{}
	for _, c := range s.past.Commits {
		id := agent.CommitID(c.Hash)
		s.fates[c], explained[id] = max(s.fates[c], s.byID[id]), true
	}
	s.unexplained = lists.Keep(s.erasures, func(e erasure) bool { return !explained[e.ID] })
	for _, c := range s.past.Commits {
		if s.fates[c] == unknown {
			s.fates[c] = s.erasedTurnAt(c.AuthorTime)
		}
		if s.fates[c] != unknown {
			t := s.traceOf(c)
			t.PatchID = stored[c]
			s.own = append(s.own, t)
		}
	}
}

// erasedTurnAt cannot know which commits such a turn made, and so takes all of its time for them.
func (s *sieve) erasedTurnAt(at time.Time) (f fate) {
	for _, e := range s.unexplained {
		if e.Session != "" && e.Covers(at) {
			f = max(f, e.fate)
		}
	}
	return f
}

func (s *sieve) readPatches(ctx context.Context) {
	lacking := lists.Keep(s.own, func(t *trace) bool { return t.here != nil && t.PatchID == "" })
	s.patches = s.past.PatchIDs(ctx, append(s.undecided(), lists.Map(lacking, func(t *trace) *coderepo.PastCommit { return t.here })...))
	for _, t := range lacking {
		t.PatchID = s.patches[t.Hash]
	}
	for _, t := range s.own {
		s.learn(t)
	}
}

func (s *sieve) learn(t *trace) {
	if t.PatchID != "" {
		s.byPatch[t.PatchID] = append(s.byPatch[t.PatchID], t)
	}
	s.bySubject[t.Subject] = append(s.bySubject[t.Subject], t)
}

// matchCopies goes by the change, or by the subject and the author's date, which a rebase keeps even through a conflict.
func (s *sieve) matchCopies() {
	for _, c := range s.undecided() {
		samePatch := s.byPatch[s.patches[c.Hash]]
		sameWords := lists.Keep(s.bySubject[c.Subject], func(t *trace) bool { return t.covers(c.AuthorTime) })
		for _, t := range slices.Concat(samePatch, sameWords) {
			isBoth := slices.Contains(samePatch, t) && slices.Contains(sameWords, t)
			if isBoth || !standsBeside(t, c) {
				s.fates[c], t.hasCopy = max(s.fates[c], t.fate.ofCopy()), true
			}
		}
		for i, e := range s.unexplained {
			if e.Covers(c.AuthorTime) && e.HasTitle(c.Subject) {
				s.fates[c], s.unexplained[i].hasCopy = max(s.fates[c], e.fate), true
			}
		}
		s.learn(s.traceOf(c))
	}
}

// standsBeside reports whether one branch has both commits. The later then did the same again, as after a revert.
func standsBeside(t *trace, c *coderepo.PastCommit) bool {
	return t.isLive() && (t.here.OnTrunk && c.OnTrunk || !t.here.OnTrunk && !c.OnTrunk && t.here.Branch == c.Branch)
}

// matchTimes finds what became of a commit whose words and change were both amended: only the author's date stays.
func (s *sieve) matchTimes() {
	rest := s.undecided()
	for _, e := range s.unexplained {
		for _, c := range rest {
			if !e.hasCopy && e.Covers(c.AuthorTime) {
				s.fates[c] = max(s.fates[c], e.fate)
			}
		}
	}
	settled := map[int64]bool{}
	for _, t := range s.own {
		settled[t.from.Unix()] = settled[t.from.Unix()] || t.isLive()
	}
	for _, t := range s.own {
		mustStayOut := t.fate >= skipped
		if t.isLive() || t.hasCopy || settled[t.from.Unix()] && !mustStayOut {
			continue
		}
		for _, c := range rest {
			if s.fates[c] != unknown || !t.covers(c.AuthorTime) {
				continue
			}
			s.fates[c] = t.fate.ofCopy()
			if !mustStayOut {
				break
			}
		}
	}
}
