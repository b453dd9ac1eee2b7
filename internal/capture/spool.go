package capture

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// job asks for a transcript to be read. It is stored in the clear, so it holds
// no word of the turn, and leaves the spool once its commit is on disk.
type job struct {
	Agent   string    `json:"agent"`
	Session string    `json:"session,omitempty"`
	Path    string    `json:"path,omitempty"`   // the transcript; for git, the repository
	Commit  string    `json:"commit,omitempty"` // for git
	Time    time.Time `json:"time"`
	Ended   bool      `json:"ended,omitempty"`   // the last turn is over, however it looks
	Stopped bool      `json:"stopped,omitempty"` // it ended with an answer, which may be late
	Reply   int       `json:"reply,omitempty"`   // the letters of that answer, if the hook was told it
	Lags    bool      `json:"lags,omitempty"`    // see [agent.Hook.Lags]
	Skip    bool      `json:"skip,omitempty"`
	Words   string    `json:"words,omitempty"` // the owner of those that its session's hooks were told
	Last    bool      `json:"last,omitempty"`  // no turn will come for those that are left
	Error   string    `json:"error,omitempty"` // why it still waits

	name    string
	isEarly bool // see [job.isAhead]; as of before the transcript was read
}

func spoolDir(paths config.Paths) string {
	return filepath.Join(paths.State, "spool")
}

func (j *job) save(paths config.Paths) error {
	if j.name == "" {
		j.name = fmt.Sprintf("%019d-%s.json", j.Time.UnixNano(), entry.NewID())
	}
	// After a power cut, catching up finds a transcript again; nothing finds a commit.
	write := safefile.WriteUnsynced
	if j.Agent == agent.Git {
		write = safefile.Write
	}
	return safefile.WriteJSON(write, filepath.Join(spoolDir(paths), j.name), j)
}

// fail leaves the job in the spool, with the reason.
func (j *job) fail(paths config.Paths, err error) {
	j.Error = err.Error()
	_ = j.save(paths) // unsaved, it waits without its reason
}

func (j *job) remove(paths config.Paths) {
	_ = os.Remove(filepath.Join(spoolDir(paths), j.name)) // one that stays is only done twice
}

// readSpool returns the jobs, oldest first. A damaged one comes without an agent.
func readSpool(paths config.Paths) []*job {
	files, _ := os.ReadDir(spoolDir(paths)) // no folder, no jobs
	var jobs []*job
	for _, file := range files {
		if strings.HasPrefix(file.Name(), ".") {
			continue
		}
		data, err := os.ReadFile(filepath.Join(spoolDir(paths), file.Name()))
		if os.IsNotExist(err) {
			continue
		}
		j := &job{name: file.Name()}
		if json.Unmarshal(data, j) != nil {
			j.Agent = ""
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// Waiting is a job that is not done.
type Waiting struct {
	Agent   string    `json:"agent"`
	Session string    `json:"session,omitempty"`
	Since   time.Time `json:"since"`
	Why     string    `json:"why,omitempty"` // empty if no worker has failed on it
}

// Pending lists what waits in the spool.
func Pending(paths config.Paths) []Waiting {
	var waiting []Waiting
	for _, j := range readSpool(paths) {
		waiting = append(waiting, Waiting{Agent: j.Agent, Session: j.Session, Since: j.Time, Why: j.Error})
	}
	return waiting
}
