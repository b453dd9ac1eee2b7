package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/stretchr/testify/require"
)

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
