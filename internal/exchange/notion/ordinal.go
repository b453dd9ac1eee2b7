package notion

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/text/lists"
)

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
