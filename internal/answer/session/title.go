package session

import (
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

// title is that of one of the turns. It is never stored, so it goes when that turn is erased.
func title(rows []index.Row) string {
	for _, row := range rows {
		if row.Kind == entry.KindTurn && row.Title != "" {
			return row.Title
		}
	}
	return rows[0].Title
}
