// Package sandbox keeps tests away from the home, settings and credentials of
// whoever runs them.
package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Main runs a package's tests with a clean environment and an empty home.
// Call it from TestMain wherever the code under test reads either.
func Main(m interface{ Run() int }) int {
	home, err := os.MkdirTemp("", "git-diary-test-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(home)
	env := Environ(home)
	os.Clearenv()
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value)
	}
	return m.Run()
}

// Environ is a clean environment whose home is the given folder.
func Environ(home string) []string {
	env := []string{"HOME=" + home, "USERPROFILE=" + home, "USER=dev", "TZ=UTC", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
	for _, name := range []string{"PATH", "TMPDIR", "SYSTEMROOT", "GOCOVERDIR", "CI"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Machine is one user's computer: a home folder and an environment.
type Machine struct {
	Home  string
	Dir   string // where commands run
	Env   []string
	t     testing.TB
	stdin string
}

// New returns a machine with an empty home, whose git knows the user's name.
func New(t testing.TB, user string) Machine {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	m := Machine{Home: home, Dir: home, Env: Environ(home), t: t}
	m.Write(".gitconfig", fmt.Sprintf("[user]\n\tname = %s\n\temail = %s@example.com\n[init]\n\tdefaultBranch = main\n",
		user, strings.ToLower(user)))
	return m
}

// In returns the machine with another working directory, which is created.
func (m Machine) In(dir string) Machine {
	m.Dir = m.Path(dir)
	require.NoError(m.t, os.MkdirAll(m.Dir, 0o755))
	return m
}

// With returns the machine with further variables, each NAME=value.
func (m Machine) With(env ...string) Machine {
	m.Env = append(m.Env[:len(m.Env):len(m.Env)], env...)
	return m
}

// Stdin returns the machine with text for the standard input of its commands.
func (m Machine) Stdin(text string) Machine {
	m.stdin = text
	return m
}

// Path resolves a path against the working directory.
func (m Machine) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(m.Dir, path)
}

// Write creates a file, with its folders, and returns its full path.
func (m Machine) Write(path, content string) string {
	m.t.Helper()
	path = m.Path(path)
	require.NoError(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(m.t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Read returns the content of a file.
func (m Machine) Read(path string) string {
	m.t.Helper()
	content, err := os.ReadFile(m.Path(path))
	require.NoError(m.t, err)
	return string(content)
}

// Command prepares a program to run on the machine.
func (m Machine) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.t.Context(), program, args...)
	cmd.Dir, cmd.Env = m.Dir, m.Env
	if m.stdin != "" {
		cmd.Stdin = strings.NewReader(m.stdin)
	}
	return cmd
}

// Result is what a program printed, and how it ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Try runs a program that may fail.
func (m Machine) Try(program string, args ...string) Result {
	m.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := m.Command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(m.t, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()}
}

// Run runs a program that must succeed, and returns its output without the final newline.
func (m Machine) Run(program string, args ...string) string {
	m.t.Helper()
	result := m.Try(program, args...)
	require.Zero(m.t, result.Exit, "%s %q\n%s%s", program, args, result.Stdout, result.Stderr)
	return strings.TrimSuffix(result.Stdout, "\n")
}

// Git runs git, which must succeed.
func (m Machine) Git(args ...string) string {
	m.t.Helper()
	return m.Run("git", args...)
}

// Diary runs git-diary from PATH, which must succeed.
func (m Machine) Diary(args ...string) string {
	m.t.Helper()
	return m.Run("git-diary", args...)
}

// TryDiary runs git-diary from PATH, which may fail.
func (m Machine) TryDiary(args ...string) Result {
	m.t.Helper()
	return m.Try("git-diary", args...)
}

// Project creates a code repository with one commit, and returns the machine working in it.
func (m Machine) Project(dir string) Machine {
	m.t.Helper()
	m = m.In(dir)
	m.Git("init", "-q")
	m.Write("README.md", "# "+filepath.Base(dir)+"\n")
	m.Git("add", ".")
	m.Git("commit", "-qm", "Initial commit", "-m", m.Dir) // else two that begin in one second would be one project
	return m
}

// Need skips a test whose program is not installed. In CI, which installs them all, it fails instead.
func Need(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

// WithGnuPG returns the machine with an empty GnuPG home of its own, whose agent ends with the test.
func (m Machine) WithGnuPG() Machine {
	m.t.Helper()
	// Not under the test's folder, whose path may be too long for the agent's socket.
	home, err := os.MkdirTemp("", "gpg")
	require.NoError(m.t, err)
	m = m.With("GNUPGHOME=" + home)
	m.Write(filepath.Join(home, "gpg-agent.conf"), "s2k-count 65536\n") // or it spends a second on choosing
	m.t.Cleanup(func() {
		stop := exec.Command("gpgconf", "--kill", "gpg-agent")
		stop.Env = m.Env
		_ = stop.Run() // it also ends once its home is gone
		_ = os.RemoveAll(home)
	})
	return m
}
