package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/system/web"
)

// endpoint is a server that speaks OpenAI's Chat Completions.
type endpoint struct {
	provider
	address, key string
	web          web.Client
}

func newEndpoint(p provider, s Settings) (func(Request) exchange, error) {
	address, err := url.Parse(cmp.Or(s.URL, p.url))
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, fmt.Errorf("the provider %s needs a URL such as http://localhost:11434/v1", p.name)
	}
	if p.model == "" {
		return nil, fmt.Errorf("name the model to use at %s", address.Host)
	}
	for _, variable := range p.keys {
		s.Key = cmp.Or(s.Key, os.Getenv(variable))
	}
	if s.Key == "" && len(p.keys) > 0 {
		return nil, fmt.Errorf("the provider %s needs a key: set %s", p.name, p.keys[0])
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions") + "/chat/completions"
	e := &endpoint{provider: p, address: address.String(), key: strings.TrimSpace(s.Key)}
	e.web = web.Client{MaxBody: maxAnswer, Secrets: []string{e.key}, Paid: true}
	return e.begin, nil
}

// chat is an exchange with an endpoint.
type chat struct {
	*endpoint
	request  Request
	messages []any
	callIDs  []string
}

func (e *endpoint) begin(r Request) exchange {
	c := &chat{endpoint: e, request: r}
	if r.System != "" {
		c.messages = append(c.messages, map[string]string{"role": "system", "content": r.System})
	}
	c.messages = append(c.messages, map[string]string{"role": "user", "content": r.Prompt})
	return c
}

func (c *chat) next(ctx context.Context, results []string) (reply, error) {
	for i, result := range results {
		c.messages = append(c.messages, map[string]string{"role": "tool", "tool_call_id": c.callIDs[i], "content": result})
	}
	body, err := c.post(ctx, c.body())
	if err != nil {
		return reply{}, err
	}
	message := gjson.GetBytes(body, "choices.0.message")
	if !json.Valid(body) || !message.IsObject() {
		return reply{}, fmt.Errorf("the answer is no chat completion, so check the URL: %s", c.complaint(body))
	}
	finish := gjson.GetBytes(body, "choices.0.finish_reason").Str
	if finish == "content_filter" || (finish == "length" && c.request.MaxTokens == 0) {
		return reply{}, fmt.Errorf("the answer was cut short (%s)", finish)
	}
	if refusal := message.Get("refusal").Str; refusal != "" {
		return reply{}, errors.New("the model declined: " + refusal)
	}
	// The message goes back as it came: Gemini wants the signatures on its calls returned.
	c.messages = append(c.messages, json.RawMessage(message.Raw))
	r := reply{text: message.Get("content").Str}
	c.callIDs = nil
	for _, toolCall := range message.Get("tool_calls").Array() {
		c.callIDs = append(c.callIDs, toolCall.Get("id").Str)
		r.calls = append(r.calls, call{toolCall.Get("function.name").Str, []byte(toolCall.Get("function.arguments").String())})
	}
	return r, nil
}

func (c *chat) body() map[string]any {
	body := map[string]any{"model": c.model, "messages": c.messages}
	if c.request.MaxTokens > 0 {
		body[c.tokenLimit] = c.request.MaxTokens
	}
	var tools []any
	for _, tool := range c.request.Tools {
		function := map[string]any{"name": tool.Name, "description": tool.Description}
		if tool.Schema != nil {
			function["parameters"] = tool.Schema
		}
		tools = append(tools, map[string]any{"type": "function", "function": function})
	}
	if tools != nil {
		body["tools"] = tools
	}
	return body
}

func (e *endpoint) post(ctx context.Context, body map[string]any) ([]byte, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	header := map[string]string{"Content-Type": "application/json"}
	if e.key != "" {
		header["Authorization"] = "Bearer " + e.key
	}
	answer, err := e.web.Do(ctx, web.Request{Method: http.MethodPost, URL: e.address, Header: header, Body: data})
	switch {
	case err != nil && answer.Status == 0:
		return nil, fmt.Errorf("cannot reach the server: %w", err)
	case err != nil:
		return nil, fmt.Errorf("read the answer: %w", err)
	case answer.Status != http.StatusOK:
		return nil, fmt.Errorf("%s%s: %s", answer.StatusLine(), advice(answer.Status), e.complaint(answer.Body))
	}
	return answer.Body, nil
}

// complaint is what a server said was wrong. Gemini wraps its error in a list.
func (e *endpoint) complaint(body []byte) string {
	return e.web.Hide(cmp.Or(gjson.GetBytes(body, "error.message").Str, gjson.GetBytes(body, "0.error.message").Str,
		string(bytes.TrimSpace(body)), "no reason given"))
}

func advice(status int) string {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return " (check the API key)"
	case http.StatusNotFound:
		return " (check the model's name and the URL)"
	case http.StatusTooManyRequests:
		return " (rate-limited: try again later)"
	}
	return ""
}
