package agent

import (
	"time"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// Listener is a reader whose hooks are told what no transcript holds: see [Hook.Facts].
type Listener interface {
	// Hearing returns a reader that asks what a session's hooks were told, oldest first.
	Hearing(told func(session string) ([]Told, error)) Reader
}

// Told is what was kept of one payload.
type Told struct {
	Time  time.Time
	Size  int64 // of the transcript then; below 0 if it was not found
	Facts jsonl.Value
	Words jsonl.Value // missing once a turn has claimed them
	Name  string      // of its words, for [Turn.Claims]; "" if it never had any
}

// Claim notes that a turn has used what was told.
func (t *Turn) Claim(told Told) {
	if told.Words.Exists() {
		t.Claims = append(t.Claims, told.Name)
	} else if told.Name != "" {
		t.Faded = true
	}
}
