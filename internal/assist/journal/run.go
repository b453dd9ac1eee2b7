package journal

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// usualWindow is how far a run looks back unless it is told otherwise.
const usualWindow = 3 * 24 * time.Hour

// run is a note of the last run. It only widens the search: whether a session
// has been written is for the entries alone to say.
type run struct {
	Time    time.Time      `json:"time"`
	Pending map[string]int `json:"pending,omitempty"` // how often each has failed, by the id of its entry
}

func (j *Journal) runFile() string {
	return filepath.Join(j.Config.State, "journal.json")
}

// lastRun may guess, where there is no note, that it ended with the newest entry.
func (j *Journal) lastRun(ctx context.Context, guess bool) (run, error) {
	var last run
	if data, err := os.ReadFile(j.runFile()); err == nil && json.Unmarshal(data, &last) == nil {
		return last, nil
	}
	if guess {
		for row, err := range j.Index.Rows(ctx, ownJournals) {
			return run{Time: row.End}, err
		}
	}
	return run{}, nil
}

// reaches reports whether the next run, whose window begins at from, looks at a session.
func (r run) reaches(s *Session, from time.Time) bool {
	_, pending := r.Pending[s.ID]
	return pending || !s.End.Before(from) || !r.Time.IsZero() && !s.End.Before(r.Time.Truncate(time.Second))
}

func (j *Journal) note(r run) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return safefile.Write(j.runFile(), data, 0o600)
}
