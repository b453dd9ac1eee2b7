package importer

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/all"
)

func mayHoldData(name string) bool {
	extensions := []string{".md", ".json", ".jsonl", ".ndjson", ".toml", ".db", ".sqlite", ".sqlite3"}
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) && (name[0] != '.' || name == nightcapState)
}

var (
	dayFilePattern     = lazily(`(?m)\A\s*(?:#\s*📓\s*(?:Work Diary|작업일지)|###\s*⏰)|^###\s*⏰[^\n]*📁`)
	journalPattern     = lazily(`(?mi)^\s*[-*+]\s+date\s*:[^\n]*\n\s*[-*+]\s+agent\s*:`)
	journalNamePattern = lazily(`^\d{4}-\d\d-\d\d-\d{4}-(\w+)-.*\.md$`)
	exportPattern      = lazily(`"id"\s*:\s*"[0-9a-f]{16}"`)
	metaTablePattern   = lazily(`(?m)^\s*\[\s*(?:_meta\s*\]|preferences\.[^\n]*\.)`)
)

func hasKeys(text string, keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !strings.Contains(text, `"`+key+`"`) })
}

func toolOfContent(path, start string) string {
	trimmed := strings.TrimSpace(start)
	isJSON := strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") && !metaTablePattern().MatchString(start)
	switch {
	case isDatabase(start) && strings.Contains(start, "log_entries") && strings.Contains(start, "session_id"):
		return TodoLog
	case isDatabase(start):
	case !isJSON && journalPattern().MatchString(start):
		return Nightcap
	case !isJSON && dayFilePattern().MatchString(start) && (strings.Contains(start, "📓") || toolOfName(path) == AgentDiary):
		return AgentDiary
	case !isJSON && metaTablePattern().MatchString(start) && strings.Contains(start, "_created"):
		return Tomldiary
	case !isJSON:
	case exportPattern().MatchString(start) && hasKeys(start, "kind", "time"):
		return Export
	case hasKeys(start, "responseType", "timestamp"), hasKeys(start, "id", "timestamp", "text", "cwd") && !hasKeys(start, "type"):
		return AgenticDiaries
	case hasKeys(start, "timestamp", "session_id", "cwd") && (hasKeys(start, "task", "tool_name") || hasKeys(start, "todos")):
		return TodoLog
	case hasKeys(start, "_meta", "schema_name"), hasKeys(start, "preferences", "_created"), hasKeys(start, "_turns", "_created"):
		return Autodiary
	case filepath.Base(path) == nightcapState && hasKeys(start, "sessions", "last_sweep"):
		return Nightcap
	}
	return ""
}

func toolOfName(path string) string {
	name, folder := filepath.Base(path), filepath.Base(filepath.Dir(path))
	switch journal := journalNamePattern().FindStringSubmatch(name); {
	case journal != nil && all.Agents().Legacy().Named(journal[1]) != nil:
		return Nightcap
	case dayNamePattern().MatchString(name) && filepath.Ext(name) == ".md" && len(name) <= len("2026-09-14.md"):
		return AgentDiary
	case name == "notes-from-user.jsonl", name == "diary.jsonl" && folder == reflectionsFolder:
		return AgenticDiaries
	case folder == originalAgent().Folder && (name == "todos.json" || name == "todos.db"):
		return TodoLog
	case strings.HasSuffix(name, "_preferences.json"), strings.HasSuffix(name, "_conversations.json"):
		return Autodiary
	case name == "preferences.toml", name == "conversations.toml":
		return Tomldiary
	}
	return ""
}

func toolOfConfig(start string) string {
	hasOne := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return hasKeys(start, key) })
	}
	switch {
	case hasOne("diary_dir", "timezone_offset", "skip_projects", "exporters", "custom_categories", "mask_paths", "content_filters", "additional_secret_patterns"):
		return AgentDiary
	case hasOne("journal_dir", "voice", "speaker_label", nightcapProgram):
		return Nightcap
	}
	return ""
}
