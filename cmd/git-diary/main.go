// Git-diary records the work of coding agents as signed commits in a git
// repository. Run it as `git diary`.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // Windows has no zone files

	"github.com/git-diary/git-diary/internal/text/term"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After one signal, which lets work end cleanly, a second ends the program.
	context.AfterFunc(ctx, stop)
	s := &session{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(s.main(ctx, os.Args[1:]))
}

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// exitStatus ends a command that has already said what is wrong.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

const errReported = exitStatus(1)

// main is the one place that turns an error into a message and an exit status.
func (s *session) main(ctx context.Context, args []string) (status int) {
	if isHookCall(args) {
		// Any other status could drop the user's prompt, or make the agent go on.
		defer func() { _, status = recover(), 0 }()
	}
	defer s.close()
	err := s.run(ctx, args)
	if exit, ok := errors.AsType[exitStatus](err); ok {
		return int(exit)
	}
	switch {
	case err == nil, errors.Is(err, term.ErrPagerClosed), errors.Is(err, syscall.EPIPE):
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(s.stderr, "git diary: interrupted")
		return 130
	}
	fmt.Fprintln(s.stderr, "git diary:", term.Clean(err.Error()))
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}
