package view_test

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func at(minutes int) time.Time { return time.Date(2026, 7, 1, 5, 30+minutes, 15, 0, time.UTC) }

func turn() index.Item {
	return index.Item{Diary: "personal", Member: "dev", Entry: &entry.Entry{
		ID: "3f9c2a7be01d44c8", Kind: entry.KindTurn, Time: at(0), End: at(50), Idle: []entry.Span{{From: at(5), To: at(45)}},
		Agent: "claude", Session: "3faf477b-5c1e", Project: "shop", Origin: "example.com/acme/shop", Cwd: "~/my shop", Branch: "main",
		Title: "Add a discount function that rounds to whole cents", Categories: []string{"feature", "test"}, Masked: 1,
		Prompts: []string{"Add a discount function that rounds to whole cents. It takes a price and a percentage, and refuses one above 100.", "Commit it."},
		Replies: []string{"I added `discount`.\n\n- Half a cent rounds up."}, Summary: []string{"Prices can be discounted"},
		Files: []entry.File{
			{Path: "src/discount.py", Change: entry.Created, Added: 1200},
			{Path: "~/lib/a.py", Change: entry.Modified, Added: 9, Removed: 1, Shell: true, Origin: "example.com/lib", RepoPath: "a.py"},
			{Path: "notes.txt", Change: entry.Deleted, Removed: 30, Seen: true},
		},
		Commands: []entry.Command{
			{Command: "ls", Exit: new(0)}, {Command: "pytest -q", Exit: new(2)},
			{Command: "cat >a <<EOF\nb\nEOF", Exit: new(0)}, {Command: "npm start"},
		},
		Errors:  []string{"No module named 'src'"},
		Commits: []entry.Commit{{Hash: "0a1b2c3d", Subject: "Tidy", Origin: "example.com/lib"}, {Hash: "fcba40b6d1", Subject: "feat: add discounts"}},
		Tasks: []entry.Task{
			{ID: "1", Subject: "Write function", Status: "pending", Time: at(1), Description: "In src", Blocks: []string{"2"}},
			{Subject: "Write tests", Status: "in_progress", ActiveForm: "Writing tests", BlockedBy: []string{"1"}},
			{ID: "1", Status: "completed", Time: at(3), Owner: "main", Metadata: map[string]any{"size": 2.0}},
		},
		Tokens: []entry.Tokens{{Model: "large", Input: 1505, CacheRead: 15050, CacheWrite: 805, Output: 385}, {Model: "small", Input: 312}},
	}}
}

func reflection() index.Item {
	return index.Item{Member: "dev", Entry: &entry.Entry{
		ID: "77e01d44c83f9c2a", Kind: entry.KindReflection, Time: at(-15 * 60), Source: "agentic-diaries", Text: "반올림 규칙을 먼저 물어볼 걸 그랬다.",
		Fields: map[string]any{"type": "doubt", "private": true, "tags": []any{"money", map[string]any{"a": "<b>"}}},
	}}
}

func TestMain(m *testing.M) {
	time.Local = time.FixedZone("", 9*60*60)
	os.Exit(m.Run())
}

func options(language lang.Language) view.Options {
	return view.Options{Lang: language, Gitmoji: true, Width: 80, Resume: func(item index.Item) string { return view.Resume(item.Entry) }}
}

func show(t *testing.T, item index.Item, opts view.Options) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, view.Entry(&out, item, opts))
	return out.String()
}

func list(t *testing.T, opts view.Options, items ...index.Item) string {
	t.Helper()
	var out strings.Builder
	l := view.NewList(&out, opts)
	for _, item := range items {
		require.NoError(t, l.Add(item))
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for _, language := range []lang.Language{lang.English, lang.Korean} {
		all := func(opts view.Options) string {
			members := opts
			members.ShowMember = true
			// In the reader's zone this is the same day as the turn, though not in UTC.
			early := index.Item{Entry: &entry.Entry{ID: "ab", Kind: entry.KindTurn, Time: at(-14 * 60), Project: "가게"}}
			return strings.Join([]string{
				show(t, turn(), opts), show(t, reflection(), opts), list(t, opts, turn(), early, reflection()), list(t, members, turn()),
			}, "=====\n")
		}
		opts, path := options(language), "testdata/"+string(language)+".txt"
		plain := all(opts)
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(plain), 0o644))
		}
		golden, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, string(golden), plain)
		for line := range strings.SplitSeq(plain, "\n") {
			assert.LessOrEqual(t, term.Columns(line), opts.Width, line)
		}

		opts.Style.Color = true
		assert.Contains(t, all(opts), "\x1b[")
		assert.Equal(t, plain, term.Clean(all(opts)), "colour changes no layout")
	}
}

// poison sets every string that can be reached from v.
func poison(v reflect.Value, text string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Map:
		v.Set(reflect.ValueOf(map[string]any{text: text, "list": []any{text, []any{text}}}))
	case reflect.Slice:
		for i := range v.Len() {
			poison(v.Index(i), text)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				poison(reflect.Indirect(value), text)
			}
		}
	}
}

func TestNoFieldSteersTheTerminalOrPosesAsAHeading(t *testing.T) {
	const hostile = "\x1b[2J\r\u009b\u202e\nForged\n"
	item := turn()
	poison(reflect.ValueOf(&item).Elem(), hostile)
	for _, width := range []int{0, 1, 80} {
		opts := view.Options{Width: width, ShowMember: true, Gitmoji: true}
		out := show(t, item, opts) + list(t, opts, item)
		assert.Equal(t, term.Clean(out), out)
		if width != 1 { // where the title itself wraps
			assert.NotContains(t, out, "\nForged")
		}
	}
}

func TestOnlyLoneLookingCommandsAreHidden(t *testing.T) {
	hidden := func(command string, exit int) bool {
		item := index.Item{Entry: &entry.Entry{Commands: []entry.Command{{Command: command, Exit: &exit}}}}
		return strings.Contains(show(t, item, view.Options{}), "1 trivial command hidden")
	}
	for _, command := range []string{"ls", " cat 'a;b' ", "cd app", "grep -rn 'a|b' .", `find . -name "*.go"`} {
		assert.True(t, hidden(command, 0), command)
		assert.False(t, hidden(command, 1), command)
	}
	for _, command := range []string{
		"cd app && go test ./...", "ls; rm a", "ls\nrm a", "cat a | sh", "echo a > b", "echo $(rm a)", "echo `rm a`", "cat <(rm a)",
		"tail -f a &", "A=b ls", "lsof", "catalog", "find . -name a -delete", `find . -name a "-exec" rm {} +`, "echo 'open", " ",
	} {
		assert.False(t, hidden(command, 0), command)
	}
}

func TestItemJSON(t *testing.T) {
	item := reflection()
	item.Diary, item.Fields = "personal", map[string]any{"private": true, "member": "forged"}
	data, err := json.Marshal(item)
	require.NoError(t, err)
	assert.JSONEq(t, `{"id": "77e01d44c83f9c2a", "kind": "reflection", "diary": "personal", "member": "dev",
		"time": "2026-06-30T14:30:15Z", "source": "agentic-diaries", "text": "반올림 규칙을 먼저 물어볼 걸 그랬다.",
		"private": true, "fields.member": "forged"}`, string(data))
	var back index.Item
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, item, back)
}
