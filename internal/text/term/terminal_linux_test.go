package term_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/text/term"
)

// newTerminal opens a pseudo-terminal of 100 columns, for a user with no git settings.
func newTerminal(t *testing.T) (*os.File, sandbox.Machine) {
	t.Helper()
	m := sandbox.New(t, "Dev")
	t.Setenv("HOME", m.Home)
	t.Chdir(m.Home)
	control, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { control.Close() })
	fd := int(control.Fd())
	require.NoError(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	require.NoError(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 100}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { terminal.Close() })
	return terminal, m
}

func TestATerminalHasColorAndWidth(t *testing.T) {
	terminal, _ := newTerminal(t)
	assert.True(t, term.NewStyle(terminal).Color)
	assert.Equal(t, 100, term.Width(terminal))
	t.Setenv("NO_COLOR", "1")
	t.Setenv("COLUMNS", "60")
	assert.False(t, term.NewStyle(terminal).Color)
	assert.Equal(t, 60, term.Width(terminal))
}

func TestPageUsesGitsPager(t *testing.T) {
	terminal, m := newTerminal(t)
	m.Git("config", "--global", "core.pager", `{ echo "$LESS $LV"; cat; } >paged`)
	t.Setenv("LV", "mine")
	out, done := term.Page(t.Context(), terminal)
	assert.True(t, term.NewStyle(out).Color)
	assert.Equal(t, 100, term.Width(out))
	fmt.Fprint(out, "text")
	require.NoError(t, done())
	assert.Equal(t, "FRX mine\ntext", m.Read("paged"))

	m.Git("config", "--global", "pager.diary", "false")
	out, _ = term.Page(t.Context(), terminal)
	assert.Same(t, terminal, out)
}

func TestPageWithoutAPagerLosesNothing(t *testing.T) {
	terminal, m := newTerminal(t)
	for _, pager := range []string{"", "cat", filepath.Join(m.Home, "missing") + " -R"} {
		t.Setenv("GIT_PAGER", pager)
		out, done := term.Page(t.Context(), terminal)
		assert.Same(t, terminal, out, pager)
		assert.NoError(t, done())
	}
}

func TestLeavingThePagerIsNoFailure(t *testing.T) {
	terminal, _ := newTerminal(t)
	t.Setenv("GIT_PAGER", "true")
	out, done := term.Page(t.Context(), terminal)
	_, err := out.Write(make([]byte, 4<<20))
	require.ErrorIs(t, err, term.ErrPagerClosed)
	require.NoError(t, done())

	t.Setenv("GIT_PAGER", "false")
	_, done = term.Page(t.Context(), terminal)
	assert.ErrorContains(t, done(), `the pager "false" failed`)
}
