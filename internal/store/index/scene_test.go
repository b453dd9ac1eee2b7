package index

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/team"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// scene is a user with a personal diary.
type scene struct {
	testing.TB
	config *config.Config
	shelf  *diary.Shelf
	clock  time.Time
}

func newScene(t testing.TB, encrypted bool) *scene {
	paths, err := config.Locate(t.TempDir())
	require.NoError(t, err)
	cfg, err := config.Load(paths)
	require.NoError(t, err)
	s := &scene{TB: t, config: cfg, shelf: diary.Open(cfg, diary.Options{Version: "test"}), clock: time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC)}
	t.Cleanup(s.shelf.Close)
	_, err = s.shelf.Create(t.Context(), diary.Plan{Name: diary.Personal, Member: "alice", Settings: team.Settings{Signed: true, Encrypted: encrypted}})
	require.NoError(t, err)
	return s
}

func plainAndEncrypted(t *testing.T, test func(*testing.T, *scene)) {
	t.Run("plain", func(t *testing.T) { test(t, newScene(t, false)) })
	t.Run("encrypted", func(t *testing.T) { test(t, newScene(t, true)) })
}

// record stores entries a minute apart, as turns unless they say otherwise, and fills in their ids.
func (s *scene) record(entries ...*entry.Entry) {
	s.Helper()
	var drafts []diary.Draft
	for _, e := range entries {
		if s.clock = s.clock.Add(time.Minute); e.Time.IsZero() {
			e.Time = s.clock
		}
		if e.ID == "" {
			e.ID = entry.NewID()
		}
		if e.Kind == "" {
			e.Kind = entry.KindTurn
		}
		drafts = append(drafts, diary.Draft{Entry: e, Revise: true})
	}
	_, err := diary.NewRecorder(s.shelf).Record(s.Context(), drafts...)
	require.NoError(s, err)
}

func (s *scene) open() *Index {
	s.Helper()
	x, err := Open(s.Context(), s.config, s.shelf, nil)
	require.NoError(s, err)
	s.Cleanup(x.Close)
	return x
}

func (s *scene) rows(x *Index, f Filter) []Row {
	s.Helper()
	rows, err := Collect(x.Rows(s.Context(), f))
	require.NoError(s, err)
	return rows
}

func (s *scene) titles(x *Index, f Filter) (titles []string) {
	s.Helper()
	for _, row := range s.rows(x, f) {
		titles = append(titles, row.Title)
	}
	return titles
}

func (s *scene) found(x *Index, query string, f Filter) (titles []string) {
	s.Helper()
	hits, err := x.Search(s.Context(), query, f)
	require.NoError(s, err, query)
	for _, hit := range hits {
		require.NotEmpty(s, hit.Excerpt.Matches, "%q in %s", query, hit.Item.Title)
		titles = append(titles, hit.Item.Title)
	}
	return titles
}

func (s *scene) summary(x *Index, f Filter) *Summary {
	s.Helper()
	summary, err := x.Summary(s.Context(), f)
	require.NoError(s, err)
	return summary
}

func (s *scene) refresh(x *Index) bool {
	s.Helper()
	changed, err := x.Refresh(s.Context())
	require.NoError(s, err)
	return changed
}

func changes(paths ...string) (files []entry.File) {
	for _, path := range paths {
		files = append(files, entry.File{Path: path, Change: entry.Modified, Added: 2, Removed: 1})
	}
	return files
}
