package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/code/entire"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Entire keeps copies of transcripts in a code repository. Its turns are the
// transcript's own, under the same ids, so they have no Source but a [copyField].
const Entire = "entire"

const copyField = "copied_from"

// checkpoints is the import of one repository's.
type checkpoints struct {
	*run
	store     *entire.Store
	layout    *coderepo.Layout
	copies    *capture.Copies
	addresses []string // the user's

	foreign       map[string]int // sessions of agents that have no reader, by title
	unowned, bare int            // sessions
}

// ImportEntire records the user's sessions among the checkpoints of the repository that a folder is in.
func ImportEntire(ctx context.Context, cfg *config.Config, scribe *capture.Scribe, dir string, options Options) (Result, error) {
	finder := coderepo.NewFinder(cfg.Home)
	checkout, err := finder.Checkout(ctx, dir)
	if err != nil {
		return Result{}, fmt.Errorf("%w: name the one that has Entire's checkpoints", err)
	}
	c := &checkpoints{
		run:   &run{Importer: &Importer{Options: options}, Result: Result{Source: Source{Tool: Entire, Path: checkout.Root}, OthersSessions: map[string]int{}}},
		store: entire.Open(checkout), copies: scribe.Copies(ctx, options.DryRun), foreign: map[string]int{},
	}
	defer c.store.Close()
	snapshots, err := c.store.Snapshots(ctx)
	if err == nil && len(snapshots) == 0 {
		err = fmt.Errorf("%s has no checkpoints of Entire. If its remote has: git fetch origin "+
			"'refs/heads/entire/checkpoints/*:refs/remotes/origin/entire/checkpoints/*' 'refs/entire/checkpoints/*:refs/entire/checkpoints/*'", checkout.Root)
	}
	if err == nil {
		c.layout, err = finder.Layout(ctx, checkout)
	}
	if err != nil {
		return Result{}, err
	}
	c.addresses = append(c.store.Addresses(ctx), cfg.Get(config.UserEmail))
	return c.importAll(ctx, snapshots)
}

func (c *checkpoints) importAll(ctx context.Context, snapshots []*entire.Snapshot) (Result, error) {
	snapshots = slices.DeleteFunc(snapshots, func(s *entire.Snapshot) bool {
		if s.Fault != nil && (c.takes(s) || s.Author == entire.Author{}) {
			c.leave(s, s.Fault)
		}
		return s.Fault != nil
	})
	ids, sessions := lists.Group(snapshots, func(s *entire.Snapshot) string { return s.Session })
	for _, id := range ids {
		if err := c.importSession(ctx, sessions[id]); err != nil {
			return c.Result, err
		}
	}
	tally, err := c.copies.Finish(ctx)
	c.Added, c.Amended, c.Unchanged, c.Skipped, c.Deleted, c.Masked = tally.Added, tally.Amended, tally.Unchanged, tally.Skipped, tally.Deleted, tally.Masked
	c.tellOfTheRest()
	return c.Result, err
}

func (c *checkpoints) isOwn(author entire.Author) bool {
	hasAddress := func(address string) bool { return address != "" && strings.EqualFold(address, author.Email) }
	return slices.ContainsFunc(c.addresses, hasAddress) || author.Is(c.Member)
}

func (c *checkpoints) takes(s *entire.Snapshot) bool { return c.Everyone || c.isOwn(s.Author) }

func (c *checkpoints) leave(s *entire.Snapshot, cause error) {
	c.damageIn("Checkpoint "+s.Name)(0, cause)
}

// importSession takes a session's snapshots, oldest first.
func (c *checkpoints) importSession(ctx context.Context, snapshots []*entire.Snapshot) error {
	first := snapshots[0]
	usable := slices.DeleteFunc(slices.Clone(snapshots), func(s *entire.Snapshot) bool { return !s.HasTranscript() })
	switch {
	case slices.ContainsFunc(snapshots, c.takes):
	case first.Author == entire.Author{}:
		c.unowned++
		return nil
	default:
		c.OthersSessions[first.Author.String()]++
		return nil
	}
	if len(usable) == 0 {
		c.bare++
		return nil
	}
	if len(c.copies.Readers(ctx, first.Agent)) == 0 {
		c.foreign[first.Agent]++
		return nil
	}
	turns, authors, err := c.turnsOf(ctx, usable)
	if err != nil || len(turns) == 0 {
		return err
	}
	session := capture.Copy{Turns: turns, Fields: func(turn *agent.Turn) map[string]any {
		fields := map[string]any{copyField: Entire}
		if author := authors[turn.ID()]; !c.isOwn(author) && author.Name != "" {
			fields[authorField] = author.Name
		}
		return fields
	}}
	for _, s := range snapshots {
		session.Changed = append(session.Changed, s.Touched...)
	}
	if c.done += len(turns); c.Progress != nil {
		c.Progress(c.done)
	}
	return c.copies.Add(ctx, c.layout, session)
}

