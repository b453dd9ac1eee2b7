// Package cli is the command line: flags in, one call of package app, output out.
// [Commands] lists the commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/term"
)

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// exitStatus ends a command that has already said what is wrong.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

const errReported = exitStatus(1)

// Main runs a command line. It is the one place that turns an error into a message and an exit status.
func Main(ctx context.Context, version string, args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	if isHook(args) {
		// Any other status could drop the user's prompt, or make the agent go on.
		defer func() { _, status = recover(), 0 }()
	}
	c := &console{stdin: stdin, stdout: stdout, stderr: stderr}
	options := app.Options{Version: version, Warn: c.warn, Progress: c.progress}
	if term.IsTerminal(stdin) {
		options.Passphrase = func(fingerprint string) ([]byte, error) { return c.askSecret("Passphrase for key " + fingerprint) }
	}
	a := app.New(options)
	defer a.Close()
	defer c.close()
	err := run(ctx, c, a, args)
	if exit, ok := errors.AsType[exitStatus](err); ok {
		return int(exit)
	}
	switch {
	case err == nil, errors.Is(err, term.ErrPagerClosed), errors.Is(err, syscall.EPIPE):
		return 0
	case errors.Is(err, diary.ErrSwitchedOff):
		c.note("%v.", err)
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "git diary: interrupted")
		return 130
	}
	fmt.Fprintln(stderr, "git diary:", term.Clean(err.Error()))
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}

func run(ctx context.Context, c *console, a *app.App, args []string) error {
	commands := Commands()
	home, args, err := arrange(commands, args)
	if err != nil {
		return err
	}
	a.Home = home
	a.ShareFolders(slices.Contains([]string{"hook", "mcp", "write", "notion"}, args[0]))
	if !slices.Contains([]string{"hook", "worker", "mcp"}, args[0]) {
		a.HeedDaemon()
	}
	program := &cli.App{
		Name: "git diary", HelpName: "git diary",
		Usage:    "a signed, searchable diary of the work that you do with coding agents",
		Commands: commands, Metadata: map[string]any{"console": c, "app": a},
		Reader: c.stdin, Writer: c.stdout, ErrWriter: c.stderr,
		HideVersion: true, HideHelpCommand: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*cli.Context, error) {},
		OnUsageError:   usageHint("git diary"),
		Action:         action(runOverview),
	}
	err = program.RunContext(ctx, append([]string{"git diary"}, args...))
	if err == nil && !slices.Contains([]string{"hook", "worker", "mcp", "complete"}, args[0]) {
		if fault := a.ZoneFault(); fault != nil {
			c.warn("%v", fault)
		}
	}
	return err
}
