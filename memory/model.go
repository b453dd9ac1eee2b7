package memory

import (
	"context"
	"encoding/json"
	"time"

	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/redact"
)

// Model is a language model that can call tools.
type Model interface {
	// Run gives the model its instructions and input, calls the tools that it
	// asks for, one at a time, and returns when it is done.
	Run(ctx context.Context, instructions, input string, tools []Tool) error
}

// Tool is something that a [Model] may call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // a JSON Schema of the arguments; nil if it has none

	// Call takes the arguments as JSON. Its result or its error is for the
	// model to read, which may then try again.
	Call func(arguments []byte) (string, error)
}

// ModelOptions choose a model for [NewModel]. All may be left empty.
type ModelOptions struct {
	// Provider is the command of a coding agent that the user is logged in to,
	// or an OpenAI-compatible API (google, anthropic, openai, local).
	// The default is the first of the commands that is installed, then google
	// if GOOGLE_GENERATIVE_AI_API_KEY is set. With a URL it is local.
	Provider string
	Model    string
	Program  string        // the path of the command
	URL      string        // an API's address, without /chat/completions
	Key      string        // an API's key, instead of its usual variable
	Timeout  time.Duration // for one update; five minutes if zero
}

// NewModel returns a model that gets no tools but those of [Model.Run].
func NewModel(o ModelOptions) (Model, error) {
	redactor, err := redact.New(redact.Rules{})
	if err != nil {
		return nil, err
	}
	client, err := llm.New(llm.Settings(o), redactor)
	if err != nil {
		return nil, err
	}
	return llm.ToolUser[Tool]{Client: client}, nil
}
