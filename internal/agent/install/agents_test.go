package install_test

import (
	"os"
	"testing"

	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// TestMain hands the real agents to the tests inside the package, which cannot import them.
func TestMain(m *testing.M) {
	install.RealClients = all.Agents().Clients
	os.Exit(sandbox.Main(m))
}
