// Package recall answers an agent's questions from the diary: briefly, with ids
// to go deeper, and within the projects that the user allows.
package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/fix"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Reader reads for an agent that works in one folder.
type Reader struct {
	index   *index.Index
	config  *config.Config
	dir     string
	project string // its origin
}

// NewReader returns a reader for the project of dir.
func NewReader(ctx context.Context, x *index.Index, cfg *config.Config, dir string) *Reader {
	project := coderepo.NewFinder(cfg.Home).Project(ctx, dir)
	return &Reader{index: x, config: cfg, dir: dir, project: cmp.Or(project.Origin, dir)}
}

// Query narrows an answer.
type Query struct {
	Project string // a name or origin, or "all"; "" is the reader's own
	Branch  string
	Limit   int

	Days     int       // 0 is all time
	From, To time.Time // as in [index.Filter]

	Exact bool // a search wants all of its words, as they are spelled
}

// allowed lists the values of [index.Filter.Project] that the agent may use.
func (r *Reader) allowed() []string {
	if r.config.Get(config.RecallScope) == "all" {
		return []string{""}
	}
	names := slices.DeleteFunc(r.config.All(config.RecallProject), func(name string) bool { return name == "" })
	return append([]string{r.project}, names...)
}

// filter covers work alone. Journals, reflections and memories are not recalled.
func (r *Reader) filter(ctx context.Context, q Query) (index.Filter, error) {
	f := index.Filter{
		Project: cmp.Or(strings.TrimSpace(q.Project), r.project), Branch: strings.TrimSpace(q.Branch), From: q.From, To: q.To,
		Personal: index.NoPersonal, Limit: q.Limit, Wary: true,
	}
	if q.Days > 0 {
		f.From, _ = index.LastDays(time.Now(), q.Days)
	}
	everything := strings.EqualFold(f.Project, "all")
	if everything {
		f.Project = ""
	}
	allowed := r.allowed()
	if allowed[0] == "" || slices.Contains(allowed, f.Project) {
		return f, nil
	}
	var open []string
	for _, name := range allowed {
		projects, err := r.index.ProjectsOf(ctx, index.Filter{Project: name, Wary: true})
		if err != nil {
			return f, err
		}
		for _, p := range projects {
			open = append(open, p.Name)
		}
	}
	// A displayed name is that of one project alone, but may also be how its namesakes begin.
	wanted, err := r.index.ProjectsOf(ctx, f)
	closed := func(p index.Project) bool { return !slices.Contains(open, p.Name) }
	if err == nil && (everything || len(wanted) == 0 || slices.ContainsFunc(wanted, closed)) {
		err = errors.New("recall keeps to the current project: leave out project. The user can allow more, " +
			"with `git diary config --add recall.project NAME` or `git diary config recall.scope all`")
	}
	return f, err
}

func (r *Reader) author(member, agent string) string {
	author := Name(member) + " (a teammate)"
	if member == r.index.Me() {
		author = Name(member) + " (the user)"
	}
	if agent != "" {
		author += " with " + Name(agent)
	}
	return author
}

// head says whose an entry is, and when it was written.
func (r *Reader) head(item index.Item) string {
	author := r.author(item.Member, item.Agent)
	parts := []string{Name(item.ID), item.Time.Local().Format("2006-01-02 15:04"), Name(string(item.Kind)), "by " + author, Name(item.Project)}
	if item.Branch != "" {
		parts = append(parts, "on "+Name(item.Branch))
	}
	if index.IsSession(item.Session) {
		parts = append(parts, "session "+sessionID(item.Session))
	}
	return strings.Join(parts, " · ")
}

// sessionID is still the start of an id that was too long for a head.
func sessionID(id string) string { return strings.TrimSuffix(Name(id), "…") }

// listing is the page for entries that were asked for with one more than the limit.
func listing[T any](found []T, limit int, none string, add func(*Page, T)) string {
	if len(found) == 0 {
		return none
	}
	page := &Page{Lead: asData, Close: "diary_read gives an entry or a session whole."}
	if len(found) > limit {
		found, page.Close = found[:limit], page.Close+" There are more: narrow the question or raise limit."
	}
	for _, one := range found {
		add(page, one)
	}
	return page.String()
}

