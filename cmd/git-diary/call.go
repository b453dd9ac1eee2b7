package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

// call is one command being run: its flags and arguments, and the session.
type call struct {
	*cli.Context
	*session
}

// wantArgs refuses fewer than least arguments, or more than most.
func (c *call) wantArgs(least, most int) error {
	switch {
	case c.NArg() < least:
		return usagef("an argument is missing: %s", c.Command.UsageText)
	case c.NArg() > most:
		return usagef("%q is one argument too many: %s", c.Args().Get(most), c.Command.UsageText)
	}
	return nil
}

// json prints a value as one line of JSON.
func (c *call) json(value any) error {
	return term.WriteJSON(c.stdout, value)
}

func (c *call) style() term.Style {
	return term.NewStyle(c.stdout)
}

// page sends the rest of the output through the user's pager, on a terminal.
func (c *call) page(ctx context.Context) {
	out, done := term.Page(ctx, c.stdout)
	c.stdout = out
	c.onClose(func() { _ = done() })
}

// display returns the user's choices for showing entries.
func (c *call) display(cfg *config.Config) view.Options {
	return view.Options{
		Lang: lang.Language(cfg.Get(config.Language)), Gitmoji: cfg.Bool(config.Gitmoji),
		Style: c.style(), Width: term.Width(c.stdout),
	}
}

func (c *call) interactive() bool {
	return term.IsTerminal(c.stdin) && term.IsTerminal(c.stderr)
}

// ask reads a line from the terminal.
func (c *call) ask(question string) string {
	fmt.Fprint(c.stderr, term.Clean(question)+" ")
	answer, _ := bufio.NewReader(c.stdin).ReadString('\n') // the end of input is no answer
	return strings.TrimSpace(answer)
}

// confirm returns nil if the user agrees, on the terminal or with --yes.
func (c *call) confirm(question string) error {
	switch {
	case c.Bool("yes"):
		return nil
	case !c.interactive():
		return errors.New("nothing was changed: add --yes to confirm")
	case !strings.HasPrefix(strings.ToLower(c.ask(question+" [y/N]")), "y"):
		return errors.New("nothing was changed")
	}
	return nil
}

// progress returns a function that draws a bar on a terminal. The bar goes when done reaches total.
func (c *call) progress(what string, bytes bool) func(done, total int64) {
	if !term.IsTerminal(c.stderr) {
		return func(_, _ int64) {}
	}
	var bar *progressbar.ProgressBar
	start := time.Now()
	return func(done, total int64) {
		if bar == nil && total > 0 && time.Since(start) > 200*time.Millisecond {
			bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(c.stderr), progressbar.OptionSetDescription(what),
				progressbar.OptionShowBytes(bytes), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond))
		}
		if bar != nil {
			bar.ChangeMax64(total)
			_ = bar.Set64(done)
		}
	}
}

// maxInput is the size of the largest file or standard input that a command takes.
const maxInput = 16 << 20

// readText returns a file that the user saved, or for "-" standard input, as UTF-8.
func (c *call) readText(path string) (string, error) {
	source := c.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxInput+1))
	if len(data) > maxInput {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, maxInput>>20)
	}
	return string(data), err
}

// plural counts in the English of messages.
func plural(n int, one, many string) string {
	return lang.English.Count(n, one, many, "")
}

// aside is a count that a message mentions unless it is zero.
type aside struct {
	count     int
	one, many string
}

func asides(all ...aside) string {
	var said []string
	for _, a := range all {
		if a.count > 0 {
			said = append(said, plural(a.count, a.one, a.many))
		}
	}
	if len(said) == 0 {
		return ""
	}
	return " (" + strings.Join(said, ", ") + ")"
}
