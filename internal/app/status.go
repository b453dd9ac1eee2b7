package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/sync"
)

// Status is what is recorded, waiting and not synced.
type Status struct {
	Diaries  []DiaryStatus        `json:"diaries"`
	Agents   []string             `json:"agents"` // those with hooks
	Steps    bool                 `json:"steps"`  // they are recorded
	Offer    bool                 `json:"-"`      // the user has not chosen whether they are
	Routes   []diary.Route        `json:"routes,omitempty"`
	Waiting  []capture.Waiting    `json:"waiting,omitempty"`
	Failures []background.Failure `json:"failures,omitempty"`
	BadLines int                  `json:"bad_lines,omitempty"`
	Notes    []string             `json:"notes,omitempty"`
}

// DiaryStatus is how one diary stands.
type DiaryStatus struct {
	Name      string `json:"name"`
	Path      string `json:"path"`
	Member    string `json:"member"`
	Signed    bool   `json:"signed"`
	Encrypted bool   `json:"encrypted"`
	Team      bool   `json:"team"`
	diary.Tally
	YetToScrub []string `json:"yet_to_scrub,omitempty"` // members
	Remote     string   `json:"remote,omitempty"`
	*sync.Standing
}

// Status uses no network.
func (a *App) Status(ctx context.Context) (s Status, err error) {
	if err := a.Ready(ctx); err != nil {
		if paths, badPaths := a.Paths(); badPaths == nil && len(capture.Pending(paths)) > 0 {
			a.Warn("turns are waiting, and will be recorded once this is mended:")
		}
		return s, err
	}
	paths := a.config.Paths
	s = Status{Waiting: capture.Pending(paths), Failures: background.Failures(paths.State), BadLines: capture.BadLines(paths)}
	diaries, err := a.shelf.Diaries(ctx)
	if err != nil {
		return s, err
	}
	for _, d := range diaries {
		state, err := statusOf(ctx, d)
		if err != nil {
			return s, err
		}
		s.Diaries = append(s.Diaries, state)
	}
	s.Routes, s.Steps, s.Offer = a.Routes(ctx), a.KeepsSteps(ctx), !a.StepsChosen(ctx)
	s.Notes = append(a.notesOnOrders(ctx), background.Notices(paths.State)...)
	if err := safefile.Probe(paths.State); err != nil {
		s.Notes = append(s.Notes, "Hooks cannot leave their jobs: "+err.Error())
	}
	s.Notes = append(s.Notes, a.notesOnOutboxes(ctx)...)
	s.Agents, err = a.connectedAgents()
	return s, err
}

func statusOf(ctx context.Context, d *diary.Diary) (DiaryStatus, error) {
	info, badInfo := d.Info()
	roster, badRoster := d.Roster()
	err := cmp.Or(badInfo, badRoster)
	if err != nil {
		return DiaryStatus{}, err
	}
	state := DiaryStatus{
		Name: d.Name, Path: d.Path(), Member: info.Member, Signed: roster.Signed, Encrypted: roster.Encrypted, Team: info.Team,
	}
	if state.Standing, err = d.Standing(ctx); err != nil {
		return state, err
	}
	state.Remote, state.YetToScrub = sync.Display(info.Remote), d.YetToScrub()
	state.Tally, err = d.Tally()
	return state, err
}

// notesOnOrders says what is not yet gone, and what stays on this machine.
func (a *App) notesOnOrders(ctx context.Context) (notes []string) {
	add := func(holds bool, format string, args ...any) {
		if holds {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	unread := a.shelf.Rules.Orders(ctx).Unread
	add(unread != nil, "Nothing is sent, since not all of your rules and erasures can be read: %v", unread)
	add(a.unerased != nil, "Something that you have erased is not yet gone from this machine: %v", a.unerased)
	erased := len(a.shelf.Eraser.Erased().IDs)
	add(erased > 0, "%s not yet gone from every mirror and exporter.", plural(erased, "erased entry is", "erased entries are"))
	diaries, _ := a.shelf.Diaries(ctx) // one that cannot be read has its own message
	for _, d := range diaries {
		roster, err := d.Roster()
		add(err == nil && roster.Retired, "Diary %s is not synced: %v.", d.Name, sync.ErrRetired)
		unscrubbed := yetToScrub(d)
		add(unscrubbed != nil, "A purge is incomplete: %v.", unscrubbed)
	}
	withheld, _ := a.shelf.Rules.OnlyWithheld(ctx)
	add(withheld > 0, "%s on this machine, in diary withheld: the project's diary is not here, or its route or a skip rule changed before a sync. "+
		"Connect that diary with `git diary init --diary NAME --repo URL`, or run `git diary route --diary NAME --past` in the project.",
		plural(withheld, "entry stays", "entries stay"))
	return notes
}

// DescribeStanding says how a diary stands to its remote.
func (a *App) DescribeStanding(s *sync.Standing) string {
	text := "never synced"
	if s.Waiting {
		text = "waiting to be let in"
	} else if !s.Synced.IsZero() {
		text = "last synced " + a.Ago(s.Synced)
	}
	if s.Unsent > 0 {
		text += "; " + plural(s.Unsent, "commit", "commits") + " not sent"
	}
	switch {
	case s.Erasing && len(s.Holders) > 0:
		text += "; a purge is incomplete: " + strings.Join(s.Holders, ", ") + " still holds the text"
	case s.Erasing:
		text += "; a purge is incomplete: the text is not yet known to be gone from the remote"
	case s.Orders:
		text += "; your rules and erasures are not sent"
	}
	return text
}

// DescribeWaiting says why a turn is not recorded.
func (a *App) DescribeWaiting(job capture.Waiting) string {
	why := cmp.Or(job.Why, "its end is not in the transcript yet")
	return fmt.Sprintf("A turn of %s is waiting, from %s: %s", a.agents.Title(job.Agent), a.Ago(job.Since), why)
}

// DescribeFailure says how some background work last ended.
func (a *App) DescribeFailure(failure background.Failure) string {
	return fmt.Sprintf("The last %s failed %s: %s", failure.Name, a.Ago(failure.Time), failure.What)
}

// Ago says how long ago a time was.
func (a *App) Ago(t time.Time) string { return lang.English.Ago(a.Now().Sub(t)) }
