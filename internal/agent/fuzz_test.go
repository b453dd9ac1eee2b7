package agent_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/claude"
	"github.com/git-diary/git-diary/internal/agent/codex"
	"github.com/git-diary/git-diary/internal/agent/copilot"
	"github.com/git-diary/git-diary/internal/agent/gemini"
)

// fuzzReader reads any bytes as a transcript, whole and then from any cursor.
func fuzzReader(f *testing.F, reader agent.Reader) {
	require.NoError(f, filepath.WalkDir(filepath.Join("testdata", reader.Name()), func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.Contains(path, "home") && reader.Owns(path) {
			data, failure := os.ReadFile(path)
			f.Add(data[:min(len(data), 12_000)], []byte(`{}`))
			return failure
		}
		return err
	}))
	path := filepath.Join(f.TempDir(), "session.jsonl")
	f.Fuzz(func(t *testing.T, data, cursor []byte) {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		progress, err := reader.Read(path, nil, func(turn *agent.Turn) error {
			require.GreaterOrEqual(t, turn.Extent(), int64(0))
			return nil
		})
		require.NoError(t, err, "a bad line is skipped")
		for _, from := range [][]byte{progress.Cursor, cursor} {
			_, err = reader.Read(path, from, func(*agent.Turn) error { return nil })
			require.NoError(t, err)
		}
	})
}

func FuzzClaude(f *testing.F) { fuzzReader(f, claude.New(f.TempDir())) }

func FuzzCodex(f *testing.F) { fuzzReader(f, codex.New(f.TempDir())) }

func FuzzGemini(f *testing.F) { fuzzReader(f, gemini.New(f.TempDir())) }

func FuzzCopilot(f *testing.F) { fuzzReader(f, copilot.New(f.TempDir())) }
