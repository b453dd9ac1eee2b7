package cli

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/corpus"
)

func TestIndexAnswersEqualTheTruth(t *testing.T) {
	bothWays(t, func(t *testing.T, u user) {
		dir := t.TempDir()
		truth, err := corpus.Write(dir, corpus.Options{Sessions: 6, Turns: 4, Seed: 5, Lean: true})
		require.NoError(t, err)
		u.Diary("backfill", "--transcripts", dir)
		touched := map[string][]string{}
		for _, marker := range truth.Markers {
			for _, path := range marker.Files {
				touched[path] = append(touched[path], marker.ID)
			}
		}
		require.NotEmpty(t, touched)
		ids := func(args ...string) (ids []string) {
			result := u.TryDiary(append(args, "--json")...)
			require.Empty(t, result.Stderr, args)
			for _, item := range jsonLines[struct{ ID string }](t, result.Stdout) {
				ids = append(ids, item.ID)
			}
			return ids
		}
		check := func(markers []corpus.Marker, paths []string) {
			for _, marker := range markers {
				require.Equal(t, []string{marker.ID}, ids("search", marker.Word))
			}
			for _, path := range paths {
				require.ElementsMatch(t, touched[path], ids("trace", path), path)
			}
			require.Len(t, ids("log"), truth.Turns)
		}
		paths := slices.Sorted(maps.Keys(touched))
		check(truth.Markers, paths)

		file := filepath.Join(u.paths.Cache, "index.db")
		sound, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, os.RemoveAll(u.paths.Cache))
		check(truth.Markers, paths)

		half := len(sound) / 2
		for _, damaged := range [][]byte{nil, []byte("not a database"), sound[:half], slices.Concat(sound[:half], bytes.Repeat([]byte{7}, len(sound)-half))} {
			require.NoError(t, os.WriteFile(file, damaged, 0o600))
			check(truth.Markers[:1], paths[:1])
		}

		assert.Equal(t, "Indexed 24 entries.", u.Diary("reindex"))
		check(truth.Markers[:1], paths[:1])
	})
}
