package journal

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/team"
)

const day = 24 * time.Hour

func TestMain(m *testing.M) {
	time.Local = time.UTC
	os.Exit(sandbox.Main(m))
}

// scene is a diary, a clock, and a model that numbers its answers and fails on the word "cursed".
type scene struct {
	*testing.T
	*Journal
	now time.Time

	mu      sync.Mutex
	prompts []string
	mended  bool
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	s := &scene{T: t, now: time.Date(2026, 9, 14, 23, 30, 0, 0, time.UTC)}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	paths, err := config.Locate(t.TempDir())
	require.NoError(t, err)
	cfg, err := config.Load(paths)
	require.NoError(t, err)
	shelf := diary.Open(cfg, diary.Options{Version: "test"})
	s.Journal = &Journal{Config: cfg, Shelf: shelf, Recorder: diary.NewRecorder(shelf), Now: func() time.Time { return s.now }}
	t.Cleanup(s.Shelf.Close)
	s.Settings, err = SettingsOf(cfg)
	require.NoError(t, err)
	s.Model = llm.Settings{URL: server.URL, Model: "small"}
	_, err = s.Shelf.Create(t.Context(), diary.Plan{Name: diary.Personal, Member: "alice", Settings: team.Settings{Signed: true}})
	require.NoError(t, err)
	s.Index, err = index.Open(t.Context(), s.Config, s.Shelf, nil)
	require.NoError(t, err)
	t.Cleanup(s.Index.Close)
	return s
}

func (s *scene) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	prompt := gjson.GetBytes(body, "messages.1.content").Str
	if s.prompts = append(s.prompts, prompt); strings.Contains(prompt, "cursed") && !s.mended {
		http.Error(w, "no", http.StatusBadRequest)
		return
	}
	answer, _ := json.Marshal(fmt.Sprintf("I wrote <b>entry</b> %d.", len(s.prompts)))
	fmt.Fprintf(w, `{"choices": [{"message": {"content": %s}}]}`, answer)
}

func (s *scene) record(e *entry.Entry) {
	_, err := s.Recorder.Record(s.Context(), diary.Draft{Entry: e})
	require.NoError(s, err)
}

// talk records a substantial turn of ten minutes.
func (s *scene) talk(session, project string, ago time.Duration, words string) {
	s.record(&entry.Entry{
		Kind: entry.KindTurn, Agent: "claude", Session: session, Project: project, Cwd: "~/my " + project,
		Time: s.now.Add(-ago), End: s.now.Add(10*time.Minute - ago),
		Prompts: []string{"Coupons", words, strings.Repeat("and so on ", 21)}, Tokens: []entry.Tokens{{Model: "haiku", Output: 1}, {Model: "opus", Output: 9}},
	})
}

// sweep returns the sessions that it tried, with ! after each that failed.
func (s *scene) sweep(window time.Duration, limit int) string {
	var tried []string
	_, err := s.Sweep(s.Context(), window, limit, func(one Session, _ *entry.Entry, err error) {
		if err != nil {
			one.Session += "!"
		}
		tried = append(tried, one.Session)
	})
	require.NoError(s, err)
	return strings.Join(tried, " ")
}

func (s *scene) journals() (entries []*entry.Entry) {
	_, err := s.Index.Refresh(s.Context())
	require.NoError(s, err)
	for item, err := range s.Index.Entries(s.Context(), ownJournals) {
		require.NoError(s, err)
		entries = append(entries, item.Entry)
	}
	return entries
}

