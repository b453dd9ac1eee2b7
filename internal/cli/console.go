package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	xterm "golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/git-diary/git-diary/internal/text/term"
)

// console is the program's three streams.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	advised bool // about the key, which several new diaries share
	atClose []func()
}

func (c *console) close() {
	for _, finish := range slices.Backward(c.atClose) {
		finish()
	}
}

// askSecret reads a line from the terminal without showing it.
func (c *console) askSecret(what string) ([]byte, error) {
	file, ok := c.stdin.(*os.File)
	if !ok {
		return nil, errors.New("there is no terminal to ask on")
	}
	fmt.Fprint(c.stderr, what+": ")
	defer fmt.Fprintln(c.stderr)
	return xterm.ReadPassword(int(file.Fd()))
}

// note tells the user something that is not the command's data.
func (c *console) note(format string, args ...any) {
	fmt.Fprintln(c.stderr, term.Clean(fmt.Sprintf(format, args...)))
}

func (c *console) warn(format string, args ...any) {
	fmt.Fprintln(c.stderr, term.NewStyle(c.stderr).Yellow("warning:"), term.Clean(fmt.Sprintf(format, args...)))
}

// say prints a line of the command's result.
func (c *console) say(format string, args ...any) {
	fmt.Fprintln(c.stdout, term.Clean(fmt.Sprintf(format, args...)))
}

// notes is [console.note] for each of some lines.
func (c *console) notes(lines []string) {
	for _, line := range lines {
		c.note("%s", line)
	}
}

// json prints a value as one line of JSON.
func (c *console) json(value any) error {
	return term.WriteJSON(c.stdout, value)
}

func (c *console) style() term.Style {
	return term.NewStyle(c.stdout)
}

// page sends the rest of the output through the user's pager, on a terminal.
func (c *console) page(ctx context.Context) {
	out, done := term.Page(ctx, c.stdout)
	c.stdout = out
	c.atClose = append(c.atClose, func() { _ = done() })
}

func (c *console) interactive() bool {
	return term.IsTerminal(c.stdin) && term.IsTerminal(c.stderr)
}

// ask reads a line from the terminal.
func (c *console) ask(question string) string {
	answer, _ := c.answerTo(question) // the end of input is no answer
	return answer
}

// agrees takes Enter for yes, but not the end of input.
func (c *console) agrees(question string) bool {
	answer, err := c.answerTo(question + " [Y/n]")
	return err == nil && !strings.HasPrefix(strings.ToLower(answer), "n")
}

func (c *console) answerTo(question string) (string, error) {
	fmt.Fprint(c.stderr, term.Clean(question)+" ")
	answer, err := bufio.NewReader(c.stdin).ReadString('\n')
	return strings.TrimSpace(answer), err
}

// progress returns a function that draws a bar on a terminal. The bar goes when done reaches total.
func (c *console) progress(what string, bytes bool) func(done, total int64) {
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
func (c *console) readText(path string) (string, error) {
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
