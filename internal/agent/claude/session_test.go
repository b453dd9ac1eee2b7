package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
)

func TestATurnKnowsItsSessionsFolderAndItsOwnPullRequest(t *testing.T) {
	const address = "https://example.com/acme/shop/pull/7"
	const link = `{"type":"pr-link","prNumber":7,"prUrl":"` + address + `"}` + "\n"
	ask := func(n int, cwd string) string {
		return fmt.Sprintf(`{"type":"user","uuid":"%d","cwd":%q,"timestamp":"2026-07-01T10:0%[1]d:00Z","message":{"content":"Go on"}}`+"\n", n, cwd)
	}
	path, text := filepath.Join(t.TempDir(), "one.jsonl"), ""
	var cursor agent.Cursor
	turns := map[string]*agent.Turn{}
	for _, line := range []string{ask(1, "/shop"), link, ask(2, "/shop/src"), link} {
		text += line
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		progress, err := New(t.TempDir()).Read(path, cursor, func(turn *agent.Turn) error {
			turns[turn.Key] = turn
			return nil
		})
		require.NoError(t, err)
		cursor = progress.Cursor
	}
	assert.Equal(t, []string{address}, turns["1"].Pulls)
	assert.Empty(t, turns["2"].Pulls)
	assert.Equal(t, "/shop", turns["2"].SessionCwd)
}
