package memory

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// maxForgotten keeps one update, which a message may have misled, from emptying a memory.
const maxForgotten = 5

var errArguments = errors.New("invalid arguments")

// draft is the copy of a memory that the model edits.
type draft struct {
	Memory
	service *Service
	session string
	current *Conversation
	now     time.Time

	summarized bool
	forgotten  int
	mistakes   map[string]error // by tool: a malformed call that no good one followed
}

// arguments are those of all the tools.
type arguments struct {
	Category        string   `json:"category"`
	ID              string   `json:"id"`
	Text            string   `json:"text"`
	Contexts        []string `json:"contexts"`
	ReplaceContexts bool     `json:"replace_contexts"`
	KeepCount       bool     `json:"suppress_count_increment"`
	Session         string   `json:"session_id"`
	Summary         string   `json:"summary"`
	Keywords        []string `json:"keywords"`
}

func (d *draft) tools() []Tool {
	const text, list, flag = `{"type":"string"}`, `{"type":"array","items":{"type":"string"}}`, `{"type":"boolean"}`
	return []Tool{
		d.tool("list_categories", "List the categories.", "", "", d.listCategories),
		d.tool("list_preferences", "List the stored preferences, and how full each category is.",
			`"category":`+text, "", d.listPreferences),
		d.tool("list_conversation_summary", "Read the summary of a conversation; this one if no id is given.",
			`"session_id":`+text, "", d.readSummary),
		d.tool("upsert_preference", "Without id, add a preference. With the id of a stored one, confirm it, and rewrite "+
			`it if text is given. With id "new", add it although it resembles another. Contexts are added to the stored `+
			"ones unless replace_contexts is set. Set suppress_count_increment for a mere correction.",
			`"category":`+text+`,"id":`+text+`,"text":`+text+`,"contexts":`+list+
				`,"replace_contexts":`+flag+`,"suppress_count_increment":`+flag, `"category"`, d.upsert),
		d.tool("forget_preference", "Remove one preference that is no longer true.",
			`"category":`+text+`,"id":`+text, `"category","id"`, d.forget),
		d.tool("update_conversation_summary", "Replace this conversation's summary, and its keywords if given.",
			`"summary":`+text+`,"keywords":`+list, `"summary"`, d.summarize),
	}
}

func (d *draft) tool(name, description, properties, required string, run func(arguments) (string, error)) Tool {
	tool := Tool{Name: name, Description: description}
	if properties != "" {
		tool.Schema = []byte(`{"type":"object","properties":{` + properties + `},"required":[` + required + `]}`)
	}
	tool.Call = func(data []byte) (result string, err error) {
		var a arguments
		if len(bytes.TrimSpace(data)) > 0 {
			if err = json.Unmarshal(data, &a); err != nil {
				err = fmt.Errorf("%w: %w", errArguments, err)
			}
		}
		if err == nil {
			result, err = run(a)
		}
		delete(d.mistakes, name)
		if !strings.HasPrefix(name, "list_") && (errors.Is(err, errArguments) || errors.Is(err, ErrCategory)) {
			d.mistakes[name] = err
		}
		if err != nil {
			return "", errors.New(d.service.options.Mask(err.Error()))
		}
		return d.service.options.Mask(result), nil
	}
	return tool
}

// mistake fails an update in which the model meant to store something and never did.
func (d *draft) mistake() error {
	if len(d.mistakes) == 0 {
		return nil
	}
	name := slices.Min(slices.Collect(maps.Keys(d.mistakes)))
	return fmt.Errorf("the model called %s wrongly and did not correct it: %w", name, d.mistakes[name])
}

func (d *draft) listCategories(arguments) (string, error) { return d.service.categories(), nil }

func (d *draft) listPreferences(a arguments) (string, error) {
	if a.Category != "" {
		if err := d.service.checkCategory(a.Category); err != nil {
			return "", err
		}
	}
	return d.listing(a.Category), nil
}

func (d *draft) readSummary(a arguments) (string, error) {
	c := d.current
	if a.Session != "" {
		c = d.conversation(a.Session)
	}
	if c == nil {
		return "", fmt.Errorf("conversation %.60q %w", a.Session, ErrNotFound)
	}
	return c.Quote(), nil
}

func (d *draft) upsert(a arguments) (string, error) {
	if err := d.service.checkCategory(a.Category); err != nil {
		return "", err
	}
	change := Change{
		Category: a.Category, ID: a.ID, Text: a.Text, Contexts: a.Contexts, Session: d.session,
		ReplaceContexts: a.ReplaceContexts, KeepCount: a.KeepCount,
	}
	if a.ID == "new" || a.ID == a.Category+"/new" {
		change.ID, change.Force = "", true
	}
	saved, err := d.service.apply(&d.Memory, change, d.now)
	if _, duplicate := errors.AsType[*DuplicateError](err); duplicate {
		return "", fmt.Errorf(`%w. If it is the same fact, call again with that id; if not, with id "new"`, err)
	}
	if err != nil {
		return "", err
	}
	result := "Saved " + saved.Quote() + "\n" + d.capacity(saved.Category)
	if saved.Similar != nil {
		result += "\nCheck that these still hold: " + describe(saved.Similar)
	}
	return result, nil
}

func (d *draft) forget(a arguments) (string, error) {
	if err := d.service.checkCategory(a.Category); err != nil {
		return "", err
	}
	if d.forgotten == maxForgotten {
		return "", fmt.Errorf("no more than %d preferences can be forgotten at a time", maxForgotten)
	}
	p, err := d.find(a.Category, a.ID)
	if err != nil {
		return "", err
	}
	result := "Forgot " + p.Quote()
	d.remove(*p)
	d.forgotten++
	return result, nil
}

func (d *draft) summarize(a arguments) (string, error) {
	summary, err := d.service.clean("the summary", a.Summary, maxSummary)
	if err == nil && summary == "" {
		err = errors.New("the summary is empty")
	}
	keywords := d.current.Keywords
	if err == nil && a.Keywords != nil {
		keywords, err = d.service.addLabels("keyword", nil, a.Keywords)
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", errArguments, err)
	}
	d.current.Summary, d.current.Keywords, d.summarized = summary, keywords, true
	return "Saved the summary.", nil
}
