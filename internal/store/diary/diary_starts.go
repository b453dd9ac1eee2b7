package diary

import (
	"bytes"
	"os"
	"strconv"
	"time"

	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/repo"
)

// An entry is found by its day. Where only its id is known, the whole log would have to be listed, so a long one's list is kept.

const (
	startsFile = "diary-starts"
	// manyStarts take longer to list than the list takes to write.
	manyStarts = 1000
)

// starts has a line for each entry of a log, with its id and its second.
type starts struct {
	tip   repo.Hash
	lines []byte
}

// search also finds an entry whose start is unknown, or on another day than its file, as after a merge of two machines' copies.
func (o *ownLog) search(start time.Time, id string) (repo.File, bool, error) {
	file, found, err := o.log.Find(start, id)
	if found || err != nil {
		return file, found, err
	}
	start, err = o.startOf(id)
	if err != nil {
		return file, false, err
	}
	return o.log.Find(start, id)
}

// startOf returns when an entry or its tombstone began, or the zero time. It may also know one that was withdrawn.
func (o *ownLog) startOf(id string) (time.Time, error) {
	if o.starts.tip != o.tip {
		if err := o.listStarts(); err != nil {
			return time.Time{}, err
		}
	}
	_, rest, found := bytes.Cut(o.starts.lines, []byte(id+" "))
	digits, _, _ := bytes.Cut(rest, []byte("\n"))
	second, err := strconv.ParseInt(string(digits), 10, 64)
	if !found || err != nil {
		return time.Time{}, nil
	}
	return time.Unix(second, 0).UTC(), nil
}

// listStarts puts what is new before what was kept.
func (o *ownLog) listStarts() error {
	text, _ := os.ReadFile(o.file(startsFile)) // without it, all is listed
	since, kept, _ := bytes.Cut(text, []byte("\n"))
	files, err := o.changedFiles(repo.ParseHash(string(since)), o.tip)
	isStale := err != nil && len(since) > 0
	if isStale {
		kept = nil
		files, err = o.changedFiles(repo.Hash{}, o.tip)
	}
	if err != nil {
		return err
	}
	text = []byte(o.tip.String() + "\n")
	for _, file := range files {
		text = append(strconv.AppendInt(append(append(text, file.ID...), ' '), file.Time.Unix(), 10), '\n')
	}
	o.starts = starts{tip: o.tip, lines: append(text, kept...)}
	if len(files) >= manyStarts || isStale {
		_ = safefile.Write(o.file(startsFile), o.starts.lines, 0o600) // it only saves time
	}
	return nil
}
