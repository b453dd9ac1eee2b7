package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

// ErrNotFound is an id that no session has.
var ErrNotFound = errors.New("there is no such session")

// AmbiguousError is the start of several sessions' ids, or an id that several teammates hold.
type AmbiguousError struct {
	Prefix     string
	Candidates []Session // the newest few
}

func (e *AmbiguousError) Error() string {
	var b strings.Builder
	if slices.ContainsFunc(e.Candidates, func(s Session) bool { return s.ID != e.Candidates[0].ID }) {
		fmt.Fprintf(&b, "%q is the start of several sessions' ids; give more of one:", e.Prefix)
	} else {
		fmt.Fprintf(&b, "several members have the session %q; choose one with --member:", e.Prefix)
	}
	for _, s := range e.Candidates {
		fmt.Fprintf(&b, "\n  %s  %s  %s  %s", term.Line(s.ID), s.End.Format("2006-01-02 15:04"), term.Line(s.Member), term.Line(s.Title))
	}
	return b.String()
}

const maxCandidates = 10

// Find returns the session whose id starts with prefix or, if there is none, that of the entry whose id does.
// It fails as [Named] does, or with an [*index.AmbiguousError].
func Find(ctx context.Context, x *index.Index, prefix string, f index.Filter) (Session, error) {
	s, missing := Named(ctx, x, prefix, f)
	if !errors.Is(missing, ErrNotFound) {
		return s, missing
	}
	item, err := x.Get(ctx, prefix, f)
	switch {
	case errors.Is(err, index.ErrNotFound):
		return s, missing
	case err != nil:
		return s, err
	case !index.IsSession(item.Session):
		return s, fmt.Errorf("entry %s belongs to no session: `git diary sessions` lists them", term.Line(item.ID))
	}
	return Holding(ctx, x, item, f)
}

// Holding returns the session that an entry is in. It fails with [ErrNotFound] if there is none.
func Holding(ctx context.Context, x *index.Index, item index.Item, f index.Filter) (Session, error) {
	if !index.IsSession(item.Session) {
		return Session{}, ErrNotFound
	}
	sessions, err := Of(ctx, x, f, []string{item.Session})
	s, found := sessions[KeyOf(item)]
	if err == nil && !found {
		err = ErrNotFound
	}
	return s, err
}

// Named returns the session whose id starts with prefix, among those in which a filter chooses an entry. It fails
// with [ErrNotFound] or an [*AmbiguousError]. If several members hold the id, it prefers the user.
func Named(ctx context.Context, x *index.Index, prefix string, f index.Filter) (Session, error) {
	prefix = strings.TrimSpace(prefix)
	found, err := candidates(ctx, x, prefix, f)
	if lower := strings.ToLower(prefix); err == nil && len(found) == 0 && lower != prefix {
		found, err = candidates(ctx, x, lower, f)
	}
	switch {
	case err != nil:
		return Session{}, err
	case len(found) == 0:
		return Session{}, fmt.Errorf("%w as %q: `git diary sessions` shows the ids", ErrNotFound, prefix)
	case len(found) > 1:
		return Session{}, &AmbiguousError{Prefix: prefix, Candidates: found}
	}
	found[0].placeAtEnd()
	return found[0], nil
}

func candidates(ctx context.Context, x *index.Index, prefix string, f index.Filter) (found []Session, err error) {
	if prefix == "" {
		return nil, nil
	}
	f.Session, f.Oldest, f.Offset, f.Limit = prefix, false, 0, 0
	if f.Kinds == nil {
		f.Kinds = slices.DeleteFunc(entry.Kinds(), entry.Kind.Personal)
	}
	for s, err := range List(ctx, x, f) {
		if err != nil {
			return nil, err
		}
		found = append(found, s)
		if len(found) >= maxCandidates && slices.ContainsFunc(found, func(other Session) bool { return other.ID != s.ID }) {
			break
		}
	}
	own := slices.DeleteFunc(slices.Clone(found), func(s Session) bool { return !s.Own })
	return slices.DeleteFunc(found, func(s Session) bool {
		return !s.Own && slices.ContainsFunc(own, func(mine Session) bool { return mine.ID == s.ID })
	}), nil
}