func (s *scene) mirror(dir string) (names []string) {
	s.journals()
	require.NoError(s, Mirror(s.Context(), s.Index, dir))
	paths, err := filepath.Glob(filepath.Join(dir, "2026", "*"))
	require.NoError(s, err)
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

func idOf(session string) string { return entry.DeriveID("journal", "claude/"+session) }

func TestASessionIsWrittenOnceAndKeptUpToDate(t *testing.T) {
	s := newScene(t)
	s.talk("old", "shop", 4*day, "Long ago")
	s.talk("a", "shop", time.Hour, "Morning")
	assert.Equal(t, "a", s.sweep(0, 0))
	require.NoError(t, os.WriteFile(filepath.Join(s.Config.State, runFile), []byte("{cut"), 0o600))
	assert.Empty(t, s.sweep(0, 0), "the entries are the state")

	s.now = s.now.Add(day)
	s.talk("a", "shop", time.Hour, "The next day")
	assert.Equal(t, "a", s.sweep(0, 0))
	assert.Regexp(t, `(?s)Morning.*The next day`, s.prompts[1])
	journals := s.journals()
	require.Len(t, journals, 1)
	assert.Equal(t, idOf("a"), journals[0].ID)
	assert.WithinDuration(t, s.now.Add(-50*time.Minute), journals[0].End, 0)
	assert.Equal(t, map[string]any{
		"turns": 2.0, "model": "opus", "written_by": "local (small)", "resume": "git diary resume a",
	}, journals[0].Fields)

	err := s.Shelf.Eraser.Erase(t.Context(), orders.Delete, idOf("a"))
	require.NoError(t, err)
	assert.Empty(t, s.sweep(0, 0), "a deleted entry stays out")
}

func TestAFailureStaysPendingAndBlocksNoOther(t *testing.T) {
	s := newScene(t)
	s.talk("bad", "shop", 3*time.Hour, "cursed")
	s.talk("a", "shop", 2*time.Hour, "Fine")
	s.talk("b", "shop", time.Hour, "Fine")
	assert.Equal(t, "bad! a", s.sweep(0, 1))
	s.now = s.now.Add(10 * day)
	assert.Equal(t, "b", s.sweep(0, 1))
	s.now, s.mended = s.now.Add(10*day), true
	assert.Equal(t, "bad", s.sweep(0, 1))
}

func TestNothingIsMissedWhileTheMachineIsOffOrTheModelMissing(t *testing.T) {
	s := newScene(t)
	s.talk("a", "shop", time.Hour, "Fine")
	working := s.Model
	s.Model = llm.Settings{Program: filepath.Join(t.TempDir(), "claude")}
	_, err := s.Sweep(t.Context(), 0, 0, nil)
	require.ErrorContains(t, err, "cannot find the program")

	s.now, s.Model = s.now.Add(30*day), working
	s.talk("b", "shop", 20*day, "Fine")
	assert.Equal(t, "a b", s.sweep(0, 0))

	s.now = s.now.Add(30 * day)
	s.talk("c", "shop", 20*day, "Fine")
	require.NoError(t, os.Remove(filepath.Join(s.Config.State, runFile)))
	assert.Equal(t, "c", s.sweep(0, 0), "without the note, the newest entry says when it last ran")
}

func TestATrialOfAWideWindowLeavesNoBacklog(t *testing.T) {
	s := newScene(t)
	s.talk("a", "shop", 200*day, "Fine")
	s.talk("b", "shop", 100*day, "Fine")
	assert.Equal(t, "a", s.sweep(365*day, 1))
	assert.Empty(t, s.sweep(0, 0))
}

func TestRulesThatCameAfterATurnStillHold(t *testing.T) {
	s := newScene(t)
	s.talk("a", "shop", time.Hour, strings.Repeat("x ", 347)+"ACME-12345678")
	s.talk("b", "vault", time.Hour, "Fine")
	require.NoError(t, s.Config.Add(t.Context(), config.RedactPattern, `ACME-\d{8}`))
	require.NoError(t, s.Config.Add(t.Context(), config.SkipProject, "vault"))
	assert.Equal(t, "a", s.sweep(0, 0))
	assert.NotContains(t, s.prompts[0], "ACME", "it is masked before it is cut")
}

func TestAnImportedEntryCoversItsLastMinute(t *testing.T) {
	s := newScene(t)
	s.talk("a", "shop", time.Hour-40*time.Second, "Fine")
	s.record(&entry.Entry{
		ID: idOf("a"), Kind: entry.KindJournal, Source: "nightcap", Agent: "claude", Session: "a", Text: "Old.",
		Time: s.now.Add(-day), End: s.now.Add(-50 * time.Minute),
	})
	assert.Empty(t, s.sweep(0, 0))
	s.talk("a", "shop", 20*time.Minute, "More")
	assert.Equal(t, "a", s.sweep(0, 0))
	assert.Len(t, s.journals(), 1)
}

func TestTheFolderFollowsTheDiaryAndSparesEdits(t *testing.T) {
	s, dir := newScene(t), t.TempDir()
	s.talk("a", "가게", time.Hour, "Fine")
	s.sweep(0, 0)
	s.mirror(dir)
	s.talk("b", "창고", time.Hour, "Fine")
	s.sweep(0, 0)
	first, second := "2026-09-14-2230-claude-session.md", "2026-09-14-2230-claude-session-"+idOf("b")[:8]+".md"
	require.ElementsMatch(t, []string{first, second}, s.mirror(dir))
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, "2026", name))
		require.NoError(t, err)
		return string(data)
	}
	assert.Regexp(t, "^# 2026-09-14 — Coupons\n\n- date: 2026-09-14, 22:30 to 22:40\n- agent: Claude Code \\(opus\\)\n- project: `~/my 가게`\n"+
		"- chat: `git diary resume a`\n- entry: .*\n\nI wrote &lt;b>entry&lt;/b> 1.\n$", read(first))

	edited := strings.ReplaceAll(read(first), "\n", "\r\n") + "My own words."
	require.NoError(t, os.WriteFile(filepath.Join(dir, "2026", first), []byte(edited), 0o600))
	s.talk("a", "가게", 30*time.Minute, "More")
	s.talk("b", "창고", 30*time.Minute, "More")
	s.sweep(0, 0)
	assert.Len(t, s.mirror(dir), 2)
	assert.Contains(t, read(second), "22:30 to 23:10")

	err := s.Shelf.Eraser.Erase(t.Context(), orders.Purge, idOf("a"), idOf("b"))
	require.NoError(t, err)
	assert.Equal(t, []string{first}, s.mirror(dir))
	assert.Equal(t, edited, read(first))
}
