package recall

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/fix"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
)

// fixPage gives the error and the verdict first, since a page that is too long loses its last items.
func (r *Reader) fixPage(found *fix.Fix, hits []index.Hit, limit int) string {
	const mostHits = 4
	english := lang.English
	page := &Page{Lead: asData, Close: view.Join(" ", found.Caveat(english), "diary_read with steps gives a turn whole.")}
	page.Add(r.head(found.Item)+"\n"+found.Met(english)+":", found.Item.Title, typed(found.Command), strings.Join(found.Error, "\n"))
	if end := found.End(); end != nil {
		page.Add(found.Verdict(english)+", in "+r.head(end.Item), typed(end.Command), end.Output)
	} else {
		page.Add(found.Verdict(english) + ".")
	}
	if found.Again != "" {
		page.Add("It came back in " + Name(found.Again) + ", with no pass after that.")
	}
	for i, c := range found.Changes {
		head := fmt.Sprintf("%s, %d of %d", found.Between(english), i+1, len(found.Changes)+found.LeftOut)
		if i == 0 || c.Entry != found.Changes[i-1].Entry {
			head += ", in " + r.head(c.Turn())
		}
		page.Add(view.Join(" · ", head, c.Note(english)), changeTexts(c)...)
	}
	for _, hit := range found.Others(hits, min(limit, mostHits)) {
		page.Add("Also matches: "+r.head(hit.Item), hit.Item.Title, labelled(hit.Excerpt.Field, hit.Excerpt.Text, MaxAnswer))
	}
	return page.String()
}

// changeTexts gives no diff of a file outside the turn's project, which may be one that is closed to the agent.
func changeTexts(c fix.Change) []string {
	if c.Type != entry.StepEdit {
		return []string{typed(c.Command), c.Error}
	}
	if isOutside(c.Path) || isOutside(c.From) {
		return []string{c.Path}
	}
	texts := []string{view.Join(" → ", c.From, c.Path), c.Diff}
	if c.Cut > 0 {
		texts = append(texts, "… "+lang.English.Count(c.Cut, "more line", "more lines", ""))
	}
	return texts
}

func isOutside(path string) bool {
	onDrive := len(path) > 1 && path[1] == ':'
	return path != "" && (!filepath.IsLocal(path) || onDrive || strings.HasPrefix(path, "~/"))
}

func typed(command string) string {
	if command == "" {
		return ""
	}
	return "$ " + command
}