// Search finds entries by a question, or by their exact words.
func (r *Reader) Search(ctx context.Context, words string, q Query) (string, error) {
	f, err := r.filter(ctx, q)
	if err != nil {
		return "", err
	}
	f.Limit++
	finder := coderepo.NewFinder(r.config.Home)
	f.Steps, f.Withhold = true, func(e *entry.Entry) { r.withhold(ctx, finder, e) }
	problem := fix.Read(words)
	hits, none, err := r.find(ctx, problem.Query(), q.Exact, f)
	if err != nil {
		return "", err
	}
	found, err := problem.Find(ctx, r.index, f, hits)
	if err != nil {
		return "", err
	}
	if f.Branch != "" || f.HasPeriod() {
		none += " To look further, leave out branch and the days."
	}
	if found != nil {
		return r.fixPage(found, hits, q.Limit), nil
	}
	shown := hits[:min(len(hits), q.Limit)]
	copy(shown, slices.Concat(index.BySession(shown)...))
	return listing(hits, q.Limit, none, func(page *Page, hit index.Hit) {
		page.Add(r.head(hit.Item), hit.Item.Title, labelled(hit.Excerpt.Field, hit.Excerpt.Text, MaxAnswer))
	}), nil
}

// find also returns what to say if there are no hits.
func (r *Reader) find(ctx context.Context, words string, exact bool, f index.Filter) (hits []index.Hit, none string, err error) {
	if exact {
		hits, err = r.index.Search(ctx, words, f)
		return hits, "No entry holds all of those words. Try fewer, or leave out exact.", err
	}
	hits, err = r.index.Ask(ctx, words, time.Now(), f)
	return hits, "No entry holds any of those words.", err
}

// Recent lists the newest entries.
func (r *Reader) Recent(ctx context.Context, q Query) (string, error) {
	f, err := r.filter(ctx, q)
	if err != nil {
		return "", err
	}
	return r.entries(ctx, f, "No work is recorded for this project and period.")
}

// Trace lists the entries that touched a path.
func (r *Reader) Trace(ctx context.Context, path string, q Query) (string, error) {
	f, err := r.filter(ctx, q)
	if err == nil {
		f, err = r.index.Trace(ctx, f, r.dir, path)
	}
	if err != nil {
		return "", err
	}
	return r.entries(ctx, f, "No entry touched that path.")
}

func (r *Reader) entries(ctx context.Context, f index.Filter, none string) (string, error) {
	limit := f.Limit
	f.Limit++
	items, err := index.Collect(r.index.Entries(ctx, f))
	return listing(items, limit, none, func(page *Page, item index.Item) {
		page.Add(r.head(item), append([]string{item.Title}, outcome(item.Entry, f.Files)...)...)
	}), err
}

// outcome says in a line or two what an entry changed, the traced files first.
func outcome(e *entry.Entry, traced []index.File) (lines []string) {
	var first, rest, commits []string
	for _, file := range e.Files {
		words := file.Path + " (" + string(file.Change) + ")"
		if file.Seen {
			words = file.Path + " (" + string(file.Change) + ", perhaps by someone else)"
		}
		if slices.ContainsFunc(traced, func(f index.File) bool { return f.Path == file.Path }) {
			first = append(first, words)
		} else {
			rest = append(rest, words)
		}
	}
	for _, commit := range e.Commits {
		commits = append(commits, fmt.Sprintf("%.7s %s", commit.Hash, commit.Subject))
	}
	return []string{few("files: ", append(first, rest...)), few("commits: ", commits)}
}

func few(label string, list []string) string {
	const most = 3
	switch {
	case len(list) == 0:
		return ""
	case len(list) > most:
		return term.Line(fmt.Sprintf("%s%s and %d more", label, strings.Join(list[:most], ", "), len(list)-most))
	}
	return term.Line(label + strings.Join(list, ", "))
}

func labelled(label, text string, size int) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return ""
	}
	return label + ": " + shorten(text, size)
}
