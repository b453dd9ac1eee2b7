package capture

import (
	"os"
	"path/filepath"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// bookmark is how far a transcript has been recorded. Losing one costs only time.
type bookmark struct {
	Cursor   agent.Cursor `json:"cursor,omitempty"`
	Stamp    stamp        `json:"stamp"`
	Last     closure      `json:"last"`
	BadLines int          `json:"bad_lines,omitempty"`
	Steps    bool         `json:"steps,omitempty"` // all of it was read with steps switched on
}

// stamp changes whenever a session's files do.
type stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

func (s *stamp) add(file agent.File) {
	s.Size, s.Modified = s.Size+file.Size, max(s.Modified, file.ModTime.UnixNano())
}

func (s stamp) time() time.Time { return time.Unix(0, s.Modified) }

func bookmarksDir(paths config.Paths) string {
	return filepath.Join(paths.State, "cursors")
}

func readBookmark(paths config.Paths, key string) bookmark {
	b, _ := safefile.ReadJSON[bookmark](filepath.Join(bookmarksDir(paths), key))
	return b
}

func (b bookmark) save(paths config.Paths, key string) {
	_ = safefile.WriteJSON(safefile.WriteUnsynced, filepath.Join(bookmarksDir(paths), key), b)
}

// closure is how a transcript's last turn ends, without its words.
type closure struct {
	Done    bool  `json:"done,omitempty"`
	Letters []int `json:"letters,omitempty"` // of the last reply, of the last two, …
}

func closureOf(turn *agent.Turn) closure {
	const blocks = 8
	c := closure{Done: turn.Done}
	for i, sum := len(turn.Replies)-1, 0; i >= 0 && len(c.Letters) < blocks; i-- {
		sum += letters(turn.Replies[i])
		c.Letters = append(c.Letters, sum)
	}
	return c
}

// BadLines counts the lines of all transcripts that could not be read.
func BadLines(paths config.Paths) (count int) {
	files, _ := os.ReadDir(bookmarksDir(paths))
	for _, file := range files {
		count += readBookmark(paths, file.Name()).BadLines
	}
	return count
}

func startFile(paths config.Paths) string {
	return filepath.Join(paths.Data, "started")
}

// Start is for a new diary: it forgets how far transcripts were read, and makes
// catching up begin now. Older sessions are recorded only by a backfill.
func Start(paths config.Paths) error {
	if err := os.RemoveAll(bookmarksDir(paths)); err != nil {
		return err
	}
	return safefile.Write(startFile(paths), nil, 0o600)
}

// catchUpSince is the time after which a changed transcript is read without a hook.
func catchUpSince(paths config.Paths) time.Time {
	since := time.Now().AddDate(0, 0, -7)
	if info, err := os.Stat(startFile(paths)); err == nil && info.ModTime().After(since) {
		return info.ModTime()
	}
	return since
}
