package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func TestALineThatWentToASecretFileLeavesNoHash(t *testing.T) {
	r, err := New(Rules{})
	require.NoError(t, err)
	e := &entry.Entry{Files: []entry.File{
		{Path: "old.txt", Change: entry.Deleted, LineHashes: []string{"secret", "public"}},
		{Path: ".env", Change: entry.Created, LineHashes: []string{"secret"}},
		{Path: "new.txt", Change: entry.Created, LineHashes: []string{"public"}},
	}}
	r.Entry(e)
	assert.Equal(t, []string{"public"}, e.Files[0].LineHashes)
}
