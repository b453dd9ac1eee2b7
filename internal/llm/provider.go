package llm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const googleKey = "GOOGLE_GENERATIVE_AI_API_KEY"

// provider is a command, which has prepare, or an API.
type provider struct {
	name  string
	model string // the default, until New has chosen

	prepare func(context.Context, *run) error // adds a client's own arguments and variables to a run

	url        string
	keys       []string // the variables that may hold its key
	tokenLimit string   // its name for the limit on an answer's length
}

func providers() []provider {
	return []provider{
		{name: "claude", model: "opus", prepare: prepareClaude},
		{name: "codex", prepare: prepareCodex},
		{name: "gemini", model: "flash", prepare: prepareGemini},
		{
			name: "google", model: "gemini-flash-latest", url: "https://generativelanguage.googleapis.com/v1beta/openai",
			keys: []string{googleKey, "GEMINI_API_KEY"}, tokenLimit: "max_tokens",
		},
		{
			name: "anthropic", model: "claude-haiku-4-5", url: "https://api.anthropic.com/v1",
			keys: []string{"ANTHROPIC_API_KEY"}, tokenLimit: "max_tokens",
		},
		{
			name: "openai", model: "gpt-5-mini", url: "https://api.openai.com/v1",
			keys: []string{"OPENAI_API_KEY"}, tokenLimit: "max_completion_tokens",
		},
		{name: "local", tokenLimit: "max_tokens"},
	}
}

func choose(s Settings) (provider, error) {
	name := strings.ToLower(s.Provider)
	if name == "" {
		name = guess(s)
	}
	if name == "" {
		return provider{}, errors.New("no model is at hand: install claude, codex or gemini, set " + googleKey + ", or name a provider")
	}
	for _, p := range providers() {
		if p.name == name {
			return p, nil
		}
	}
	return provider{}, fmt.Errorf("unknown model provider %q: use one of %s", s.Provider, strings.Join(Providers(), ", "))
}

// Providers lists the names that [Settings.Provider] takes.
func Providers() (names []string) {
	for _, p := range providers() {
		names = append(names, p.name)
	}
	return names
}

// Through returns the settings for a provider. Those that were made for
// another are dropped, so that its key goes nowhere else.
func (s Settings) Through(provider string) Settings {
	if p, err := choose(s); provider == "" || err == nil && strings.EqualFold(p.name, provider) {
		return s
	}
	return Settings{Provider: provider, Timeout: s.Timeout}
}

// KeyVariable names the variable that the API's key is taken from, if any is.
func (s Settings) KeyVariable() string {
	if p, err := choose(s); err == nil && s.Key == "" && p.keys != nil {
		return p.keys[0]
	}
	return ""
}

func guess(s Settings) string {
	if s.URL != "" {
		return "local"
	}
	for _, name := range []string{"claude", "codex", "gemini"} {
		if s.Program != "" {
			if strings.Contains(filepath.Base(s.Program), name) {
				return name
			}
		} else if _, err := findProgram(name, ""); err == nil {
			return name
		}
	}
	switch {
	case s.Program != "":
		return "claude"
	case os.Getenv(googleKey) != "":
		return "google"
	}
	return ""
}

// findProgram returns a full path, since the program runs in another folder.
func findProgram(name, given string) (string, error) {
	candidates := []string{given}
	if given == "" {
		home, _ := os.UserHomeDir() // a scheduler's PATH is often bare
		candidates = []string{name, filepath.Join(home, ".local", "bin", name)}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("cannot find the program %q: install %s, or give its full path", candidates[0], name)
}
