package capture

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/forge"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// squashReach is how long before a squash its commits are looked for by their subjects, which may be as plain as "Fix lint".
const squashReach = 60 * 24 * time.Hour

// matchSquashes leaves out a squash whose commits are or will be recorded, and the commits of a squash that is.
func (s *sieve) matchSquashes(runs []coderepo.Run) {
	for _, run := range runs {
		s.matchRun(run)
	}
	named := regexp.MustCompile(`(?m)^(?:commit|\(cherry picked from commit) ([0-9a-f]{40,})`)
	for _, c := range s.undecided() {
		f := s.fateOfListed(c, listedIn(c.Body))
		if merge, ok := forge.ParseMerge(c.Subject + "\n\n" + c.Body); ok {
			f = max(f, s.fateOfListed(c, []string{merge.Title}), s.fateOfPull(merge.Pull))
		}
		for _, part := range named.FindAllStringSubmatch(c.Body, -1) {
			if known := s.byID[agent.CommitID(part[1])]; known != unknown {
				f = max(f, known.ofCopy())
			}
		}
		s.fates[c] = f
	}
}

func (s *sieve) matchRun(run coderepo.Run) {
	parts := unknown
	for _, c := range run.Commits {
		if s.fates[c] != unknown || slices.Contains(s.wanted, c) {
			parts = max(parts, s.fates[c].ofCopy())
		}
	}
	squashes := lists.Keep(s.byPatch[run.PatchID], func(t *trace) bool { return !slices.Contains(run.Commits, t.here) })
	for _, squash := range squashes {
		if slices.Contains(s.own, squash) {
			for _, c := range run.Commits {
				s.fates[c] = max(s.fates[c], squash.fate.ofCopy())
			}
		} else {
			s.fates[squash.here] = max(s.fates[squash.here], parts)
		}
	}
}

// listedIn returns the subjects that a forge lists in a squash's message.
func listedIn(body string) (subjects []string) {
	for line := range strings.Lines(body) {
		if subject, isItem := strings.CutPrefix(strings.TrimSpace(line), "* "); isItem {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

// fateOfListed needs half of the subjects to be known, or one that must stay out.
func (s *sieve) fateOfListed(squash *coderepo.PastCommit, subjects []string) (f fate) {
	isNear := func(at time.Time) bool {
		return !at.After(squash.AuthorTime) && squash.AuthorTime.Sub(at) < squashReach
	}
	known := 0
	for _, subject := range subjects {
		parts := lists.Keep(s.bySubject[subject], func(t *trace) bool { return t.here != squash && isNear(t.from) && !standsBeside(t, squash) })
		known += min(len(parts), 1)
		for _, t := range parts {
			f = max(f, t.fate.ofCopy())
		}
		for _, e := range s.unexplained {
			if isNear(e.Began) && e.Session == "" && e.HasTitle(subject) {
				f = max(f, e.fate)
			}
		}
	}
	if f < skipped && 2*known < len(subjects) {
		return unknown
	}
	return f
}

func (s *sieve) fateOfPull(number int) (f fate) {
	for _, on := range s.pulls[number] {
		if s.committed[on] != unknown && slices.Contains(s.origins, on.origin) {
			f = max(f, s.committed[on].ofCopy())
		}
	}
	return f
}
