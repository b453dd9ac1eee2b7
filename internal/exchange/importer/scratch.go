package importer

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// scratch is a private folder for transcripts that are no files, since the agents' readers take paths.
type scratch struct {
	dir   string
	files []*os.File
}

func newScratch() (*scratch, error) {
	dir, err := os.MkdirTemp("", "git-diary-")
	return &scratch{dir: dir}, err
}

// put returns the path of a new file. Where the system can, that is only a link to an
// open file without a name, so that not even a crash leaves its text behind.
func (s *scratch) put(name string, text []byte) (string, error) {
	path := filepath.Join(s.dir, name)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	s.files = append(s.files, file)
	if open := fmt.Sprintf("/proc/self/fd/%d", file.Fd()); safefile.Exists(open) && os.Remove(path) == nil {
		if err := os.Symlink(open, path); err != nil {
			return "", err
		}
	}
	_, err = file.Write(text)
	return path, err
}

func (s *scratch) remove() {
	for _, file := range s.files {
		file.Close()
	}
	os.RemoveAll(s.dir)
}

// transcriptName tells a reader the session, and whether the text is one document or a record a line.
func transcriptName(session string, text []byte) string {
	if !transcript.IsName(session) || len(session) > 200 {
		session = "session"
	}
	first, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	if string(bytes.TrimSpace(first)) == "{" || gjson.GetBytes(first, "messages").IsArray() {
		return session + ".json"
	}
	return session + ".jsonl"
}
