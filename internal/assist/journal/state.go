package journal

import (
	"context"
	"path/filepath"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// What the journal keeps in the state folder.
const (
	runFile     = "journal.json"
	settledFile = "journal-settled.json"
)

func save(paths config.Paths, name string, value any) error {
	return safefile.WriteJSON(safefile.Write, filepath.Join(paths.State, name), value)
}

// usualWindow is how far a run looks back unless it is told otherwise.
const usualWindow = 3 * 24 * time.Hour

// run is a note of the last run. It only widens the search: whether a session
// has been written is for the entries alone to say.
type run struct {
	Time    time.Time      `json:"time"`
	Pending map[string]int `json:"pending,omitempty"` // how often each has failed, by the id of its entry
}

// lastRun may guess, where there is no note, that it ended with the newest entry.
func (j *Journal) lastRun(ctx context.Context, guess bool) (run, error) {
	if last, ok := safefile.ReadJSON[run](filepath.Join(j.Config.State, runFile)); ok {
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

// settled holds the sessions that another tool had dealt with by some time. It
// may have left no entry for one, or one entry for several.
type settled map[string]time.Time

func settledKey(session string) string { return entry.DeriveID("settled", session) }

func readSettled(paths config.Paths) settled {
	s, _ := safefile.ReadJSON[settled](filepath.Join(paths.State, settledFile))
	if s == nil {
		return settled{}
	}
	return s
}

func (s settled) covers(session *Session) bool {
	return !session.End.After(s[settledKey(session.Session)])
}

// Settle keeps sessions out of the journal, unless they go on after now.
func Settle(paths config.Paths, sessions []string, now time.Time) error {
	s := readSettled(paths)
	for _, session := range sessions {
		if key := settledKey(session); s[key].IsZero() {
			s[key] = now
		}
	}
	return save(paths, settledFile, s)
}