// turnsOf returns the longest form of each turn. One person may resume another's
// session, so a turn is theirs whose snapshot had it first.
func (c *checkpoints) turnsOf(ctx context.Context, snapshots []*entire.Snapshot) ([]*agent.Turn, map[string]entire.Author, error) {
	longest, authors, subagents := map[string]*agent.Turn{}, map[string]entire.Author{}, map[string]string{}
	text, unread := c.store.Transcript(ctx, snapshots[0])
	for i, s := range snapshots {
		maps.Copy(subagents, s.Subagents)
		own, failure, recurs := text, unread, false
		if i+1 < len(snapshots) {
			text, unread = c.store.Transcript(ctx, snapshots[i+1])
			recurs = failure == nil && snapshots[i+1].Author == s.Author && bytes.HasPrefix(text, own)
		}
		var turns []*agent.Turn
		if failure == nil && !recurs {
			turns, failure = c.read(ctx, s, own, subagents)
		}
		if failure != nil && c.takes(s) {
			c.leave(s, failure)
		}
		for _, turn := range turns {
			id := turn.ID()
			if _, known := authors[id]; !known {
				authors[id] = s.Author
			}
			isWanted := c.Everyone || c.isOwn(authors[id])
			if isWanted && (longest[id] == nil || turn.Extent() >= longest[id].Extent()) {
				longest[id] = turn
			}
		}
	}
	byTime := func(a, b *agent.Turn) int { return a.Start.Compare(b.Start) }
	turns := lists.Map(slices.Sorted(maps.Keys(longest)), func(id string) *agent.Turn { return longest[id] })
	slices.SortStableFunc(turns, byTime)
	return turns, authors, ctx.Err()
}

// read returns what can be read of a transcript, also with an error.
func (c *checkpoints) read(ctx context.Context, s *entire.Snapshot, text []byte, subagents map[string]string) (turns []*agent.Turn, err error) {
	dir, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer dir.remove()
	path, err := dir.put(transcriptName(s.Session, text), text)
	var lacking error
	for name, blob := range subagents {
		data, failure := c.store.Blob(ctx, blob)
		if failure == nil {
			_, failure = dir.put(name, data)
		}
		if failure != nil {
			lacking = fmt.Errorf("a subagent's work is left out: %w", failure)
		}
	}
	if err != nil {
		return nil, err
	}
	readers := c.copies.Readers(ctx, s.Agent)
	if s.Agent == "" {
		readers = slices.DeleteFunc(readers, func(r agent.Reader) bool { return !r.Owns(path) })
	}
	if len(readers) == 0 {
		return nil, errors.New("its transcript is of no agent that git-diary reads")
	}
	progress, err := readers[0].Read(path, nil, func(turn *agent.Turn) error {
		if turn.Session == "" {
			turn.Session = s.Session
		}
		turns = append(turns, turn)
		return nil
	})
	switch {
	case err != nil:
	case len(turns) == 0 && len(bytes.TrimSpace(text)) > 0 && !readers[0].Owns(path):
		err = errors.New("its transcript does not parse")
	case progress.BadLines > 0:
		err = fmt.Errorf("%s not parse", lang.English.Count(progress.BadLines, "line of its transcript does", "lines of its transcript do", ""))
	default:
		err = lacking
	}
	return turns, err
}

func (c *checkpoints) tellOfTheRest() {
	sessions := func(n int) string { return lang.English.Count(n, "session", "sessions", "") }
	for _, author := range slices.Sorted(maps.Keys(c.OthersSessions)) {
		c.note("Left %s to %s.", sessions(c.OthersSessions[author]), author)
	}
	if len(c.OthersSessions) > 0 {
		c.note("If you are one of those, add --member ADDRESS; --all takes everyone's.")
	}
	if c.unowned > 0 {
		c.note("Left %s whose author this shallow clone cannot tell; `git fetch --unshallow` gets the rest.", sessions(c.unowned))
	}
	for _, title := range slices.Sorted(maps.Keys(c.foreign)) {
		c.note("Left %s of %s, which git-diary cannot read.", sessions(c.foreign[title]), title)
	}
	if c.bare > 0 {
		c.note("Entire kept no transcript of %s.", sessions(c.bare))
	}
}
