// Package mirror writes entries as plain Markdown, a file a day, and keeps a
// folder of such files in step with the diaries.
package mirror

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/when"
)

// progress is what the folder showed after the last update. Without it, every day is written anew.
type progress struct {
	Settings string            `json:"settings"` // a digest of all but the entries that shapes the files
	Tips     map[string]string `json:"tips"`     // by log
	Entries  map[string]int    `json:"entries"`  // by date
}

func progressPath(paths config.Paths) string {
	return filepath.Join(paths.State, "mirror.json")
}

// Forget makes the next update look at every day.
func Forget(paths config.Paths) error {
	return os.RemoveAll(progressPath(paths))
}

// Update makes a folder show what `log` lists, and returns how many days that
// is. It rewrites the days that have changed, and removes those that are gone.
func Update(ctx context.Context, paths config.Paths, reader *diary.Reader, x *index.Index, dir string, style Style) (days int, err error) {
	// The tips come first: what is written after them is met again next time.
	logs, err := reader.Logs(ctx)
	if err == nil {
		_, err = x.Refresh(ctx)
	}
	if err != nil {
		return 0, err
	}
	style.ShowMember = x.Shared()
	folder := Folder{Dir: dir, Generator: "git diary mirror", Style: style}
	now, err := survey(ctx, x, logs, folder)
	if err != nil {
		return 0, err
	}
	files, err := folder.files()
	if err != nil {
		return 0, err
	}
	last, _ := safefile.ReadJSON[progress](progressPath(paths))
	changed, all := changedDays(ctx, reader, logs, last)
	all = all || last.Settings != now.Settings
	// A day that fails must not keep erased text in the others.
	var failure error
	for date, paths := range files {
		if now.Entries[date] > 0 {
			paths = paths[1:]
		}
		for _, path := range paths {
			failure = errors.Join(failure, os.Remove(path))
		}
	}
	for date, entries := range now.Entries {
		if all || changed[date] || entries != last.Entries[date] || len(files[date]) != 1 {
			if err := folder.refresh(ctx, x, date); failure == nil {
				failure = err
			}
		}
	}
	if failure != nil {
		return 0, failure
	}
	return len(now.Entries), safefile.WriteJSON(safefile.WriteUnsynced, progressPath(paths), now)
}

func logName(log diary.Log) string { return log.Diary + "/" + log.Member }

func survey(ctx context.Context, x *index.Index, logs []diary.Log, folder Folder) (progress, error) {
	now := progress{Tips: map[string]string{}}
	summary, err := x.Summary(ctx, index.Filter{})
	if err != nil {
		return now, err
	}
	projects, err := x.Projects(ctx, "")
	if err != nil {
		return now, err
	}
	for _, log := range logs {
		now.Tips[logName(log)] = log.Tip
	}
	now.Entries = index.EntryCounts(summary.Days)
	year := time.Now().Year()
	zone := []time.Time{when.Day(year, time.January, 1), when.Day(year, time.July, 1)}
	now.Settings = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, folder, projects, zone, len(x.Problems()))))
	return now, nil
}

// changedDays returns the dates of the entries written since the last update.
// Once something was erased, or where it cannot tell, all days count.
func changedDays(ctx context.Context, reader *diary.Reader, logs []diary.Log, last progress) (dates map[string]bool, all bool) {
	if len(logs) != len(last.Tips) {
		return nil, true
	}
	dates = map[string]bool{}
	for _, log := range logs {
		since, known := last.Tips[logName(log)]
		if !known {
			return nil, true
		}
		if since == log.Tip {
			continue
		}
		err := reader.Updates(ctx, log, since, func(update diary.Update) error {
			if update.Stored == nil {
				return diary.ErrRewritten
			}
			dates[DateOf(update.Stored.Time)] = true
			return nil
		})
		if err != nil {
			return nil, true
		}
	}
	return dates, false
}

func (f Folder) refresh(ctx context.Context, x *index.Index, date string) error {
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return err
	}
	from, to := index.LastDays(day, 1)
	items, err := index.Collect(x.Entries(ctx, index.Filter{From: from, To: to, Oldest: true}))
	if err != nil || len(items) == 0 {
		return err
	}
	return f.Put(items)
}
