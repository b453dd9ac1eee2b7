// Package importer brings the data and settings of other diary tools, and our
// own export, into a diary. It only reads their files.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/describe"
)

// Options are the user's choices.
type Options struct {
	DryRun   bool
	Zone     *time.Location // of times that are stored without one; nil to work it out
	Member   string         // who the user is, in a source of several people
	Everyone bool           // take the other members' entries too
	Progress func(done int) // is told how many entries have been dealt with; may be nil
}

// Importer imports sources, one after another. The caller closes it.
type Importer struct {
	Options
	shelf    *diary.Shelf
	recorder diary.Recorder
	config   *config.Config
	finder   *coderepo.Finder
	hasDiary bool // a dry run needs none

	// held tells what the diaries have of an id on any day, so that a source
	// which is read again under another zone doubles nothing.
	held       map[string]diary.Status
	ownDiaries map[string]bool
	index      *index.Index
	done       int
}

// New returns an importer that writes to a shelf, under the rules that it has by then.
func New(ctx context.Context, cfg *config.Config, shelf *diary.Shelf, recorder diary.Recorder, options Options) (*Importer, error) {
	im := &Importer{
		Options: options, shelf: shelf, recorder: recorder, config: cfg, finder: coderepo.NewFinder(cfg.Home),
		hasDiary: shelf.Exists(diary.Personal), held: map[string]diary.Status{}, ownDiaries: map[string]bool{},
	}
	if !im.hasDiary && options.DryRun {
		return im, nil
	}
	all, err := shelf.Reader.Locate(ctx, "")
	for _, one := range all {
		if one.Deleted {
			im.held[one.ID] = diary.Deleted
		} else if im.held[one.ID] == "" {
			im.held[one.ID] = diary.Unchanged
		}
	}
	return im, err
}

// Close releases the index, if one was needed.
func (im *Importer) Close() {
	if im.index != nil {
		im.index.Close()
	}
}

func (im *Importer) openIndex(ctx context.Context) (x *index.Index, err error) {
	if im.index == nil {
		im.index, err = index.Open(ctx, im.config, im.shelf, nil)
	}
	return im.index, err
}

// Result says what became of a source's entries.
type Result struct {
	Source
	Added      int            `json:"added"`
	Amended    int            `json:"amended"`
	Unchanged  int            `json:"unchanged"`
	Superseded int            `json:"superseded"` // the diary has the turn from its transcript
	Repeats    int            `json:"repeats"`    // they said nothing that the entry before them had not
	Skipped    int            `json:"skipped"`
	Deleted    int            `json:"deleted"`
	Masked     int            `json:"masked"`           // places that the old tool had missed
	Others     map[string]int `json:"others,omitempty"` // entries left to their writers, by member
	Left       []Problem      `json:"left,omitempty"`
	Notes      []string       `json:"notes,omitempty"`

	OthersSessions map[string]int `json:"others_sessions,omitempty"` // those that Entire keeps for others, by author
}

// Written is the number of entries that were added or amended.
func (r Result) Written() int { return r.Added + r.Amended }

// run is the import of one source.
type run struct {
	*Importer
	Result
	waiting  []diary.Draft
	recorded map[string]index.Recorded // by session; nil until it is needed
}

// Import records what can be read of a source. An error is the diary's; the
// source's own faults are in the result.
func (im *Importer) Import(ctx context.Context, source Source) (Result, error) {
	r := &run{Importer: im, Result: Result{Source: source}}
	read := map[string]func(context.Context) error{
		AgentDiary: r.readWorklog, AgenticDiaries: r.readReflections, TodoLog: r.readTodoLog, Nightcap: r.readNightcap,
		Autodiary: r.readMemories, Tomldiary: r.readMemories, Export: r.readExport,
	}[source.Tool]
	err := read(ctx)
	if err == nil {
		err = r.flush(ctx)
	}
	return r.Result, err
}

func (r *run) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *run) damageIn(file string) damage {
	return func(line int, err error) {
		r.Left = append(r.Left, Problem{File: file, Line: line, What: withoutPath(err).Error()})
	}
}

func (r *run) text(file string) (text string, ok bool) {
	text, err := readText(file)
	if err != nil {
		r.damageIn(file)(0, err)
	}
	return text, err == nil
}

// eachFile imports the entries that parse makes of each file, in the projects of their folders.
func (r *run) eachFile(ctx context.Context, parse func(file, text string) []*entry.Entry) error {
	for _, file := range r.Files {
		text, ok := r.text(file)
		if !ok {
			continue
		}
		for _, e := range parse(file, text) {
			if err := r.add(ctx, r.draftIn(ctx, e)); err != nil {
				return err
			}
		}
	}
	return nil
}

