package cursor

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
)

// note is what one hook was told.
type note struct {
	facts
	words
	told  agent.Told
	twins []agent.Told // the same payload, as further hooks got it
	used  bool         // by a call
}

func (r *reader) notesOf(session string) (notes []*note, err error) {
	if r.told == nil {
		return nil, nil
	}
	list, err := r.told(session)
	byPayload := map[uint64]*note{}
	for _, told := range list {
		n := &note{told: told}
		if json.Unmarshal(told.Facts.Raw(), &n.facts) != nil {
			continue
		}
		_ = json.Unmarshal(told.Words.Raw(), &n.words) // they may be gone
		if first := byPayload[n.Once]; first != nil && first.isTwinOf(n) {
			first.twins = append(first.twins, told)
			continue
		}
		notes, byPayload[n.Once] = append(notes, n), n
	}
	return notes, err
}

// isTwinOf allows for a generation's id that is the same in each turn. Tokens and a call's id tell payloads apart even then.
func (n *note) isTwinOf(later *note) bool {
	return n.Tokens != nil || n.Kind == toolUsed || later.told.Size == n.told.Size || later.told.Time.Sub(n.told.Time) < time.Second
}

// bouts divides notes into those of one turn each.
func bouts(notes []*note) (list [][]*note) {
	for i, n := range notes {
		afterTheEnd := i > 0 && (notes[i-1].Kind == closed || notes[i-1].Kind == stopped && n.Kind != closed)
		if i == 0 || n.Kind == prompted || afterTheEnd {
			list = append(list, nil)
		}
		list[len(list)-1] = append(list[len(list)-1], n)
	}
	return list
}

// endOf returns the note of a turn's end, or nil.
func endOf(notes []*note) *note {
	if i := slices.IndexFunc(notes, func(n *note) bool { return n.Kind >= stopped }); i >= 0 {
		return notes[i]
	}
	return nil
}

// assign gives each exchange its notes. Those of a turn that is not yet in the transcript go to none.
func (c *chat) assign(notes []*note) {
	from := 0
	for _, bout := range bouts(notes) {
		i := c.bySize(bout, from)
		if bout[0].Kind == prompted {
			i = c.byPrompt(bout, from)
		}
		if i >= 0 {
			c.exchanges[i].heard, from = append(c.exchanges[i].heard, bout...), i
		}
	}
}

// byPrompt finds the first exchange that fits best. A hook is told a prompt before the transcript has it.
func (c *chat) byPrompt(bout []*note, from int) (found int) {
	prompt, best := bout[0], 0
	found = -1
	for i := from; i < len(c.exchanges); i++ {
		e := c.exchanges[i]
		same, later := hintOf(e.prompt) == prompt.About, e.offset > prompt.told.Size
		near := !e.dated || prompt.told.Time.Sub(e.start).Abs() < vagueness
		var fit int
		switch {
		case endOf(e.heard) != nil:
		case same && later && near:
			fit = 4
		case same && (later || near && e.dated):
			fit = 3
		case later && near:
			fit = 2
		case same && endOf(bout) != nil:
			fit = 1
		}
		if fit > best {
			found, best = i, fit
		}
	}
	return found
}

// bySize finds the exchange that was the last when a bout's last hook fired, or if that one had ended before, the next.
func (c *chat) bySize(bout []*note, from int) int {
	last := bout[len(bout)-1]
	if end := endOf(bout); end != nil {
		last = end
	}
	i := from
	for i+1 < len(c.exchanges) && c.exchanges[i+1].offset <= last.told.Size {
		i++
	}
	if i < len(c.exchanges) && endOf(c.exchanges[i].heard) != nil && bout[0].Kind != closed {
		i++
	}
	if i >= len(c.exchanges) {
		return -1
	}
	return i
}

// pair gives calls their results, in order: first those whose details agree too.
func pair(blocks []*block, notes []*note) {
	for _, exactly := range []bool{true, false} {
		for _, b := range blocks {
			if b.tool == "" || b.result != nil || len(notes) == 0 {
				continue
			}
			about, detail := hintsOf(b.tool, b.input)
			fits := func(n *note) bool {
				return n.Kind == toolUsed && !n.used && n.About == about && (!exactly || n.Detail == detail)
			}
			if i := slices.IndexFunc(notes, fits); i >= 0 {
				b.result, notes[i].used = notes[i], true
			}
		}
	}
}
