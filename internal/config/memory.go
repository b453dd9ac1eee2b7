package config

import (
	"errors"
	"strings"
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
