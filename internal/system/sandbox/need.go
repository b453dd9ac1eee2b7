package sandbox

import (
	"os"
	"os/exec"
	"testing"
)

// Need skips a test whose program is not installed. In CI, which installs them all, it fails instead.
func Need(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}
