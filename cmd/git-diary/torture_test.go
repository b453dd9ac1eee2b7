//go:build unix

package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

var (
	tortureKills = flag.Int("kills", 40, "how many processes to kill")
	tortureSeed  = flag.Uint64("seed", 1, "the seed of the torture")
)

// tortured is a user, with all that has been acknowledged to them.
type tortured struct {
	sandbox.Machine
	t       *testing.T
	session captureSession
	kept    map[string]bool // by title: true if it must be there, false if it must be gone, absent if either will do
	count   int
}

func newTortured(t *testing.T, flags ...string) *tortured {
	m := sandbox.New(t, "Alice").Project("shop")
	m = m.With("GIT_DIARY_HOME=" + filepath.Join(m.Home, "diary"))
	m.Diary(append([]string{"init", "--agent", "claude"}, flags...)...)
	return &tortured{Machine: m, t: t, session: newCaptureSession(t, m), kept: map[string]bool{}}
}

func (u *tortured) title() string {
	u.count++
	return fmt.Sprintf("Work zq%04dx", u.count)
}

// turn is in the transcript, so whatever happens to its hook, the diary must get it in the end.
func (u *tortured) turn() {
	title := u.title()
	u.session.unannounced(title)
	u.kept[title] = true
}

func (u *tortured) hook() *exec.Cmd {
	return u.Stdin(u.session.payload("Stop", "Done")).Command("git-diary", "hook", "claude", "--wait")
}

func (u *tortured) whole(m sandbox.Machine) {
	u.t.Helper()
	counts := map[string]int{}
	for _, e := range jsonLines[*entry.Entry](u.t, m.Diary("log", "--json")) {
		counts[e.Title]++
		assert.Equal(u.t, 1, counts[e.Title], "%s is doubled", e.Title)
	}
	objects := m.Diary("git", "cat-file", "--batch-all-objects", "--batch")
	for title, kept := range u.kept {
		assert.Equal(u.t, kept, counts[title] > 0, title)
		assert.False(u.t, !kept && strings.Contains(objects, title), "%s was purged", title)
	}
	trustVerify(u.t, m)
	m.Diary("git", "fsck", "--strict", "--no-dangling")
	assert.Empty(u.t, hookStatus(u.t, m).Waiting)
}

// tortureStep prepares a command. done is told whether it was acknowledged.
type tortureStep func(u *tortured) (cmd *exec.Cmd, done func(acknowledged bool))

var tortureSteps = map[string]tortureStep{
	"hook": func(u *tortured) (*exec.Cmd, func(bool)) {
		u.turn()
		return u.hook(), func(bool) {}
	},
	"write": func(u *tortured) (*exec.Cmd, func(bool)) {
		title := u.title()
		return u.Command("git-diary", "write", "-m", title), func(acknowledged bool) {
			if acknowledged {
				u.kept[title] = true
			}
		}
	},
	"backfill": func(u *tortured) (*exec.Cmd, func(bool)) {
		u.session = newCaptureSession(u.t, u.Machine)
		for range 3 {
			u.turn()
		}
		return u.Command("git-diary", "backfill"), func(bool) {}
	},
	"sync": func(u *tortured) (*exec.Cmd, func(bool)) { return u.Command("git-diary", "sync"), func(bool) {} },
	"gc":   func(u *tortured) (*exec.Cmd, func(bool)) { return u.Command("git-diary", "gc"), func(bool) {} },
	"purge": func(u *tortured) (*exec.Cmd, func(bool)) {
		title := u.title()
		return u.Command("git-diary", "delete", "--purge", "--yes", trustNote(u.t, u.Machine, title)), func(acknowledged bool) {
			if acknowledged {
				u.kept[title] = false
			}
		}
	},
}

func TestTortureByKills(t *testing.T) {
	t.Parallel()
	const killsInARound = 50 // then all is checked, and a new diary begins
	random, kills := rand.New(rand.NewPCG(*tortureSeed, 0)), map[string]int{}
	names := slices.Sorted(maps.Keys(tortureSteps))
	for round, total := 0, 0; total < *tortureKills && !t.Failed(); round++ {
		host, flags := newSyncHost(t), [][]string{nil, {"--encrypt"}}[round%2]
		u, spans := newTortured(t, append(flags, "--repo", host.url)...), map[string]time.Duration{}
		for goal := min(total+killsInARound, *tortureKills); total < goal; {
			name := names[random.IntN(len(names))]
			cmd, done := tortureSteps[name](u)
			var output strings.Builder
			cmd.Stderr = &output
			// Half of the time its git processes die too. Each kind's first run is left to end, which shows how long it takes.
			delay, victim := time.Duration(random.Float64()*float64(spans[name])), 1-2*random.IntN(2)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			start, settle := time.Now(), captureStart(t, cmd)
			timer := time.AfterFunc(cmp.Or(delay, time.Hour), func() { _ = syscall.Kill(victim*cmd.Process.Pid, syscall.SIGKILL) })
			err := cmd.Wait()
			timer.Stop()
			if done(err == nil); cmd.ProcessState.ExitCode() == -1 {
				total, kills[name] = total+1, kills[name]+1
			} else {
				assert.NoError(t, err, "%s after %d kills: %s", name, total, &output)
				spans[name] = min(time.Since(start), time.Second)
			}
			settle()
			host.clearLocks()
		}
		u.Diary("backfill")
		u.Diary("sync")
		u.whole(u.Machine)
		laptop := sandbox.New(t, "Alice")
		u.Diary(syncNextStep(t, laptop.Diary("init", "--no-install", "--repo", host.url))...)
		laptop.Diary("sync")
		u.whole(laptop)
	}
	t.Log("kills:", kills)
}

