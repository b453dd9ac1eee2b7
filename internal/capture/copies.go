package capture

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// copyExtent puts the extent of a copy below zero. So a copy amends only a
// shorter one, and any turn from a transcript amends a copy, on every machine.
const copyExtent = -1 << 50

// Copies records turns from another tool's copies of transcripts, which that tool has masked or trimmed.
type Copies struct {
	pass    *pass
	waiting batch
	sent    map[string]int64 // extents, by id
	marks   map[string]marks // by session
}

// Copy is the turns of one session, as read from such a copy.
type Copy struct {
	Turns   []*agent.Turn
	Changed []string                         // files that they are known to have changed, from the repository's root
	Fields  func(*agent.Turn) map[string]any // for a turn's entry
}

// Copies starts a pass, which [Copies.Finish] ends. A dry run needs no diary.
func (r *Scribe) Copies(ctx context.Context, dryRun bool) *Copies {
	p := &pass{
		Scribe: r, dryRun: dryRun, quiet: true, finder: coderepo.NewFinder(r.paths.Home),
		book: r.shelf.Rules.Orders(ctx), steps: r.shelf.Rules.KeepsSteps(ctx),
	}
	p.openHoldings(ctx)
	if dryRun && !r.shelf.Exists(diary.Personal) {
		p.holdings = func() (*diary.Holdings, error) { return r.shelf.Reader.NoHoldings(ctx), nil }
	}
	return &Copies{pass: p, sent: map[string]int64{}, marks: map[string]marks{}}
}

// Readers returns those of the agent with a title, or with "" of all. They divide a session as the diary has.
func (c *Copies) Readers(ctx context.Context, title string) (readers []agent.Reader) {
	for _, reader := range c.pass.readers {
		if title == "" || strings.EqualFold(title, c.pass.agents.Title(reader.Name())) || strings.EqualFold(title, reader.Name()) {
			readers = append(readers, c.pass.informed(ctx, reader))
		}
	}
	return readers
}

// Add records a session in a repository's project, wherever it ran.
func (c *Copies) Add(ctx context.Context, layout *coderepo.Layout, session Copy) (err error) {
	from := &source{}
	places := lists.Map(session.Turns, placesOf)
	finder := layout.Adopt(ctx, session.Turns, session.Changed)
	for i, turn := range session.Turns {
		seen := sighting{source: from}
		if seen.status, seen.forSteps, err = c.status(ctx, turn); err != nil {
			return err
		}
		if seen.status == diary.Added || seen.status == diary.Amended {
			seen.draft, seen.size = c.draft(ctx, finder, turn, places[i]), sizeOf(turn)
			seen.draft.Entry.Fields, c.sent[turn.ID()] = session.Fields(turn), turn.Extent()
		}
		c.waiting.sightings, c.waiting.size = append(c.waiting.sightings, seen), c.waiting.size+seen.size
	}
	if len(c.waiting.sightings) < batchDrafts && c.waiting.size < batchBytes {
		return ctx.Err()
	}
	_, err = c.Finish(ctx)
	return err
}

// Finish writes what waits.
func (c *Copies) Finish(ctx context.Context) (Tally, error) {
	err := c.pass.write(ctx, c.waiting)
	c.waiting = batch{}
	return c.pass.tally, err
}

// marksOf returns those of a session's own transcript. A copy has other offsets, so they go by their times.
func (c *Copies) marksOf(turn *agent.Turn) (marks, error) {
	if list, known := c.marks[turn.Session]; known {
		return list, nil
	}
	reader := c.pass.reader(turn.Agent)
	list, err := readMarks(c.pass.paths, transcriptKey(reader, reader.Locate(turn.Session), turn.Session))
	for i := range list {
		list[i].size = unknownSize
	}
	c.marks[turn.Session] = list
	return list, err
}

func (c *Copies) status(ctx context.Context, turn *agent.Turn) (status diary.Status, forSteps bool, err error) {
	marks, err := c.marksOf(turn)
	if err != nil {
		return "", false, err
	}
	p, extent := c.pass, turn.Extent()
	if err := p.anchor(turn); err != nil {
		return "", false, err
	}
	switch sent, wasSent := c.sent[turn.ID()]; {
	case isSkipped(p.book, turn), marks.skipped(turn):
		return diary.Skipped, false, nil
	case wasErased(p.book, turn):
		return diary.Deleted, false, nil
	case wasSent && sent >= extent: // a fork repeats the turns before it
		return "", false, nil
	}
	status, err = p.status(ctx, turn.Start, turn.ID(), copyExtent+extent)
	if err == nil && status == diary.Unchanged && p.steps && len(turn.Steps) > 0 {
		status, err = p.status(ctx, turn.Start, turn.ID(), copyExtent+extent+diary.StepsExtent)
		return status, true, err
	}
	return status, false, err
}

// places is where a turn really ran and edited, which a skip rule may name.
type places struct {
	cwd, began string
	edited     []string
}

func placesOf(turn *agent.Turn) places {
	edited := lists.Map(turn.Edits, func(edit agent.Edit) string { return filepath.Dir(edit.Path) })
	return places{turn.Cwd, turn.SessionCwd, slices.DeleteFunc(edited, func(dir string) bool { return !filepath.IsAbs(dir) })}
}

func (c *Copies) draft(ctx context.Context, finder *coderepo.Finder, turn *agent.Turn, at places) diary.Draft {
	d := c.pass.draft(ctx, finder, turn, nil)
	d.Extent, d.Unshared, d.Work.Blurred = copyExtent+d.Extent, true, "" // the copy's repository tells where it ran
	d.Entry.Cwd, d.Work.Dirs = finder.Shorten(cmp.Or(at.cwd, turn.Cwd)), lists.Union(d.Work.Dirs, at.edited...)
	if at.began != at.cwd {
		d.Entry.Began = finder.Shorten(at.began)
	}
	if at.cwd != "" {
		stood := c.pass.finder.Project(ctx, at.cwd)
		movedIn := turn.Cwd != at.cwd && turn.Cwd == d.Work.Project.Root // see [coderepo.Layout.Adopt]
		if stood.Origin != d.Entry.Origin && (stood.CommonDir != "" || movedIn) {
			d.Entry.CwdOrigin = stood.Origin
		}
	}
	for _, dir := range lists.Union([]string{at.cwd, at.began}) {
		if project := c.pass.finder.Project(ctx, dir); project.CommonDir != d.Work.Project.CommonDir {
			d.Work.Others = append(slices.Clip(d.Work.Others), project)
		}
	}
	if !c.pass.steps {
		return d.WithoutSteps()
	}
	return d
}
