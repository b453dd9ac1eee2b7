package index

import (
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// encodeUsage keeps an entry's usage, or where it was recorded without any, its sums.
func encodeUsage(e *entry.Entry) string {
	var out encoder
	rows := e.Usage
	if len(rows) == 0 {
		for _, tokens := range e.Tokens {
			rows = append(rows, entry.Usage{Tokens: tokens})
		}
	}
	if len(rows) == 0 {
		return ""
	}
	out.flags(len(e.Usage) > 0)
	encodeList(&out, rows, func(u entry.Usage) {
		after := int64(0)
		if !u.Time.IsZero() {
			after = u.Time.Unix() - e.Time.Unix()
		}
		out.texts(u.Model, u.Speed)
		out.tokens(u.Tokens)
		out.numbers(after, u.CacheWriteHour, u.ContextOver, int64(u.WebSearches))
		out.flags(u.AtLeast)
	})
	return string(out)
}

// Usage returns what the entry spent, and when. Unless it is itemised, the rows are only each model's sums, at the entry's start.
func (r *Row) Usage() (rows []entry.Usage, itemised bool) {
	d := decoder{r.spent}
	itemised = d.flag()
	return decodeList(&d, func() entry.Usage {
		model, speed := d.text(), d.text()
		return entry.Usage{
			Speed: speed, Tokens: d.tokens(model), Time: time.Unix(r.Time.Unix()+d.number(), 0),
			CacheWriteHour: d.number(), ContextOver: d.number(), WebSearches: d.count(), AtLeast: d.flag(),
		}
	}), itemised
}

func tokensByModel(usage []entry.Usage) (models []entry.Tokens) {
	for _, u := range usage {
		if at := slices.IndexFunc(models, func(t entry.Tokens) bool { return t.Model == u.Model }); at >= 0 {
			models[at].Add(u.Tokens)
		} else if u.Total() > 0 {
			models = append(models, u.Tokens)
		}
	}
	return models
}