// clearLocks stands in for a real host, whose git does not die with its client.
func (h syncHost) clearLocks() {
	require.NoError(h.t, filepath.WalkDir(h.Dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".lock") {
			err = os.Remove(path)
		}
		return err
	}))
}

func TestTortureBy64Writers(t *testing.T) {
	t.Parallel()
	u := newTortured(t, "--repo", newSyncHost(t).url)
	var writers sync.WaitGroup
	var mu sync.Mutex
	names := slices.Concat([]string{"purge", "gc", "sync"}, slices.Repeat([]string{"hook", "write"}, 32))
	start := make(chan struct{})
	for _, name := range names {
		u.session = newCaptureSession(t, u.Machine)
		cmd, done := tortureSteps[name](u)
		writers.Go(func() {
			<-start
			settle := captureStart(t, cmd)
			err := cmd.Wait()
			settle()
			mu.Lock()
			defer mu.Unlock()
			done(assert.NoError(t, err, name))
		})
	}
	close(start)
	writers.Wait()
	u.whole(u.Machine)
}

// onSmallDisk runs a script with the diary's home on a disk of 16 MiB, in a mount namespace of its own.
func (u *tortured) onSmallDisk(script string) string {
	u.t.Helper()
	if u.Try("sh", "-c", "unshare -rm true").Exit != 0 {
		u.t.Skip("this system allows no private mounts")
	}
	return u.With("PAYLOAD="+u.session.payload("Stop", "Done")).Run("unshare", "-rm", "sh", "-ec", `
		disk=$GIT_DIARY_HOME; mv "$disk" "$disk.kept"; mkdir "$disk"; mount -t tmpfs -o size=16m none "$disk"; cp -a "$disk.kept/." "$disk"
		`+script+`
		rm -rf "$disk.kept" "$disk/filler"; cp -a "$disk" "$disk.kept"; umount -l "$disk"; rmdir "$disk"; mv "$disk.kept" "$disk"`)
}

// strained is a hook, which must succeed, and commands that may fail but must not claim what they have not done.
func (u *tortured) strained(before, after string) (acknowledged int) {
	u.t.Helper()
	u.turn()
	note, leak := u.title(), u.title()
	output := u.onSmallDisk(fmt.Sprintf(`%s
		echo "$PAYLOAD" | git-diary hook claude --wait
		git-diary write -m '%s' && echo wrote
		git-diary delete --purge --yes %s && echo purged
		git-diary gc || true
		git-diary log | grep -q 'Work zq0001x'
		%s`, before, note, trustNote(u.t, u.Machine, leak), after))
	for title, word := range map[string]string{note: "wrote", leak: "purged"} {
		if strings.Contains(output, word) {
			u.kept[title], acknowledged = word == "wrote", acknowledged+1
		}
	}
	return acknowledged
}

func TestTortureByAFullDisk(t *testing.T) {
	t.Parallel()
	u, refused := newTortured(t), 0
	u.turn()
	u.Diary("backfill")
	for free := 0; free < 400; free += max(4, 1600 / *tortureKills) { // KiB
		refused += 2 - u.strained(fmt.Sprintf(`cat /dev/zero >"$disk/filler" || true; truncate -s -%dK "$disk/filler"`, free), "")
		u.session.hook("SessionEnd")
		u.whole(u.Machine)
	}
	assert.Positive(t, refused)
	t.Log("refused for lack of room:", refused)
}

func TestTortureByAReadOnlyHome(t *testing.T) {
	t.Parallel()
	u := newTortured(t)
	u.turn()
	u.Diary("backfill")
	assert.Zero(t, u.strained(`mount -o remount,bind,ro "$disk"`, `git-diary audit --verify; mount -o remount,bind,rw "$disk"`))
	u.session = newCaptureSession(t, u.Machine) // catching up finds the turn whose hook could leave no job
	u.session.hook("SessionStart")
	u.whole(u.Machine)
}

