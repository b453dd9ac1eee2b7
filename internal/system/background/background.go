// Package background runs work that nobody watches, and keeps its last failure
// for status and doctor: a diary that is not being written looks like a quiet day.
// Locks, failures and notices are files below state, the folder that callers name.
package background

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Start runs a program that outlives this one and holds none of its streams,
// which would keep the agent waiting.
func Start(program string, args, env []string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = filepath.Dir(program), append(git.Environ(), env...), detached()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start the worker: %w", err)
	}
	go func() { _ = cmd.Wait() }() // a long-lived caller must not gather zombies
	return nil
}

// Lock waits until no other process holds the lock of that name. It ends with its holder.
func Lock(ctx context.Context, state, name string) (unlock func(), err error) {
	if err := os.MkdirAll(state, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(state, name+".flock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("wait for the %s that is running: %w", name, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// Run does work under the lock of its name, and notes how it ended, a panic included.
func Run(ctx context.Context, state, name string, work func() error) (err error) {
	unlock, err := Lock(ctx, state, name)
	if err != nil {
		return err
	}
	defer unlock()
	defer func() { Note(state, name, err) }()
	defer Recover(&err)
	return work()
}

// Recover turns a panic into an error. Defer it.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a bug in git-diary: %v", cause)
	}
}

// Failure is how some work last ended.
type Failure struct {
	Name string    `json:"name"`
	Time time.Time `json:"time"`
	What string    `json:"what"`
}

func failuresDir(state string) string {
	return filepath.Join(state, "failures")
}

// Note keeps an error until the same work next succeeds. It is stored in the
// clear, so it must not quote an entry.
func Note(state, name string, err error) {
	path := filepath.Join(failuresDir(state), name)
	if err == nil {
		_ = os.Remove(path)
		return
	}
	_ = safefile.WriteUnsynced(path, []byte(err.Error()), 0o600) // status finds a full disk by itself
}

// Failures returns the work whose last run failed.
func Failures(state string) []Failure {
	var failures []Failure
	files, _ := os.ReadDir(failuresDir(state)) // no folder, no failures
	for _, file := range files {
		what, unread := os.ReadFile(filepath.Join(failuresDir(state), file.Name()))
		if info, err := file.Info(); err == nil && unread == nil && !strings.HasPrefix(file.Name(), ".") {
			failures = append(failures, Failure{Name: file.Name(), Time: info.ModTime(), What: string(what)})
		}
	}
	return failures
}

func noticesDir(state string) string {
	return filepath.Join(state, "notices")
}

// Tell keeps something that happened while nobody watched, for [Notices]. It must not quote an entry.
func Tell(state, text string) {
	name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))
	_ = safefile.WriteUnsynced(filepath.Join(noticesDir(state), name), []byte(text), 0o600) // status finds a full disk by itself
}

// Notices returns what was told, once.
func Notices(state string) (texts []string) {
	files, _ := os.ReadDir(noticesDir(state)) // no folder, no notices
	for _, file := range files {
		path := filepath.Join(noticesDir(state), file.Name())
		if text, err := os.ReadFile(path); err == nil && !strings.HasPrefix(file.Name(), ".") {
			texts = append(texts, string(text))
			_ = os.Remove(path)
		}
	}
	return texts
}
