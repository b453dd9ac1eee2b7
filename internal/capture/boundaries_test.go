package capture

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/text/lists"
)

var firstDay = time.Date(2026, 7, 1, 10, 0, 0, 0, time.UTC)

// converse writes a session in which the user's lines and the agent's take turns, a minute apart.
func (u *user) converse(texts ...string) string {
	var lines strings.Builder
	for i, text := range texts {
		kind, message := "user", fmt.Sprintf(`"content":%q`, text)
		if i%2 == 1 {
			kind, message = "assistant", fmt.Sprintf(`"content":[{"type":"text","text":%q}],"stop_reason":"end_turn"`, text)
		}
		fmt.Fprintf(&lines, `{"type":%q,"uuid":"line%d","sessionId":"s1","cwd":%q,"timestamp":%q,"message":{%s}}`+"\n",
			kind, i, u.paths.Home, firstDay.Add(time.Duration(i)*time.Minute).Format(time.RFC3339), message)
	}
	path := filepath.Join(u.paths.Home, ".claude", "projects", "p", "s1.jsonl")
	samples.Write(u.t, path, lines.String())
	return path
}

// holds records some lines of that session as one turn.
func (u *user) holds(first, last int, prompt string, replies ...string) *entry.Entry {
	e := &entry.Entry{
		ID: entry.DeriveID("claude", fmt.Sprint("line", first)), Kind: entry.KindTurn, Agent: "claude", Session: "s1",
		Time: firstDay.Add(time.Duration(first) * time.Minute), End: firstDay.Add(time.Duration(last) * time.Minute),
		Prompts: []string{prompt}, Replies: replies,
	}
	_, err := u.recorder.Record(u.t.Context(), diary.Draft{Entry: e, Extent: int64(1 + len(strings.Join(replies, "")))})
	require.NoError(u.t, err)
	return e
}

func (u *user) replies() (all []string) {
	logs, err := u.shelf.Reader.Logs(u.t.Context())
	require.NoError(u.t, err)
	require.NoError(u.t, u.shelf.Reader.Updates(u.t.Context(), logs[0], "", func(update diary.Update) error {
		if update.Stored != nil {
			all = append(all, strings.Join(update.Stored.Replies, " "))
		}
		return update.Err
	}))
	return all
}

func (u *user) mismatches() (kinds []string) {
	comparison, err := u.Sources(u.t.Context(), func(_, _ int64) {})
	require.NoError(u.t, err)
	return lists.Map(comparison.Mismatches, func(m Mismatch) string { return m.Kind })
}

func TestATurnThatADiaryHoldsInsideAnotherIsSplitOffUnlessErased(t *testing.T) {
	t.Parallel()
	for kind, want := range map[orders.Kind][]string{"": {"The year", "Fixed the rate"}, orders.Purge: nil, orders.Skip: {"The year Fixed the rate"}} {
		u := newUser(t)
		u.converse("What is in the footer?", "The year", "<bash-input>pytest</bash-input>", "Fixed the rate")
		both := u.holds(0, 3, "What is in the footer?", "The year", "Fixed the rate")
		assert.Equal(t, []string{Unrecorded}, u.mismatches())
		if kind != "" {
			require.NoError(t, u.shelf.Rules.Give(t.Context(), orders.About(kind, both)))
			require.NoError(t, u.shelf.Eraser.Reconcile(t.Context(), false))
		}
		u.backfill(Backfill{})
		assert.Equal(t, want, u.replies(), kind)
		assert.Zero(t, u.backfill(Backfill{Again: true}).Written(), kind)
	}
}

func TestATurnThatADiaryHoldsApartStaysApart(t *testing.T) {
	t.Parallel()
	const message = `<teammate-message teammate_id="tester">All green</teammate-message>`
	for state, want := range map[string][]string{"unknown": {"They are on it Noted"}, "held": {"They are on it", "Noted"}, "purged": {"They are on it"}} {
		u := newUser(t)
		path := u.converse("Have the team add tests", "They are on it", message, "Noted")
		u.holds(0, 1, "Have the team add tests", "They are on it")
		if state != "unknown" {
			apart := u.holds(2, 3, message, "Noted")
			assert.Empty(t, u.mismatches())
			if state == "purged" {
				require.NoError(t, u.shelf.Eraser.Erase(t.Context(), orders.Purge, apart.ID))
			}
		}
		u.backfill(Backfill{})
		assert.Equal(t, want, u.replies(), state)
		if state == "held" {
			u.converse("Have the team add tests", "They are on it", message, "Forged")
			assert.Equal(t, []string{Changed}, u.mismatches(), path)
		}
	}
}
