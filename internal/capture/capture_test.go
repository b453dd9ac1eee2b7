package capture

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/agent/corpus"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// user has a new diary in a home of their own.
type user struct {
	*Scribe
	t      *testing.T
	hooked []string // the agents that are to be recorded
}

func newUser(t *testing.T) *user {
	t.Helper()
	home := t.TempDir()
	paths, err := config.Locate(filepath.Join(home, "diary"))
	require.NoError(t, err)
	paths.Home = home
	samples.Write(t, paths.File, "[user]\nname = Dev\n")
	cfg, err := config.Load(paths)
	require.NoError(t, err)
	shelf := diary.Open(cfg, diary.Options{Unattended: true})
	t.Cleanup(shelf.Close)
	require.NoError(t, Start(paths))
	_, err = shelf.Create(t.Context(), diary.Plan{Name: diary.Personal})
	require.NoError(t, err)
	u := &user{t: t}
	u.Scribe = New(cfg, shelf, diary.NewRecorder(shelf), all.Agents(), func(agent string) bool { return slices.Contains(u.hooked, agent) })
	return u
}

// hook does what the hook does before it starts a worker.
func (u *user) hook(agent string, payload any) {
	u.t.Helper()
	text, err := json.Marshal(payload)
	require.NoError(u.t, err)
	event, err := ReadEvent(u.t.Context(), u.agents, agent, "", strings.NewReader(string(text)))
	require.NoError(u.t, err)
	_, err = event.Spool(u.paths)
	require.NoError(u.t, err)
}

func (u *user) drain() Tally {
	u.t.Helper()
	tally, err := u.Drain(u.t.Context(), false)
	require.NoError(u.t, err)
	return tally
}

func (u *user) backfill(b Backfill) Tally {
	u.t.Helper()
	tally, err := u.Backfill(u.t.Context(), b)
	require.NoError(u.t, err)
	tally.Last = nil
	return tally
}

// entries reads the diary, by id.
func (u *user) entries() map[string]*entry.Entry {
	u.t.Helper()
	logs, err := u.shelf.Reader.Logs(u.t.Context())
	require.NoError(u.t, err)
	entries := map[string]*entry.Entry{}
	for _, log := range logs {
		require.NoError(u.t, u.shelf.Reader.Updates(u.t.Context(), log, "", func(update diary.Update) error {
			entries[update.ID] = update.Stored.Entry
			return update.Err
		}))
	}
	return entries
}

// chat is a session of Claude Code, whose transcript the test lets grow.
type chat struct {
	*user
	path  string
	lines []string
	turns []corpus.Marker
}

// newChat has written no line yet.
func (u *user) newChat(seed uint64, turns int) *chat {
	u.t.Helper()
	truth, err := corpus.Write(filepath.Join(u.paths.Home, ".claude"), corpus.Options{Sessions: 1, Turns: turns, Seed: seed, Lean: true})
	require.NoError(u.t, err)
	c := &chat{user: u, path: truth.Markers[0].Transcript, turns: truth.Markers}
	text, err := os.ReadFile(c.path)
	require.NoError(u.t, err)
	c.lines = slices.Collect(strings.Lines(string(text)))
	c.writeUpTo(0)
	return c
}

func (c *chat) writeUpTo(line int) { samples.Write(c.t, c.path, strings.Join(c.lines[:line], "")) }

// start is the line of a turn's prompt, or the end if there is no such turn.
func (c *chat) start(turn int) int {
	if turn == len(c.turns) {
		return len(c.lines)
	}
	return slices.IndexFunc(c.lines, func(line string) bool { return strings.Contains(line, c.turns[turn].Word) })
}

func (c *chat) fire(event string) {
	c.hook("claude", map[string]string{"hook_event_name": event, "session_id": c.turns[0].Session, "transcript_path": c.path})
}

// play runs a turn between its two hooks.
func (c *chat) play(turn int) {
	c.fire("UserPromptSubmit")
	c.writeUpTo(c.start(turn + 1))
	c.fire("Stop")
}

func (c *chat) recorded() (turns []int) {
	entries := c.entries()
	for i, turn := range c.turns {
		if entries[turn.ID] != nil {
			turns = append(turns, i)
		}
	}
	return turns
}

func TestATurnWaitsInTheSpoolUntilItIsRecorded(t *testing.T) {
	t.Parallel()
	c := newUser(t).newChat(1, 2)
	c.play(0)
	assert.Len(t, Pending(c.paths), 2)
	assert.Empty(t, c.recorded())

	assert.Equal(t, 1, c.drain().Added)
	assert.Empty(t, Pending(c.paths))
	assert.Equal(t, []int{0}, c.recorded())

	c.play(1)
	assert.Equal(t, 1, c.drain().Written())
	assert.Equal(t, []int{0, 1}, c.recorded())
}

func TestThePluginsHooksRecordUnderTheAgentThatCalled(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude/basic", "codex/basic"} {
		u := newUser(t)
		sample := samples.Load(t, name, u.paths.Home)
		sample.Install(t)
		for _, hook := range sample.Hooks {
			if hook.Event == "Stop" {
				u.hook("plugin", hook.Payload)
			}
		}
		assert.Equal(t, sample.Agent, Pending(u.paths)[0].Agent)
		assert.Positive(t, u.drain().Added)
		assert.Empty(t, Pending(u.paths))
		assert.Zero(t, u.backfill(Backfill{Again: true}).Written(), name)
	}
}

