package reflection

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/team"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

type convertible interface {
	Entry() (*entry.Entry, error)
}

// stored sends records through a real diary and its index.
func stored[T convertible](t *testing.T, records ...T) List {
	t.Helper()
	paths, err := config.Locate(t.TempDir())
	require.NoError(t, err)
	cfg := &config.Config{Paths: paths}
	shelf := diary.Open(cfg, diary.Options{Version: "test"})
	t.Cleanup(shelf.Close)
	_, err = shelf.Create(t.Context(), diary.Plan{Name: diary.Personal, Member: "alice", Settings: team.Settings{Signed: true}})
	require.NoError(t, err)
	var drafts []diary.Draft
	for _, record := range records {
		e, err := record.Entry()
		require.NoError(t, err)
		drafts = append(drafts, diary.Draft{Entry: e})
	}
	for range 2 { // the second time doubles nothing
		_, err = diary.NewRecorder(shelf).Record(t.Context(), drafts...)
		require.NoError(t, err)
	}
	x, err := index.Open(t.Context(), cfg, shelf, nil)
	require.NoError(t, err)
	defer x.Close()
	list, err := Load(t.Context(), x, index.Filter{Private: true})
	require.NoError(t, err)
	return list
}

func exported(t *testing.T, list List) []string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, list.Export(&out))
	return strings.Split(strings.TrimSpace(out.String()), "\n")
}

func roundTrip[T convertible](t *testing.T, file string) List {
	t.Helper()
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	records := make([]T, len(lines))
	for i, line := range lines {
		require.NoError(t, json.Unmarshal([]byte(line), &records[i]))
	}
	list := stored(t, records...)
	back := exported(t, list)
	require.Len(t, back, len(lines))
	for i, line := range lines {
		require.JSONEq(t, line, back[i])
		keys, _, _ := strings.Cut(line, `"metadata"`)
		require.True(t, strings.HasPrefix(back[i], keys), "the keys keep their order: %s", back[i])
	}
	return list
}

func TestRecordsComeBackAsTheyWent(t *testing.T) {
	t.Parallel()
	list := roundTrip[Record](t, "testdata/diary.jsonl")
	for _, kind := range Types {
		require.NotEmpty(t, list.Of(kind), kind)
	}
	require.Contains(t, list.Of("requested_alignment")[0].Display(view.Options{}), "assumption: One coupon per order.")
}

func TestNotesComeBackAsTheyWent(t *testing.T) {
	t.Parallel()
	list := roundTrip[Note](t, "testdata/notes-from-user.jsonl")
	require.Len(t, list.Of(UserNote), 2)
	require.Empty(t, list.Of("all"))
}

func record(kind, text string) Record {
	return Record{ID: NewID(), Timestamp: Timestamp{time.Now()}, ResponseType: kind, Text: &text}
}

func TestTitleAndScratchGiveNothingAway(t *testing.T) {
	t.Parallel()
	private := record(Engaged, "a doubt")
	private.IsPrivate = true
	list := stored(t, private, record(Scratched, "a thought"))
	require.Equal(t, "Private reflection", list.Of(Engaged)[0].Item.Title)
	require.Empty(t, list.Of(Scratched)[0].Item.Text)
	require.True(t, list.Of(Scratched)[0].IsPrivate)
}

func TestLinksSurviveAnExport(t *testing.T) {
	t.Parallel()
	mark, essay := record(Marked, "rounding"), record("volunteered", "On rounding")
	essay.Metadata = map[string]any{Expands: []any{EntryID(mark.ID)}}
	var again []Record
	for _, line := range exported(t, stored(t, mark, essay)) {
		var r Record
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		require.NotContains(t, line, EntryID(mark.ID))
		again = append(again, r)
	}
	require.Equal(t, []string{EntryID(essay.ID)}, stored(t, again...).Of(Marked)[0].ExpandedBy)
}

func TestIncompleteRecordsAreRefused(t *testing.T) {
	t.Parallel()
	now := Timestamp{time.Now()}
	for cause, r := range map[string]Record{
		"no id": {Timestamp: now, ResponseType: Engaged}, "no timestamp": {ID: "1", ResponseType: Engaged},
		"no responseType": {ID: "1", Timestamp: now}, "own notes": {ID: "1", Timestamp: now, ResponseType: UserNote},
	} {
		_, err := r.Entry()
		require.ErrorContains(t, err, cause)
	}
}

func TestDisplayCannotSteerTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = "\x1b]0;x\a\nfake"
	r := record(hostile, hostile)
	r.SessionID, r.PromptID, r.Metadata = hostile, new(hostile), map[string]any{hostile: hostile}
	shown := stored(t, r)[0].Display(view.Options{})
	require.NotContains(t, shown, "\x1b")
	require.NotContains(t, shown, "\nfake")
}
