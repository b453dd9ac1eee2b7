package app

import (
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// RuledOut returns the ids of those entries that the user's rules would not record today.
// A rule may be newer than an entry, and holds for what a model is sent.
func (a *App) RuledOut(items []index.Item) (map[string]bool, error) {
	allowed, err := a.shelf.Rules.Preview(lists.Map(items, func(item index.Item) diary.Draft { return diary.Draft{Entry: item.Entry} })...)
	ids := map[string]bool{}
	for i, e := range allowed {
		if e == nil {
			ids[items[i].ID] = true
		}
	}
	return ids, err
}
