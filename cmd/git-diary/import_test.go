package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// importSample copies a sample to a folder of the machine, and returns that.
func importSample(t *testing.T, m sandbox.Machine, name, to string) string {
	t.Helper()
	require.NoError(t, os.CopyFS(m.Path(to), os.DirFS(filepath.Join("..", "..", "internal", "exchange", "importer", "testdata", name))))
	return m.Path(to)
}

func importFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			data, failure := os.ReadFile(path)
			files[path], err = string(data), failure
		}
		return err
	}))
	return files
}

func importAll(m sandbox.Machine) string {
	return m.Diary("export", "--format", "jsonl", "--private")
}

func TestEachSampleImportsWholeAndOnce(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct {
		kinds map[entry.Kind]int
		shows map[string]string // by command line
	}{
		"agent-diary-en": {map[entry.Kind]int{"turn": 5, "note": 2}, map[string]string{
			"search shard": "shard orders", "report --month 2026-09": "accept coupon codes", "log --json --month 2026-09": `"2026-09-14T09:10:00Z"`,
		}},
		"agent-diary-ko":  {map[entry.Kind]int{"turn": 5, "note": 2}, map[string]string{"search 반올림": "버그", "log --json --month 2026-09": `2026-09-15T19:10:00+09:00"`}},
		"agentic-diaries": {map[entry.Kind]int{"reflection": 26, "message": 2}, map[string]string{"reflect": "steady pace", "reflect notes": "Coupons never stack"}},
		"todo-log-json":   {map[entry.Kind]int{"task": 4}, map[string]string{"tasks": "✓ #1 Add coupon table", "tasks --status in_progress": "Pick a database"}},
		"todo-log-sqlite": {map[entry.Kind]int{"task": 4}, map[string]string{"tasks": "✓ #1 Add coupon table", "tasks --status in_progress": "Pick a database"}},
		"nightcap":        {map[entry.Kind]int{"journal": 4}, map[string]string{"log --kind journal": "Coupons — first pass"}},
		"autodiary":       {map[entry.Kind]int{"memory": 10}, map[string]string{"memory list --user bob_lee": "pref", "memory list --user carol": "pref"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newUser(t, "Alice")
			dir := importSample(t, m, name, "old")
			before := importFiles(t, dir)
			assert.Contains(t, m.Diary("import", dir, "--dry-run"), "Would import")
			assert.Empty(t, importAll(m))
			m.Diary("import", dir)
			kinds := map[entry.Kind]int{}
			for _, e := range jsonLines[*entry.Entry](t, importAll(m)) {
				kinds[e.Kind]++
				assert.NotEmpty(t, e.Source)
			}
			assert.Equal(t, want.kinds, kinds)
			for line, text := range want.shows {
				assert.Contains(t, m.Diary(strings.Fields(line)...), text)
			}
			tip := captureTip(m)
			assert.NotContains(t, m.With("TZ=Asia/Kolkata").Diary("migrate", dir), "Imported")
			assert.Equal(t, tip, captureTip(m))
			assert.Equal(t, before, importFiles(t, dir))
			trustVerify(t, m)
		})
	}
}

func TestImportedWorkAddsUp(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"agent-diary-en", "agent-diary-ko"} {
		m := newUser(t, "Alice")
		m.Diary("import", importSample(t, m, name, "old"))
		totals := jsonValue[index.Totals](t, m.Diary("stats", "--json", "--kind", "turn"))
		assert.Equal(t, []int{5, 3, 3, 49, 0, 2},
			[]int{totals.Entries, totals.Sessions, totals.Commits, totals.LinesAdded, totals.LinesRemoved, len(totals.Projects)}, name)
	}
}

func TestPrivateReflectionsStayPrivateWhenImported(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	m.Diary("import", importSample(t, m, "agentic-diaries", "old"))
	assert.Len(t, jsonLines[*entry.Entry](t, m.Diary("log", "--json", "--kind", "reflection")), 23)
}

func TestImportReadsFilesAsEditorsSaveThem(t *testing.T) {
	t.Parallel()
	variants := map[string]func(string) string{
		"CRLF and a mark":  func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no final newline": func(text string) string { return strings.TrimRight(text, "\n") },
		"UTF-16": func(text string) string {
			var data []byte
			for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
				data = append(data, byte(unit), byte(unit>>8))
			}
			return string(data)
		},
	}
	imported := func(t *testing.T, change func(string) string) string {
		m := newUser(t, "Alice")
		dir := importSample(t, m, ".", "old")
		for path, text := range importFiles(t, dir) {
			if filepath.Ext(path) != ".db" {
				m.Write(path, change(text))
			}
		}
		m.Diary("import", dir)
		return importAll(m)
	}
	clean := imported(t, strings.Clone)
	for name, change := range variants {
		assert.Equal(t, clean, imported(t, change), name)
	}
}

