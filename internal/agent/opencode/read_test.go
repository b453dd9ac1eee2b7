package opencode

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

// Entries on other machines, and tombstones, depend on these.
func TestIDsAreFrozen(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	samples.Load(t, "opencode/basic", home).Install(t)
	turns, _, err := readAll(New(home), New(home).Locate("ses_d4b4b65ecffe1dMCu79ZqYzZst"), nil)
	require.NoError(t, err)
	assert.Equal(t, "msg_2b4b49e5f001InTwE5cOuJi2eD 271d4ea16438bf2a", turns[0].Key+" "+turns[0].ID())
}

func TestWhatIsAPrompt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.turn(`"Say \"hi\" now"`)
	f.turn(`"One" or "two"`)
	f.user(text("Explain @a"), text("The file's text", synthetic))
	f.user(text("The expanded text", `,"metadata":{"gitDiary":{"command":"/diary \"in short\""}}`))
	f.user(`{"type":"subtask","command":"review","prompt":"The expanded text"}`)
	f.user(`{"type":"file","mime":"image/png"}`)
	f.response("stop", `{"type":"reasoning","text":"Hm."}`, text("A cat."))
	f.user(text("The following tool was executed by the user", synthetic))
	f.response("stop", tool("bash", `{"command":"ls"}`, completed("a", "{}")))
	f.compact(`"auto":true,"overflow":true`)
	f.turn("[Attached image/png: cat.png]")

	turns, _ := f.read(nil)
	require.Equal(t, []string{`Say "hi" now`, `"One" or "two"`, "Explain @a", "/diary in short", "/review", "[image]"}, prompts(turns))
	assert.Equal(t, []string{"A cat.", "Done."}, turns[5].Replies)
	assert.Empty(t, turns[5].Commands)
	assert.Equal(t, []entry.Tokens{{Model: "m", Input: 30}}, turns[5].Tokens)
}

func TestAPromptTypedDuringATurnJoinsIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.user(text("First"))
	running := f.response("")
	f.user(text("Also"))
	waiting := f.only()
	assert.False(t, waiting.Done)

	f.set(running, "time", `{"completed":1900000000000}`)
	f.response("stop", text("Both."))
	assert.Equal(t, []string{"First + Also", "First + Also"}, prompts([]*agent.Turn{waiting, f.only()}))

	f.user(text("Killed"))
	f.response("")
	f.turn("Later")
	turns, _ := f.read(nil)
	assert.Equal(t, []string{"First + Also", "Killed", "Later"}, prompts(turns))
}

func TestATurnUnderTheSkipSwitchIsNotRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.user(text("Before"))
	f.response("")
	f.user(text("Secret", `,"metadata":{"gitDiary":{"skip":true}}`))
	assert.Equal(t, []string{"Before"}, f.only().Prompts)
	f.response("")
	f.turn("After")
	turns, _ := f.read(nil)
	assert.Equal(t, []string{"Before", "After"}, prompts(turns))
}

func TestALateTurnReadsNoEarlierOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.turn("First")
	f.turn("Second")
	_, cursor := f.read(nil)
	f.exec(`UPDATE part SET data = %s WHERE message_id = %s`, text("Changed"), first)
	f.turn("Third")
	turns, _ := f.read(cursor)
	assert.Equal(t, []string{"Third"}, prompts(turns))
}

func TestUndoingKeepsTheCursorAndAmendsNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.turn("First")
	f.compact(`"auto":true`)
	goOn := f.user(text("Continue", synthetic))
	f.response("stop", text("More."))
	second := f.turn("Second")
	before, cursor := f.read(nil)

	f.undo(goOn)
	for range 5 {
		f.compact(`"auto":false`)
	}
	f.turn("Third")
	turns, _ := f.read(cursor)
	require.Equal(t, []string{"First", "Third"}, prompts(turns))
	assert.Less(t, turns[0].Extent(), before[0].Extent())
	assert.Subset(t, f.reader.Undone(f.path()), []string{entry.DeriveID(name, first), entry.DeriveID(name, second)})
	assert.NotContains(t, f.reader.Undone(f.path()), turns[1].ID())
}

func TestAForkHasOnlyItsOwnTurns(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.turn("First")
	f.fork("ses_fork")
	f.turn("Second")
	f.fork("ses_again")
	f.turn("Third")
	assert.Equal(t, "ses_fork", f.only().Continues)
	f.exec(`DELETE FROM session WHERE id != 'ses_again'`)
	assert.Equal(t, []string{"Third"}, f.only().Prompts)
}

func TestASubagentInTheBackgroundAmendsItsTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.user(text("First"))
	f.response("stop", tool("task", `{"prompt":"Look","subagent_type":"general"}`, completed("Started", `{"sessionId":"ses_child"}`)))
	f.begin("ses_child", "ses_main")
	f.user(text("Look"))
	f.session = "ses_main"
	f.turn("Second")
	_, cursor := f.read(nil)
	listed, err := f.reader.List(time.Time{})
	require.NoError(t, err)

	f.session = "ses_child"
	f.response("stop", tool("bash", `{"command":"ls"}`, completed("a", `{"exit":0}`)))
	f.session = "ses_main"
	turns, _ := f.read(cursor)
	require.Equal(t, []string{"First"}, prompts(turns))
	assert.Equal(t, "ls", turns[0].Steps[1].Steps[0].Command)
	assert.Equal(t, f.path(), f.reader.Locate("ses_child"))

	changed, err := f.reader.List(time.UnixMilli(f.now))
	require.NoError(t, err)
	require.Len(t, changed, 1)
	assert.Equal(t, f.path(), changed[0].Path)
	assert.NotContains(t, listed, changed[0])
}

func TestBadRowsAreCountedOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.user(text("First"))
	f.message(`{"role":"assi`)
	f.response("stop", `{"type":"te`, text("Done."))
	turns, progress, err := readAll(f.reader, f.path(), nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"Done."}, turns[0].Replies)
	assert.Equal(t, 2, progress.BadLines)
	_, progress, err = readAll(f.reader, f.path(), progress.Cursor)
	require.NoError(t, err)
	assert.Zero(t, progress.BadLines)
}

func TestAPromptWithHugeDiffsIsRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.exec(`UPDATE message SET data = json_set(data, '$.summary', hex(zeroblob(3e6))) WHERE id = %s`, f.turn("First"))
	assert.Equal(t, []string{"First"}, f.only().Prompts)
}

func TestOtherLayoutsAreDrift(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.turn("First")
	f.turn("Second")
	assert.Equal(t, agent.Survey{Version: "1.2.3", Records: 4}, f.reader.Survey(f.path()))
	f.exec(`UPDATE part SET data = replace(data, '"text":', '"content":')`)
	assert.True(t, f.reader.Survey(f.path()).Drifts())
	f.exec(`INSERT INTO session_message SELECT id, session_id, 'user', time_created, time_created, 0, data FROM message; DELETE FROM message`)
	assert.Equal(t, agent.Survey{Version: "1.2.3", Records: 4, Unread: 4}, f.reader.Survey(f.path()))
}

func TestARebuiltSessionGivesOnlyItsNewTurns(t *testing.T) {
	t.Parallel()
	_, files := rebuild("", &agent.Conversation{Dir: "/shop", Now: time.UnixMilli(1000), Messages: []agent.Message{
		{Role: agent.User, Text: agent.Opening("earlier") + "Old"}, {Role: agent.Shell, Text: "ls"}, {Role: agent.Assistant, Text: "Done."},
	}})
	newer := `"messages":[{"info":{"id":"msg_new","role":"user","time":{"created":1001}},"parts":[` + text("New") + `]},`
	path := filepath.Join(t.TempDir(), files[0].Path)
	samples.Write(t, path, strings.Replace(string(files[0].Data), `"messages":[`, newer, 1))

	require.True(t, New("").Owns(path))
	turns, _, err := readAll(New(""), path, nil)
	require.NoError(t, err)
	require.Equal(t, []string{"New"}, prompts(turns))
	assert.Equal(t, "earlier", turns[0].Continues)
}

func TestARebuiltSessionGoesOnWithTheUsersModel(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	rebuilt := func() string {
		_, files := rebuild(f.reader.home, &agent.Conversation{Dir: "/shop", Messages: []agent.Message{{Role: agent.User}}})
		return string(files[0].Data)
	}
	f.exec(`UPDATE session SET model = '{"id":"last","providerID":"p"}'`)
	assert.Contains(t, rebuilt(), `{"modelID":"last","providerID":"p"}`)
	samples.Write(t, filepath.Join(configDir(f.reader.home), "opencode.jsonc"), `{"model": "router/maker/set",}`)
	assert.Contains(t, rebuilt(), `{"modelID":"maker/set","providerID":"router"}`)
}
