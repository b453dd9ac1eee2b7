package capture

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// settled notes that all sessions in a reader's database were at their bookmarks,
// so that it need not be opened again until it changes. Losing one costs only time.
type settled struct {
	State uint64    `json:"state"` // see [agent.Watcher]
	Since time.Time `json:"since"` // older sessions were not looked at
	Steps bool      `json:"steps"` // see [bookmark]
}

func (r *Scribe) settledFile(reader agent.Reader) string {
	return filepath.Join(bookmarksDir(r.paths), entry.DeriveID(reader.Name(), "settled"))
}

// unsettled leaves out the readers that are known to have nothing unread since a time.
// settle takes the whole list of the others' transcripts, and notes those for which that holds now.
func (r *Scribe) unsettled(readers []agent.Reader, since time.Time, steps bool) (rest []agent.Reader, settle func([]transcript)) {
	states := map[string]uint64{} // from before the listing, so that no change is missed
	for _, reader := range readers {
		if watcher, ok := reader.(agent.Watcher); ok {
			state := watcher.State()
			if state == 0 {
				continue
			}
			note, _ := safefile.ReadJSON[settled](r.settledFile(reader))
			if note.State == state && !since.Before(note.Since) && (note.Steps || !steps) {
				continue
			}
			states[reader.Name()] = state
		}
		rest = append(rest, reader)
	}
	return rest, func(list []transcript) {
		for _, reader := range rest {
			if state, watched := states[reader.Name()]; watched {
				r.settle(reader, list, settled{State: state, Since: since, Steps: true})
			}
		}
	}
}

func (r *Scribe) settle(reader agent.Reader, list []transcript, note settled) {
	for _, t := range slices.Backward(list) { // the newest is likeliest to be unread
		if t.reader.Name() != reader.Name() {
			continue
		}
		mark := readBookmark(r.paths, t.key())
		if mark.Stamp != t.stamp {
			return
		}
		note.Steps = note.Steps && mark.Steps
	}
	_ = safefile.WriteJSON(safefile.WriteUnsynced, r.settledFile(reader), note)
}