func TestDamageIsNamedAndTheRestImported(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		sample, file string
		entries      int
	}{
		{"agent-diary-en", "2026-09-15.md", 6},
		{"agentic-diaries", ".agentic-diaries/diary.jsonl", 27},
		{"todo-log-json", ".claude/todos.json", 3},
		{"autodiary", "alice_conversations.json", 9},
	} {
		m := newUser(t, "Alice")
		path := filepath.Join(importSample(t, m, c.sample, "old"), c.file)
		whole := m.Read(path)
		m.Write(path, whole[:len(whole)-90])
		result := m.TryDiary("import", "old")
		assert.Equal(t, 1, result.Exit, c.file)
		assert.Regexp(t, regexp.QuoteMeta(path)+`:\d+: .*cut short`, result.Stderr)
		assert.Len(t, jsonLines[*entry.Entry](t, importAll(m)), c.entries, c.file)
		m.Write(path, whole)
		assert.Contains(t, m.Diary("import", "old"), "Imported 1 entry")
	}
	m := newUser(t, "Alice")
	for want, path := range map[string]string{"no such file": "missing", "not known": m.Write("a.txt", "hello"), "empty": m.Write("b.md", "")} {
		result := m.TryDiary("import", path)
		assert.Equal(t, 1, result.Exit)
		assert.Contains(t, result.Stderr, want)
	}
	assert.Equal(t, 2, m.TryDiary("import", "--format", "word").Exit)
}

func TestOwnExportImportsWithoutLoss(t *testing.T) {
	t.Parallel()
	m, _ := trustCorpus(t, newUser(t, "Alice"), 3, 4)
	m.Diary("backfill")
	m.Diary("import", importSample(t, m, ".", "old"))
	fresh := newUser(t, "Alice", "--encrypt")
	fresh.Diary("import", fresh.Write("diary.jsonl", importAll(m)))
	assert.Equal(t, importAll(m), importAll(fresh))
}

func importDayEntry(at time.Time, project, session string, prompts ...string) string {
	text := fmt.Sprintf("### ⏰ %s | 📁 `%s`\n\n**📋 Task Requests:**\n", at.Format(time.TimeOnly), project)
	for i, prompt := range prompts {
		text += fmt.Sprintf("  %d. %s\n", i+1, prompt)
	}
	return text + fmt.Sprintf("\n<details><summary>Session ID: <code>%.8s...</code></summary>\n<code>%[1]s</code>\n</details>\n\n---\n", session)
}

func TestASessionImportedAndBackfilledCountsOnce(t *testing.T) {
	t.Parallel()
	for _, order := range [][]string{{"import", "backfill"}, {"backfill", "import"}} {
		m := newUser(t, "Alice").Project("shop")
		s := newCaptureSession(t, m)
		s.unannounced("Add coupon codes to the cart")
		now := time.Now().UTC()
		m.Write(filepath.Join(m.Home, "working-diary", now.Format(time.DateOnly)+".md"),
			importDayEntry(now, "shop", s.id, "Add coupon codes to the cart")+importDayEntry(now, "shop", "elsewhere", "Its transcript is gone"))
		for _, command := range order {
			m.Diary(command)
		}
		sources := map[string]string{}
		for _, e := range jsonLines[*entry.Entry](t, m.Diary("log", "--json")) {
			sources[e.Session] += "[" + e.Source + "]"
		}
		assert.Equal(t, map[string]string{s.id: "[]", "elsewhere": "[agent-diary]"}, sources, order)

		m.Diary("delete", "--purge", "--yes", jsonValue[*entry.Entry](t, m.Diary("log", "--json", "--session", s.id)).ID)
		require.NoError(t, errors.Join(os.Remove(s.path), os.RemoveAll(filepath.Join(m.Home, "working-diary"))))
		assert.Empty(t, trustPlaces(t, m, "coupon codes"), order)
	}
}

func TestOldVersionsRepeatsAreDropped(t *testing.T) {
	t.Parallel()
	m, at := newUser(t, "Alice"), time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	m.Write("old/2026-03-02.md", importDayEntry(at, "shop", "s", "First of all")+
		importDayEntry(at.Add(time.Minute), "shop", "s", "First of all", "And then")+importDayEntry(at.Add(time.Hour), "shop", "s", "First of all", "And then"))
	assert.Contains(t, m.Diary("import", "old"), "1 only repeats")
	assert.Equal(t, []string{"And then", "First of all"}, capturePrompts(t, m))
}

func TestATeamsCloneGivesOwnEntriesAndRules(t *testing.T) {
	t.Parallel()
	m, at := newUser(t, "Alice"), time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	m.Write("clone/members/alice/2026-03-02.md", importDayEntry(at, "shop", "a", "Call Initech. Then rest."))
	m.Write("clone/members/bob/2026-03-02.md", importDayEntry(at, "shop", "b", "The work of Bob"))
	m.Write("clone/.team-config.json", `{"team_name": "x", "members": ["alice"], "security": {"content_filters": ["initech"]}}`)
	assert.Contains(t, m.Diary("import", "clone"), "Left 1 entry to bob")
	assert.Equal(t, []string{"[REDACTED] Then rest."}, capturePrompts(t, m))
	m.Diary("import", "clone", "--all")
	assert.Contains(t, importAll(m), `"author":"bob"`)
}

