package llm_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

const (
	secret = "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"
	apiKey = "the-right-key"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func client(t *testing.T, s llm.Settings) *llm.Client {
	t.Helper()
	redactor, err := redact.New(redact.Rules{Words: []string{"Voldemort"}})
	require.NoError(t, err)
	c, err := llm.New(s, redactor)
	require.NoError(t, err)
	return c
}

// server enforces what the Chat Completions API documents of a request.
type server struct {
	*httptest.Server
	mu     sync.Mutex
	bodies []string
}

// serve answers each valid request with the next handler; the last one repeats.
func serve(t *testing.T, answers ...http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch problem := checkChat(body); {
		case r.Method != http.MethodPost || r.URL.Path != "/v1/chat/completions":
			fail(http.StatusNotFound, "no such route")(w, r)
		case r.Header.Get("Authorization") != "Bearer "+apiKey:
			fail(http.StatusUnauthorized, "Incorrect API key provided: "+r.Header.Get("Authorization"))(w, r)
		case r.Header.Get("Content-Type") != "application/json":
			fail(http.StatusBadRequest, "the body must be JSON")(w, r)
		case problem != "":
			fail(http.StatusBadRequest, problem)(w, r)
		default:
			s.mu.Lock()
			answer := answers[min(len(s.bodies), len(answers)-1)]
			s.bodies = append(s.bodies, string(body))
			s.mu.Unlock()
			answer(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) settings() llm.Settings {
	return llm.Settings{URL: s.URL + "/v1/", Model: "m", Key: apiKey}
}

func checkChat(body []byte) string {
	request := gjson.ParseBytes(body)
	switch {
	case !json.Valid(body) || request.Get("model").Str == "" || request.Get("messages.#").Int() == 0:
		return "model and messages are required"
	case request.Get("tools").Exists() && request.Get("tools.#").Int() == 0:
		return "tools must not be empty"
	case strings.HasPrefix(request.Get("model").Str, "gpt-5") && request.Get("max_tokens").Exists():
		return "max_tokens is not supported with this model"
	}
	for _, tool := range request.Get("tools").Array() {
		if tool.Get("type").Str != "function" || !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(tool.Get("function.name").Str) {
			return "invalid tool"
		}
	}
	open := map[string]bool{}
	for _, message := range request.Get("messages").Array() {
		if id := message.Get("tool_call_id").Str; message.Get("role").Str == "tool" {
			if !open[id] {
				return "a tool message must answer a call"
			}
			delete(open, id)
		}
		for _, call := range message.Get("tool_calls").Array() {
			if !call.Get("extra_content.google.thought_signature").Exists() {
				return "a function call is missing its thought_signature"
			}
			open[call.Get("id").Str] = true
		}
	}
	if len(open) > 0 {
		return "each tool call needs a tool message"
	}
	return ""
}

func raw(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func fail(status int, message string) http.HandlerFunc {
	return raw(status, fmt.Sprintf(`{"error": {"message": %q, "type": "invalid_request_error"}}`, message))
}

func finish(reason, text string) http.HandlerFunc {
	return raw(200, fmt.Sprintf(`{"choices": [{"finish_reason": %q, "message": {"role": "assistant", "content": %q}}]}`, reason, text))
}

func say(text string) http.HandlerFunc { return finish("stop", text) }

func callTool(name, arguments string) http.HandlerFunc {
	return raw(200, fmt.Sprintf(`{"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant", "content": null,
		"tool_calls": [{"id": "c1", "type": "function", "function": {"name": %q, "arguments": %q},
		"extra_content": {"google": {"thought_signature": "c2ln"}}}]}}]}`, name, arguments))
}

// notebook is a tool that keeps its valid arguments, and answers with a secret.
func notebook(notes *[]string) []llm.Tool {
	return []llm.Tool{{Name: "note", Schema: []byte(`{"type":"object"}`), Call: func(arguments []byte) (string, error) {
		if !gjson.GetBytes(arguments, "text").Exists() {
			return "", errors.New("text is missing")
		}
		*notes = append(*notes, gjson.GetBytes(arguments, "text").Str)
		return "noted beside " + secret, nil
	}}}
}

func TestEachAPIUsesItsOwnKeyAndLimit(t *testing.T) {
	for provider, want := range map[string][2]string{
		"google":    {"GOOGLE_GENERATIVE_AI_API_KEY", "max_tokens"},
		"anthropic": {"ANTHROPIC_API_KEY", "max_tokens"},
		"openai":    {"OPENAI_API_KEY", "max_completion_tokens"},
	} {
		t.Run(provider, func(t *testing.T) {
			s := serve(t, finish("length", " Hello. "))
			settings := llm.Settings{Provider: provider, URL: s.URL + "/v1"}
			_, err := llm.New(settings, nil)
			require.ErrorContains(t, err, "set "+want[0])

			t.Setenv(want[0], apiKey+"\r\n")
			answer, err := client(t, settings).Ask(t.Context(), llm.Request{Prompt: "Hi", MaxTokens: 9})
			require.NoError(t, err)
			assert.Equal(t, "Hello.", answer)
			assert.EqualValues(t, 9, gjson.Get(s.bodies[0], want[1]).Int())
			assert.JSONEq(t, `[{"role": "user", "content": "Hi"}]`, gjson.Get(s.bodies[0], "messages").Raw)
		})
	}
}

func TestALocalServerGetsNoVendorsKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", apiKey)
	s := serve(t, say("Hello."))
	_, err := client(t, llm.Settings{URL: s.URL + "/v1", Model: "m"}).Ask(t.Context(), llm.Request{Prompt: "Hi"})
	assert.ErrorContains(t, err, "401")
}

func TestToolsRunAndAllTextIsMasked(t *testing.T) {
	s := serve(t, callTool("note", `{"te`), callTool("note", `{"text": "tea"}`), say(""))
	var notes []string
	_, err := client(t, s.settings()).Ask(t.Context(), llm.Request{System: "Voldemort", Prompt: secret, Tools: notebook(&notes)})
	require.NoError(t, err)
	assert.Equal(t, []string{"tea"}, notes)
	assert.Contains(t, s.bodies[2], "Refused: text is missing")
	assert.Contains(t, s.bodies[2], "noted beside")
	assert.NotContains(t, s.bodies[2], secret)
	assert.NotContains(t, s.bodies[2], "Voldemort")
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	s := serve(t, fail(429, "slow down"), fail(503, "busy"), say("Hello."))
	answer, err := client(t, s.settings()).Ask(t.Context(), llm.Request{Prompt: "Hi"})
	require.NoError(t, err)
	assert.Equal(t, "Hello.", answer)
}

func TestAFailingEndpointGivesAClearError(t *testing.T) {
	tomorrow := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "86400")
		w.WriteHeader(http.StatusTooManyRequests)
	}
	for name, c := range map[string]struct {
		answers  []http.HandlerFunc
		want     string
		requests int
	}{
		"rate limit":    {[]http.HandlerFunc{fail(429, "quota spent")}, "try again later): quota spent", 4},
		"long limit":    {[]http.HandlerFunc{tomorrow}, "rate-limited", 1},
		"Gemini's form": {[]http.HandlerFunc{raw(404, `[{"error": {"code": 404, "message": "no model m"}}]`)}, "URL): no model m", 1},
		"silent":        {[]http.HandlerFunc{say(" \n")}, "no answer", 1},
		"a web page":    {[]http.HandlerFunc{raw(200, "<html>\x1b[2J")}, "check the URL: <html> [2J", 1},
		"cut short":     {[]http.HandlerFunc{finish("length", "I was")}, "cut short", 1},
		"too large":     {[]http.HandlerFunc{raw(200, strings.Repeat(" ", 17<<20))}, "too large", 1},
		"endless calls": {[]http.HandlerFunc{callTool("note", `{"text": "x"}`)}, "kept calling tools", 8},
		"unknown tool":  {[]http.HandlerFunc{callTool("bash", `{}`), say("Done.")}, `"bash", which is not one of its tools`, 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, c.answers...)
			_, err := client(t, s.settings()).Ask(t.Context(), llm.Request{Prompt: "Hi", Tools: notebook(new([]string))})
			require.ErrorContains(t, err, c.want)
			assert.Len(t, s.bodies, c.requests)
		})
	}
}

