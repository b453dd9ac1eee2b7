package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/term"
	"github.com/git-diary/git-diary/sync"
)

func init() {
	register(&cli.Command{
		Name: "status", Category: groupSetup, Usage: "Show what is recorded, waiting and not synced",
		Flags: []cli.Flag{jsonFlag()}, Action: action(runStatus),
	})
}

type status struct {
	Diaries  []diaryStatus        `json:"diaries"`
	Agents   []string             `json:"agents"` // those with hooks
	Routes   []diary.Route        `json:"routes,omitempty"`
	Waiting  []capture.Waiting    `json:"waiting,omitempty"`
	Failures []background.Failure `json:"failures,omitempty"`
	BadLines int                  `json:"bad_lines,omitempty"`
	Notes    []string             `json:"notes,omitempty"`
}

type diaryStatus struct {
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

// statusNotes give further lines, such as what an exporter has yet to send. The files of other commands add to it.
var statusNotes []func(context.Context, *call, *diary.Shelf) []string

func runStatus(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	shelf, err := c.current(ctx)
	if err != nil {
		if paths, badPaths := c.paths(); badPaths == nil && len(capture.Pending(paths)) > 0 {
			c.warn("turns are waiting, and will be recorded once this is mended:")
		}
		return err
	}
	paths := shelf.Config().Paths
	s := status{Agents: []string{}, Waiting: capture.Pending(paths), Failures: background.Failures(paths.State), BadLines: capture.BadLines(paths)}
	diaries, err := shelf.Diaries(ctx)
	if err != nil {
		return err
	}
	for _, d := range diaries {
		state, err := statusOf(ctx, d)
		if err != nil {
			return err
		}
		s.Diaries = append(s.Diaries, state)
	}
	s.Routes = shelf.Rules.Routes(ctx)
	s.Notes = append(c.notesOnOrders(ctx, shelf), background.Notices(paths.State)...)
	installer, err := c.installer()
	if err != nil {
		return err
	}
	for _, agent := range capture.Agents {
		if installer.Installed(agent) {
			s.Agents = append(s.Agents, agent)
		}
	}
	if err := safefile.Probe(paths.State); err != nil {
		s.Notes = append(s.Notes, "Hooks cannot leave their jobs: "+err.Error())
	}
	for _, notes := range statusNotes {
		s.Notes = append(s.Notes, notes(ctx, c, shelf)...)
	}
	if c.Bool("json") {
		return c.json(s)
	}
	c.printStatus(shelf, s)
	return nil
}

// notesOnOrders says what is not yet gone, and what stays on this machine.
func (c *call) notesOnOrders(ctx context.Context, shelf *diary.Shelf) (notes []string) {
	add := func(holds bool, format string, args ...any) {
		if holds {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	unread := shelf.Rules.Orders(ctx).Unread
	add(unread != nil, "Nothing is sent, since not all of your rules and erasures can be read: %v", unread)
	add(c.unerased != nil, "Something that you have erased is not yet gone from this machine: %v", c.unerased)
	erased := len(shelf.Eraser.Erased().IDs)
	add(erased > 0, "%s not yet gone from every mirror and exporter.", plural(erased, "erased entry is", "erased entries are"))
	diaries, _ := shelf.Diaries(ctx) // one that cannot be read has its own message
	for _, d := range diaries {
		roster, err := d.Roster()
		add(err == nil && roster.Retired, "Diary %s is not synced: %v.", d.Name, sync.ErrRetired)
		note := describeYetToScrub(d)
		add(note != "", "A purge is incomplete: %s.", note)
	}
	withheld, _ := shelf.Rules.OnlyWithheld(ctx)
	add(withheld > 0, "%s on this machine, in diary withheld: the project's diary is not here, or its route or a skip rule changed before a sync. "+
		"Connect that diary with `git diary init --diary NAME --repo URL`, or run `git diary route --diary NAME --past` in the project.",
		plural(withheld, "entry stays", "entries stay"))
	return notes
}

func statusOf(ctx context.Context, d *diary.Diary) (diaryStatus, error) {
	info, err := d.Info()
	if err != nil {
		return diaryStatus{}, err
	}
	roster, err := d.Roster()
	if err != nil {
		return diaryStatus{}, err
	}
	state := diaryStatus{
		Name: d.Name, Path: d.Path(), Member: info.Member, Signed: roster.Signed, Encrypted: roster.Encrypted, Team: info.Team,
	}
	if state.Standing, err = d.Standing(ctx); err != nil {
		return state, err
	}
	state.Remote, state.YetToScrub = sync.Display(info.Remote), d.YetToScrub()
	state.Tally, err = d.Tally()
	return state, err
}

func (c *call) printStatus(shelf *diary.Shelf, s status) {
	for _, d := range s.Diaries {
		fmt.Fprintf(c.stdout, "%s (%s)\n", c.style().Bold("Diary "+d.Name), d.traits())
		c.say("  Path      %s", shelf.Config().Shorten(d.Path))
		if d.Entries == 0 {
			c.say("  Entries   none of yours yet")
		} else {
			c.say("  Entries   %d of yours, the newest %s", d.Entries, ago(d.Newest))
		}
		if d.Standing != nil {
			c.say("  Remote    %s", d.Remote)
			c.say("  Sync      %s", describeStanding(d.Standing))
		}
		for _, route := range s.Routes {
			if route.Diary == d.Name {
				c.say("  Gets      %s", describeRoute(shelf, route))
			}
		}
		c.say("")
	}
	var agents []string
	for _, agent := range s.Agents {
		agents = append(agents, agentNames[agent])
	}
	if len(agents) == 0 {
		c.say("No agent is connected: run `git diary install`.")
	} else {
		c.say("Recording %s.", strings.Join(agents, ", "))
	}
	trouble := func(format string, args ...any) {
		fmt.Fprintln(c.stdout, c.style().Yellow(term.Line(fmt.Sprintf(format, args...))))
	}
	if len(s.Waiting) == 0 {
		c.say("No turn is waiting.")
	}
	for _, job := range s.Waiting {
		trouble("A turn of %s is waiting, from %s: %s", agentNames[job.Agent], ago(job.Since), cmp.Or(job.Why, "its end is not in the transcript yet"))
	}
	for _, failure := range s.Failures {
		trouble("%s", describeFailure(failure))
	}
	if s.BadLines > 0 {
		trouble("%s of transcripts could not be read.", plural(s.BadLines, "line", "lines"))
	}
	for _, note := range s.Notes {
		trouble("%s", note)
	}
}

func (d diaryStatus) traits() string {
	traits := "unsigned"
	if d.Signed {
		traits = "signed"
	}
	if d.Encrypted {
		traits += ", encrypted"
	}
	if d.Team {
		traits += ", a team's; you are " + d.Member
	}
	return traits
}

func describeStanding(s *sync.Standing) string {
	text := "never synced"
	if s.Waiting {
		text = "waiting to be let in"
	} else if !s.Synced.IsZero() {
		text = "last synced " + ago(s.Synced)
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

func describeRoute(shelf *diary.Shelf, route diary.Route) string {
	text := shelf.Config().Shorten(strings.TrimSuffix(route.Path, string(filepath.Separator)+".git"))
	if route.Summary {
		text += " (summaries only)"
	}
	if route.Overruled {
		text += " (as set on another machine)"
	}
	return text
}
