package diary

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/sync"
)

// Verifier audits the diaries.
type Verifier struct{ shelf *Shelf }

// UnsignedNote is what every audit says of an unsigned diary.
const UnsignedNote = "it is not signed, so whoever can write to it can rewrite it; only a checkpoint kept elsewhere would show that"

// Verify audits the diary of that name, or for "" all of them, and holds them
// against earlier checkpoints. It needs no secret key. An error means that it
// could not look, not that something is wrong.
func (v *Verifier) Verify(ctx context.Context, name string, since ...audit.Checkpoint) (*Verdict, error) {
	diaries, err := v.shelf.Named(ctx, name)
	if err != nil {
		return nil, err
	}
	verdict := &Verdict{Problems: []Finding{}}
	var checkpoints []string
	unmatched := slices.Clone(since)
	for _, d := range diaries {
		report, err := d.verify(ctx, since)
		if err != nil {
			return nil, fmt.Errorf("diary %s: %w", d.Name, err)
		}
		if name == "" {
			// A diary may be newer than the checkpoints, so each of them is looked for among all.
			report.Problems = slices.DeleteFunc(report.Problems, func(p audit.Problem) bool {
				return slices.ContainsFunc(since, func(c audit.Checkpoint) bool { return p == c.Unmatched() })
			})
		}
		notes, err := d.review(ctx, report)
		if err != nil {
			return nil, fmt.Errorf("diary %s: %w", d.Name, err)
		}
		verdict.add(d.Name, report, notes)
		checkpoints = append(checkpoints, report.Checkpoint.String())
		unmatched = slices.DeleteFunc(unmatched, func(c audit.Checkpoint) bool { return c.Diary == report.Checkpoint.Diary })
	}
	if name == "" {
		for _, checkpoint := range unmatched {
			verdict.Problems = append(verdict.Problems, Finding{Problem: checkpoint.Unmatched()})
		}
	}
	verdict.conclude(checkpoints...)
	return verdict, nil
}

// VerifyRemote audits the diary at a URL or path, in a temporary copy. It needs no diary or key here.
func VerifyRemote(ctx context.Context, url string, unattended bool, since ...audit.Checkpoint) (*Verdict, error) {
	dir, err := os.MkdirTemp("", "git-diary-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	r, err := repo.Init(filepath.Join(dir, "copy.git"))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if err := sync.Copy(ctx, r, url, unattended); err != nil {
		return nil, err
	}
	report, err := audit.Verify(ctx, r, since...)
	if err != nil {
		return nil, err
	}
	notes, err := notesOn(ctx, r, report)
	verdict := &Verdict{Problems: []Finding{}}
	verdict.add(sync.Display(url), report, notes)
	verdict.conclude(report.Checkpoint.String())
	return verdict, err
}

// verify takes no lock. It looks again if it finds fault with a diary that a
// purge or a sync was changing meanwhile.
func (d *Diary) verify(ctx context.Context, since []audit.Checkpoint) (*audit.Report, error) {
	for again := 2; ; again-- {
		before, _ := d.repo.Refs("") // the audit reports a ref that cannot be read
		report, err := audit.Verify(ctx, d.repo, since...)
		sound := err == nil && len(report.Problems) == 0
		if sound || again == 0 || ctx.Err() != nil {
			return report, err
		}
		if after, _ := d.repo.Refs(""); maps.Equal(before, after) {
			return report, err
		}
	}
}

// notesOn returns what is worth knowing of a verified diary but is no failure.
func notesOn(ctx context.Context, r *repo.Repo, report *audit.Report) (notes []audit.Problem, err error) {
	if report.Roster == nil {
		return nil, nil
	}
	if !report.Roster.Signed {
		notes = append(notes, audit.Problem{What: UnsignedNote})
	}
	edited, err := sync.CheckView(ctx, r, report.Roster)
	if edited != "" {
		notes = append(notes, audit.Problem{What: edited})
	}
	return notes, err
}

// review is [notesOn], and may also set the report's checkpoint back to what cannot change any more.
func (d *Diary) review(ctx context.Context, report *audit.Report) ([]audit.Problem, error) {
	notes, err := notesOn(ctx, d.repo, report)
	if err != nil || report.Roster == nil || len(report.Problems) > 0 {
		return notes, err
	}
	// A sync may yet put the user's unpublished commits behind another machine's.
	info, badInfo := d.Info()
	standing, err := d.Standing(ctx)
	if standing != nil && !standing.Synced.IsZero() && standing.Unsent > 0 {
		report.Checkpoint.Logs[info.Member] = standing.Published
		if standing.Published.Seq == 0 {
			delete(report.Checkpoint.Logs, info.Member)
		}
		notes = append(notes, audit.Problem{What: "the checkpoint covers your log only as far as it is synced"})
	}
	return notes, errors.Join(badInfo, err)
}

// checkpointSeparator joins the checkpoints of several diaries into one word.
const checkpointSeparator = "+"

// Finding is something that an audit has to say about a diary.
type Finding struct {
	audit.Problem
	Diary string `json:"diary,omitempty"`
}

// Verdict is the result of verifying diaries.
type Verdict struct {
	OK         bool      `json:"ok"`
	Commits    int       `json:"commits"`
	Checkpoint string    `json:"checkpoint"` // "" unless OK: it would vouch for a forgery
	Problems   []Finding `json:"problems"`
	Notes      []Finding `json:"notes,omitempty"` // worth knowing, but no failure
	Diaries    []Audited `json:"diaries"`
}

// Audited is one diary's part of a [Verdict].
type Audited struct {
	Name      string `json:"name"`
	OK        bool   `json:"ok"`
	Signed    bool   `json:"signed"`
	Encrypted bool   `json:"encrypted"`
	Commits   int    `json:"commits"`
	Erased    int    `json:"erased"` // entries whose history was purged or scrubbed
}

func (v *Verdict) add(name string, report *audit.Report, notes []audit.Problem) {
	audited := Audited{Name: name, OK: len(report.Problems) == 0, Commits: report.Commits, Erased: report.Erased}
	if report.Roster != nil {
		audited.Signed, audited.Encrypted = report.Roster.Signed, report.Roster.Encrypted
	}
	v.Diaries, v.Commits = append(v.Diaries, audited), v.Commits+report.Commits
	for _, problem := range report.Problems {
		v.Problems = append(v.Problems, Finding{Problem: problem, Diary: name})
	}
	for _, note := range notes {
		v.Notes = append(v.Notes, Finding{Problem: note, Diary: name})
	}
}

func (v *Verdict) conclude(checkpoints ...string) {
	v.OK = len(v.Problems) == 0
	if v.OK {
		v.Checkpoint = strings.Join(checkpoints, checkpointSeparator)
	}
}

// ParseCheckpoints reads a [Verdict.Checkpoint]. White space from wrapped lines is ignored.
func ParseCheckpoints(text string) ([]audit.Checkpoint, error) {
	var checkpoints []audit.Checkpoint
	for part := range strings.SplitSeq(strings.Join(strings.Fields(text), ""), checkpointSeparator) {
		checkpoint, err := audit.ParseCheckpoint(part)
		if err != nil {
			return nil, err
		}
		checkpoints = append(checkpoints, checkpoint)
	}
	return checkpoints, nil
}
