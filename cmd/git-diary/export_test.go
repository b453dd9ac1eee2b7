package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

func TestExportToFiles(t *testing.T) {
	t.Parallel()
	u := newReportUser(t, "--encrypt")
	week := reportWeek()
	week[1].Files[0].LineHashes = []string{entry.LineHash("total = round(subtotal * (1 + vat), 2)")}
	week[1].Commands[0].Exit = new(2)
	week[1].Fields = map[string]any{"member": "a field", "deep": map[string]any{"list": []any{1.5, "<é\u202e>"}}}
	u.record(append(week, &entry.Entry{Time: reportTime("07-03 09:00"), Kind: entry.KindMemory, Text: "MEMORY of a taste"})...)
	u.Diary("config", "project.store.origin", "example.com/acme/shop")

	stored := map[string]*entry.Entry{}
	logs, err := u.shelf.Reader.Logs(t.Context())
	require.NoError(t, err)
	require.NoError(t, u.shelf.Reader.Updates(t.Context(), logs[0], "", func(change diary.Update) error {
		change.Stored.Nonce, stored[change.ID] = "", change.Stored.Entry
		return nil
	}))
	require.NotEmpty(t, stored[week[1].ID].Files[0].LineHashes)
	items := jsonLines[index.Item](t, u.Diary("export", "--format", "jsonl", "--private"))
	require.Len(t, items, len(week)+1)
	for _, item := range items {
		want, _ := entry.Render(stored[item.ID])
		got, err := entry.Render(item.Entry)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got))
		assert.Equal(t, "alice", item.Member)
	}

	for _, path := range []string{"d.jsonl", "d.csv", "d.db", "d.md"} {
		said := u.TryDiary("export", "-o", path).Stderr
		assert.Contains(t, said, "Left out 1 private reflection")
		assert.Contains(t, said, "the diary is encrypted, but "+path+" is not")
		assert.Contains(t, u.Read(path), "REPLY1")
		assert.NotContains(t, u.Read(path), "PRIVATE")
	}
	assert.Len(t, reportRows(t, u.Diary("export", "--format", "csv", "-p", "OTHER")), 2)
	assert.Equal(t, []string{"store|2026-07-01|make COMMAND1|2|a field"},
		sqlLines(t, u.Path("d.db"), `SELECT project, date, command, exit, json ->> '$."fields.member"' FROM entries JOIN commands USING (n)`))
	u.Diary("export", "--format", "markdown", "-o", "days")
	assert.Contains(t, u.Read("days/2026-07-02.md"), "round once")
	assert.NotContains(t, u.Read("days/2026-07-01.md"), "round once")
}
