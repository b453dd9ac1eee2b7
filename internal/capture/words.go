package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Some hooks are told words that are in no transcript. Those of each payload wait
// in a file, unmasked, and go as soon as their turn is recorded or ruled out.

// staleAfter is how long a session may be silent before its turn is taken to be over.
const staleAfter = time.Hour

func wordsDir(paths config.Paths) string { return filepath.Join(paths.State, "words") }

func wordsFile(paths config.Paths, name string) string {
	return filepath.Join(wordsDir(paths), filepath.Base(name))
}

// wordsName begins with their owner: [agent.External], or a transcript's key.
func wordsName(owner string, at time.Time) string {
	return fmt.Sprintf("%s-%019d-%s", owner, at.UnixNano(), entry.NewID())
}

func toldAt(name string) time.Time {
	_, rest, _ := strings.Cut(name, "-")
	digits, _, _ := strings.Cut(rest, "-")
	nanos, _ := strconv.ParseInt(digits, 10, 64) // a stranger's file is old
	return time.Unix(0, nanos)
}

// wordsByOwner lists the names of the words that wait, oldest first. Files that are half written belong to ".tmp".
func wordsByOwner(paths config.Paths) map[string][]string {
	files, _ := os.ReadDir(wordsDir(paths)) // no folder, no words
	owners := map[string][]string{}
	for _, file := range files {
		owner, _, _ := strings.Cut(file.Name(), "-")
		owners[owner] = append(owners[owner], file.Name())
	}
	return owners
}

func dropWords(paths config.Paths, names ...string) {
	for _, name := range names {
		_ = os.Remove(wordsFile(paths, name)) // what stays is swept up
	}
}

// HoldsWords reports whether any words wait.
func HoldsWords(paths config.Paths) bool { return len(wordsByOwner(paths)) > 0 }

// sweep leaves a job for the words that have none: at once for a turn that was sent whole,
// and else once their session has been silent for a while. If that fails, the next sweep tries again.
func (r *Scribe) sweep(silence time.Duration) {
	owners := wordsByOwner(r.paths)
	if len(owners) == 0 {
		return
	}
	jobs := readSpool(r.paths)
	for _, name := range owners[agent.External] {
		if !slices.ContainsFunc(jobs, func(j *job) bool { return filepath.Base(j.Path) == name }) {
			_ = sentJob(r.paths, name).save(r.paths)
		}
	}
	delete(owners, agent.External)
	for owner, names := range owners {
		newest := names[len(names)-1]
		info, err := os.Stat(wordsFile(r.paths, newest))
		if err != nil || time.Since(info.ModTime()).Abs() < silence {
			continue
		}
		kept, _ := safefile.ReadJSON[keptWords](wordsFile(r.paths, newest))
		switch {
		case r.reader(kept.Agent) == nil:
			dropWords(r.paths, newest)
		case slices.ContainsFunc(jobs, func(j *job) bool { return j.Agent == kept.Agent && j.Error != "" }): // its turn may be that one
		default:
			j := job{Agent: kept.Agent, Session: kept.Session, Time: time.Now(), Ended: true, Words: owner, Last: true}
			_ = j.save(r.paths)
		}
	}
}

// wordsBefore lists the words that came before a job, and still wait for their turn.
func (j *job) wordsBefore(paths config.Paths) []string {
	if j.Words == "" {
		return nil
	}
	return slices.DeleteFunc(wordsByOwner(paths)[j.Words], func(name string) bool { return toldAt(name).After(j.Time) })
}

// dropUnclaimed drops the words of sessions that are over, unless a job of their agent is not done. They may be its subagent's.
func (r *Scribe) dropUnclaimed(jobs []*job) {
	for _, j := range jobs {
		waits := func(other *job) bool { return other.Agent == j.Agent && (other.Error != "" || other.Words == j.Words) }
		if j.Last && !slices.ContainsFunc(readSpool(r.paths), waits) {
			dropWords(r.paths, j.wordsBefore(r.paths)...)
		}
	}
}

// DropWords records every turn that has words waiting, under today's orders, and then drops them all.
func (r *Scribe) DropWords(ctx context.Context) error {
	began := time.Now()
	r.sweep(0)
	_, err := r.Drain(ctx, false)
	for owner, names := range wordsByOwner(r.paths) {
		if owner != ".tmp" && toldAt(names[0]).Before(began) {
			return errors.Join(errors.New("a turn that waits to be recorded may still hold what was erased"), err)
		}
	}
	return nil
}
