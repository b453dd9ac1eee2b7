package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestUninstallLeavesTheFoldersThatWereThereAndNoOthers(t *testing.T) {
	t.Parallel()
	for _, there := range [][]string{nil, {".claude/commands", ".cline/data", ".cline/hooks", ".copilot", ".config", ".pi/agent"}} {
		m := sandbox.New(t, "Alice").With("GIT_DIARY_HOME=" + t.TempDir())
		for _, dir := range there {
			require.NoError(t, os.MkdirAll(m.Path(dir), 0o700))
		}
		tree := func() (paths []string) {
			require.NoError(t, filepath.WalkDir(m.Home, func(path string, _ fs.DirEntry, err error) error {
				paths = append(paths, path)
				return err
			}))
			return paths
		}
		before := tree()
		m.Diary("install", "--agent", strings.Join(all.Agents().Names(), ","), "--instructions")
		require.FileExists(t, m.Path(".cline/rules/git-diary.md"))
		m.Diary("uninstall")
		assert.Equal(t, before, tree())
	}
}
