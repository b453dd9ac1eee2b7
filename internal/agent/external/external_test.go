package external

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

var sender = Sender{Dir: "/work", Home: "/home/pat", Now: time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC)}

const prompt = `{"type":"prompt","text":"Go"}`

func turnOf(t *testing.T, payload string) *agent.Turn {
	t.Helper()
	sent, err := sender.Check([]byte(payload))
	require.NoError(t, err)
	return sent.Turn()
}

func TestEveryTypeOfStep(t *testing.T) {
	turn := turnOf(t, `{"agent":"Bot","session":7,"id":1,"cwd":"shop","steps":[
		{"type":"prompt","text":"Go","time":"2026-07-01T11:00:00+02:00"},
		{"type":"plan","text":"First this"},
		{"type":"question","text":"Which?","answer":"That"},
		{"type":"read","path":"~/notes","output":"private"},
		{"type":"command","command":"make","exit":2,"output":"no rule"},
		{"type":"command","command":"rm -r .","failed":true,"output":"refused"},
		{"type":"tool","name":"db","input":{"sql":"select 1"},"output":"1"},
		{"type":"agent","text":"Commit it","steps":[
			{"type":"command","command":"git commit -m Fix","exit":0,"output":"[main 1a2b3c4] Fix"}, {"type":"reply","text":"Committed"}]},
		{"type":"edit","path":"b.go","failed":true,"output":"no such text"},
		{"type":"reply","text":"Done","time":"2026-07-01T09:02:00Z"}],
		"tokens":[{"model":"m","input":300000},{"model":"m","output":5}]}`)
	assert.Equal(t, []string{"bot", "7", "/work/shop"}, []string{turn.Agent, turn.Session, turn.Cwd})
	assert.Equal(t, 2*time.Minute, turn.End.Sub(turn.Start))
	assert.Equal(t, []string{"Go", "That"}, turn.Prompts)
	assert.Equal(t, []string{"First this", "Done"}, turn.Replies)
	assert.Equal(t, []string{"Exit code 2: no rule", "refused", "no such text"}, turn.Errors)
	assert.Empty(t, turn.Edits)
	require.Len(t, turn.Commands, 2)
	assert.Equal(t, []entry.Commit{{Hash: "1a2b3c4", Subject: "Fix"}}, turn.Commands[1].Commits)
	assert.Equal(t, []entry.Tokens{{Model: "m", Input: 300000, Output: 5}}, turn.Tokens)
	assert.Zero(t, turn.Usage[0].ContextOver, "a sum is not one long request")
	require.Len(t, turn.Steps, 10)
	assert.Equal(t, entry.Step{Type: entry.StepRead, Time: turn.Start, Path: "/home/pat/notes"}, turn.Steps[3])
	assert.Equal(t, "sql: select 1", turn.Steps[6].Input)
	assert.Len(t, turn.Steps[7].Steps, 2)

	steps, err := json.Marshal(turn.Steps)
	require.NoError(t, err)
	assert.Equal(t, turn.Steps, turnOf(t, `{"steps":`+string(steps)+`}`).Steps, "what an entry shows can be sent")
}

func TestFormsOfAnEdit(t *testing.T) {
	const path = "/work/a"
	for keys, want := range map[string][]agent.Edit{
		`"diff":"@@ -1 +1 @@\n-x\n+y"`:                           {{Path: path, Change: entry.Modified, Added: []string{"y"}, Removed: 1, Diff: "@@ -1 +1 @@\n-x\n+y\n"}},
		`"diff":"--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+y\r\n"`: {{Path: path, Change: entry.Created, Added: []string{"y"}, Diff: "@@ -0,0 +1 @@\n+y\r\n"}},
		`"diff":"--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"`:   {{Path: path, Change: entry.Deleted, Removed: 1, Diff: "@@ -1 +0,0 @@\n-x\n"}},
		`"diff":"-x\n+y\n"`:                                      {{Path: path, Change: entry.Modified, Added: []string{"y"}, Removed: 1, Diff: "@@\n-x\n+y\n", Flaw: entry.Excerpt}},
		`"change":"deleted"`:                                     {{Path: path, Change: entry.Deleted, Flaw: entry.Excerpt}},
		`"from":"b"`:                                             {{Path: "/work/b", Change: entry.Deleted}, {Path: path, Change: entry.Created, From: "/work/b"}},
	} {
		assert.Equal(t, want, turnOf(t, `{"steps":[{"type":"edit","path":"a",`+keys+`}]}`).Edits, keys)
	}
}

