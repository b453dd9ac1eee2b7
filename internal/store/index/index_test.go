package index

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/orders"
)

// cached reports whether any file in the cache holds a text.
func (s *scene) cached(text string) (found bool) {
	require.NoError(s, filepath.WalkDir(s.config.Cache, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			found = found || bytes.Contains(data, []byte(text))
		}
		return err
	}))
	return found
}

func (s *scene) recordMany(count int) {
	entries := make([]*entry.Entry, count)
	for i := range entries {
		entries[i] = &entry.Entry{Title: fmt.Sprint("entry ", i), Session: fmt.Sprint("s", i/10), Files: changes(fmt.Sprint("f", i%7))}
	}
	s.record(entries...)
}

func TestFollowsAmendsAndDeletes(t *testing.T) {
	plainAndEncrypted(t, func(t *testing.T, s *scene) {
		x := s.open()
		assert.Empty(t, s.rows(x, Filter{}))
		assert.False(t, s.refresh(x))

		e := &entry.Entry{Title: "first", Files: changes("old.go"), Commits: []entry.Commit{{Hash: "abc1234", Subject: "x"}}}
		s.record(e, &entry.Entry{Title: "other"})
		assert.True(t, s.refresh(x))
		assert.Equal(t, []string{"other", "first"}, s.titles(x, Filter{}))

		e.Title, e.Files, e.Commits = "second", changes("new.go"), nil
		s.record(e)
		s.open() // another process does the work
		assert.True(t, s.refresh(x))
		assert.Equal(t, []string{"other", "second"}, s.titles(x, Filter{}))
		assert.Empty(t, s.found(x, "first", Filter{}))
		assert.Empty(t, s.rows(x, Filter{Files: []File{{Path: "old.go"}}}))
		assert.Empty(t, s.rows(x, Filter{Commits: []string{"abc1234"}}))

		err := s.shelf.Eraser.Erase(t.Context(), orders.Delete, e.ID)
		require.NoError(t, err)
		assert.True(t, s.refresh(x))
		assert.Equal(t, []string{"other"}, s.titles(x, Filter{}))
		assert.Empty(t, s.found(x, "second", Filter{}))
	})
}

func TestPurgedTextLeavesTheCache(t *testing.T) {
	s := newScene(t, false)
	secret := &entry.Entry{Title: "zebracorn", Project: "zebracorn", Files: changes("zebracorn.go")}
	s.record(secret, &entry.Entry{Title: "kept"})
	x := s.open()
	require.True(t, s.cached("zebracorn"))
	old, err := os.ReadFile(filePath(s.config))
	require.NoError(t, err)

	err = s.shelf.Eraser.Erase(t.Context(), orders.Purge, secret.ID)
	require.NoError(t, err)
	assert.Equal(t, []string{"kept"}, s.titles(x, Filter{}), "an index that is open, without a Refresh")
	assert.False(t, s.cached("zebracorn"))

	x.Close()
	require.NoError(t, os.WriteFile(filePath(s.config), old, 0o600))
	assert.Equal(t, []string{"kept"}, s.titles(s.open(), Filter{}), "a cache that the purge did not delete")
	assert.False(t, s.cached("zebracorn"))
}

func TestEncryptedCacheShowsNothing(t *testing.T) {
	s := newScene(t, false)
	s.record(&entry.Entry{Title: "zebracorn"})
	x := s.open()
	require.True(t, s.cached("zebracorn"))

	d, err := s.shelf.Diary(t.Context(), "personal")
	require.NoError(t, err)
	require.NoError(t, d.Encrypt(t.Context()))
	s.refresh(x)
	assert.Equal(t, []string{"zebracorn"}, s.found(x, "zebracorn", Filter{}))
	assert.FileExists(t, filePath(s.config))
	assert.False(t, s.cached("zebracorn"))
	assert.False(t, s.cached("SQLite"))
}

func TestRebuildsADamagedFile(t *testing.T) {
	plainAndEncrypted(t, func(t *testing.T, s *scene) {
		s.recordMany(20)
		answers := func() []any {
			x := s.open()
			defer x.Close()
			items, err := Collect(x.Entries(t.Context(), Filter{}))
			require.NoError(t, err)
			assert.NotEmpty(t, x.store.path, "it stays on disk")
			return []any{items, s.summary(x, Filter{}), s.found(x, "entry", Filter{}), s.rows(x, Filter{Files: []File{{Path: "f1"}}})}
		}
		want := answers()
		sound, err := os.ReadFile(filePath(s.config))
		require.NoError(t, err)

		damaged := [][]byte{nil, []byte("not a database"), sound[:len(sound)/2], bytes.ReplaceAll(sound, []byte("entry 7"), []byte("entry 8"))}
		random := rand.New(rand.NewPCG(1, 2))
		const page = 4096
		for at := 0; at < len(sound); at += page {
			data := bytes.Clone(sound)
			data[at+page-1-random.IntN(60)] ^= 0x10
			damaged = append(damaged, data)
		}
		for i, data := range damaged {
			require.NoError(t, os.WriteFile(filePath(s.config), data, 0o600))
			require.Equal(t, want, answers(), "damage %d", i)
		}
	})
}

