package dashboard

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// wholeEntry is an entry to read, with its Markdown rendered.
type wholeEntry struct {
	card
	Seconds int64  `json:"seconds"`
	Origin  string `json:"origin,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Session string `json:"session,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
	Source  string `json:"source,omitempty"`
	Resume  string `json:"resume,omitempty"`

	SessionTitle string `json:"session_title,omitempty"` // in a conversation, and in a saved page

	Text    string   `json:"text_html,omitempty"`
	Prompts []string `json:"prompts_html,omitempty"`
	Replies []string `json:"replies_html,omitempty"`

	Summary  []string        `json:"summary,omitempty"`
	Files    []fileChange    `json:"files,omitempty"`
	Commands []entry.Command `json:"commands,omitempty"`
	Errors   []string        `json:"errors,omitempty"`
	Tasks    []entry.Task    `json:"tasks,omitempty"`
	Tokens   []entry.Tokens  `json:"tokens,omitempty"`
	Masked   int             `json:"masked,omitempty"`
	Fields   map[string]any  `json:"fields,omitempty"`

	// Spent has the tokens by day, if any were spent after the day on which the entry began.
	Spent map[string]entry.Tokens `json:"spent,omitempty"`

	Revisions []revision `json:"revisions,omitempty"` // in a saved page
}

// fileChange always names the file's own repository, by which its history is found.
type fileChange struct {
	Path     string       `json:"path"`
	Change   entry.Change `json:"change"`
	Added    int          `json:"added"`
	Removed  int          `json:"removed"`
	Seen     bool         `json:"seen,omitempty"`
	Origin   string       `json:"origin"`
	RepoPath string       `json:"repo_path"`
}

// wholes returns what makes the entries of one answer.
func (d *Dashboard) wholes(ctx context.Context) func(index.Item) wholeEntry {
	resume := d.app.ResumeCommands(ctx, d.index, "")
	return func(item index.Item) wholeEntry { return d.whole(item, resume(item)) }
}

func spentByDay(e *entry.Entry) map[string]entry.Tokens {
	began, days := e.Time.Local().Format(time.DateOnly), map[string]entry.Tokens{}
	for _, u := range e.Usage {
		if u.Overhead {
			continue
		}
		day := max(began, u.Time.Local().Format(time.DateOnly))
		sum := days[day]
		sum.Add(u.Tokens)
		days[day] = sum
	}
	if _, onFirstDay := days[began]; onFirstDay && len(days) == 1 {
		return nil
	}
	return days
}

func (d *Dashboard) whole(item index.Item, resume string) wholeEntry {
	w := wholeEntry{
		card: d.itemCard(item), Origin: item.Origin, Branch: item.Branch, Session: item.Session, Cwd: item.Cwd, Source: item.Source,
		Resume: resume, Text: renderText(item.Text), Summary: item.Summary, Commands: item.Commands,
		Errors: item.Errors, Tasks: item.Tasks, Tokens: item.Tokens, Spent: spentByDay(item.Entry), Masked: item.Masked, Fields: maps.Clone(item.Fields),
	}
	delete(w.Fields, view.ResumeField) // it may be an agent's command, of another machine
	if item.End.After(item.Time) {
		w.Seconds = int64(item.End.Sub(item.Time) / time.Second)
	}
	w.Prompts, w.Replies = lists.Map(item.Prompts, renderText), lists.Map(item.Replies, renderText)
	for _, f := range item.Files {
		w.Files = append(w.Files, fileChange{
			Path: f.Path, Change: f.Change, Added: f.Added, Removed: f.Removed, Seen: f.Seen,
			Origin: cmp.Or(f.Origin, item.Origin), RepoPath: index.Actual(item.Entry, f).Path,
		})
	}
	return w
}

// find returns the entry that a question names by its id and member.
func (d *Dashboard) find(ctx context.Context, q question) (index.Item, error) {
	f := q.filter
	f.Personal, f.Member = index.WithPersonal, cmp.Or(f.Member, q.params.Get("by"))
	return d.index.Get(ctx, q.params.Get("id"), f)
}

func (d *Dashboard) entry(ctx context.Context, q question) (any, error) {
	item, err := d.find(ctx, q)
	if err != nil {
		return nil, err
	}
	return d.wholes(ctx)(item), nil
}

func (d *Dashboard) session(ctx context.Context, q question) (any, error) {
	if q.params.Get("id") == "" {
		return nil, badQuestion{errors.New("the address names no session: choose one under Sessions")}
	}
	q.filter.Session, q.filter.Oldest = cmp.Or(q.filter.Session, q.params.Get("id")), true
	items, err := index.Collect(d.index.Entries(ctx, q.paged()))
	if err != nil {
		return nil, err
	}
	conversation := pageOf(items, d.wholes(ctx))
	return conversation, d.addSessionTitles(ctx, q.filter, conversation.Items)
}

func (d *Dashboard) addSessionTitles(ctx context.Context, f index.Filter, entries []wholeEntry) error {
	sessions, err := session.Of(ctx, d.index, f, lists.Map(entries, func(e wholeEntry) string { return e.Session }))
	for i, e := range entries {
		entries[i].SessionTitle = sessions[session.Key{ID: e.Session, Member: e.Member}].Title
	}
	return err
}

var journalKinds = []entry.Kind{entry.KindJournal, entry.KindReflection, entry.KindMessage}

func (d *Dashboard) journal(ctx context.Context, q question) (any, error) {
	chosen := q.filter.Kinds
	q.filter.Kinds = slices.DeleteFunc(slices.Clone(journalKinds), func(kind entry.Kind) bool {
		return chosen != nil && !slices.Contains(chosen, kind)
	})
	unasked := chosen == nil && d.bounds.Scoped()
	if len(q.filter.Kinds) == 0 || unasked {
		return pageOf(nil, d.wholes(ctx)), nil
	}
	items, err := index.Collect(d.index.Entries(ctx, q.paged()))
	return pageOf(items, d.wholes(ctx)), err
}

// readable chooses what some view lists: work and the journal, unless the bounds name kinds or a project.
func (d *Dashboard) readable() index.Filter {
	f := d.bounds
	if f.Kinds == nil && !f.Scoped() {
		f.Kinds = append([]entry.Kind{entry.KindTurn, entry.KindNote, entry.KindCommit, entry.KindTask, entry.KindWork}, journalKinds...)
	}
	return f
}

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

// revisions lists an entry's commits, oldest first.
func (d *Dashboard) revisions(ctx context.Context, q question) (any, error) {
	item, err := d.find(ctx, q)
	if err != nil {
		return nil, err
	}
	logs, err := d.app.Reader().Logs(ctx)
	at := slices.IndexFunc(logs, func(log diary.Log) bool { return d.index.Holds(log, item.Diary, item.Member) })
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
			if d.index.Holds(log, entries[i].Diary, entries[i].Member) {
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
