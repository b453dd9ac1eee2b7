package notion

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// maxConditions keeps a filter within Notion's limit on arrays.
const maxConditions = 100

// where is a filter on a column.
func where(column, kind, test string, value any) api.Object {
	return api.Object{"property": column, kind: api.Object{test: value}}
}

// queryAny returns the rows that pass any of the filters.
func (db *database) queryAny(ctx context.Context, filters []api.Object) ([]api.Page, error) {
	var pages []api.Page
	for some := range slices.Chunk(filters, maxConditions) {
		found, err := db.Client.Query(ctx, db.source, api.Object{"or": some})
		if err != nil {
			return nil, err
		}
		pages = append(pages, found...)
	}
	return pages, nil
}

// queryOptions returns the rows whose select has any of some options.
func (db *database) queryOptions(ctx context.Context, column string, options []string) ([]api.Page, error) {
	var filters []api.Object
	for _, option := range options {
		if name, exists := db.option(column, api.OptionName(option)); exists && db.fits(column) { // Notion refuses a filter on any other
			filters = append(filters, where(column, "select", "equals", name))
		}
	}
	return db.queryAny(ctx, filters)
}

// pagesOf returns the rows of entries, by their ids.
func (db *database) pagesOf(ctx context.Context, ids ...string) (map[string]*api.Page, error) {
	byID := map[string]*api.Page{}
	if !db.fits(colDiaryID) {
		return byID, nil
	}
	filters := lists.Map(ids, func(id string) api.Object { return where(colDiaryID, "rich_text", "starts_with", id) })
	pages, err := db.queryAny(ctx, filters)
	for _, page := range slices.Backward(pages) {
		id, _, _ := strings.Cut(page.Properties[colDiaryID].Text(), " ")
		byID[id] = &page
	}
	return byID, err
}

// lookUp finds the pages that rows already have.
func (db *database) lookUp(ctx context.Context, rows []*row) error {
	ids := lists.Map(rows, func(r *row) string { return r.ID })
	pages, err := db.pagesOf(ctx, ids...)
	if err != nil {
		return err
	}
	var tasks []*row
	for _, r := range rows {
		r.page = pages[r.ID]
		if r.page == nil && r.Kind == entry.KindWork {
			tasks = append(tasks, r)
		}
	}
	return db.lookUpUnkeyed(ctx, tasks)
}

// lookUpUnkeyed finds tasks among the rows that agent-diary made. Its own key,
// session and position, also fits a later task of that session, so the title must agree.
func (db *database) lookUpUnkeyed(ctx context.Context, rows []*row) error {
	var sessions []string
	var filters []api.Object
	for _, r := range rows {
		if r.Session != "" && !slices.Contains(sessions, r.Session) && db.fits(colSession) {
			sessions = append(sessions, r.Session)
			filters = append(filters, where(colSession, "rich_text", "equals", api.Cut(r.Session, api.MaxText)))
		}
	}
	pages, err := db.queryAny(ctx, filters)
	for _, r := range rows {
		at := slices.IndexFunc(pages, func(page api.Page) bool {
			if page.Properties[colDiaryID].Text() != "" || page.Properties[colSession].Text() != r.Session {
				return false
			}
			title, _ := db.Rules.Text(page.Title()) // agent-diary sent it unmasked
			return withoutOrdinal(clip.OneLine(title)) == withoutOrdinal(r.Title)
		})
		if at >= 0 {
			r.page = new(pages[at])
			pages = slices.Delete(pages, at, at+1)
		}
	}
	return err
}

func rowByID(rows []*row, id string) *row {
	if at := slices.IndexFunc(rows, func(r *row) bool { return r.ID == id }); at >= 0 {
		return rows[at]
	}
	return nil
}

var anyOrdinal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` ?\((session \d+|\d+차)\)$`) })

func withoutOrdinal(title string) string {
	return anyOrdinal().ReplaceAllString(title, "")
}

// sittings knows, for each task group, when each session first worked on it.
type sittings map[string]map[string]time.Time

func groupKey(group string) string {
	return strings.ToLower(api.OptionName(group))
}

func (s sittings) add(group, session string, at time.Time) {
	group = groupKey(group)
	if group == "" || session == "" {
		return
	}
	if s[group] == nil {
		s[group] = map[string]time.Time{}
	}
	if first, known := s[group][session]; !known || at.Before(first) {
		s[group][session] = at
	}
}

// addFromNotion adds the sessions that the diary does not know, from the
// databases of all years, so that a group's count does not start again in January.
func (s sittings) addFromNotion(ctx context.Context, t *tree, rows []*row) error {
	var groups []string
	last := 0
	for _, r := range rows {
		if r.Group != "" {
			groups, last = lists.Union(groups, groupKey(r.Group)), max(last, r.Time.Year())
		}
	}
	if len(groups) == 0 {
		return nil
	}
	databases, err := t.upTo(ctx, last)
	for _, db := range databases {
		pages, err := db.queryOptions(ctx, colGroup, groups)
		if err != nil {
			return err
		}
		for _, page := range pages {
			group, session := page.Properties[colGroup].Text(), page.Properties[colSession].Text()
			if _, known := s[groupKey(group)][session]; !known {
				day, _ := time.ParseInLocation(time.DateOnly, page.Properties[colDate].Day(), rows[0].Time.Location())
				s.add(group, session, day)
			}
		}
	}
	return err
}

// ordinal is 1 plus the other sessions that had worked on the row's group by its time.
func (s sittings) ordinal(r *row) int {
	n := 1
	for session, first := range s[groupKey(r.Group)] {
		if session != r.Session && !first.After(r.Time) {
			n++
		}
	}
	return n
}