func TestRebuildsAnotherVersion(t *testing.T) {
	s := newScene(t, false)
	s.recordMany(2)
	x := s.open()
	require.NoError(t, x.store.conn.Exec("DELETE FROM entries; PRAGMA user_version = 999"))
	x.Close()
	assert.Len(t, s.rows(s.open(), Filter{}), 2)
}

func TestWorksWithoutACacheFolder(t *testing.T) {
	plainAndEncrypted(t, func(t *testing.T, s *scene) {
		blocker := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(blocker, nil, 0o600))
		s.recordMany(3)
		s.config.Cache = filepath.Join(blocker, "cache")
		assert.Len(t, s.found(s.open(), "entry", Filter{}), 3)
	})
}

func TestWarmQueriesStartNoGit(t *testing.T) {
	plainAndEncrypted(t, func(t *testing.T, s *scene) {
		s.recordMany(3)
		s.open().Close()
		s.shelf.Close()
		t.Setenv("PATH", t.TempDir())
		assert.Len(t, s.found(s.open(), "entry", Filter{}), 3)
	})
}

func TestManyUsersAtOnce(t *testing.T) {
	s := newScene(t, false)
	s.recordMany(150)
	shared := s.open()
	require.NoError(t, os.RemoveAll(s.config.Cache))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			x, err := Open(t.Context(), s.config, s.shelf, nil)
			if !assert.NoError(t, err) {
				return
			}
			defer x.Close()
			for round := range 6 {
				for _, x := range []*Index{x, shared} {
					_, err := x.Refresh(t.Context())
					assert.NoError(t, err)
					if summary, err := x.Summary(t.Context(), Filter{To: time.Date(2026, 7, 1, 14, 31, 0, 0, time.UTC)}); assert.NoError(t, err) {
						assert.Equal(t, 150, summary.Totals.Entries)
					}
				}
				if i == 0 && round%2 == 0 {
					_ = os.RemoveAll(s.config.Cache) // others may be filling it again
				}
			}
		})
	}
	for range 5 {
		s.recordMany(1)
	}
	group.Wait()
	assert.Len(t, s.rows(s.open(), Filter{}), 155)
}

func TestAnInterruptedBuildIsRedone(t *testing.T) {
	s := newScene(t, false)
	s.recordMany(30)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Open(ctx, s.config, s.shelf, func(done, total int) {
		if assert.Equal(t, 30, total); done == 10 {
			cancel()
		}
	})
	require.ErrorIs(t, err, context.Canceled)
	assert.Len(t, s.rows(s.open(), Filter{}), 30)
}

func TestListingGoesOnAcrossBatchesAndRebuilds(t *testing.T) {
	s := newScene(t, false)
	entries := make([]*entry.Entry, 200)
	for i := range entries {
		entries[i] = &entry.Entry{ID: fmt.Sprintf("abcdef%010x", i), Time: s.clock, Title: fmt.Sprint(i)}
	}
	s.record(entries...)
	x := s.open()
	var ids []string
	for row, err := range x.Rows(t.Context(), Filter{Oldest: true, Offset: 10, Limit: 180}) {
		require.NoError(t, err)
		if ids = append(ids, row.ID); len(ids) == 5 {
			require.NoError(t, os.RemoveAll(s.config.Cache))
			assert.Len(t, s.rows(x, Filter{}), 200, "a query inside a loop")
		}
	}
	require.Len(t, ids, 180)
	for i, id := range ids {
		require.Equal(t, entries[i+10].ID, id)
	}
}

func TestGet(t *testing.T) {
	s := newScene(t, false)
	e := &entry.Entry{ID: "aaaa111111111111", Title: "one", Prompts: []string{"a <b>\n"}, Fields: map[string]any{"mood": "calm"}}
	s.record(e, &entry.Entry{ID: "aaaa222222222222", Title: "two"},
		&entry.Entry{ID: "bbbb222222222222", Kind: entry.KindReflection, Title: "hidden", Fields: map[string]any{"private": true}})
	x := s.open()
	get := func(prefix string) (Item, error) { return x.Get(t.Context(), prefix, Filter{}) }

	item, err := get("AAAA1")
	require.NoError(t, err)
	assert.Equal(t, []any{e.Prompts, e.Fields, "personal", "alice"}, []any{item.Prompts, item.Fields, item.Diary, item.Member})

	_, err = get("aaaa")
	var ambiguous *AmbiguousError
	require.ErrorAs(t, err, &ambiguous)
	assert.Regexp(t, `(?s)aaaa222222222222.*two.*aaaa111111111111.*one`, err.Error())

	for _, prefix := range []string{"bbbb", "c", "", "%", "*"} {
		_, err = get(prefix)
		assert.ErrorIs(t, err, ErrNotFound, prefix)
	}
}
