package importer

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Settings is what becomes of another tool's file of settings.
type Settings struct {
	Tool    string   `json:"tool"`
	File    string   `json:"file"`
	Carried []string `json:"carried,omitempty"` // our keys that get a value
	Left    []string `json:"left,omitempty"`    // what could not be carried over, and why

	Values []config.Value `json:"-"` // privacy rules first

	config *config.Config
	old    gjson.Result
	unread map[string]bool // the paths of the file's values
}

// ReadSettings changes nothing. A key that the user has set already keeps its value.
func ReadSettings(cfg *config.Config, tool, file string) (*Settings, error) {
	text, err := readText(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, withoutPath(err))
	}
	s := &Settings{Tool: tool, File: file, config: cfg, unread: map[string]bool{}}
	s.old = parseObject(text, func(line int, cause error) { err = fmt.Errorf("%s", Problem{file, line, cause.Error()}) })
	if err != nil {
		return nil, err
	}
	s.list("", s.old)
	if tool == Nightcap {
		s.readNightcap()
	} else {
		s.readAgentDiary()
	}
	for _, path := range slices.Sorted(maps.Keys(s.unread)) {
		s.leave(path, "git-diary has no such setting")
	}
	return s, nil
}

func (s *Settings) list(prefix string, object gjson.Result) {
	for key, value := range object.Map() {
		if path := prefix + gjson.Escape(key); value.IsObject() {
			s.list(path+".", value)
		} else if value.String() != "" && len(value.Array()) > 0 {
			s.unread[path] = true
		}
	}
}

func (s *Settings) take(path string) gjson.Result {
	delete(s.unread, path)
	return s.old.Get(path)
}

func (s *Settings) ignore(paths ...string) {
	for _, path := range paths {
		maps.DeleteFunc(s.unread, func(other string, _ bool) bool { return other == path || strings.HasPrefix(other, path+".") })
	}
}

func (s *Settings) leave(path, why string) {
	s.Left = append(s.Left, path+": "+why)
}

// carry reports whether the setting now has each value at the path.
func (s *Settings) carry(path string, setting config.Setting) bool {
	values := s.take(path).Array()
	whole := len(values) > 0
	for _, value := range values {
		whole = s.set(path, setting, value.String()) && whole
	}
	return whole
}

func (s *Settings) set(path string, setting config.Setting, value string) bool {
	if strings.TrimSpace(value) == "" {
		return false
	}
	value, err := setting.Clean(value)
	had := s.config.All(setting)
	switch {
	case err != nil:
		why, _, _ := strings.Cut(err.Error(), "; correct or remove")
		s.leave(path, why)
		return false
	case slices.Contains(had, value) || len(had) == 0 && value == setting.Default:
	case len(had) > 0 && !setting.Multi:
		s.leave(path, fmt.Sprintf("%s keeps the value that you gave it", setting.Key))
		return false
	default:
		s.Values = append(s.Values, config.Value{Setting: setting, Value: value})
		s.Carried = lists.Union(s.Carried, setting.Key)
	}
	return true
}

func (s *Settings) readAgentDiary() {
	s.carry("skip_projects", config.SkipProject)
	const patterns = "security.additional_secret_patterns"
	for _, pattern := range s.take(patterns).Array() {
		s.set(patterns, config.RedactPattern, strings.NewReplacer(`\\`, `\\`, `\Z`, `\z`).Replace(pattern.Str))
	}
	s.carry("security.mask_paths", config.RedactPath)
	s.carry("security.content_filters", config.RedactWord)
	s.carry("security.filter_mode", config.RedactMode)
	s.carry("lang", config.Language)
	s.carry("timezone_offset", config.TimeZone)
	if os.Getenv("TZ") != "" && slices.Contains(s.Carried, config.TimeZone.Key) {
		s.leave("timezone_offset", "it is saved, but counts only where TZ is not set")
	}
	s.carry("formatting.gitmoji", config.Gitmoji)
	for _, name := range slices.Sorted(maps.Keys(s.old.Get("custom_categories").Map())) {
		s.carry("custom_categories."+gjson.Escape(name), config.CategoryWord.Of(name))
	}
	s.readExporters()
	if url := s.old.Get("team.repo_url").Str; url != "" {
		s.leave("team", "a team needs a new, empty repository: see `git diary team init -h`")
	}
	for key, value := range s.old.Get("enrichment").Map() {
		if value.Type == gjson.False && key != "session_time" {
			s.leave("enrichment."+key, "it cannot be switched off")
		}
	}
	s.ignore("diary_dir", "manual_diary_dir", "log_level", "enrichment", "team", "team_name", "members", "roles")
}

// carryAlias is carry for a path that is an alias of its setting.
func (s *Settings) carryAlias(path string) bool {
	setting, err := config.Lookup(path)
	return err == nil && s.carry(path, setting)
}

func (s *Settings) enable(to *export.Destination, ready bool) {
	path := "exporters." + to.Name + ".enabled"
	switch enabled := s.take(path).Bool(); {
	case enabled && ready:
		s.set(path, to.Enabled, "true")
	case enabled:
		s.leave(path, "set it up with `git diary config --add-exporter "+to.Name+"`")
	}
}

func (s *Settings) readExporters() {
	s.enable(export.Slack, s.carryAlias("exporters.slack.webhook_url"))
	s.enable(export.Discord, s.carryAlias("exporters.discord.webhook_url"))
	const folder = "exporters.obsidian.subfolder"
	s.carryAlias(folder)
	if s.old.Get("exporters.obsidian").Exists() && !s.old.Get(folder).Exists() {
		setting, _ := config.Lookup(folder) // it is an alias
		s.set(folder, setting, "claude-diary")
	}
	s.enable(export.Obsidian, s.carryAlias("exporters.obsidian.vault_path"))

	// agent-diary's team mode is this exporter. Here nothing reaches a team until its project is shared.
	if s.old.Get("team.repo_url").Str == "" {
		s.carryAlias("exporters.github.member_name")
		s.enable(export.GitHub, s.carryAlias("exporters.github.local_path") || s.carryAlias("exporters.github.repo"))
	}
	if !s.carryAlias("exporters.notion_hierarchical.api_token") {
		s.carryAlias("exporters.notion.api_token")
	}
	s.carryAlias("exporters.notion_hierarchical.root_page_id")
	if s.old.Get("exporters.notion.enabled").Bool() {
		s.leave("exporters.notion", "rows go to a database of git-diary's: run `git diary config --add-exporter notion`")
	}
	s.ignore("exporters.github", "exporters.notion", "exporters.notion_hierarchical")
}

func (s *Settings) readNightcap() {
	s.carry("name", config.JournalName)
	s.carry("speaker_label", config.JournalSpeaker)
	s.carry("voice", config.JournalVoice)
	s.carry("journal_dir", config.JournalDir)
	its := originalAgent().Name
	if provider := s.config.Get(config.ModelProvider); provider != "" && provider != its {
		return // the rest is about another program
	}
	model := s.carry("model", config.JournalModel)
	program := s.carry(nightcapProgram, config.ModelProgram)
	if model || program {
		s.set("model", config.ModelProvider, its)
	}
}