func TestBareImportBringsSettingsFirst(t *testing.T) {
	t.Parallel()
	m, at := sandbox.New(t, "Alice"), time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	const token = "ntn_4f9Kq2Lm8Xv1Bc7Ne3Rt6Yu0Pa5Sd9Fg2Hj8Kl4Zx7C"
	settings, err := json.Marshal(map[string]any{
		"lang": "ko", "timezone_offset": 9, "diary_dir": "~/days", "skip_projects": []string{"hidden"}, "max_transcript_lines": 50,
		"formatting": map[string]any{"gitmoji": true}, "custom_categories": map[string]any{"ops": []string{"pager"}},
		"security": map[string]any{"additional_secret_patterns": []string{`ACME-\d+\Z`, `(?<=id=)\w+`}, "mask_paths": []string{"*.env"}},
		"exporters": map[string]any{
			"obsidian":            map[string]any{"enabled": true, "vault_path": "~/vault"},
			"slack":               map[string]any{"enabled": true, "webhook_url": "https://example.com/very-secret-path"},
			"notion_hierarchical": map[string]any{"api_token": token, "root_page_id": strings.Repeat("a", 32)},
		},
	})
	require.NoError(t, err)
	config := m.Write(".config/claude-diary/config.json", string(settings))
	m.Write("vault/mine.md", "mine")
	m.Write("days/2026-03-02.md", importDayEntry(at, "shop", "a", "Use "+token+" for ACME-1234")+importDayEntry(at, "hidden", "b", "Not for the diary"))
	m.Write(".config/nightcap/config.json", `{"voice": "Dry.", "journal_dir": "~/journal", "model": "haiku"}`)
	journal := importSample(t, m, "nightcap", "journal")
	before := importFiles(t, journal)
	hooks := m.Write(".claude/settings.json",
		`{"theme": "dark", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "python -m claude_diary.hook"}, {"type": "command", "command": "say done"}]}]}}`)

	assert.Contains(t, m.Diary("import", "--dry-run"), "1 is skipped by your rules")
	assert.Contains(t, m.Diary("init", "--no-install"), "bring in your agent-diary, nightcap")
	assert.NotContains(t, m.Diary("config"), "skip.project")
	m.Write(config, "{,")
	assert.Contains(t, m.TryDiary("import", "days").Stderr, "no entry was imported")
	assert.Empty(t, importAll(m))

	m.Write(config, string(settings))
	result := settledRun(t, m, "import")
	for _, left := range []string{`(?<=id=)`, "max_transcript_lines", "exporters.slack.webhook_url", "import --yes"} {
		assert.Contains(t, result, left)
	}
	assert.NotContains(t, result, "very-secret-path")
	assert.NotContains(t, result, token)
	for _, pair := range []string{
		"skip.project=hidden", `redact.pattern=ACME-\d+\z`, "redact.path=*.env", "ui.lang=ko", "ui.timezone=9", "ui.gitmoji=true",
		"category.ops.keyword=pager", "export.obsidian.enabled=true", "notion.token=ntn_...", "journal.voice=Dry.", "journal.model=haiku",
	} {
		assert.Contains(t, m.Diary("config"), pair)
	}
	turn := jsonValue[*entry.Entry](t, m.Diary("log", "--json", "--kind", "turn"))
	assert.Equal(t, "2026-03-02T09:00:00+09:00", turn.Time.Format(time.RFC3339))
	assert.NotRegexp(t, "ACME|4f9Kq", turn.Prompts[0])
	assert.Len(t, importFiles(t, m.Path("vault")), 1, "an import sends nothing")
	assert.Equal(t, before, importFiles(t, journal))

	assert.Contains(t, m.Read(hooks), "claude_diary")
	settledRun(t, m, "import", "--yes")
	assert.JSONEq(t, `{"theme": "dark", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}`, m.Read(hooks))
}

func TestWhatNightcapHasDoneIsNotJournaledAgain(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	s := newCaptureSession(t, m)
	s.unannounced(strings.Repeat("A long request. ", 120))
	m.Diary("backfill")
	require.NotEmpty(t, m.Diary("journal", "--dry-run", "--json"))
	m.Diary("import", m.Write("journal/.state.json", fmt.Sprintf(`{"sessions": {%q: "2026/gone.md"}, "last_sweep": "2026-09-15T23:30:00+00:00"}`, s.id)))
	assert.Empty(t, m.Diary("journal", "--dry-run", "--json"))
}
