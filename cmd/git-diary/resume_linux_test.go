package main

import (
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// typedInto runs git-diary on a terminal, and returns what it showed there and what it printed.
func typedInto(t *testing.T, m sandbox.Machine, keys string, args ...string) (shown, printed string) {
	t.Helper()
	control, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer control.Close()
	require.NoError(t, unix.IoctlSetPointerInt(int(control.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(control.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	_, err = control.WriteString(keys)
	require.NoError(t, err)
	cmd := m.With("NO_COLOR=1").Command("git-diary", args...)
	cmd.Stdin, cmd.Stderr = terminal, terminal
	output, _ := cmd.Output() // a failure shows on the terminal
	require.NoError(t, terminal.Close())
	screen, _ := io.ReadAll(control) // it ends with an error
	return string(screen), string(output)
}

func TestATerminalOffersSessionsToResume(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada").Project("shop")
	older := recordTurns(t, m, "Add coupons")
	recordTurns(t, m, "Speed up the cart")
	shown, printed := typedInto(t, m, "2\n", "resume", "--no-launch")
	assert.Regexp(t, `(?s)1  Speed up the cart.*2  Add coupons`, shown)
	assert.Contains(t, printed, "claude --resume "+older.id)

	shown, printed = typedInto(t, m, "3\n", "resume", "--no-launch")
	assert.Contains(t, shown, "no session was chosen")
	assert.Empty(t, printed)
}
