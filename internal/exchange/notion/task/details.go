package task

import (
	"encoding/json"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// The statuses of a task. Only Deployed means done.
const (
	Discussion     = "Discussion"
	Design         = "Design"
	Implementation = "Implementation"
	Testing        = "Testing"
	Deployed       = "Deployed"
)

// The states of a row's review. Only a person defers one.
const (
	NeedsReview = "Needs Review"
	Reviewed    = "Reviewed"
	Deferred    = "Deferred"
)

// Statuses lists the statuses in the order that work passes through them.
func Statuses() []string {
	return []string{Discussion, Design, Implementation, Testing, Deployed}
}

// Priorities lists the priorities, the most urgent first.
func Priorities() []string {
	return []string{"P0", "P1", "P2", "P3"}
}

// Purpose returns the purpose that a word stands for, or else "General".
func Purpose(word string) string {
	word = strings.ToLower(word)
	switch word {
	case "bug":
		return "Bugfix"
	case "doc", "documentation":
		return "Docs"
	case "infrastructure":
		return "Infra"
	case "testing":
		return "Test"
	case "feature", "bugfix", "refactor", "docs", "test", "infra", "planning", "research",
		"review", "release", "support", "maintenance":
		return strings.ToUpper(word[:1]) + word[1:]
	}
	return "General"
}

// Details are the fields that a work entry has beyond those of every entry.
// Its intro is the entry's text, and its outcomes are the summary.
type Details struct {
	Status      string `json:"status,omitempty"`
	Purpose     string `json:"purpose,omitempty"`
	Priority    string `json:"priority,omitempty"`
	Group       string `json:"task_group,omitempty"`
	PeriodStart string `json:"period_start,omitempty"`
	PeriodEnd   string `json:"period_end,omitempty"`
	NextAction  string `json:"next_action,omitempty"`
	Blocked     bool   `json:"blocked,omitempty"`
	BlockReason string `json:"block_reason,omitempty"`
	Carryover   bool   `json:"carryover,omitempty"`

	Verification []string `json:"verification,omitempty"`
	Remaining    []string `json:"remaining,omitempty"`
	Decisions    []string `json:"decisions,omitempty"`
	Risks        []string `json:"risks,omitempty"`
	NextActions  []string `json:"next_actions,omitempty"`
	Support      []string `json:"support_needed,omitempty"`

	Context      string     `json:"context,omitempty"`
	Scope        string     `json:"scope,omitempty"`
	Approach     string     `json:"approach,omitempty"`
	State        string     `json:"state,omitempty"`
	Highlights   []string   `json:"highlights,omitempty"`
	Changes      []string   `json:"changes,omitempty"`
	Notes        []string   `json:"implementation_notes,omitempty"`
	Outputs      []string   `json:"outputs,omitempty"`
	CommitHashes []string   `json:"commit_hashes,omitempty"` // as given, whether or not git knows them
	Artifacts    []Artifact `json:"artifacts,omitempty"`

	Index        int      `json:"task_index"`
	Schema       string   `json:"schema_version,omitempty"`
	Parent       string   `json:"parent,omitempty"` // the id of an entry
	DependsOn    []string `json:"depends_on,omitempty"`
	LinesAdded   int      `json:"lines_added,omitempty"`
	LinesRemoved int      `json:"lines_removed,omitempty"`
	Revision     string   `json:"revision,omitempty"` // a digest of what the task said
}

// Artifact is a file that backs a task up.
type Artifact struct {
	Kind    string `json:"kind,omitempty"`
	Path    string `json:"path"`
	Summary string `json:"summary,omitempty"`
	SHA256  string `json:"sha256,omitempty"`
}

// DetailsOf reads the details of a work entry. A field of the wrong type,
// which an import or a privacy rule can leave, reads as absent.
func DetailsOf(e entry.Entry) Details {
	var details Details
	if data, err := json.Marshal(e.Fields); err == nil {
		_ = json.Unmarshal(data, &details)
	}
	return details
}

func (d Details) fields() map[string]any {
	var fields map[string]any
	data, _ := json.Marshal(d) // strings, numbers and lists of them cannot fail
	_ = json.Unmarshal(data, &fields)
	return fields
}
