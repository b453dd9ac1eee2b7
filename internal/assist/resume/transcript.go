package resume

import (
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

// IsIn reports whether a transcript goes as far as the session did. It may have been emptied
// or cut, or be a copy from before the session went on elsewhere.
func (h *History) IsIn(reader agent.Reader, path string) (holds bool) {
	if regrouper, ok := reader.(agent.Regrouper); ok {
		reader = regrouper.KeepingApart(func(id string, _ time.Time) bool {
			return slices.ContainsFunc(h.Turns, func(t Turn) bool { return t.ID == id })
		})
	}
	last := h.Last()
	hasTranscriptsID := last.Kind == entry.KindTurn && last.Source == ""
	_, err := reader.Read(path, nil, func(turn *agent.Turn) error {
		holds = holds || !hasTranscriptsID || turn.ID() == last.ID && len(turn.Replies) >= len(last.Replies)
		return nil
	})
	return holds && err == nil
}
