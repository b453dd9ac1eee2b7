package git_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestReadConfigGivesWhatGitGets(t *testing.T) {
	m := sandbox.New(t, "Alice")
	path := m.Write("config", "\uFEFF[Diary] Member = old\r\n[remote \"origin\"]\r\n\turl = /srv/caf\xe9\\\r\n.git\r\n"+
		"[remote \"Origin\"]\r\n\turl = other\r\n[diary]\r\n\tmember = alice ; note\r\n")
	keys := []string{"diary.member", "remote.origin.url", "diary.team"}
	values, err := git.ReadConfig(path, keys...)
	require.NoError(t, err)
	for i, key := range keys {
		assert.Equal(t, m.Git("config", "--file", path, "--default=", key), values[i], key)
	}

	_, err = git.ReadConfig(m.Write("config", "[diary]\nmember alice\n"), keys...)
	assert.ErrorContains(t, err, path+":2: a setting is written")
}
