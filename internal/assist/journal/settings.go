package journal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
)

const defaultVoice = "Plain and unhurried, like a few lines jotted down before bed. No cheering, and no big words."

// Settings say who writes the journal, and how.
type Settings struct {
	Name    string
	Speaker string // marks the user's lines in a condensed session
	Voice   string
	Dir     string // the folder of Markdown files, or ""
	Model   llm.Settings
}

// SettingsOf returns the user's settings.
func SettingsOf(cfg *config.Config) (Settings, error) {
	model, badModel := cfg.Model(config.JournalModel)
	dir, badDir := cfg.Strict(config.JournalDir)
	return Settings{
		Name:    cmp.Or(cfg.Get(config.JournalName), cfg.Get(config.UserName), "the user"),
		Speaker: cmp.Or(cfg.Get(config.JournalSpeaker), config.JournalSpeaker.Default),
		Voice:   cmp.Or(cfg.Get(config.JournalVoice), defaultVoice),
		Dir:     cfg.Expand(dir), Model: model,
	}, cmp.Or(badModel, badDir)
}

// WithNightcap lays the text of nightcap's config.json over the settings.
func (s Settings) WithNightcap(paths config.Paths, text string) (Settings, error) {
	var theirs struct {
		Dir     string `json:"journal_dir"`
		Name    string `json:"name"`
		Speaker string `json:"speaker_label"`
		Voice   string `json:"voice"`
		Model   string `json:"model"`
		Program string `json:"claude_bin"`
	}
	if err := json.Unmarshal([]byte(text), &theirs); err != nil {
		return s, fmt.Errorf("not a JSON object of nightcap's settings: %w", err)
	}
	if theirs.Model != "" || theirs.Program != "" {
		s.Model = s.Model.Through(all.Agents().Original().Name) // nightcap asks no other
	}
	for ours, value := range map[*string]string{
		&s.Dir: paths.Expand(theirs.Dir), &s.Name: theirs.Name, &s.Speaker: theirs.Speaker, &s.Voice: theirs.Voice,
		&s.Model.Model: theirs.Model, &s.Model.Program: paths.Expand(theirs.Program),
	} {
		*ours = cmp.Or(strings.TrimSpace(value), *ours)
	}
	if s.Dir != "" && !filepath.IsAbs(s.Dir) {
		return s, fmt.Errorf("journal_dir cannot be %q: use a full path, or one that starts with ~/", s.Dir)
	}
	return s, nil
}