// project has no origin for a folder that is not here, so that it joins the project of its name.
func (r *run) project(ctx context.Context, dir string) coderepo.Project {
	dir = r.config.Expand(dir)
	if dir == "" {
		return coderepo.Project{}
	}
	if !filepath.IsAbs(dir) { // it is another system's
		return coderepo.Project{Name: path.Base(strings.ReplaceAll(dir, `\`, "/")), Root: dir}
	}
	project := r.finder.Project(ctx, dir)
	if project.CommonDir == "" && !safefile.Exists(dir) {
		project.Origin = ""
	}
	return project
}

// draftIn places an entry by its Cwd.
func (r *run) draftIn(ctx context.Context, e *entry.Entry) diary.Draft {
	if e.Cwd == "" {
		return diary.Draft{Entry: e}
	}
	dir := r.config.Expand(e.Cwd)
	project := r.project(ctx, dir)
	e.Project, e.Origin, e.Cwd = project.Name, project.Origin, r.finder.Shorten(dir)
	// Without a project in its work, it takes no route: what is imported stays personal until it is shared.
	return diary.Draft{Entry: e, Work: coderepo.Work{Others: []coderepo.Project{project}, Dirs: []string{dir}}}
}

const batchSize = 2000

func (r *run) add(ctx context.Context, drafts ...diary.Draft) error {
	for _, draft := range drafts {
		status := r.held[draft.Entry.ID]
		if status == diary.Deleted || status != "" && draft.Extent == 0 && !draft.Revise {
			r.count(diary.Outcome{Status: status})
			continue
		}
		if superseded, err := r.isSuperseded(ctx, draft.Entry); err != nil {
			return err
		} else if superseded {
			r.Superseded++
			continue
		}
		draft.Quiet = true
		r.held[draft.Entry.ID], r.waiting = cmp.Or(status, diary.Unchanged), append(r.waiting, draft)
	}
	if len(r.waiting) < batchSize {
		return ctx.Err()
	}
	return r.flush(ctx)
}

// isSuperseded reports whether the diary has a turn of agent-diary's from the transcript itself.
func (r *run) isSuperseded(ctx context.Context, e *entry.Entry) (bool, error) {
	if !r.hasDiary || r.Tool != AgentDiary || e.Kind != entry.KindTurn {
		return false, nil
	}
	if r.recorded == nil {
		x, err := r.openIndex(ctx)
		if err != nil {
			return false, err
		}
		if r.recorded, err = x.RecordedSessions(ctx); err != nil {
			return false, err
		}
	}
	return r.recorded[e.Session].Covers(e.Time, describe.Title(e)), nil
}

func (r *run) flush(ctx context.Context) error {
	drafts := r.waiting
	r.waiting = nil
	slices.SortStableFunc(drafts, func(a, b diary.Draft) int { return a.Entry.Time.Compare(b.Entry.Time) })
	record := r.recorder.Record
	if r.DryRun {
		record = r.preview
	}
	outcomes, err := record(ctx, drafts...)
	for i, outcome := range outcomes {
		if outcome.Entry != nil {
			r.Masked -= drafts[i].Entry.Masked
		}
	}
	r.count(outcomes...)
	return err
}

// preview returns what recording would do.
func (r *run) preview(ctx context.Context, drafts ...diary.Draft) ([]diary.Outcome, error) {
	entries, err := r.shelf.Rules.Preview(drafts...)
	var holdings *diary.Holdings
	if r.hasDiary && err == nil {
		holdings, err = r.shelf.Reader.Holdings(ctx)
	}
	if err != nil {
		return nil, err
	}
	outcomes := make([]diary.Outcome, len(entries))
	for i, e := range entries {
		switch outcome := &outcomes[i]; {
		case e == nil:
			outcome.Status = diary.Skipped
		case drafts[i].Revise:
			outcome.Status = diary.Amended
		case holdings == nil:
			outcome.Status = diary.Added
		default:
			var failure error
			outcome.Status, failure = holdings.Status(ctx, e.Time, e.ID, drafts[i].Extent)
			err = errors.Join(err, failure)
		}
		if outcomes[i].Written() {
			outcomes[i].Entry = e
		}
	}
	return outcomes, err
}

func (r *run) count(outcomes ...diary.Outcome) {
	for _, outcome := range outcomes {
		switch outcome.Status {
		case diary.Added:
			r.Added++
		case diary.Amended:
			r.Amended++
		case diary.Unchanged:
			r.Unchanged++
		case diary.Skipped:
			r.Skipped++
		case diary.Deleted:
			r.Deleted++
		}
		if outcome.Entry != nil {
			r.Masked += outcome.Entry.Masked
		}
	}
	r.done += len(outcomes)
	if r.Progress != nil {
		r.Progress(r.done)
	}
}
