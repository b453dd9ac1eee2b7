// Package llm asks a language model, through the user's own claude, codex or
// gemini command or through an OpenAI-compatible endpoint. The model sees only
// masked text, has no tools but the caller's, and has a deadline.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/text/clip"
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
	c := &Client{name: p.name, timeout: cmp.Or(s.Timeout, DefaultTimeout), redactor: redactor}
	if p.model != "" {
		c.name += " (" + p.model + ")"
	}
	if p.prepare != nil {
		c.begin, err = newCommand(p, s, c.mask)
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

// Ask returns the model's answer, having run the tools that it called. The
// answer is empty only if the model used tools.
func (c *Client) Ask(ctx context.Context, r Request) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout,
		fmt.Errorf("no answer within %s: try again, or allow a longer timeout", c.timeout))
	defer cancel()
	r.System, r.Prompt = c.mask(r.System), c.mask(r.Prompt)
	answer, err := c.converse(ctx, c.begin(r), r.Tools)
	switch {
	case err == nil:
		return answer, nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s: %w", c.name, context.Cause(ctx))
	}
	// What a program or a server says of a failure may quote a credential.
	said := []rune(clip.OneLine(c.mask(err.Error()))) // which replaces what is not UTF-8
	return "", fmt.Errorf("%s: %s", c.name, clip.Cut(string(said), 400, clip.Runes, "…"))
}

func (c *Client) mask(text string) string {
	masked, _ := c.redactor.Text(text)
	return masked
}
