// Git-diary records the work of coding agents as signed commits in a git
// repository. Run it as `git diary`.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/git-diary/git-diary/internal/cli"
)

// release is set by the Makefile.
var release = "0.1.0"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After one signal, which lets work end cleanly, a second ends the program.
	context.AfterFunc(ctx, stop)
	// A closed pipe is then an error like any other, and what follows a write still starts.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(cli.Main(ctx, release, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
