//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// Isolate takes the terminal from a command, so that it cannot ask anything
// there, and makes the end of its context end its children too.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
