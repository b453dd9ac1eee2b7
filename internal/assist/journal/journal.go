// Package journal has a model write a few first-person paragraphs about each
// substantial session, from the turns in the diary.
package journal

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

// The fields of a journal entry.
const (
	ModelField      = "model" // that the session ran on
	TranscriptField = "transcript"

	turnsField  = "turns"      // how many it covers
	writerField = "written_by" // the model that wrote the entry
)

// Journal writes one user's entries. Only one may sweep at a time.
type Journal struct {
	Settings
	Config   *config.Config
	Shelf    *diary.Shelf
	Recorder diary.Recorder
	Index    *index.Index
	Readers  []agent.Reader // to say where a transcript lies
	Now      func() time.Time
}

// Tally counts the sessions of a sweep.
type Tally struct{ Due, Written, Failed int }

// Sweep writes the sessions that are [Journal.Due], until limit of them have
// succeeded, and reports each. One that fails stays pending, and next time
// comes after the others. A limit of zero is none.
func (j *Journal) Sweep(ctx context.Context, window time.Duration, limit int, report func(Session, *entry.Entry, error)) (Tally, error) {
	next := run{Time: j.Now(), Pending: map[string]int{}}
	if _, err := j.Index.Refresh(ctx); err != nil {
		return Tally{}, err
	}
	last, err := j.lastRun(ctx, window == 0)
	if err != nil {
		return Tally{}, err
	}
	due, err := j.due(ctx, last, cmp.Or(window, usualWindow))
	if err != nil {
		return Tally{}, err
	}
	tally := Tally{Due: len(due)}
	for _, s := range due {
		// A trial of a wide window with a limit must not leave a year's work for the night.
		if limit == 0 || last.reaches(&s, next.Time.Add(-usualWindow)) {
			next.Pending[s.ID] = last.Pending[s.ID]
		}
	}
	if err := save(j.Config.Paths, runFile, next); err != nil || len(due) == 0 {
		return tally, err
	}
	model, err := j.Shelf.Rules.Model(j.Model)
	if err != nil {
		return tally, err
	}
	slices.SortStableFunc(due, func(a, b Session) int { return cmp.Compare(last.Pending[a.ID], last.Pending[b.ID]) })
	for _, s := range due {
		written, err := j.write(ctx, model, s)
		if err != nil && ctx.Err() != nil {
			break
		}
		report(s, written, err)
		if err != nil {
			tally.Failed++
			next.Pending[s.ID]++
			continue
		}
		delete(next.Pending, s.ID)
		tally.Written++
		if tally.Written == limit {
			break
		}
	}
	return tally, errors.Join(save(j.Config.Paths, runFile, next), ctx.Err())
}

func (j *Journal) write(ctx context.Context, model *llm.Client, s Session) (*entry.Entry, error) {
	turns, sources, err := j.turns(ctx, s)
	if len(turns) == 0 {
		return nil, cmp.Or(err, errors.New("its turns are no longer in the diary"))
	}
	answer, err := model.Ask(ctx, request(j.Settings, turns))
	if err != nil {
		return nil, err
	}
	e := j.header(s, turns)
	if e.Text, err = narrative(answer); err != nil {
		return nil, err
	}
	e.Fields[writerField] = model.Name()
	if s.Update {
		old, err := j.Index.Get(ctx, s.ID, ownJournals)
		if err != nil {
			return nil, err
		}
		e.Time = old.Time // an entry is known by its id and its day
	}
	// The answer is paid for, so an interruption does not keep it from the diary.
	outcomes, err := j.Recorder.Record(context.WithoutCancel(ctx), diary.Draft{Entry: e, Sources: sources, Extent: e.End.Unix(), Revise: true})
	switch {
	case err != nil:
		return nil, err
	case outcomes[0].Status == diary.Skipped:
		return nil, errors.New("your privacy rules skip what the model wrote")
	case !outcomes[0].Written():
		return nil, errors.New("its entry, or a turn that it tells of, was erased")
	}
	return outcomes[0].Entry, nil
}

// header returns all of an entry but its text.
func (j *Journal) header(s Session, turns []*entry.Entry) *entry.Entry {
	first := turns[0]
	e := &entry.Entry{
		ID: s.ID, Kind: entry.KindJournal, Time: first.Time, End: s.End.In(first.Time.Location()), Title: first.Title,
		Agent: s.Agent, Session: s.Session, Project: first.Project, Origin: first.Origin, Cwd: first.Cwd, Branch: first.Branch,
		Fields: map[string]any{turnsField: float64(s.Turns)},
	}
	set := func(key, value string) {
		if value != "" {
			e.Fields[key] = value
		}
	}
	set(view.ResumeField, view.Resume(e))
	for _, turn := range turns {
		if len(turn.Tokens) > 0 { // a subagent's model does less of the work
			set(ModelField, slices.MaxFunc(turn.Tokens, func(a, b entry.Tokens) int { return cmp.Compare(a.Total(), b.Total()) }).Model)
		}
	}
	for _, reader := range j.Readers {
		if reader.Name() == s.Agent {
			set(TranscriptField, j.Config.Shorten(reader.Locate(s.Session)))
		}
	}
	return e
}