// To the program, a clock that jumps back by a year looks as if all that it has seen lay a year ahead.
func TestTortureByAClockThatJumpsBack(t *testing.T) {
	t.Parallel()
	u := newTortured(t, "--repo", newSyncHost(t).url)
	ahead := func(path string) {
		year := time.Now().UTC().Year()
		text := strings.ReplaceAll(u.Read(path), fmt.Sprintf(`"%d-`, year), fmt.Sprintf(`"%d-`, year+1))
		u.Write(path, regexp.MustCompile(`\b[12]\d{18}\b`).ReplaceAllStringFunc(text, func(nanoseconds string) string {
			n, _ := strconv.ParseInt(nanoseconds, 10, 64)
			return fmt.Sprint(time.Unix(0, n).AddDate(1, 0, 0).UnixNano())
		}))
	}
	u.turn()
	ahead(u.session.path)
	captureRun(t, u.hook())
	u.Diary("sync")
	future := time.Now().AddDate(1, 0, 0)
	require.NoError(t, filepath.WalkDir(u.Home, func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() && (strings.Contains(path, "/diary/state/") || strings.HasSuffix(path, "sync.json")) {
			ahead(path)
		}
		return errors.Join(err, os.Chtimes(path, future, future))
	}))
	for range 3 {
		title := u.title()
		u.session.turn(title)
		u.kept[title] = true
	}
	u.Diary("sync")
	u.whole(u.Machine)
	assert.Zero(t, hookStatus(t, u.Machine).Diaries[0].Unsent)
}

func TestTortureByDamagedFiles(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(*tortureSeed, 1))
	u, damaged := newTortured(t, "--encrypt"), 0
	harms := []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte { return make([]byte, len(data)) },
		func([]byte) []byte { return []byte(`{"cursor": [null], "time": 7}`) },
		func(data []byte) []byte {
			for range min(len(data), 1+len(data)/500) {
				data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			}
			return data
		},
	}
	for round := range max(len(harms), *tortureKills/20) {
		u.turn()
		u.session.hook("Stop")
		u.Diary("search", "work")
		// A job stays in the spool while the settings cannot be read.
		settings := u.Diary("config", "--file")
		good := u.Read(settings)
		u.Write(settings, "[")
		u.turn()
		u.session.hook("Stop")
		u.Write(settings, good)
		for _, folder := range []string{"state", "cache"} {
			require.NoError(t, filepath.WalkDir(filepath.Join(u.Home, "diary", folder), func(path string, file fs.DirEntry, err error) error {
				if err == nil && !file.IsDir() {
					damaged++
					u.Write(path, string(harms[round%len(harms)]([]byte(u.Read(path)))))
				}
				return err
			}))
		}
		u.turn()
		u.session.hook("Stop")
		u.whole(u.Machine)
	}
	t.Log("damaged files:", damaged)
}

// Each stated limit is passed, with 1 GiB of memory and a minute of processor time.
func TestTortureByTheLimits(t *testing.T) {
	t.Parallel()
	u := newTortured(t)
	capped := func(m sandbox.Machine, args ...string) sandbox.Result {
		return m.Try("sh", append([]string{"-c", `ulimit -d 1048576; ulimit -t 60; exec git-diary "$@"`, "sh"}, args...)...)
	}
	sparse := func(name string, size int64) string {
		require.NoError(t, os.Truncate(u.Write(name, "# 📓 Work Diary\n"), size))
		return name
	}
	words := func(bytes int) string { return strings.Repeat("many words ", bytes/11) }
	for want, args := range map[string][]string{
		"limit of 16 MiB":    {"write", "--input", sparse("big.json", 2<<30)},
		"limit of 1 GiB":     {"import", sparse("2026-01-01.md", 2<<30)},
		"at most 1000 words": {"search", words(20_000)},
		"16 MiB":             {"notion", "push", "--dry-run", "--input", "big.json"},
		"256 KiB":            {"scrub", "--yes"},
	} {
		result := capped(u.Stdin(words(1<<20)), args...)
		assert.NotZero(t, result.Exit, want)
		assert.Contains(t, result.Stderr, want)
	}
	assert.Zero(t, capped(u.Stdin(`{"prompt": "`+words(70<<20)), "hook", "claude", "--wait").Exit)

	u.session.prompt(words(20 << 20))
	for range 40 {
		u.session.reply(entry.NewID() + " " + words(300<<10))
	}
	u.session.append(`{"list": [` + strings.Repeat("1,", 17<<20) + "1]}\n")
	u.turn()
	result := capped(u.Machine, "backfill")
	require.Zero(t, result.Exit, result.Stderr)
	assert.Contains(t, result.Stderr, "1 line of the transcripts could not be read")
	huge := jsonValue[*entry.Entry](t, capped(u.Machine, "search", "--json", "many").Stdout)
	assert.Contains(t, huge.Prompts[0], "[cut: ")
	u.whole(u.Machine)
}
