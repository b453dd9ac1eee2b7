package cursor

import (
	"cmp"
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

// assign gives each exchange its notes. Those of a turn that is not in the transcript, yet or any more, go to none.
func (c *chat) assign(notes []*note) {
	from, list := 0, bouts(notes)
	for at, bout := range list {
		var i int
		if bout[0].Kind == prompted {
			i = c.byPrompt(bout, list[at+1:], from)
		} else {
			i = c.bySize(bout, replaysOf(bout, list[at+1:]), from)
		}
		if i < 0 {
			continue
		}
		e := c.exchanges[i]
		e.heard, from = append(e.heard, bout...), i
		if stop := loneStop(bout); stop != nil {
			hasRoom := i > 0 && (c.exchanges[i-1].heard == nil || c.exchanges[i-1].movable)
			e.replays, e.movable = replaysOf(bout, list), hasRoom && stop.told.Size == c.size
		}
	}
}

// loneStop returns the stop of a bout whose prompt was not announced, or nil.
func loneStop(bout []*note) *note {
	if end := endOf(bout); end != nil && end.Kind == stopped && bout[0].Kind != prompted {
		return end
	}
	return nil
}

// replaysOf counts the lone stops that found the transcript at the size that a bout's did, as when hooks are replayed.
func replaysOf(bout []*note, others [][]*note) (count int) {
	stop := loneStop(bout)
	if stop == nil {
		return 0
	}
	for _, other := range others {
		if twin := loneStop(other); twin != nil && twin.told.Size == stop.told.Size {
			count++
		}
	}
	return count
}

// byPrompt finds the first exchange that fits best, and that no later bout fits better.
func (c *chat) byPrompt(bout []*note, later [][]*note, from int) (found int) {
	found, best := -1, 0
	for i := from; i < len(c.exchanges); i++ {
		e := c.exchanges[i]
		fit := e.fit(bout)
		outdoes := func(other []*note) bool { return e.fit(other) > fit }
		if fit > best && !slices.ContainsFunc(later, outdoes) {
			found, best = i, fit
		}
	}
	return found
}

// fit says how surely a bout is the exchange's; 0 is not at all. A hook is told a prompt before the transcript has it.
func (e *exchange) fit(bout []*note) int {
	prompt := bout[0]
	if prompt.Kind != prompted || endOf(e.heard) != nil {
		return 0
	}
	switch same, later, near := e.hint == prompt.About, e.offset > prompt.told.Size, e.isNear(prompt); {
	case same && later && near:
		return 4
	case same && (later || near && e.dated):
		return 3
	case later && near:
		return 2
	case same && endOf(bout) != nil:
		return 1
	}
	return 0
}

func (e *exchange) isNear(prompt *note) bool {
	return !e.dated || prompt.told.Time.Sub(e.start).Abs() < vagueness
}

// isVouchedFor reports whether a hook, which the skip switch would have silenced, has told of this very exchange.
func (e *exchange) isVouchedFor() bool {
	if len(e.heard) == 0 {
		return false
	}
	first := e.heard[0]
	return first.Kind != prompted || first.About == e.hint && e.isNear(first)
}

// bySize finds the exchange that was the last when a bout's last hook fired, less
// one for each replay that follows; or if that one had ended before, the next.
func (c *chat) bySize(bout []*note, replays, from int) int {
	last, i := cmp.Or(endOf(bout), bout[len(bout)-1]), from
	for i+1 < len(c.exchanges) && c.exchanges[i+1].offset <= last.told.Size {
		i++
	}
	i = max(i-replays, from)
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
