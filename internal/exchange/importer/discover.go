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
