package importer

import (
	"cmp"
	"context"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// usualConfig returns where a tool keeps its settings, or "" if it has none.
func usualConfig(paths config.Paths, tool string) string {
	switch {
	case tool == Nightcap:
		return paths.Expand(cmp.Or(os.Getenv("NIGHTCAP_CONFIG"), "~/.config/nightcap/config.json"))
	case tool != AgentDiary:
		return ""
	case runtime.GOOS == "windows":
		return filepath.Join(cmp.Or(os.Getenv("APPDATA"), paths.Home), "claude-diary", "config.json")
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(paths.Home, ".config")), "claude-diary", "config.json")
}

// AddUsualConfigs finds the settings of the tools whose data was found.
func (f *Finds) AddUsualConfigs(paths config.Paths) {
	for _, tool := range f.Tools() {
		if file := usualConfig(paths, tool); f.Configs[tool] == "" && safefile.Exists(file) {
			f.Configs[tool] = file
		}
	}
}

// Discover looks in each tool's usual and configured places, or only in those of one format.
func Discover(ctx context.Context, paths config.Paths, format string) *Finds {
	f := newFinds()
	wanted := func(tool string) bool { return format == "" || format == tool }
	look := func(tool string, dirs ...string) {
		for _, given := range dirs {
			if dir, err := filepath.Abs(paths.Expand(given)); given != "" && err == nil && wanted(tool) && safefile.Exists(dir) {
				f.walk(dir, tool, 1)
			}
		}
	}
	for _, tool := range Tools {
		if file := usualConfig(paths, tool); wanted(tool) && safefile.Exists(file) {
			f.Configs[tool] = file
		}
	}
	old := peek(usualConfig(paths, AgentDiary))
	look(AgentDiary, old.Get("diary_dir").Str, os.Getenv("CLAUDE_DIARY_DIR"), "~/working-diary",
		old.Get("manual_diary_dir").Str, os.Getenv("CLAUDE_DIARY_MANUAL_DIR"), old.Get("team.repo_path").Str)
	look(Nightcap, peek(usualConfig(paths, Nightcap)).Get("journal_dir").Str, "~/notes/agent-journal")

	userSettings := peek(filepath.Join(originalAgent().Dir(paths.Home), "settings.json"))
	for _, project := range KnownProjects(ctx, paths) {
		look(AgenticDiaries, filepath.Join(project, reflectionsFolder))
		for _, file := range todoLogsOf(project, userSettings) {
			if wanted(TodoLog) && safefile.Exists(file) {
				f.add(TodoLog, file)
			}
		}
	}
	return f.sort()
}

// KnownProjects lists the folder that the user is in, and those that the agents have been started in.
func KnownProjects(ctx context.Context, paths config.Paths) []string {
	here, _ := os.Getwd() // it may be gone
	dirs := []string{here, coderepo.NewFinder(paths.Home).Project(ctx, here).Root, all.Agents().ProjectDir(), paths.Home}
	dirs = append(dirs, all.Agents().Projects(paths.Home)...)
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
	return slices.Compact(slices.Sorted(slices.Values(dirs)))
}

// todoLogsOf lists where todo-log may have written in a project, under each of the settings that reach its hook.
func todoLogsOf(project string, userSettings gjson.Result) []string {
	folder := filepath.Join(project, originalAgent().Folder)
	files := []string{filepath.Join(folder, "todos.json"), filepath.Join(folder, "todos.db")}
	for _, variable := range []string{"TODO_LOG_PATH", "TODO_SQLITE_PATH"} {
		custom := []string{os.Getenv(variable)}
		for _, settings := range []gjson.Result{userSettings, peek(filepath.Join(folder, "settings.json")), peek(filepath.Join(folder, "settings.local.json"))} {
			custom = append(custom, settings.Get("env."+variable).Str)
		}
		for _, path := range custom {
			path = strings.TrimSpace(path)
			if path != "" && !filepath.IsAbs(path) {
				path = filepath.Join(project, path)
			}
			if safefile.Within(project, path) {
				files = append(files, path)
			}
		}
	}
	return files
}

// SettingsFiles yields each file of settings with its tool. Those of a team's clone hold masks and filters.
func (f *Finds) SettingsFiles() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, tool := range Tools {
			if file := f.Configs[tool]; file != "" && !yield(tool, file) {
				return
			}
		}
		for _, source := range f.Sources {
			for _, clone := range []string{".team-repo", "."} {
				if file := filepath.Join(source.Path, clone, ".team-config.json"); source.Tool == AgentDiary && safefile.Exists(file) && !yield(AgentDiary, file) {
					return
				}
			}
		}
	}
}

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
