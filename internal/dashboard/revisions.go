package dashboard

import (
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/term"
)

// revision is one commit of an entry.
type revision struct {
	Commit string `json:"commit"`
	Log    string `json:"log"`
	Seq    int    `json:"seq"`
	Op     string `json:"op"`
	Time   string `json:"time"`
	Key    string `json:"key,omitempty"`
	Erased bool   `json:"erased,omitempty"`
	Diff   string `json:"diff,omitempty"` // from the one before, with [-old-]{+new+}
}

func revisionOf(event diary.Event) revision {
	return revision{
		Commit: event.Commit, Log: logName(event), Seq: event.Seq, Op: event.Op, Time: stamp(event.Recorded), Key: event.Key, Erased: event.Erased,
	}
}

// holds reports whether a log is where the index found an entry.
func (d *Dashboard) holds(log diary.Log, c card) bool {
	if log.Own {
		return log.Diary == c.Diary && c.Member == d.index.Me()
	}
	return log.Diary == c.Diary && c.Member != d.index.Me() && log.Member == strings.TrimSuffix(c.Member, "@"+log.Diary)
}

// revisions lists an entry's commits, oldest first.
func (d *Dashboard) revisions(ctx context.Context, q question) (any, error) {
	item, err := d.find(ctx, q)
	if err != nil {
		return nil, err
	}
	logs, err := d.app.Reader().Logs(ctx)
	at := slices.IndexFunc(logs, func(log diary.Log) bool { return d.holds(log, d.itemCard(item)) })
	if at < 0 {
		return []revision{}, err
	}
	history, err := d.app.Reader().History(ctx, logs[at], item.ID)
	onceHidden := slices.ContainsFunc(history, func(r diary.Revision) bool { return r.Entry != nil && r.Entry.Fields["private"] == true })
	showsText := !onceHidden && !d.bounds.Scoped()
	revisions := []revision{}
	for i, version := range history {
		var diff strings.Builder
		if i > 0 && version.Entry != nil && history[i-1].Entry != nil && showsText {
			_ = view.WordDiff(&diff, history[i-1].Markdown, version.Markdown, term.Style{}) // only the writer could fail
		}
		revisions = append(revisions, revisionOf(version.Event))
		revisions[i].Diff = diff.String()
	}
	return revisions, err
}

// addRevisions gives entries their commits, reading each log once and only as
// far back as they go. It adds no diffs: text that was replaced stays out of a saved page.
func (d *Dashboard) addRevisions(ctx context.Context, entries []wholeEntry) error {
	logs, err := d.app.Reader().Logs(ctx)
	for _, log := range logs {
		open := map[string]*wholeEntry{}
		for i := range entries {
			if d.holds(log, entries[i].card) {
				open[entries[i].ID] = &entries[i]
			}
		}
		for event, err := range d.app.Reader().Events(ctx, log) {
			if len(open) == 0 || err != nil { // a broken log is the audit's to report
				break
			}
			if e := open[event.ID]; e != nil {
				e.Revisions = slices.Insert(e.Revisions, 0, revisionOf(event))
				if event.Op == "add" {
					delete(open, event.ID)
				}
			}
		}
	}
	return err
}
