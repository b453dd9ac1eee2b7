package capture

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// switchedOff reports whether the user has started the agent under the skip switch. A daemon's
// work outlasts its client, so a client's switch that is not the daemon's is noted while it can be seen.
func (e *Event) switchedOff(paths config.Paths) bool {
	skip := diary.SwitchedOffIn(e.Getenv)
	if e.Client == "" {
		return skip
	}
	file := filepath.Join(paths.State, "switches", entry.DeriveID(e.Agent, e.Client))
	if noted, err := os.ReadFile(file); err == nil {
		return string(noted) != strconv.FormatBool(false)
	}
	if skip != diary.SwitchedOff() {
		_ = safefile.Write(file, []byte(strconv.FormatBool(skip)), 0o600) // the next hook tries again
	}
	return skip
}
