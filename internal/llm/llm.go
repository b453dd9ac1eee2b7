// Package llm asks a language model, through the user's own claude, codex or
// gemini command or through an OpenAI-compatible endpoint. The model sees only
// masked text, has no tools but the caller's, and has a deadline.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// DefaultTimeout limits a request, with its retries and tool calls.
const DefaultTimeout = 5 * time.Minute

// maxAnswer limits what is read from a program or a server, in bytes.
const maxAnswer = 16 << 20

var errSilent = errors.New("the model gave no answer")

// Settings choose a model. All may be left empty.
type Settings struct {
	// Provider is a command (claude, codex, gemini) or an API (google,
	// anthropic, openai, local). Without one, a URL means local, a Program is
	// known by its name, and else the first command that is installed is used.
	Provider string
	Model    string
	Program  string // the path of the command
	URL      string // an API's address, without /chat/completions
	Key      string // an API's key, instead of its usual variable
	Timeout  time.Duration
}

// Request is one question.
type Request struct {
	System    string
	Prompt    string
	Tools     []Tool
	MaxTokens int // cuts the answer of an API; the commands have no such limit
}

// Client reaches one model. It is safe for concurrent use.
type Client struct {
	name     string
	local    bool
	timeout  time.Duration
	redactor *redact.Redactor
	begin    func(Request) exchange
}

// New checks that the model's program or key is there. It asks nothing.
func New(s Settings, redactor *redact.Redactor) (*Client, error) {
	p, err := choose(s)
	if err != nil {
		return nil, err
	}
	p.model = cmp.Or(s.Model, p.model)
	c := &Client{name: p.name, local: p.name == "local", timeout: cmp.Or(s.Timeout, DefaultTimeout), redactor: redactor}
	if p.model != "" {
		c.name += " (" + p.model + ")"
	}
	if p.prepare != nil {
		c.begin, err = newCommand(p, s, c.Mask)
	} else {
		c.begin, err = newEndpoint(p, s)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Name is the provider and the model, as in "claude (opus)".
func (c *Client) Name() string { return c.name }

// IsLocal reports whether the model is on a server of the user's choosing, which may be small and slow.
func (c *Client) IsLocal() bool { return c.local }

// Ask returns the model's answer, having run the tools that it called. The
// answer is empty only if the model used tools.
func (c *Client) Ask(ctx context.Context, r Request) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout,
		fmt.Errorf("no answer within %s: try again, or allow a longer timeout", c.timeout))
	defer cancel()
	r.System, r.Prompt = c.Mask(r.System), c.Mask(r.Prompt)
	answer, err := c.converse(ctx, c.begin(r), r.Tools)
	switch {
	case err == nil:
		return answer, nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s: %w", c.name, context.Cause(ctx))
	}
	// What a program or a server says of a failure may quote a credential.
	said := []rune(clip.OneLine(c.Mask(err.Error()))) // which replaces what is not UTF-8
	return "", fmt.Errorf("%s: %s", c.name, clip.Cut(string(said), 400, clip.Runes, "…"))
}

// Mask applies the user's rules. [Client.Ask] does so to all that it sends, but not to the answer.
func (c *Client) Mask(text string) string {
	masked, _ := c.redactor.Text(text)
	return masked
}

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
	return lists.Map(providers(), func(p provider) string { return p.name })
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
