package llm

import (
	"context"
	"encoding/json"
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
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // a JSON Schema of the arguments

	// Call gets the arguments as the model wrote them, valid or not. The model
	// reads the result, or the error, and may then try again.
	Call func(arguments []byte) (string, error)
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
			results = append(results, c.mask(result))
		}
		if r.last {
			return text, nil
		}
	}
	return "", fmt.Errorf("the model kept calling tools (the limit is %d rounds and %d calls): try another model",
		maxRounds, maxCalls)
}
