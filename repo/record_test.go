package repo

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var sample = Record{
	Position: Origin(Hash{1}, "alice").Next(OpAdd, "3f9c2a7be01d44c8", Digest([]byte("text"))),
	Op:       OpAdd, ID: "3f9c2a7be01d44c8", Blob: Digest([]byte("text")), Roster: Hash{2}, Extent: 7, tool: "git-diary 1.0",
}

// The digests come from printf and sha256sum, as docs/format.md gives them.
func TestTheChainIsFrozen(t *testing.T) {
	assert.Equal(t, "9fac980bc62d5c9b5f8c1d7d1da7bb4b6aa9dee88e50fd5dae4aa6d0480cd36c", Origin(Hash{1}, "alice").Chain)
	assert.Equal(t, Position{Seq: 1, Chain: "f40f7526c3996d04c2568aad93237cc5d50c853603d426c35c6bf2b35a1eb898"}, sample.Position)
}

func TestTrailers(t *testing.T) {
	message := sample.message("shop: Diary-Op: purge")
	for _, text := range []string{message, message + "Diary-Later: ignored\n"} {
		record, err := (&Commit{Message: text}).Record()
		require.NoError(t, err)
		assert.Equal(t, sample, record)
	}
	for _, text := range []string{
		"", "Fix a typo\n", message + "Diary-Op: purge\n", message + "\nMore prose\n",
		strings.Replace(message, "Seq: 1", "Seq: 0", 1),
		strings.Replace(message, "Op: add", "Op: edit", 1),
		strings.Replace(message, "3f9c", "3F9C", 1),
		strings.Replace(message, "Diary-Roster", "Other", 1),
	} {
		_, err := (&Commit{Message: text}).Record()
		require.ErrorIs(t, err, errNoRecord, text)
	}
}

func TestNames(t *testing.T) {
	start := time.Date(2026, 7, 2, 8, 30, 15, 0, time.FixedZone("", 9*3600))
	for path, name := range map[string]Name{
		"2026/07/01/233015-3f9c2a7be01d44c8-my-app-한글.md": {Project: "../My App.한글/", Form: Plain},
		"2026/07/01/233015-3f9c2a7be01d44c8.md":           {Project: "…", Form: Plain},
		"2026/07/01/233015-3f9c2a7be01d44c8.md.gpg":       {Project: "shop", Form: Encrypted},
		"2026/07/01/233015-3f9c2a7be01d44c8.deleted":      {Project: "shop", Form: Tombstone},
	} {
		name.Time, name.ID = start, sample.ID
		assert.Equal(t, path, name.String())
		_, ok := ParseName(path)
		assert.True(t, ok, path)
	}
	for _, path := range []string{"README.md", "2026/13/01/233015-3f9c2a7be01d44c8.md", "2026/07/01/233015-3f9c2a7be01d44c8-shop.md.gpg"} {
		_, ok := ParseName(path)
		assert.False(t, ok, path)
	}
}

func FuzzTrailers(f *testing.F) {
	stub := sample
	stub.Stub = true
	for _, seed := range []string{sample.message("Subject"), stub.message(""), "Subject\n\nDiary-Seq: 1\n", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		if record, err := (&Commit{Message: message}).Record(); err == nil {
			again, err := (&Commit{Message: record.message("Subject")}).Record()
			require.NoError(t, err)
			require.Equal(t, record, again)
		}
	})
}

// Whatever a project is called, its entries can be filed.
func FuzzProjectName(f *testing.F) {
	for _, seed := range []string{"shop", "İstanbul", "ẞ", "a\xff/b", strings.Repeat("한 ", 40), strings.Repeat("𠀀", 60)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, project string) {
		path := Name{Time: time.Unix(0, 0), ID: sample.ID, Project: project, Form: Plain}.String()
		_, ok := ParseName(path)
		require.True(t, ok, path)
		require.Less(t, len(path), 255)
	})
}

func FuzzTree(f *testing.F) {
	f.Add(encodeTree([]Node{{Name: "a.md", Hash: Hash{1}}, {Name: "a", Hash: Hash{2}, Dir: true}}))
	f.Add([]byte("120000 link\x00" + strings.Repeat("x", 20)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if nodes, err := parseTree(nil, Hash{}, data); err == nil {
			require.Equal(t, string(data), string(encodeTree(nodes)))
		}
	})
}
