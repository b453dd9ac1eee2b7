package cursor

import (
	"cmp"
	"encoding/json"
	"path"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/text/clip"
)

type kind int

const (
	prompted kind = iota + 1
	toolUsed
	stopped
	closed
)

type outcome int

const (
	succeeded outcome = iota
	failed
	declined
)

// facts are what a payload adds to the transcript, without its words.
type facts struct {
	Kind kind   `json:"kind"`
	Once uint64 `json:"once"` // is the same for each hook that gets the payload

	// These are hints of the prompt or call, and of what an edit wrote.
	About  hint `json:"about,omitempty"`
	Detail hint `json:"detail,omitempty"`

	Outcome outcome       `json:"outcome,omitempty"`
	Exit    *int          `json:"exit,omitempty"`
	Tokens  *entry.Tokens `json:"tokens,omitempty"` // without their model
}

type words struct {
	Roots  []string `json:"roots,omitempty"`
	Model  string   `json:"model,omitempty"`
	Output string   `json:"output,omitempty"`
}

// hint tells a text from its neighbours, but has too few bits to confirm a guess at it.
type hint uint16

// hintOf takes only the start, since a transcript shortens long texts.
func hintOf(text string) hint {
	start := clip.Bytes(strings.Join(strings.Fields(clip.Bytes(text, 1000)), " "), 200)
	return hint(transcript.Hash(start)%4093 + 1)
}

// maxOutput is as much as is searched for a command's error.
const maxOutput = 1 << 20

func hear(h *agent.Hook, home string) {
	p := h.Payload
	h.Session, h.Transcript, h.LastReply = cmp.Or(p.Get("conversation_id").Text(), h.Session), localPath(h.Transcript), ""
	if !transcript.IsName(h.Session) {
		h.Session = ""
		return
	}
	var w words
	for _, root := range p.Get("workspace_roots").Texts() {
		if dir := localPath(root); isAbsolute(dir) {
			w.Roots = append(w.Roots, dir)
		}
	}
	if len(w.Roots) > 0 {
		h.Cwd = w.Roots[0]
	}
	var f facts
	event := strings.ToLower(h.Name)
	switch event {
	case "beforesubmitprompt", "userpromptsubmit":
		f = facts{Kind: prompted, About: hintOf(p.Get("prompt").Text())}
	case "posttooluse", "posttoolusefailure":
		f, w = resultIn(p, event == "posttoolusefailure")
	case "stop":
		f = facts{Kind: stopped, Tokens: tokensIn(p)}
		if f.Tokens != nil {
			w.Model = p.Get("model").Text()
		}
	case "sessionend":
		f.Kind = closed
	}
	if h.Transcript == "" && !strings.HasPrefix(event, "posttooluse") {
		h.Transcript = newReader(home).locate(h.Session, h.Cwd)
	}
	h.Lags = f.Kind == stopped && !transcript.IsFile(h.Transcript)
	if f.Kind == 0 {
		return
	}
	f.Once = onceOf(h, f)
	h.Facts = f
	if w.Output != "" || w.Model != "" || len(w.Roots) > 0 {
		h.Words = w
	}
}

func onceOf(h *agent.Hook, f facts) uint64 {
	text, _ := json.Marshal(f) // it holds only numbers
	for _, key := range []string{"generation_id", "tool_use_id", "loop_count", "duration", "duration_ms"} {
		text = append(append(text, ' '), h.Payload.Get(key).Raw()...)
	}
	return transcript.Hash(string(text))
}

// tokensIn takes both figures for the cache out of the input, which includes them.
func tokensIn(p jsonl.Value) *entry.Tokens {
	count := func(key string) int64 { return min(max(p.Get(key).Int(), 0), 1<<32) }
	tokens := entry.Tokens{CacheRead: count("cache_read_tokens"), CacheWrite: count("cache_write_tokens"), Output: count("output_tokens")}
	tokens.Input = max(count("input_tokens")-tokens.CacheRead-tokens.CacheWrite, 0)
	if tokens.Total() == 0 {
		return nil
	}
	return &tokens
}

// resultIn gives no facts of a call whose result no step keeps, such as what was read.
func resultIn(p jsonl.Value, isFailure bool) (facts, words) {
	tool, input := p.Get("tool_name").Text(), decoded(p.Get("tool_input"))
	tool, input = unwrapped(tool, input)
	f, does := facts{Kind: toolUsed}, tools[tool].Does
	f.About, f.Detail = hintsOf(tool, input)
	result := decoded(p.Get("tool_output"))
	var output string
	switch {
	case isFailure:
		f.Outcome, output = failed, p.Get("error_message").Text()
		if p.Get("is_interrupt").Bool() || p.Get("failure_type").Is("permission_denied") {
			f.Outcome = declined
		} else if does == transcript.Runs {
			f.Exit, output = exitIn(output)
		}
	case does == transcript.Runs:
		output = cmp.Or(result.Get("output").Text(), result.Get("stdout").Text()+result.Get("stderr").Text(), result.Text())
		if code := result.Get("exitCode"); code.Exists() {
			f.Exit = new(int(code.Int()))
		}
	case does == transcript.Acts:
		output = cmp.Or(transcript.Text(result.Get("content")), result.Text(), transcript.Arguments(result))
		if result.Get("isError").Bool() {
			f.Outcome = failed
		}
	case !edits(does):
		return facts{}, words{}
	}
	return f, words{Output: clip.Ends(output, maxOutput)}
}

// exitIn returns the status that a failure's message begins with, or as for most nil, and the rest.
func exitIn(message string) (exit *int, output string) {
	first, output, _ := strings.Cut(message, "\n")
	for _, before := range []string{"exit code", "exited with code"} {
		_, rest, _ := strings.Cut(strings.ToLower(first), before)
		rest = strings.TrimLeft(rest, ": ")
		after := strings.TrimLeft(rest, "0123456789")
		switch code, _ := strconv.Atoi(strings.TrimSuffix(rest, after)); {
		case code == 0:
		case len(after) > 1: // the line says more
			return &code, message
		default:
			return &code, output
		}
	}
	return nil, message
}

// hintsOf gives the same for a call in a transcript and in a hook, which name tools and keys differently.
func hintsOf(tool string, input jsonl.Value) (about, detail hint) {
	file := cmp.Or(input.Get("path").Text(), input.Get("file_path").Text(), input.Get("target_notebook").Text())
	if does := tools[tool].Does; does == transcript.Patches {
		if changes := transcript.ParsePatch(patchIn(input), ""); len(changes) > 0 {
			file = changes[0].Path
		}
	}
	file = path.Base(strings.ReplaceAll(file, `\`, "/"))
	switch does := tools[tool].Does; {
	case does == transcript.Runs:
		return hintOf(input.Get("command").Text()), 0
	case edits(does):
		return hintOf("edit " + file), hintOf(input.Get("new_string").Text() + input.Get("contents").Text() + input.Get("content").Text())
	case does == transcript.Reads:
		return hintOf("read " + file), 0
	case strings.HasPrefix(tool, "mcp__"):
		return hintOf("MCP:" + tool[strings.LastIndex(tool, "__")+2:]), 0
	}
	return hintOf(tool), 0
}

// decoded returns the object that a string holds, or else the value itself.
func decoded(value jsonl.Value) jsonl.Value {
	if inner := jsonl.Parse([]byte(value.Text())); inner.Exists() {
		return inner
	}
	return value
}
