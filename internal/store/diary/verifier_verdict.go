package diary

import (
	"strings"

	"github.com/git-diary/git-diary/audit"
)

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
