package claude

import (
	"slices"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// What is typed during a turn waits in a queue. From there it begins the next turn ("dequeue"), goes back
// to the editor ("popAll"), or is handed to the model at once ("remove"). Most versions then
// write it again as an attachment. For the others, the queue's own lines are all there is.

const maxQueueNotes = 32

type queueNote struct {
	Line   int64  `json:"line"` // where it was put in the queue
	Time   int64  `json:"time"` // in milliseconds
	Text   uint64 `json:"text"`
	Prompt bool   `json:"prompt,omitempty"` // it is the user's, and not yet among the prompts
	Handed bool   `json:"handed,omitempty"`
}

func isHanded(note queueNote) bool { return note.Handed }

func (p *parser) queue(line jsonl.Value) {
	operation, content := line.Get("operation"), line.Get("content")
	text := promptOf(content)
	hash := transcript.Hash(text)
	if operation.Is("enqueue") {
		note := queueNote{Line: p.Line.At, Time: line.Get("timestamp").Time().UnixMilli(), Text: hash}
		note.Prompt = text != "" && !isNotice(line, text) && !p.Subagent
		p.State.Queue = noted(p.State.Queue, note, maxQueueNotes)
		return
	}
	p.State.Dequeued = p.State.Dequeued || operation.Is("dequeue")
	isNamed := len(content.Raw()) > len(`""`) && content.Exists()
	notes := slices.Clone(p.State.Queue)
	switch i := slices.IndexFunc(notes, func(note queueNote) bool { return !note.Handed && (!isNamed || note.Text == hash) }); {
	case i < 0:
	case operation.Is("popAll"):
		p.State.Queue = without(notes, func(note queueNote) bool { return !note.Handed })
	case operation.Is("remove") && !line.Get("reason").Exists(): // versions that give a reason write an attachment
		notes[i].Handed = true
		p.State.Queue = notes
	default:
		p.State.Queue = without(p.State.Queue, func(note queueNote) bool { return note.Line == notes[i].Line })
	}
}

// deliverQueued adds the prompts that the model was handed, and that no other line has told.
func (p *parser) deliverQueued() {
	if !slices.ContainsFunc(p.State.Queue, isHanded) {
		return
	}
	for _, note := range p.State.Queue {
		if !note.Handed || !note.Prompt {
			continue
		}
		if text := promptOf(jsonl.At(p.Path, note.Line).Get("content")); text != "" {
			p.Turn().Prompt(text)
		}
	}
	p.State.Queue = without(p.State.Queue, isHanded)
}

// settleQueue runs before a prompt begins a turn.
func (p *parser) settleQueue(text string) {
	p.told(text, false)
	if !p.Done() {
		p.deliverQueued()
	}
	// If the prompt did not have to wait, what is older was lost when the program ended.
	isStale := func(note queueNote) bool { return note.Handed || !p.State.Dequeued && note.Time < p.now.UnixMilli() }
	p.State.Queue, p.State.Dequeued = without(p.State.Queue, isStale), false
}

// told notes that a line has the text of a queued message. An attachment may have it in other words, with a paste filled in.
func (p *parser) told(text string, attached bool) {
	hash, notes := transcript.Hash(text), slices.Clone(p.State.Queue)
	i := slices.IndexFunc(notes, func(note queueNote) bool { return note.Prompt && note.Text == hash && (attached || note.Handed) })
	if i < 0 && attached {
		i = slices.IndexFunc(notes, func(note queueNote) bool { return note.Prompt && note.Handed })
	}
	if i >= 0 {
		notes[i].Prompt = false
		p.State.Queue = notes
	}
}

// attached takes a message that was handed to the model while it worked.
func (p *parser) attached(line jsonl.Value) {
	queued := line.Get("attachment")
	text, mode := promptOf(queued.Get("prompt")), queued.Get("commandMode")
	if text == "" {
		return
	}
	p.told(text, true)
	if mode.Exists() && !mode.Is("prompt") || !isTyped(queued) {
		return
	}
	d := p.turn(line)
	d.Done = false
	switch {
	case isHuman(queued):
		d.Interject(text)
	case !p.Subagent && isNotice(queued, text):
		d.Surplus++
	default:
		d.Prompt(text)
	}
}