func TestAWrongKeyIsNotRepeated(t *testing.T) {
	settings := serve(t, say("Hello.")).settings()
	settings.Key = "mistyped"
	_, err := client(t, settings).Ask(t.Context(), llm.Request{Prompt: "Hi"})
	require.ErrorContains(t, err, "check the API key")
	assert.NotContains(t, err.Error(), "mistyped")
}

func TestASlowEndpointMeetsTheDeadline(t *testing.T) {
	settings := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }).settings()
	settings.Timeout = 50 * time.Millisecond
	_, err := client(t, settings).Ask(t.Context(), llm.Request{Prompt: "Hi"})
	assert.ErrorContains(t, err, "no answer within 50ms")
}

func TestAnotherProviderInheritsNoKey(t *testing.T) {
	s := llm.Settings{URL: "http://localhost:1/v1", Model: "small", Key: apiKey, Timeout: time.Minute}
	assert.Equal(t, s, s.Through("local"))
	assert.Equal(t, llm.Settings{Provider: "openai", Timeout: time.Minute}, s.Through("openai"))
}

func TestBadSettingsAreRefused(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for want, settings := range map[string]llm.Settings{
		"no model is at hand":              {},
		"use one of claude, codex, gemini": {Provider: "bard"},
		`cannot find the program "codex"`:  {Provider: "Codex"},
		`the program "/nowhere/claude"`:    {Program: "/nowhere/claude"},
		"needs a URL such as":              {URL: "localhost:11434"},
		"name the model":                   {URL: "http://localhost:11434/v1"},
	} {
		_, err := llm.New(settings, nil)
		assert.ErrorContains(t, err, want)
	}
}
