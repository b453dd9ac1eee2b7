package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/llm"
)

// The model that the journal and the memory ask.
var (
	ModelProvider = Define(Setting{
		Key: "model.provider", Check: OneOf(llm.Providers()...),
		Help: "A command (" + strings.Join(modelCommands(), ", ") + ") or an API (google, anthropic, openai, local); else the first command that is installed",
	})
	ModelName    = Define(Setting{Key: "model.name", Help: "The model's alias or id, instead of the provider's usual one"})
	ModelProgram = Define(Setting{Key: "model.program", Aliases: []string{"claude_bin"}, Help: "The path of the provider's command"})
	ModelURL     = Define(Setting{Key: "model.url", Help: "The address of an OpenAI-compatible API, such as http://localhost:11434/v1"})
	ModelKey     = Define(Setting{Key: "model.key", Secret: true, Help: "The API's key, instead of the provider's usual variable"})
	ModelTimeout = Define(Setting{Key: "model.timeout", Default: "5m", Check: duration, Help: "The deadline of one request"})
)

func modelAPIs() []string { return []string{"anthropic", "openai", "google", "local"} }

// modelCommands are the providers that run as a program.
func modelCommands() []string {
	return slices.DeleteFunc(llm.Providers(), func(name string) bool { return slices.Contains(modelAPIs(), name) })
}

// Model returns the model for a feature, whose own setting beats model.name. A
// bad value is an error, since the default could be another company's model.
func (c *Config) Model(feature Setting) (llm.Settings, error) {
	provider, badProvider := c.Strict(ModelProvider)
	_, badTimeout := c.Strict(ModelTimeout)
	return llm.Settings{
		Provider: provider, Model: cmp.Or(c.Get(feature), c.Get(ModelName)), Program: c.Expand(c.Get(ModelProgram)),
		URL: c.Get(ModelURL), Key: c.Get(ModelKey), Timeout: c.Duration(ModelTimeout),
	}, errors.Join(badProvider, badTimeout)
}

// The journal. The aliases are the keys of nightcap's config.json.
var (
	JournalName    = Define(Setting{Key: "journal.name", Aliases: []string{"name"}, Help: "Whose journal it is, if not user.name"})
	JournalSpeaker = Define(Setting{
		Key: "journal.speaker", Default: "USER", Aliases: []string{"speaker_label"}, Help: "What marks your lines in the text that the model reads",
	})
	JournalVoice = Define(Setting{Key: "journal.voice", Aliases: []string{"voice"}, Help: "How the journal should sound"})
	JournalModel = Define(Setting{Key: "journal.model", Aliases: []string{"model"}, Help: "The model that writes the journal, if not model.name"})
	JournalDir   = Define(Setting{
		Key: "journal.dir", Aliases: []string{"journal_dir"}, Check: fullPath, Help: "A folder that gets each journal entry as a Markdown file",
	})
)

// The model that an agent may consult.
var (
	ConsultModel = Define(Setting{
		Key: "consult.model", Multi: true, Help: "A model that an agent may ask with consult_model; without one that tool is off",
	})
	ConsultProvider = Define(Setting{
		Key: "consult.provider", Default: "anthropic", Check: OneOf(append(modelAPIs(), modelCommands()...)...),
		Help: "Who runs those models: an API (anthropic, openai, google, local) or a command (" + strings.Join(modelCommands(), ", ") + ")",
	})
	ConsultURL   = Define(Setting{Key: "consult.url", Help: "The address of that API, if it is not the provider's own"})
	ConsultKey   = Define(Setting{Key: "consult.key", Secret: true, Help: "The key of that API, instead of its usual variable"})
	ConsultLimit = Define(Setting{Key: "consult.limit", Default: "10", Check: count, Help: "The most consultations in 24 hours"})
)
