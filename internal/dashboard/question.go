package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

const pageSize = 50

// question is what the page asks, as its address puts it.
type question struct {
	params url.Values
	filter index.Filter // within the dashboard's bounds, and without personal kinds unless it names them
	offset int          // of its page
}

// badQuestion is a fault in the address.
type badQuestion struct{ error }

// question narrows the bounds by the page's filters. Where both name something, the bounds win.
func (d *Dashboard) question(params url.Values) (question, error) {
	f := d.bounds
	f.Personal = index.NoPersonal
	for name, field := range map[string]*string{
		"project": &f.Project, "category": &f.Category, "agent": &f.Agent, "member": &f.Member,
		"session": &f.Session, "branch": &f.Branch, "diary": &f.Diary,
	} {
		*field = cmp.Or(*field, params.Get(name))
	}
	if kind := entry.Kind(params.Get("kind")); kind != "" && (f.Kinds == nil || slices.Contains(f.Kinds, kind)) {
		f.Kinds = []entry.Kind{kind}
	}
	from, badFrom := day(params, "from", 0)
	to, badTo := day(params, "to", 1)
	days, badDays := positive(params, "days")
	page, badPage := positive(params, "page")
	if days > 0 {
		from, to = index.LastDays(d.app.Now(), days)
	}
	if from.After(f.From) {
		f.From = from
	}
	if f.To.IsZero() || !to.IsZero() && to.Before(f.To) {
		f.To = to
	}
	return question{params: params, filter: f, offset: max(page-1, 0) * pageSize}, cmp.Or(badFrom, badTo, badDays, badPage)
}

// day returns the start of a parameter's day, or of a later one.
func day(params url.Values, name string, later int) (time.Time, error) {
	if params.Get(name) == "" {
		return time.Time{}, nil
	}
	date, err := time.Parse(time.DateOnly, params.Get(name))
	if err != nil {
		return date, badQuestion{fmt.Errorf("%q in the address cannot be %q: use YYYY-MM-DD", name, params.Get(name))}
	}
	return index.Day(date.Year(), date.Month(), date.Day()+later), nil
}

// positive returns 0 for a parameter that is missing.
func positive(params url.Values, name string) (int, error) {
	const most = 1_000_000
	n, err := strconv.Atoi(params.Get(name))
	if params.Get(name) != "" && (err != nil || n < 1 || n > most) {
		return 0, badQuestion{fmt.Errorf("%q in the address cannot be %q: use a number from 1 to %d", name, params.Get(name), most)}
	}
	return n, nil
}

// paged asks for one item more than the page holds, to learn whether another follows.
func (q question) paged() index.Filter {
	q.filter.Offset, q.filter.Limit = q.offset, pageSize+1
	return q.filter
}

// page is a part of a list.
type page[T any] struct {
	Items []T  `json:"items"`
	More  bool `json:"more"`
}

// pageOf converts the first of the items.
func pageOf[From, To any](items []From, convert func(From) To) page[To] {
	p := page[To]{Items: []To{}, More: len(items) > pageSize}
	for _, item := range items[:min(len(items), pageSize)] {
		p.Items = append(p.Items, convert(item))
	}
	return p
}

func today() string { return time.Now().Format(time.DateOnly) }

// stamp writes a time in the diary's zone. The page shows it as it stands, whatever the browser's zone.
func stamp(t time.Time) string { return t.Local().Format(time.RFC3339) }