func TestAJobThatFailsStaysWithItsReason(t *testing.T) {
	t.Parallel()
	c := newUser(t).newChat(1, 1)
	c.play(0)
	marks := marksFile(c.paths, transcriptKey(all.Agents().Original().NewReader(""), c.path, ""))
	require.NoError(t, os.Remove(marks))
	require.NoError(t, os.Mkdir(marks, 0o700))
	_, err := c.Drain(t.Context(), false)
	require.Error(t, err)
	require.Len(t, Pending(c.paths), 1)
	assert.Contains(t, Pending(c.paths)[0].Why, marks)

	require.NoError(t, os.Remove(marks))
	c.drain()
	assert.Equal(t, []int{0}, c.recorded())
}

func TestALateReplyCompletesItsTurn(t *testing.T) {
	t.Parallel()
	c := newUser(t).newChat(1, 1)
	reply := len(c.lines) - 1
	for !strings.Contains(c.lines[reply], `"type":"text"`) {
		reply--
	}
	c.writeUpTo(reply)
	c.fire("Stop")

	// The turn is recorded as it stands, and its job stays for the rest.
	assert.True(t, c.drain().Lingering)
	early := c.entries()[c.turns[0].ID]
	require.NotNil(t, early)

	c.writeUpTo(len(c.lines))
	assert.Equal(t, 1, c.drain().Amended)
	assert.Len(t, c.entries()[c.turns[0].ID].Replies, len(early.Replies)+1)
	assert.Empty(t, Pending(c.paths))
}

func TestATurnUnderTheSkipSwitchIsNeverRecorded(t *testing.T) {
	c := newUser(t).newChat(1, 3)
	c.play(0)
	t.Setenv("GIT_DIARY_SKIP", "1")
	c.play(1)
	t.Setenv("GIT_DIARY_SKIP", "")
	c.play(2)
	assert.Equal(t, 1, c.drain().Skipped)
	assert.Equal(t, []int{0, 2}, c.recorded())

	// The mark has become an order, which outlasts it.
	require.NoError(t, os.RemoveAll(c.paths.State))
	assert.Equal(t, Tally{Unchanged: 2, Skipped: 1}, c.backfill(Backfill{}))
}

func TestAHookCatchesUpOnHookedAgents(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	live, missed, old := u.newChat(1, 2), u.newChat(2, 1), u.newChat(3, 1)
	missed.writeUpTo(len(missed.lines))
	old.writeUpTo(len(old.lines))
	beforeTheDiary := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(old.path, beforeTheDiary, beforeTheDiary))
	samples.Load(t, "codex/basic", u.paths.Home).Install(t)

	live.play(0)
	assert.Equal(t, 2, u.drain().Added, "Codex is not to be recorded")
	assert.Equal(t, []int{0}, missed.recorded())

	u.hooked = []string{"codex"}
	lacks, err := u.Lacks(t.Context())
	require.NoError(t, err)
	behind := lacks[slices.IndexFunc(lacks, func(l Lack) bool { return l.Agent == "codex" })].Missed
	require.Positive(t, behind)
	live.play(1)
	assert.Equal(t, 1+behind, u.drain().Added)
	assert.Empty(t, old.recorded())
}

func TestADamagedBookmarkCostsOnlyTime(t *testing.T) {
	t.Parallel()
	damages := []string{"", `{"cursor": {"off`, `{"cursor": "\u0000", "stamp": {"size": 1}}`, `{"cursor": {}, "stamp": []}`}
	c := newUser(t).newChat(1, len(damages))
	for turn, damage := range damages {
		samples.Write(t, filepath.Join(bookmarksDir(c.paths), transcriptKey(all.Agents().Original().NewReader(""), c.path, "")), damage)
		c.play(turn)
		tally := c.drain()
		assert.Equal(t, 1, tally.Written(), damage)
		assert.Equal(t, turn, tally.Unchanged, "it is read from the top")
	}
	assert.Equal(t, []int{0, 1, 2, 3}, c.recorded())
}

func TestASecondBackfillAddsNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, name := range []string{"claude/basic", "codex/basic", "gemini/basic"} {
		samples.Load(t, name, u.paths.Home).Install(t)
	}
	planned := u.backfill(Backfill{DryRun: true})
	assert.Empty(t, u.entries())
	assert.Equal(t, planned, u.backfill(Backfill{}))
	agents := map[string]bool{}
	for _, e := range u.entries() {
		agents[e.Agent] = true
	}
	assert.Len(t, agents, 3)

	assert.Zero(t, u.backfill(Backfill{}), "no transcript is read")
	assert.Equal(t, Tally{Unchanged: planned.Added}, u.backfill(Backfill{Again: true}))
	assert.Len(t, u.entries(), planned.Added)
}

func TestSourcesNamesEachWayToDiffer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	same, changed, cut, deleted := u.newChat(1, 2), u.newChat(2, 1), u.newChat(3, 2), u.newChat(4, 1)
	same.writeUpTo(same.start(1))
	for _, c := range []*chat{changed, cut, deleted} {
		c.writeUpTo(len(c.lines))
	}
	u.backfill(Backfill{})

	same.writeUpTo(len(same.lines))
	samples.Write(t, changed.path, strings.ReplaceAll(strings.Join(changed.lines, ""), changed.turns[0].Word, "forged"))
	cut.writeUpTo(cut.start(1))
	require.NoError(t, os.Remove(deleted.path))

	comparison, err := u.Sources(t.Context(), func(_, _ int64) {})
	require.NoError(t, err)
	kinds := map[string]string{}
	for _, mismatch := range comparison.Mismatches {
		kinds[mismatch.Entry] = mismatch.Kind
	}
	assert.Equal(t, map[string]string{same.turns[1].ID: Unrecorded, changed.turns[0].ID: Changed, cut.turns[1].ID: Gone}, kinds)
	assert.Equal(t, 2, comparison.Matched)
	assert.Equal(t, 1, comparison.Sourceless)
}
