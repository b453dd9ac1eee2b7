package claude

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// sharedID follows a message id that came without a request id. A gateway may give every response the
// same one. But results also come between the lines of one response, so the stretches between
// results count apart only once they have shown themselves to be different responses.
type sharedID struct {
	stretches []entry.Usage
	results   int // the thread's, when the last stretch began
	reused    bool
}

func (p *parser) spend(t *thread, line jsonl.Value) {
	message := line.Get("message")
	figures := message.Get("usage")
	usage := usageOf(message.Get("model"), figures)
	usage.Time, usage.AtLeast = p.now, isUndercounted(message, usage.Output)
	id := cmp.Or(message.Get("id").Text(), strconv.FormatInt(p.Line.End, 10))
	if request := line.Get("requestId").Text(); request == "" {
		id = t.responseOf(id, usage, message.Get("content"))
	} else if !isVendorID(id) {
		id += " " + request
	}
	t.Spend(id, usage)
	for i, step := range figures.Get("iterations").Items() {
		if step.Get("type").Is("advisor_message") { // the totals leave these out
			t.Spend(id+"/"+strconv.Itoa(i), usageOf(step.Get("model"), step))
		}
	}
}

// modelCall takes either half of a request beside the conversation, such as one that compacts it.
func (p *parser) modelCall(line jsonl.Value) {
	if !p.Subagent {
		return
	}
	call := line.Get("attachment")
	if sent := call.Get("sent"); sent.Exists() {
		p.asked = sent.Get("model").Text()
	}
	if figures := call.Get("came").Get("usage"); figures.Exists() {
		usage := usageOf(jsonl.Value{}, figures)
		usage.Model = p.asked
		d := p.Begin(p.keyOf(line), line.Get("timestamp").Time())
		d.Overhead = true
		d.Spend(d.Key, usage)
	}
}

// isVendorID reports whether an id looks like one of Anthropic's, which no two responses share.
func isVendorID(id string) bool { return len(id) >= 24 && transcript.HasPrefix(id, "msg_") }

// responseOf returns the key of the response that a line with a message id is a part of.
func (t *thread) responseOf(id string, usage entry.Usage, content jsonl.Value) string {
	shared := t.ids[id]
	if shared == nil {
		if t.ids == nil {
			t.ids = map[string]*sharedID{}
		}
		t.ids[id] = &sharedID{stretches: []entry.Usage{usage}, results: t.results}
		return id
	}
	key := func(stretch int) string { return fmt.Sprint(id, "#", t.Runner, "#", stretch) }
	last := &shared.stretches[len(shared.stretches)-1]
	if shared.results != t.results {
		hasGrown := inputOf(*last) > 0 && inputOf(usage) > inputOf(*last)
		if !shared.reused && (hasGrown || !isCall(content)) {
			shared.reused = true
			t.Unspend(id)
			for i, earlier := range shared.stretches {
				t.Spend(key(i), earlier)
			}
		}
		shared.stretches, shared.results = append(shared.stretches, usage), t.results
	} else if usage.Total() >= last.Total() {
		*last = usage
	}
	if shared.reused {
		return key(len(shared.stretches) - 1)
	}
	return id
}

func inputOf(usage entry.Usage) int64 { return usage.Total() - usage.Output }

func isCall(content jsonl.Value) bool {
	for _, block := range content.Items() {
		return block.Get("type").Is("tool_use")
	}
	return false
}

// isUndercounted reports whether a line was written before its response had ended, with the count of that moment.
func isUndercounted(message jsonl.Value, output int64) bool {
	const envelope, bytesPerToken = 400, 10 // far above what text takes
	stop := message.Get("stop_reason")
	if stop.Raw() != nil {
		return !stop.Exists()
	}
	return int64(len(message.Get("content").Raw())) > envelope+bytesPerToken*output
}

func usageOf(model, figures jsonl.Value) entry.Usage {
	usage := entry.Usage{
		Tokens: entry.Tokens{
			Model:      model.Text(),
			Input:      figures.Get("input_tokens").Int(),
			CacheRead:  figures.Get("cache_read_input_tokens").Int(),
			CacheWrite: figures.Get("cache_creation_input_tokens").Int(),
			Output:     figures.Get("output_tokens").Int(),
		},
		CacheWriteHour: figures.Get("cache_creation").Get("ephemeral_1h_input_tokens").Int(),
		WebSearches:    int(figures.Get("server_tool_use").Get("web_search_requests").Int()), // those of the WebSearch tool are not among them
	}
	if speed := figures.Get("speed"); !speed.Is("standard") {
		usage.Speed = speed.Text()
	}
	return usage
}

// searchKey is the key under which a call's web searches are spent.
func searchKey(call *transcript.Call) string { return "search " + call.ID }

// searchesOf counts the searches behind a result. One call can make several, and the usage shows none.
func searchesOf(detail, content jsonl.Value) int {
	if count := detail.Get("searchCount"); count.Exists() {
		return int(count.Int())
	}
	count := 0
	for _, result := range detail.Get("results").Items() {
		if !result.IsText() {
			count++
		}
	}
	return cmp.Or(count, bytes.Count(content.Raw(), []byte(`\nLinks: [`)), 1)
}
