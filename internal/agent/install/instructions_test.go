package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

func instructionsScene(t *testing.T, content *string) (Installer, string) {
	i := installerIn(t.TempDir())
	path := filepath.Join(i.Home, ".claude", "CLAUDE.md")
	if content != nil {
		require.NoError(t, writeFile(path, *content, 0o644))
	}
	return i, path
}

func TestInstructionsLeaveTheUsersBytes(t *testing.T) {
	for _, own := range []string{"", "Be brief.", "Be brief.\n", "\uFEFFBe brief.\r\nTest.\r\n", "Mixed\r\nends\n", "\n\n"} {
		i, path := instructionsScene(t, &own)
		for n, text := range []string{"Old\nwords\n", "New\nwords\n", "New\nwords\n"} {
			report, err := i.InstallInstructions("claude", text)
			require.NoError(t, err)
			require.Equal(t, n < 2, len(report.Changed) > 0)
		}
		have, err := ReadFile(path)
		require.NoError(t, err)
		require.True(t, strings.HasPrefix(have, own))
		require.Contains(t, have, "New"+safefile.LineEnd(own)+"words")
		require.NotContains(t, have, "Old")

		_, err = i.Uninstall(t.Context(), "claude")
		require.NoError(t, err)
		back, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, own, string(back))
	}
}

func TestInstructionsFileGoesUnlessTheUserWroteInIt(t *testing.T) {
	for _, later := range []string{"", "Mine.\n"} {
		i, path := instructionsScene(t, nil)
		_, err := i.InstallInstructions("claude", "Words")
		require.NoError(t, err)
		have, _ := ReadFile(path)
		require.NoError(t, writeFile(path, have+later, 0o644))
		_, err = i.UninstallInstructions("claude")
		require.NoError(t, err)
		have, _ = ReadFile(path)
		require.Equal(t, later, have)
		require.Equal(t, later != "", Exists(path))
	}
}

func TestInstructionsRefuseWhatTheyWouldSpoil(t *testing.T) {
	for own, cause := range map[string]string{"\xff\xfeH\x00i\x00": "not UTF-8", partStart + "\nMine.\n": "lacks the line"} {
		i, path := instructionsScene(t, &own)
		_, err := i.InstallInstructions("claude", "Words")
		require.ErrorContains(t, err, cause)
		have, _ := ReadFile(path)
		require.Equal(t, own, have)
	}
}
