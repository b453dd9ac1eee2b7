package recall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Reading says how much of an entry or a session to read.
type Reading struct {
	Page   int  // counted from 1
	Around int  // so many turns before an entry, and after it
	Steps  bool // the calls too, with their diffs and output
}

var (
	errUnknownID   = errors.New("no entry or session that you may recall has that id: diary_search and diary_recent give ids")
	errAmbiguousID = errors.New("several ids start like that, or several members have that session: give more of it, or an entry's id")
)

// Read returns a page of an entry or a session.
func (r *Reader) Read(ctx context.Context, id string, how Reading) (string, error) {
	id = strings.TrimSpace(id)
	item, noEntry := r.get(ctx, id, how.Steps)
	if noEntry != nil || item.ID != id {
		s, items, noSession := r.conversation(ctx, id, "")
		switch {
		case noSession == nil && (errors.Is(noEntry, errUnknownID) || s.ID == id):
			return r.readSession(ctx, s, items, how)
		case errors.Is(noEntry, errUnknownID):
			return "", noSession
		case noEntry != nil:
			return "", noEntry
		}
	}
	if how.Around == 0 || !index.IsSession(item.Session) {
		return r.readEntry(ctx, item, how)
	}
	s, items, err := r.conversation(ctx, item.Session, item.Member)
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(items, func(other index.Item) bool { return other.ID == item.ID })
	return r.readSession(ctx, s, items[max(at-how.Around, 0):min(at+how.Around+1, len(items))], how)
}

// within is the filter for all that the agent may read of one of [Reader.allowed].
func within(project string, steps bool) index.Filter {
	return index.Filter{Project: project, Personal: index.NoPersonal, Wary: true, Steps: steps}
}

func (r *Reader) get(ctx context.Context, id string, steps bool) (index.Item, error) {
	for _, project := range r.allowed() {
		item, err := r.index.Get(ctx, id, within(project, steps))
		if _, several := errors.AsType[*index.AmbiguousError](err); several {
			return item, errAmbiguousID
		} else if !errors.Is(err, index.ErrNotFound) {
			return item, err
		}
	}
	return index.Item{}, errUnknownID
}

// conversation returns a session as the first project has it, and its entries in all that are allowed. member may be "".
func (r *Reader) conversation(ctx context.Context, id, member string) (first session.Session, items []index.Item, err error) {
	for _, project := range r.allowed() {
		f := within(project, true)
		f.Member = member
		s, err := session.Named(ctx, r.index, id, f)
		if _, several := errors.AsType[*session.AmbiguousError](err); several {
			return first, nil, errAmbiguousID
		} else if errors.Is(err, session.ErrNotFound) {
			continue
		} else if err != nil {
			return first, nil, err
		}
		if items == nil {
			first, id, member = s, s.ID, s.Member
		}
		more, err := s.Entries(ctx, r.index)
		if err != nil {
			return first, nil, err
		}
		for _, item := range more {
			if !slices.ContainsFunc(items, func(known index.Item) bool { return known.ID == item.ID }) {
				items = append(items, item)
			}
		}
	}
	if items == nil {
		return first, nil, errUnknownID
	}
	slices.SortStableFunc(items, func(a, b index.Item) int { return a.Time.Compare(b.Time) })
	return first, items, nil
}

func (r *Reader) readEntry(ctx context.Context, item index.Item, how Reading) (string, error) {
	var whole strings.Builder
	if err := view.Entry(&whole, item, view.Options{}); err != nil {
		return "", err
	}
	body := quote(strings.TrimSpace(whole.String()))
	if how.Steps && item.Steps != nil {
		body = r.turnText(ctx, item.Entry, true)
	} else if how.Steps {
		body = noSteps + "\n" + body
	}
	ways, err := r.neighbours(ctx, item)
	if err != nil {
		return "", err
	}
	return pageOf(r.head(item), body, ways, how.Page)
}

// neighbours names the turns before and after an entry.
func (r *Reader) neighbours(ctx context.Context, item index.Item) (string, error) {
	for _, project := range r.allowed() {
		s, err := session.Holding(ctx, r.index, item, within(project, false))
		if err != nil && !errors.Is(err, session.ErrNotFound) {
			return "", err
		}
		if !slices.ContainsFunc(s.Rows, func(row index.Row) bool { return row.ID == item.ID }) {
			continue
		}
		previous, next := s.Around(item.ID)
		way := func(label string, row *index.Row) string {
			if row == nil {
				return ""
			}
			return label + Name(row.ID) + "\n" + quote(shorten(row.Title, shortestText))
		}
		return view.Join("\n", way("The turn before: ", previous), way("The turn after: ", next), links(s)), nil
	}
	return "", nil
}

func links(s session.Session) string {
	var lines []string
	if s.Continues.ID != "" {
		lines = append(lines, "This session continues session "+sessionID(s.Continues.ID)+".")
	}
	sequels := lists.Map(s.Sequels, func(sequel session.Link) string { return sessionID(sequel.ID) })
	return view.Join("\n", append(lines, few("It is continued in: ", sequels))...)
}

// readSession gives some of a session's entries, which have one author.
func (r *Reader) readSession(ctx context.Context, s session.Session, items []index.Item, how Reading) (string, error) {
	parts := []string{quote(s.Title)}
	for _, item := range items {
		parts = append(parts, r.head(item)+"\n"+r.turnText(ctx, item.Entry, how.Steps))
	}
	head := "Session " + sessionID(s.ID) + " · by " + r.author(s.Member, s.Agent) + " · oldest first"
	hint := ""
	if !how.Steps && slices.ContainsFunc(items, func(item index.Item) bool { return item.Kind == entry.KindTurn && item.Steps != nil }) {
		hint = "With steps, diary_read also gives each call, with its diff or output."
	}
	return pageOf(head, strings.Join(parts, "\n\n"), view.Join("\n", links(s), hint), how.Page)
}

// pageOf repeats the head on each page, so that no text is without its author.
func pageOf(head, body, closing string, number int) (string, error) {
	const forNumber = 50
	top := asData + "\n\n" + head + "\n"
	pages := paginate(body, MaxAnswer-len(top)-len(closing)-forNumber)
	if number > len(pages) {
		return "", fmt.Errorf("page must be from 1 to %d for this id", len(pages))
	}
	if len(pages) > 1 {
		closing = view.Join("\n", closing, fmt.Sprintf("Page %d of %d.", number, len(pages)))
	}
	return view.Join("\n\n", top+pages[number-1], closing), nil
}
