package blame

import (
	"slices"

	"github.com/git-diary/git-diary/internal/text/source"
)

// undo puts back what a hunk replaced, as far as the file still has the hunk.
func (t *trial) undo(h *hunk) {
	if len(h.blocks) == 0 {
		return
	}
	p := t.place(h)
	if t.landedBefore(h, p) {
		return
	}
	end := p.start + len(p.origins)
	span, at := t.straighten(h, t.nodes[p.start:end], p.origins)
	t.weigh(h, at, p.exact)
	instead := map[*node][]*node{}
	for _, b := range h.blocks {
		switch restored := t.restore(b.removed); {
		case h.whole:
			t.undoWhole(h, at[b.from:b.to], instead)
		case b.from == b.to:
			t.undoRemoval(b, restored, at, span, instead)
		default:
			t.undoBlock(h, b, restored, at[b.from:b.to], instead)
		}
	}
	var undone []*node
	for _, n := range span {
		if others, isReplaced := instead[n]; isReplaced {
			undone = append(undone, others...)
		} else {
			undone = append(undone, n)
		}
	}
	for _, n := range undone {
		n.skipped = max(n.skipped, t.nodes[p.start].skipped)
	}
	t.nodes = slices.Replace(t.nodes, p.start, end, undone...)
}

// straighten takes back what a formatter or a person has since done to a hunk's
// lines. It returns the nodes as they then were, and the one for each line of the hunk, if any.
func (t *trial) straighten(h *hunk, nodes []*node, origins []source.Origin) (span, at []*node) {
	at = make([]*node, len(h.after))
	for j, n := range nodes {
		o := origins[j]
		isAdded := slices.Contains(h.added[o.From:o.To], true)
		switch {
		case o.To == 0 || o.Changed && (!isAdded || n.old):
			span = append(span, n)
		case o.Kept() && !o.Rewrap && (n.Line == h.after[o.From] || !isAdded):
			span, at[o.From] = append(span, n), n
		default:
			for i := o.From; i < o.To; i++ {
				if at[i] == nil {
					at[i] = &node{Line: h.after[i], change: t.change, old: n.old}
					span, t.made[at[i]] = append(span, at[i]), t.made[n] || o.Changed
				}
			}
			deed := Reshaped
			if o.Changed {
				deed = Changed
			}
			t.mark(n, fate{deed: deed, from: at[o.From:o.To]})
		}
	}
	return span, at
}

// weigh counts the evidence for and against a hunk.
func (t *trial) weigh(h *hunk, at []*node, exact bool) {
	placed := exact && h.hasContext() && !t.baseHas(h) // then even a line that the file had elsewhere tells
	telling, run, complete := 0, 0, true
	for i, line := range h.after {
		n, remover := at[i], t.record.removed[line.Key]
		switch {
		case !h.added[i] || line.Blank() || n == nil && h.isPartial:
		case n == nil && remover != nil && !remover.turn.Time.Before(t.edit.turn.Time):
		case (n == nil && t.had.Has(line.Key) || n != nil && n.old && h.whole) && !t.repeatsOldFile(h):
		case n == nil || n.old && h.whole:
			run, complete, t.strays = 0, false, t.strays+1
			if !line.Everyday() {
				t.missing += line.Weight
			}
		case t.made[n] || line.Everyday():
		case n.old:
			t.rearranged = t.rearranged || exact && !n.settled && t.removes.Has(n.Key)
		case placed || !t.had.Has(line.Key) || h.isDerived:
			telling, run, t.found = telling+1, run+1, t.found+line.Weight
			t.tellingLines++
			t.longestRun = max(t.longestRun, run)
		}
	}
	if complete {
		t.inWholeHunks += telling
	}
}

// repeatsOldFile reports whether a hunk wrote the whole file before the base: then what the base has of it speaks against it.
func (t *trial) repeatsOldFile(h *hunk) bool {
	return h.whole && t.base.path == t.path && !t.isRecent(t.edit)
}

// undoWhole credits the new lines of a file that was written whole.
func (t *trial) undoWhole(h *hunk, at []*node, instead map[*node][]*node) {
	for _, n := range at {
		if n == nil || n.old {
			continue
		}
		f := fate{deed: Wrote, by: t.edit, byCommand: h.byCommand}
		instead[n] = nil
		if !t.isOldest {
			f.unless = &node{Line: n.Line, change: t.change}
			instead[n], t.made[f.unless] = []*node{f.unless}, t.made[n]
		}
		t.mark(n, f)
	}
}

// undoRemoval puts lines back between two that are still neighbours.
func (t *trial) undoRemoval(b block, restored, at, span []*node, instead map[*node][]*node) {
	switch {
	case len(at) == 0:
	case b.from == 0 && at[0] != nil:
		instead[at[0]] = append(restored, at[0])
	case b.from > 0 && at[b.from-1] != nil:
		last := at[b.from-1]
		if i := slices.Index(span, last); b.to == len(at) || i+1 < len(span) && span[i+1] == at[b.to] {
			instead[last] = append(slices.Clone(orItself(instead, last)), restored...)
		}
	}
}

func orItself(instead map[*node][]*node, n *node) []*node {
	if others, isReplaced := instead[n]; isReplaced {
		return others
	}
	return []*node{n}
}

func (t *trial) undoBlock(h *hunk, b block, restored, at []*node, instead map[*node][]*node) {
	first := slices.IndexFunc(at, func(n *node) bool { return n != nil })
	if first < 0 {
		return
	}
	origins := source.Align(b.removed, h.after[b.from:b.to])
	if t.history {
		source.Resemble(b.removed, h.after[b.from:b.to], origins)
	}
	for i, n := range at {
		if n == nil {
			continue
		}
		o := origins[i]
		t.mark(n, fate{deed: deedOf(o), by: t.edit, byCommand: h.byCommand, from: restored[o.From:o.To]})
		for _, earlier := range n.from {
			earlier.old = earlier.old || n.old && o.Kept()
		}
		instead[n] = nil
	}
	instead[at[first]] = restored
}

func deedOf(o source.Origin) Deed {
	switch {
	case o.To == 0:
		return Wrote
	case o.Changed:
		return Changed
	case o.Moved:
		return Moved
	}
	return Reshaped
}

func (t *trial) restore(lines []*source.Line) (nodes []*node) {
	for _, line := range lines {
		n := &node{Line: line, change: t.change, old: t.gone.Has(line.Key) && !line.Trivial()}
		nodes, t.made[n] = append(nodes, n), true
	}
	t.restored = append(t.restored, nodes...)
	return nodes
}
