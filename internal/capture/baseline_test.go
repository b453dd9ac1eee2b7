package capture

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/config"
)

func TestBaselinesLastADay(t *testing.T) {
	paths := config.Paths{State: t.TempDir(), Home: t.TempDir()}
	old, recent := baselineFile(paths, "old"), baselineFile(paths, "recent")
	require.NoError(t, os.MkdirAll(filepath.Dir(old), 0o700))
	for file, age := range map[string]time.Duration{old: 25 * time.Hour, recent: 23 * time.Hour} {
		require.NoError(t, os.WriteFile(file, nil, 0o600))
		require.NoError(t, os.Chtimes(file, time.Time{}, time.Now().Add(-age)))
	}
	TakeBaseline(t.Context(), paths, baselineRequest("new", time.Now(), paths.Home))
	require.NoFileExists(t, old)
	require.FileExists(t, recent)
}
