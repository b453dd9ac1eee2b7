package process

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
)

// Become hands the terminal to a program, in a folder. Where a process can be replaced it returns only on failure;
// elsewhere it waits, and returns the program's exit status.
func Become(dir string, words []string) (status int, err error) {
	program, err := exec.LookPath(words[0])
	if err != nil {
		return 0, err
	}
	if err := errors.Join(os.Chdir(dir), os.Setenv("PWD", dir)); err != nil {
		return 0, err
	}
	if runtime.GOOS != "windows" {
		return 0, syscall.Exec(program, words, os.Environ())
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is the program's
	cmd := exec.Command(program, words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}
