package remember

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/memory"
	"github.com/git-diary/git-diary/memory/storetest"
	"github.com/git-diary/git-diary/team"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

type home struct {
	*diary.Shelf
	config *config.Config
}

func newShelf(t *testing.T, encrypted bool) home {
	paths, err := config.Locate(t.TempDir())
	require.NoError(t, err)
	cfg, err := config.Load(paths)
	require.NoError(t, err)
	shelf := diary.Open(cfg, diary.Options{Version: "test"})
	t.Cleanup(shelf.Close)
	_, err = shelf.Create(t.Context(), diary.Plan{Name: diary.Personal, Member: "alice", Settings: team.Settings{Signed: true, Encrypted: encrypted}})
	require.NoError(t, err)
	return home{shelf, cfg}
}

func open(t *testing.T, h home) *Memory {
	cfg, shelf := h.config, h.Shelf
	x, err := index.Open(t.Context(), cfg, shelf, nil)
	require.NoError(t, err)
	t.Cleanup(x.Close)
	m, err := Open(cfg, shelf, diary.NewRecorder(shelf), x, "")
	require.NoError(t, err)
	return m
}

func lines(t *testing.T, m *Memory) (lines []string) {
	preferences, err := m.Preferences(t.Context(), m.User)
	require.NoError(t, err)
	for _, p := range preferences {
		lines = append(lines, p.Name()+" "+p.Text)
	}
	return lines
}

func TestDiaryStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() memory.Store {
		shelf := newShelf(t, true)
		return func() memory.Store { return open(t, shelf).Diary }
	})
}

func TestEachChangeIsOneSignedCommit(t *testing.T) {
	t.Parallel()
	m := open(t, newShelf(t, false))
	for _, change := range []memory.Change{{Text: "tea"}, {Text: "rain"}, {ID: "pref001", Text: "green tea"}} {
		_, err := m.Add(t.Context(), change)
		require.NoError(t, err)
	}
	_, err := m.Forget(t.Context(), m.User, "pref001")
	require.NoError(t, err)

	logs, err := m.shelf.Reader.Logs(t.Context())
	require.NoError(t, err)
	id, err := m.Diary.EntryID(t.Context(), m.User, "general/pref001")
	require.NoError(t, err)
	history, err := m.shelf.Reader.History(t.Context(), logs[0], id)
	require.NoError(t, err)
	var texts []string
	for _, revision := range history {
		assert.NotEmpty(t, revision.Key)
		texts = append(texts, revision.Entry.Text)
	}
	assert.Equal(t, []string{"tea", "green tea", ""}, texts)
	assert.Equal(t, 4, history[2].Seq)
}

func TestAnIDThatTwoMachinesGaveOutLosesNothing(t *testing.T) {
	t.Parallel()
	m := open(t, newShelf(t, false))
	for _, text := range []string{"tea", "rain"} {
		e := entriesOf("alice", memory.Memory{Preferences: []memory.Preference{{Category: "likes", ID: "pref001", Text: text, Count: 1}}})[0]
		_, err := diary.NewRecorder(m.shelf).Record(t.Context(), diary.Draft{Entry: e})
		require.NoError(t, err)
	}
	both := lines(t, m)
	require.Len(t, both, 2)
	name, _, _ := strings.Cut(both[1], " ")
	_, err := m.Forget(t.Context(), m.User, name)
	require.NoError(t, err)
	assert.Equal(t, both[:1], lines(t, m))
}

func TestARuleThatWouldHideAMemoryRefusesIt(t *testing.T) {
	t.Parallel()
	shelf := newShelf(t, false)
	require.NoError(t, shelf.config.Add(t.Context(), config.RedactPattern, "alice"))
	_, err := open(t, shelf).Add(t.Context(), memory.Change{Text: "tea"})
	require.ErrorContains(t, err, "privacy rules")
}

func TestAnImportMergesAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	m := open(t, newShelf(t, false))
	_, err := m.Add(t.Context(), memory.Change{Category: "likes", Text: "tea"})
	require.NoError(t, err)
	preferences, err := os.ReadFile("../../../memory/testdata/alice_preferences.json")
	require.NoError(t, err)
	conversations, err := os.ReadFile("../../../memory/testdata/alice_conversations.json")
	require.NoError(t, err)
	written := func(preferences string) int {
		theirs, err := memory.Decode([]byte(preferences), conversations)
		require.NoError(t, err)
		outcomes, err := m.Diary.Import(t.Context(), "autodiary", "alice", theirs)
		require.NoError(t, err)
		return len(slices.DeleteFunc(outcomes, func(o diary.Outcome) bool { return !o.Written() }))
	}
	assert.Equal(t, 6, written(string(preferences)))
	assert.Equal(t, []string{
		"dislikes/pref001 force pushes to shared branches", "likes/pref001 tea", "likes/pref003 짧은 커밋 메시지", "likes/pref004 table-driven tests",
	}, lines(t, m))

	_, err = m.Forget(t.Context(), m.User, "likes/pref003")
	require.NoError(t, err)
	require.NoError(t, m.ForgetConversation(t.Context(), m.User, "s1"))
	assert.Zero(t, written(string(preferences)))

	updated := strings.NewReplacer("table-driven", "fuzz", `"_updated": "2026-09-15`, `"_updated": "2026-09-20`).Replace(string(preferences))
	assert.Equal(t, 1, written(updated))
	assert.Equal(t, []string{"likes/pref001 tea", "likes/pref004 fuzz tests"}, lines(t, m)[1:])
}
