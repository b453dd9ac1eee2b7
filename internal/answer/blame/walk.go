package blame

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/text/source"
)

// walk takes the lines of one file back through its history, as git's blame does, and asks each commit for its turns.
type walk struct {
	*texts
	Question
	lineages map[[2]string]*lineage // by revision and path
	waiting  []*version             // that have trails
	age      int
	shallow  bool
}

// File answers a question. An error for which [coderepo.IsNoText] holds concerns only this file.
func (t *Tracer) File(ctx context.Context, q Question) (*File, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	content, err := t.Checkout.Content(ctx, q.Revision, q.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot follow the lines of %s: %w", q.Path, err)
	}
	t.history = q.History
	w := &walk{texts: t.textsFor(q.Path, content), Question: q, lineages: map[[2]string]*lineage{}}
	lines := w.table.Split(content)
	if q.From > len(lines) {
		return nil, fmt.Errorf("%s has no line %d: its last is %d", q.Path, q.From, len(lines))
	}
	first, last := max(q.From, 1), min(cmp.Or(q.To, len(lines)), len(lines))
	trails := make([]*trail, last-first+1)
	for i := range trails {
		trails[i] = &trail{at: first - 1 + i}
	}
	l, err := w.start(ctx, lines, trails)
	defer t.notes.Seek(ctx)()
	for err == nil && len(w.waiting) > 0 {
		err = w.explain(ctx, w.next())
	}
	if err != nil {
		return nil, err
	}
	file := &File{Path: q.Path, Shallow: w.shallow, all: lines}
	record, err := w.recordOf(ctx, l.names...)
	if err != nil {
		return nil, err
	}
	file.count(record)
	a := &answer{Tracer: t, history: q.History, stories: make([][]event, 0, len(trails))}
	file.Lines = make([]Line, 0, len(trails))
	for i, trail := range trails {
		file.Lines = append(file.Lines, a.line(first+i, lines[first-1+i], trail))
	}
	return file, a.finish(ctx, file)
}

// start puts the trails at the newest version.
func (w *walk) start(ctx context.Context, lines []*source.Line, trails []*trail) (*lineage, error) {
	// The diary is read while git reads the history.
	recorded := make(chan error)
	go func() {
		_, err := w.recordOf(ctx, w.Path)
		recorded <- err
	}()
	l, err := w.lineageAt(ctx, cmp.Or(w.Revision, "HEAD"), w.Path)
	if err == nil {
		err = w.gatherNames(ctx, l)
	}
	if err = cmp.Or(err, <-recorded); err != nil {
		return nil, err
	}
	top := l.newest
	if w.Revision == "" {
		top = &version{of: l, lines: lines, read: true}
		if l.newest != nil {
			top.Parents = []string{l.newest.Hash}
		}
	}
	for _, trail := range trails {
		w.send(trail, top)
	}
	return l, nil
}

// send lets a trail go on at a version. Without one it ends: its line is older than the question.
func (w *walk) send(t *trail, v *version) {
	if v == nil {
		return
	}
	if len(v.trails) == 0 {
		w.waiting = append(w.waiting, v)
	}
	v.trails = append(v.trails, t)
}

// next takes the newest of the waiting versions, so that trails which part at a merge meet again.
func (w *walk) next() *version {
	v := slices.MaxFunc(w.waiting, func(a, b *version) int { return a.Time.Compare(b.Time) })
	w.waiting = slices.DeleteFunc(w.waiting, func(other *version) bool { return other == v })
	return v
}

func (w *walk) explain(ctx context.Context, v *version) error {
	trails := v.trails
	v.trails = nil
	lines, err := w.linesOf(v)
	if err == nil && len(v.Parents) > 1 {
		trails, err = w.passMerge(ctx, v, trails)
	}
	if err != nil || len(trails) == 0 {
		return err
	}
	var before *version
	if len(v.Parents) > 0 {
		before = v.of.versions[v.Parents[0]]
	}
	c, err := w.changeIn(ctx, v, before)
	if err != nil {
		return err
	}
	nodes, err := c.explain(ctx, lines)
	if err != nil {
		return err
	}
	w.age++
	f := follower{history: w.History, age: w.age, onward: func(t *trail, from *change) {
		if from == c && from.base.path == v.of.path && len(v.Parents) > 0 {
			w.send(t, before)
		} else if err == nil {
			var l *lineage
			l, err = w.lineageAt(ctx, from.parent(), from.base.path)
			w.send(t, l.newest)
		}
	}}
	if before != nil && before.trails == nil {
		before.trails = make([]*trail, 0, len(trails))
	}
	for _, t := range trails {
		if t.at < len(nodes) {
			f.follow(t, &nodes[t.at], Place{v.of.path, t.at + 1})
		}
	}
	return err
}

// passMerge hands each line to the first side that had it, and returns the trails of the others.
func (w *walk) passMerge(ctx context.Context, v *version, trails []*trail) ([]*trail, error) {
	for _, parent := range v.Parents {
		side := v.of.versions[parent]
		var before []*source.Line
		var err error
		if side != nil {
			before, err = w.linesOf(side)
		} else {
			before, err = w.linesAt(ctx, parent, v.of.path)
		}
		if err != nil {
			return nil, err
		}
		origins := source.Align(before, v.lines)
		trails = slices.DeleteFunc(trails, func(t *trail) bool {
			o := origins[t.at]
			isThere := o.To > 0 && before[o.From] == v.lines[t.at]
			if isThere {
				t.at = o.From
				w.send(t, side)
			}
			return isThere
		})
	}
	return trails, nil
}
