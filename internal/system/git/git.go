// Package git runs the user's git program, shielded from the caller's repository.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/system/process"
)

// Client runs git in one place. It never takes an optional lock, ignores
// replace refs and grafts, and gets its messages in English.
type Client struct {
	Dir    string   // the working directory
	Config []string // settings as key=value, which beat the user's
	Env    []string // further variables as NAME=value

	// Unattended keeps git, ssh and credential helpers from asking anything.
	Unattended bool
}

// Error is a git command that failed.
type Error struct {
	Command string
	Exit    int
	Stderr  string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s ended with status %d", e.Command, e.Exit)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Stderr)
}

// Exited reports whether err is git ending with the given status.
func Exited(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Exit == status
}

// Command prepares git with the given arguments, for callers that stream.
func (c Client) Command(ctx context.Context, args ...string) *exec.Cmd {
	var settings []string
	for _, setting := range c.Config {
		settings = append(settings, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(Environ(), []string{
		"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=" + os.DevNull + "/none",
	}, c.Env)
	if c.Unattended {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
		process.Isolate(cmd)
	}
	cmd.WaitDelay = time.Second // a helper of a killed git may hold its pipes open
	return cmd
}

// Output runs git and returns what it printed, without the final newline.
func (c Client) Output(ctx context.Context, args ...string) (string, error) {
	return c.Pipe(ctx, nil, args...)
}

// Pipe is [Client.Output] with standard input.
func (c Client) Pipe(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := c.Command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	err := cmd.Run()
	output := strings.TrimSuffix(stdout.String(), "\n")
	if err == nil {
		return output, nil
	}
	if ctx.Err() != nil {
		return output, fmt.Errorf("git %s: %w", args[0], context.Cause(ctx))
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return output, &Error{Command: args[0], Exit: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	return output, fmt.Errorf("cannot run git: %w", err)
}

// Environ is the process's environment without the variables that tie git to
// one repository. A git hook or alias sets them for the user's code.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		switch name, _, _ := strings.Cut(variable, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
			"GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_CONFIG":
			return true
		}
		return false
	})
}
