package work

import (
	"context"
	"time"

	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// PiecesWhere returns the wanted pieces of work in a filter's project. It begins a while before
// the period, since a turn may run into that, or be committed in it.
func (s Sources) PiecesWhere(ctx context.Context, f index.Filter, wanted func(*Piece) bool) ([]*Piece, error) {
	g := gathering{filter: f}
	wide := g.reader(true)
	wide.From, wide.To = time.Time{}, f.To
	if !f.From.IsZero() {
		wide.From = f.From.Add(-longestPause)
	}
	period, err := s.Labelled(ctx, wide)
	if err != nil {
		return nil, err
	}
	return lists.Keep(period.Pieces, wanted), nil
}

// IDs returns those of the pieces' entries, for [index.Filter.IDs]. It is not nil.
func IDs(pieces []*Piece) []string {
	ids := []string{}
	for _, p := range pieces {
		ids = append(ids, lists.Map(p.all, func(e *Entry) string { return e.ID })...)
	}
	return ids
}

// Is reports whether a piece of another period is the same work.
func (p *Piece) Is(other *Piece) bool {
	if p.Project != other.Project || p.Member != other.Member || p.Ticket != other.Ticket || p.Branch != other.Branch {
		return false
	}
	return p.Branch != "" || p.Ticket != "" || p.all[0].Session == other.all[0].Session
}
