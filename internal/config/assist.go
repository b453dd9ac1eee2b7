package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/llm"
)

// The model that the journal, the memory and --write ask.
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

	ReportModel = Define(Setting{Key: "report.model", Help: "The model that --write asks, if not model.name"})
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

// When an agent is invited to reflect.
var (
	CheckinHeartbeat = Define(Setting{
		Key: "checkin.heartbeat", Default: "false", Check: boolean, Help: "Invite the agent to reflect now and then, along with a prompt",
	})
	CheckinHeartbeatInterval = Define(Setting{
		Key: "checkin.heartbeatinterval", Default: "30m", Check: period, Help: "The mean time between heartbeats; each is within half of it",
	})
	CheckinRest = Define(Setting{
		Key: "checkin.rest", Default: "false", Check: boolean, Help: "Invite the agent to expand its marks after a turn has ended",
	})
	CheckinRestInterval = Define(Setting{
		Key: "checkin.restinterval", Default: "15m", Check: period, Help: "The least time between rest points",
	})
	CheckinCompaction = Define(Setting{
		Key: "checkin.compaction", Default: "false", Check: boolean, Help: "Invite the agent to reflect when its context is compacted",
	})
	CheckinEnd = Define(Setting{
		Key: "checkin.end", Default: "false", Check: boolean, Help: "Invite the agent to reflect on a session that has ended, in the next one",
	})
)

// What an agent may recall.
var (
	RecallScope = Define(Setting{
		Key: "recall.scope", Default: "project", Check: OneOf("project", "all"),
		Help: "With all, an agent may recall every project, not only the one that it works in",
	})
	RecallProject = Define(Setting{
		Key: "recall.project", Multi: true, Help: "A project, by name or origin, that an agent may recall from any other",
	})
	RecallStart = Define(Setting{
		Key: "recall.start", Default: "false", Check: boolean,
		Help: "Start each session with a few lines on where the project's work stopped",
	})
)

// Long-term memory.
var (
	MemoryUser     = Define(Setting{Key: "memory.user", Help: "Whose memory is meant without --user, if not your member id"})
	MemoryCategory = Define(Setting{
		Key: "memory.category", Multi: true, Check: memoryCategory,
		Help: `A further category of preferences, as "NAME" or "NAME: what belongs in it"`,
	})
	MemoryPreferences   = Define(Setting{Key: "memory.maxpreferences", Default: "100", Check: atLeastOne, Help: "How many preferences a category holds"})
	MemoryConversations = Define(Setting{Key: "memory.maxconversations", Default: "100", Check: atLeastOne, Help: "How many summaries of sessions are kept"})
	MemoryModel         = Define(Setting{Key: "memory.model", Help: "The model that `memory learn` asks, if not model.name"})
	MemoryAtStart       = Define(Setting{Key: "memory.start", Default: "false", Check: boolean, Help: "Tell the agent your preferences when a session starts"})
	MemoryAgentLearn    = Define(Setting{Key: "memory.agentlearn", Default: "false", Check: boolean, Help: "Let an agent run `memory learn`, which asks your model"})

	MemoryStore = Define(Setting{Key: "memory.store", Default: "diary", Check: OneOf("diary", "files", "kv"), Help: "Where the memory is kept: diary, files or kv"})
	MemoryDir   = Define(Setting{Key: "memory.dir", Check: fullPath, Help: "The folder of JSON files, for the store files"})

	KVAccount   = Define(Setting{Key: "memory.kv.account", Env: []string{"CLOUDFLARE_ACCOUNT_ID"}, Help: "The id of a Cloudflare account, for the store kv"})
	KVNamespace = Define(Setting{Key: "memory.kv.namespace", Help: "The id of a Workers KV namespace"})
	KVToken     = Define(Setting{Key: "memory.kv.token", Secret: true, Env: []string{"CLOUDFLARE_API_TOKEN"}, Help: "An API token that may write to it"})
	KVPrefix    = Define(Setting{Key: "memory.kv.prefix", Default: "autodiary:", Help: "The start of each key"})
	KVURL       = Define(Setting{Key: "memory.kv.url", Help: "The address of the API, if it is not Cloudflare's own"})
)

func memoryCategory(value string) (string, error) {
	if name, _, _ := strings.Cut(value, ":"); strings.TrimSpace(name) == "" || strings.ContainsAny(name, "/\n\t") {
		return "", errors.New("start it with a name that has no slash")
	}
	return strings.TrimSpace(value), nil
}
