package journal

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// settled holds the sessions that another tool had dealt with by some time. It
// may have left no entry for one, or one entry for several.
type settled map[string]time.Time

func settledFile(paths config.Paths) string {
	return filepath.Join(paths.State, "journal-settled.json")
}

func settledKey(session string) string { return entry.DeriveID("settled", session) }

func readSettled(paths config.Paths) settled {
	s := settled{}
	if data, err := os.ReadFile(settledFile(paths)); err != nil || json.Unmarshal(data, &s) != nil || s == nil {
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
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return safefile.Write(settledFile(paths), data, 0o600)
}
