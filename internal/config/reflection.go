package config

import "strings"

// The model that an agent may consult.
var (
	ConsultModel = define(Setting{
		Key: "consult.model", Multi: true, Help: "A model that an agent may ask with consult_model; without one that tool is off",
	})
	ConsultProvider = define(Setting{
		Key: "consult.provider", Default: "anthropic", Check: oneOf(append(modelAPIs(), modelCommands()...)...),
		Help: "Who runs those models: an API (anthropic, openai, google, local) or a command (" + strings.Join(modelCommands(), ", ") + ")",
	})
	ConsultURL   = define(Setting{Key: "consult.url", Help: "The address of that API, if it is not the provider's own"})
	ConsultKey   = define(Setting{Key: "consult.key", Secret: true, Help: "The key of that API, instead of its usual variable"})
	ConsultLimit = define(Setting{Key: "consult.limit", Default: "10", Check: count, Help: "The most consultations in 24 hours"})
)
