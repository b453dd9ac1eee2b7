package capture

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// BaselineVariable hands a worker the request for a baseline. The request
// names a folder, so it stays off the disk and out of the process list.
const BaselineVariable = "GIT_DIARY_BASELINE"

func baselineRequest(key string, when time.Time, dir string) string {
	return key + " " + strconv.FormatInt(when.UnixNano(), 10) + " " + dir
}

func baselineFile(paths config.Paths, key string) string {
	return filepath.Join(paths.State, "baselines", filepath.Base(key))
}

// TakeBaseline notes which files and lines are dirty as a turn begins, so that they are
// not taken for its work. Without one, a turn is credited with less.
func TakeBaseline(ctx context.Context, paths config.Paths, request string) {
	if part := strings.SplitN(request, " ", 3); len(part) == 3 {
		defer dropOldBaselines(filepath.Dir(baselineFile(paths, part[0])))
		if baseline := coderepo.NewFinder(paths.Home).Snapshot(ctx, part[2]); baseline != nil {
			_ = safefile.WriteUnsynced(baselineFile(paths, part[0]), append([]byte(part[1]+" "), baseline...), 0o600)
		}
	}
}

// dropOldBaselines removes those that no turn can need any more, as their hashes could confirm a guess at a line.
func dropOldBaselines(dir string) {
	const longestTurn = 24 * time.Hour
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > longestTurn {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

// readBaseline returns the baseline that was asked for at the given time, or nil.
func readBaseline(paths config.Paths, key string, when time.Time) coderepo.Baseline {
	data, _ := os.ReadFile(baselineFile(paths, key))
	if baseline, ok := bytes.CutPrefix(data, []byte(strconv.FormatInt(when.UnixNano(), 10)+" ")); ok {
		return baseline
	}
	return nil
}
