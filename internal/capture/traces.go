package capture

import (
	"context"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// Traces finds the lines of code that turns wrote with one of some texts in them. An entry has only their hashes.
func (r *Scribe) Traces(ctx context.Context, texts []string) (diary.Traces, error) {
	traces := diary.Traces{Turns: map[string]bool{}}
	list, _ := transcripts(r.readers, time.Time{}) // a turn that is not seen loses all its hashes
	for _, t := range list {
		_, _ = t.reader.Read(t.path, nil, func(turn *agent.Turn) error {
			for _, edit := range turn.Edits {
				traces.Lines = append(traces.Lines, diary.LinesWith(edit.Added, texts)...)
			}
			traces.Turns[turn.ID()] = true
			return ctx.Err()
		})
	}
	return traces, ctx.Err()
}
