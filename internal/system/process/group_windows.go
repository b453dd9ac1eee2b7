package process

import (
	"os/exec"
	"strconv"
)

// Isolate makes the end of a command's context end its children too.
func Isolate(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}