func TestIDsAreFrozenAndApart(t *testing.T) {
	ids := map[string]bool{}
	for _, keys := range []string{
		``, `"time":"2026-06-01T00:00:00Z",`, `"cwd":"/other",`, `"id":"1",`, `"agent":"a","id":"1",`, `"session":"s","id":"1",`, `"session":"s1",`, `"session":"s","id":"11",`, `"session":"s1","id":"1",`,
	} {
		ids[turnOf(t, `{`+keys+`"steps":[`+prompt+`]}`).ID()] = true
	}
	assert.Len(t, ids, 9)
	assert.Contains(t, ids, entry.DeriveID("external", "external\x00s\x001"))
}

func TestMoreStepsOutweighTokens(t *testing.T) {
	short := turnOf(t, `{"steps":[`+prompt+`],"tokens":{"input":5000000}}`)
	assert.Greater(t, turnOf(t, `{"steps":[`+prompt+`,{"type":"read"}]}`).Extent(), short.Extent())
}

func TestFaultsNameTheirKeyAndQuoteNoText(t *testing.T) {
	step := func(keys string) string { return `{"steps":[` + prompt + `,{` + keys + `}]}` }
	top := func(keys string) string { return `{` + keys + `,"steps":[` + prompt + `]}` }
	nested := func(depth int) string {
		return strings.Repeat(`{"type":"agent","steps":[`, depth) + prompt + strings.Repeat("]}", depth)
	}
	for payload, want := range map[string]string{
		`[]`:                          "must be a JSON object",
		`{}`:                          `"steps" must list`,
		`{"steps":"hunter2"}`:         `"steps" must be a list`,
		`{"steps":["hunter2"]}`:       `"steps[0]" must be an object`,
		`{"steps":[{"type":"read"}]}`: `"steps" must list`,
		nested(20):                    "is nested too deep: the limit",
		nested(400):                   "the JSON is nested too deep",
		`{"steps":[` + strings.Repeat(prompt+",", maxSteps) + prompt + `]}`: "limit of 20000 steps",

		top(`"agent":"Git"`):                                                       `"agent" is "git"`,
		top(`"agent":"../hunter2"`):                                                `"agent" must be a plain word`,
		top(`"session":"hunter2\u0000"`):                                           `"session" must be one line`,
		top(`"id":{}`):                                                             `"id" must be a string`,
		top(`"cwd":"a\u0000"`):                                                     `"cwd" is not a path`,
		top(`"tokens":5`):                                                          `"tokens" must be a list`,
		top(`"tokens":{"input":-1}`):                                               `"tokens.input" must be a whole number`,
		top(`"tokens":[{"output":1e30}]`):                                          `"tokens[0].output" must be a whole number`,
		top(`"tokens":{"input_tokens":5}`):                                         `"tokens" must have its counts as`,
		step(`"type":"my password is hunter2"`):                                    `"steps[1].type" must be`,
		step(`"type":"reply","content":"x"`):                                       `"steps[1].text" is missing`,
		step(`"type":"read","time":1700000000`):                                    `"steps[1].time" must be a time with`,
		step(`"type":"read","time":"2999-01-01T00:00:00Z"`):                        `"steps[1].time" must be a time between`,
		step(`"type":"read","failed":"yes"`):                                       `"steps[1].failed" must be true`,
		step(`"type":"command","command":"x","exit":"0"`):                          `"steps[1].exit" must be a whole`,
		step(`"type":"edit","diff":"+x"`):                                          `"steps[1].path" is missing`,
		step(`"type":"edit","path":"a","change":"added"`):                          `"steps[1].change" must be`,
		step(`"type":"edit","path":"a","diff":"@@\n+x\n--- a/b\n+++ b/b\n@@\n+y"`): `"steps[1].diff" is of several files`,
	} {
		_, err := sender.Check([]byte(payload))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
