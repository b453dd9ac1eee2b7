// Package story tells how a range of commits came about, as Markdown for a pull request.
package story

import (
	"context"
	"io"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/answer/why"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/markup"
)

// role is what a turn is to a story.
type role int

const (
	other   role = iota // work on something else, or a turn that the filter hides
	talk                // it changed nothing
	attempt             // what it wrote was taken back
	undoing             // it took an attempt back, and left nothing of its own
	kept                // it stands behind the commits
)

// turn is an entry of one of the story's sessions.
type turn struct {
	index.Item
	role    role
	commits []coderepo.Logged

	dropped  []entry.File // by their paths in the repository
	partly   bool         // its work on other files was kept
	undoneBy *turn

	previous *turn        // in its session, whether or not the story has it
	said     *entry.Entry // what of it may be posted; nil if it is not of the story
}

// session is the turns of one chat that belong to the story, oldest first.
type session []*turn

// teller holds an answer against the diary and the repository.
type teller struct {
	*blame.Tracer
	answer *why.Answer
	result *result
}

// Story is the turns behind a range of commits, with what of them may be posted.
type Story struct {
	answer   *why.Answer
	sessions []session
	scrub    *scrubber
	options  view.Options
	prices   *price.Table
}

// Read finds the story of an answer for a range, as seen from a folder of its repository.
func Read(ctx context.Context, diary blame.Diary, dir string, answer *why.Answer, opts view.Options) (*Story, error) {
	tracer, err := blame.Open(ctx, diary, dir)
	if err != nil {
		return nil, err
	}
	defer tracer.Close()
	t := &teller{Tracer: tracer, answer: answer, result: newResult(tracer, answer.Commits)}
	sessions, err := t.sessions(ctx)
	if err != nil {
		return nil, err
	}
	s := &Story{answer: answer, sessions: sessions, scrub: newScrubber(diary.Home, sessions), options: opts, prices: diary.Index.Prices()}
	return s, t.publish(ctx, sessions, s.scrub)
}

// Write tells the story. Prose, if there is any, takes the place of the goal and the first screen's points.
func (s *Story) Write(w io.Writer, prose markup.Prose) error {
	p := &page{Options: s.options, scrub: s.scrub, prices: s.prices}
	p.story(s.answer, s.sessions, prose.Map(s.scrub.clean))
	_, err := io.WriteString(w, p.String())
	return err
}

// sessions returns the story's turns by session, the first begun first.
func (t *teller) sessions(ctx context.Context) (all []session, err error) {
	matches := slices.DeleteFunc(slices.Clone(t.answer.Matches), func(m why.Match) bool { return m.Kind == entry.KindCommit })
	keys, groups := lists.Group(matches, func(m why.Match) chat { return chatOf(m.Item) })
	for _, key := range keys {
		turns, err := t.turnsOf(ctx, groups[key][0].Item, groups[key])
		if err != nil {
			return nil, err
		}
		if err := t.findAttempts(ctx, turns); err != nil {
			return nil, err
		}
		s := t.belonging(turns)
		planning, err := t.planning(ctx, s[0], keys)
		if err != nil {
			return nil, err
		}
		all = append(all, append(planning, s...))
	}
	slices.SortStableFunc(all, func(a, b session) int { return a[0].Time.Compare(b[0].Time) })
	return all, nil
}

// chat names a session. An entry without one stands for its own.
type chat struct{ member, agent, session, entry string }

func chatOf(item index.Item) chat {
	if item.Session == "" {
		return chat{member: item.Member, entry: item.ID}
	}
	return chat{member: item.Member, agent: item.Agent, session: item.Session}
}

func (s session) kept() []*turn {
	return slices.DeleteFunc(slices.Clone(s), func(t *turn) bool { return t.role != kept })
}

// lines is how much a session changed in the commits.
func (s session) lines() (total int) {
	for _, t := range s.kept() {
		added, removed := t.Lines()
		total += added + removed
	}
	return total
}
