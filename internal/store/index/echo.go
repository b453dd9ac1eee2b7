package index

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// An echo is a turn that was imported from another tool, and that the diary
// also has from the transcript. The transcript's is the richer record, so no
// query sees the echo, in whichever order the two arrived.

// Recorded is the turns of one session that came from its transcript.
type Recorded []Row

// Covers reports whether an imported turn tells of one of them. Its time may
// be read in the wrong zone, so its title counts too.
func (r Recorded) Covers(at time.Time, title string) bool {
	between := slices.ContainsFunc(r, func(turn Row) bool { return turn.Time.Before(at) }) &&
		slices.ContainsFunc(r, func(turn Row) bool { return turn.Time.After(at) })
	return between || slices.ContainsFunc(r, func(turn Row) bool { return sameTurn(turn, at, title) })
}

// sameTurn allows for a tool that takes the time when its hook runs, or from the line before the first prompt.
func sameTurn(turn Row, at time.Time, title string) bool {
	const slack, telling = time.Minute, 20
	a, b := strings.TrimRight(turn.storedTitle, "…."), strings.TrimRight(title, "….")
	shared := min(len(a), len(b))
	sameTitle := a == b && a != "" || shared >= telling && a[:shared] == b[:shared]
	during := at.After(turn.Time.Add(-slack)) && (at.Before(turn.Time.Add(slack)) || at.Before(turn.End.Add(slack)))
	return sameTitle || during
}

func (f facets) importedTurn() bool { return f.kind == entry.KindTurn && f.source != "" }

func (w *writer) turnChanged(session string, f facets) {
	w.imports = w.imports || f.importedTurn()
	if f.kind == entry.KindTurn && session != "" {
		w.sessions[session] = true
	}
}

// findEchoes takes the entries of one session.
func (w *writer) findEchoes(all []held) {
	owner := func(h held) string {
		if h.own {
			return ""
		}
		return h.member
	}
	recorded := map[string]Recorded{}
	for _, h := range all {
		if h.kind == entry.KindTurn && h.source == "" {
			recorded[owner(h)] = append(recorded[owner(h)], h.Row)
		}
	}
	for _, h := range all {
		to := h.facets
		to.echo = h.importedTurn() && recorded[owner(h)].Covers(h.Time, h.Title)
		w.move(h, to)
	}
}

// RecordedSessions returns the user's turns that were not imported, by session.
func (x *Index) RecordedSessions(ctx context.Context) (map[string]Recorded, error) {
	sessions := map[string]Recorded{}
	for row, err := range x.Rows(ctx, Filter{Kinds: []entry.Kind{entry.KindTurn}, Own: true}) {
		if err != nil {
			return nil, err
		}
		if row.Source == "" && row.Session != "" {
			sessions[row.Session] = append(sessions[row.Session], Row{Time: row.Time, End: row.End, storedTitle: row.storedTitle})
		}
	}
	return sessions, nil
}

// EchoesOf returns the ids of the hidden copies of some of the user's turns, which must be erased with them.
func (x *Index) EchoesOf(ctx context.Context, ids []string) (echoes []string, err error) {
	all, err := Collect(x.Rows(ctx, Filter{Own: true, echoes: true}))
	if err != nil || len(all) == 0 {
		return nil, err
	}
	for _, id := range ids {
		for turn, err := range x.Rows(ctx, Filter{ID: id, Own: true}) {
			if err != nil {
				return nil, err
			}
			for _, echo := range all {
				if turn.Kind == entry.KindTurn && turn.Source == "" && echo.Session == turn.Session && sameTurn(turn, echo.Time, echo.Title) {
					echoes = append(echoes, echo.ID)
				}
			}
		}
	}
	return echoes, nil
}
