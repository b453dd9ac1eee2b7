package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Limits on the use of tools in one request.
const (
	maxRounds = 8
	maxCalls  = 100
)

// Tool is something that the model may call.
type Tool = struct {
	Name        string
	Description string
	Schema      json.RawMessage // a JSON Schema of the arguments

	// Call gets the arguments as the model wrote them, valid or not. The model
	// reads the result, or the error, and may then try again.
	Call func(arguments []byte) (string, error)
}

// ToolUser is a client for a caller that has its own name for [Tool], and needs the calls but no answer.
type ToolUser[T ~Tool] struct{ Client *Client }

// Run returns when the model has made its calls.
func (u ToolUser[T]) Run(ctx context.Context, instructions, input string, tools []T) error {
	request := Request{System: instructions, Prompt: input}
	for _, tool := range tools {
		request.Tools = append(request.Tools, Tool(tool))
	}
	_, err := u.Client.Ask(ctx, request)
	return err
}

// exchange is one conversation with a model.
type exchange interface {
	// next sends the results of the last reply's calls, none at first.
	next(ctx context.Context, results []string) (reply, error)
}

type reply struct {
	text  string
	calls []call
	last  bool // the model needs no results, unless a call fails
}

type call struct {
	name      string
	arguments []byte
}

func (c *Client) converse(ctx context.Context, ex exchange, tools []Tool) (string, error) {
	var results []string
	var unknown error // the last round called a tool that is not there
	budget := maxCalls
	for round := range maxRounds {
		r, err := ex.next(ctx, results)
		if err != nil {
			return "", err
		}
		text := strings.TrimSpace(r.text)
		if len(r.calls) == 0 {
			if text == "" && round == 0 && !r.last {
				return "", errSilent
			}
			return text, unknown
		}
		if len(tools) == 0 {
			return "", fmt.Errorf("the model called %q, but was given no tools", r.calls[0].name)
		}
		budget -= len(r.calls)
		if budget < 0 {
			break
		}
		results, unknown = nil, nil
		for _, call := range r.calls {
			var result string
			if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == call.name }); i >= 0 {
				result, err = tools[i].Call(call.arguments)
			} else {
				unknown = fmt.Errorf("the model called %q, which is not one of its tools", call.name)
				err = unknown
			}
			if err != nil {
				result, r.last = "Refused: "+err.Error(), false
			}
			results = append(results, c.Mask(result))
		}
		if r.last {
			return text, nil
		}
	}
	return "", fmt.Errorf("the model kept calling tools (the limit is %d rounds and %d calls): try another model",
		maxRounds, maxCalls)
}

const toolProtocol = `

You act by calling the tools below. Answer with one JSON object and nothing else:
{"calls": [{"tool": "NAME", "arguments": {}}], "wait": false}
The calls run in order. Set "wait" to true if you must read their results before you can finish. You are told anyway if
one is refused. To do nothing, or to finish, answer {"calls": []}.

Tools:
`

// script is an exchange with a command. Such a model has no memory and no
// tools, so each round repeats the story so far, and calls are plain JSON.
type script struct {
	ask     func(ctx context.Context, system, prompt string) (string, error)
	request Request
	calls   []call
}

func (s *script) next(ctx context.Context, results []string) (reply, error) {
	if len(s.request.Tools) == 0 {
		text, err := s.ask(ctx, s.request.System, s.request.Prompt)
		return reply{text: text}, err
	}
	system := s.request.System + toolProtocol
	for _, tool := range s.request.Tools {
		system += fmt.Sprintf("- %s: %s %s\n", tool.Name, tool.Description, tool.Schema)
	}
	for i, result := range results {
		s.request.Prompt += fmt.Sprintf("\n\nYou called %s with %s. Result:\n%s", s.calls[i].name, s.calls[i].arguments, result)
	}
	prompt := s.request.Prompt
	for retried := false; ; retried = true {
		text, err := s.ask(ctx, system, prompt)
		if err != nil || strings.TrimSpace(text) == "" {
			return reply{}, err
		}
		r, err := parseCalls(text)
		if err == nil {
			s.calls = r.calls
			return r, nil
		}
		if retried {
			return reply{}, fmt.Errorf("the model's answer is not the JSON that was asked for: %w", err)
		}
		prompt += fmt.Sprintf("\n\nYour last answer could not be read (%v). Answer with the JSON object alone.", err)
	}
}

// parseCalls reads the object in an answer, which models like to wrap in a fence.
func parseCalls(text string) (reply, error) {
	start := strings.IndexByte(text, '{')
	if start < 0 {
		return reply{}, errors.New("it holds no object")
	}
	var answer struct {
		Calls []struct {
			Tool      string
			Arguments json.RawMessage
		}
		Wait bool
	}
	if err := json.NewDecoder(strings.NewReader(text[start:])).Decode(&answer); err != nil {
		return reply{}, err
	}
	if answer.Calls == nil {
		return reply{}, errors.New(`it has no "calls"`)
	}
	r := reply{last: !answer.Wait || len(answer.Calls) == 0}
	for _, c := range answer.Calls {
		r.calls = append(r.calls, call{c.Tool, c.Arguments})
	}
	return r, nil
}
