package resume

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Files are the transcripts that were rebuilt on this machine. One is a copy of the
// diary's, which an erasure must reach, until its agent writes to it. From then on it is the agent's.
type Files struct{ Paths config.Paths }

// receipt is what is remembered of one.
type receipt struct {
	Path    string   `json:"path"`
	Digest  string   `json:"digest"`
	Entries []string `json:"entries"`
	Holder  string   `json:"holder,omitempty"` // names the copy that the agent has made of the file
}

func (f Files) dir() string { return filepath.Join(f.Paths.State, "rebuilt") }

// Place is where a file goes that has no place among the agent's own.
func (f Files) Place(name string) string { return filepath.Join(f.Paths.State, "handovers", name) }

func digestOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Write creates the files of a session that was rebuilt from a history. The receipt is first, so that no copy is unknown.
// holder is "", or names the copy that the agent is about to make.
func (f Files) Write(files []agent.NewFile, from *History, holder string) error {
	transcript := files[len(files)-1]
	r := receipt{Path: transcript.Path, Holder: holder, Digest: digestOf(transcript.Data), Entries: lists.Map(from.Turns, func(t Turn) string { return t.ID })}
	if err := safefile.WriteJSON(safefile.Write, filepath.Join(f.dir(), agent.NewUUID()+".json"), r); err != nil {
		return err
	}
	for _, file := range files {
		if err := safefile.Create(file.Path, file.Data); err != nil {
			return err
		}
	}
	return nil
}

// InUse reports whether there may be any.
func (f Files) InUse() bool {
	receipts, _ := os.ReadDir(f.dir()) // no folder, no receipts
	return len(receipts) > 0
}

// Drop removes those that hold any of some entries. It returns the ones that it must leave to their agents.
func (f Files) Drop(ids []string) (left []string, err error) {
	receipts, _ := os.ReadDir(f.dir()) // no folder, no receipts
	for _, item := range receipts {
		path := filepath.Join(f.dir(), item.Name())
		r, _ := safefile.ReadJSON[receipt](path)
		if (r.Holder != "" || safefile.Exists(r.Path)) && !slices.ContainsFunc(r.Entries, func(id string) bool { return slices.Contains(ids, id) }) {
			continue
		}
		data, failure := os.ReadFile(r.Path)
		switch {
		case failure == nil && digestOf(data) != r.Digest:
			left = append(left, f.Paths.Shorten(r.Path))
			continue
		case failure == nil:
			failure = os.Remove(r.Path)
		}
		if r.Holder != "" {
			left = append(left, r.Holder)
		}
		if failure == nil || errors.Is(failure, fs.ErrNotExist) {
			failure = os.Remove(path)
		}
		err = errors.Join(err, failure)
	}
	return left, err
}
