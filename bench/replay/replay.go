// Package replay plays a real history as the work of an agent and a person, and holds the answers of
// `git diary blame` against who did what. It knows the program only by its commands.
// As in the rest of the bench, any failure ends the run.
package replay

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// User runs programs in a folder, with a home and a diary of their own.
type User struct {
	Home, Dir string
	Env       []string
}

func (u User) in(dir string) User {
	u.Dir = dir
	return u
}

func (u User) try(stdin, program string, args ...string) (string, error) {
	var messages strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = u.Dir, u.Env, strings.NewReader(stdin), &messages
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %q in %s: %w\n%s", program, args, u.Dir, err, &messages)
	}
	return string(output), err
}

func (u User) git(args ...string) string { return strings.TrimSpace(must(u.try("", "git", args...))) }

// What a replay leaves in its folder, beside the repository "work".
const (
	InGroups  = "squashed-in-groups" // a clone that has only the squashed commits
	AtOnce    = "squashed-at-once"   // a clone that has all the work as one commit
	truthFile = "truth.json"
)

// Play replays a history in a folder, and records it live in the user's diary. The transcripts go to the user's ~/.claude.
func Play(user User, dir string, history History) {
	s := newStage(user, filepath.Join(dir, "work"), filepath.Join(user.Home, ".claude"), history.changes(history.emptyTree(), history.base))
	start, parent, left := s.git("rev-parse", "HEAD"), history.base, 0
	for i, c := range history.commits {
		if left == 0 {
			left = 2 + s.IntN(7)
			s.branch = fmt.Sprint("change-", i+1)
			s.git("checkout", "-q", "-b", s.branch)
		}
		s.play(c.subject, history.changes(parent, c.hash))
		parent = c.hash
		left--
		if left == 0 || i == len(history.commits)-1 {
			s.squash(c.subject)
		}
	}
	s.git("branch", "all", s.git("commit-tree", "-p", start, "-m", "Do it all", "main^{tree}"))
	for name, branch := range map[string]string{InGroups: "main", AtOnce: "all"} {
		clone := filepath.Join(dir, name)
		s.git("clone", "-q", "--no-local", "--single-branch", "--branch", branch, ".", clone)
		s.in(clone).git("remote", "set-url", "origin", s.git("remote", "get-url", "origin"))
	}
	s.git("branch", "-D", "all")
	writeFile(filepath.Join(dir, truthFile), string(must(json.Marshal(s.truth))))
	log.Printf("Replayed %d commits as %d turns, which with the person's work changed %d files.", len(history.commits), s.turns, len(s.truth.Files))
}

// squash ends a branch as the merge of a pull request does.
func (s *stage) squash(subject string) {
	s.git("add", "-A", "-f")
	s.git("checkout", "-q", "-B", "main", s.git("commit-tree", "-p", "main", "-m", subject, s.git("write-tree")))
	s.git("branch", "-D", s.branch)
	s.endSession()
	// Git's dates have whole seconds. No turn of the next branch shall seem to be as old as this commit.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
}

func writeFile(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o600))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
