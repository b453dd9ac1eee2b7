package term

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/system/git"
)

// ErrPagerClosed is what a write returns once the user has left the pager. It
// means "stop", and is no failure to report.
var ErrPagerClosed = errors.New("the pager was closed")

// Page starts git's pager if w is a terminal, and returns the writer to use
// instead of w. Call done after the last write: it waits for the user to leave.
// Where no pager is wanted or none can start, the writer is w itself.
func Page(ctx context.Context, w io.Writer) (out io.Writer, done func() error) {
	unpaged := func() error { return nil }
	terminal, ok := w.(*os.File)
	if !ok || !IsTerminal(terminal) {
		return w, unpaged
	}
	setting := pagerSetting(ctx)
	if setting == "" || setting == "cat" {
		return w, unpaged
	}
	cmd := pagerCommand(setting)
	cmd.Stdout, cmd.Stderr = terminal, os.Stderr
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return w, unpaged
	}
	return pager{input, terminal}, sync.OnceValue(func() error {
		_ = input.Close()
		// A pager that a signal ended, with status -1, was interrupted by the user.
		if err := cmd.Wait(); err != nil && cmd.ProcessState.ExitCode() > 0 {
			return fmt.Errorf("the pager %q failed (%w): check GIT_PAGER, core.pager and PAGER", setting, err)
		}
		return nil
	})
}

func pagerSetting(ctx context.Context) string {
	var client git.Client
	if wanted, _ := client.Output(ctx, "config", "--type=bool", "pager.diary"); wanted == "false" {
		return ""
	}
	setting, _ := client.Output(ctx, "var", "GIT_PAGER")
	return strings.TrimSpace(setting)
}

// pagerCommand has no context: killing a pager would leave the terminal raw.
func pagerCommand(setting string) *exec.Cmd {
	// Without a shell, a missing pager is known before any output is lost to it.
	args := strings.Fields(setting)
	if strings.ContainsAny(setting, "|&;<>()$`\\\"'*?[#~=%\n") {
		args = []string{"sh", "-c", setting}
	}
	cmd := exec.Command(args[0], args[1:]...)
	// These are git's defaults. The user's own come later, and so win.
	cmd.Env = append([]string{"LESS=FRX", "LV=-c"}, os.Environ()...)
	return cmd
}

type pager struct {
	input    io.Writer
	terminal *os.File
}

func (p pager) Write(data []byte) (int, error) {
	n, err := p.input.Write(data)
	if err != nil {
		return n, ErrPagerClosed
	}
	return n, nil
}

// Fd lets [NewStyle] and [Width] see the terminal behind the pager.
func (p pager) Fd() uintptr { return p.terminal.Fd() }
