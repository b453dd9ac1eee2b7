// Package reason finds, in what was said, why a turn wrote some code.
package reason

import (
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/describe"
)

const (
	lookBack       = 12   // turns
	longestRequest = 2000 // characters
)

// Reason is what a turn's own prompt does not tell. Any part may be empty. Its texts are not cleaned for a terminal.
type Reason struct {
	// Request is the earlier prompt behind one such as "yes", "2" or "go on".
	Request   string `json:"request,omitempty"`
	RequestID string `json:"request_entry,omitempty"`
	// Proposal is the offer, plan or item of a menu that the turn's prompt took up.
	Proposal string `json:"proposal,omitempty"`
	// Passage is where a plan or reply speaks of the code.
	Passage     string `json:"passage,omitempty"`
	PassageFrom string `json:"passage_from,omitempty"` // [FromPlan] or [FromReply]
	PassageID   string `json:"passage_entry,omitempty"`
}

// Where a passage is from.
const (
	FromPlan  = "plan"
	FromReply = "reply"
)

// Of returns the reason for some lines that a turn wrote in a file: first the line that is asked about, then
// its neighbours and the one that opens its function. It quotes only what the filter gives, also of the turn itself.
func Of(ctx context.Context, x *index.Index, f index.Filter, turn index.Item, path string, lines []string) (Reason, error) {
	turns, err := leadingTo(ctx, x, f, turn)
	if err != nil || len(turns) == 0 {
		return Reason{}, err
	}
	var r Reason
	followed := 0 // how many of the earlier turns it takes up
	if describe.Answers(turns[0]) && len(turns) > 1 {
		r.Proposal = describe.AssentTo(turns[0], turns[1]).Taken
		for followed < len(turns)-1 && r.Request == "" {
			followed++
			if asked := describe.Asked(turns[followed]); asked != "" {
				r.Request, r.RequestID = clip.Cut(asked, longestRequest, clip.Runes, "…"), turns[followed].ID
			}
		}
	}
	if best, found := bestPassage(candidates(turns, followed), path, lines); found {
		r.Passage, r.PassageFrom, r.PassageID = clip.Cut(best.Text, longestPassage, clip.Runes, "…"), best.from, best.id
	}
	return r, nil
}

// leadingTo returns a turn and those before it in its session, the latest first. They end where the filter
// hides one or leaves none of its prompts: an answer to that one must not be taken for an answer to an older one.
func leadingTo(ctx context.Context, x *index.Index, f index.Filter, turn index.Item) (turns []*entry.Entry, err error) {
	ids := []string{turn.ID}
	if turn.Session != "" {
		session := index.Filter{Session: turn.Session, Agent: turn.Agent, Diary: f.Diary, Kinds: []entry.Kind{entry.KindTurn}, To: turn.Time.Add(time.Second)}
		rows, err := index.Collect(x.Rows(ctx, session))
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(row index.Row) bool { return row.Member != turn.Member })
		if at := slices.IndexFunc(rows, func(row index.Row) bool { return row.ID == turn.ID }); at >= 0 {
			for _, row := range rows[at+1 : min(at+1+lookBack, len(rows))] {
				ids = append(ids, row.ID)
			}
		}
	}
	f.Offset, f.Limit, f.Steps = 0, 0, true // steps tell a plan from a reply, and an answer from a request
	for _, f.ID = range ids {
		items, err := index.Collect(x.Entries(ctx, f))
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(items, func(item index.Item) bool { return item.Member == turn.Member })
		if at < 0 || len(turns) > 0 && len(items[at].Prompts) == 0 {
			break
		}
		turns = append(turns, items[at].Entry)
	}
	return turns, nil
}
