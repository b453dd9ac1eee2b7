package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

func (r *run) readExport(ctx context.Context) (err error) {
	for _, file := range r.Files {
		text, ok := r.text(file)
		if !ok {
			continue
		}
		me := r.whoAmI(membersOf(text))
		eachObject(text, "kind", func(raw string) error {
			item, damaged := parseItem(raw)
			if author := item.Member; damaged == nil && err == nil && (author == me || r.admits(author)) {
				if author != me && author != "" {
					setField(item.Entry, authorField, author)
				}
				err = r.add(ctx, r.draftOfItem(ctx, item))
			}
			return damaged
		}, r.damageIn(file))
	}
	return err
}

// membersOf lists the writer of each entry of an export. The one with a personal diary has made it.
func membersOf(text string) (members []string, owner string) {
	eachObject(text, "kind", func(raw string) error {
		place := gjson.GetMany(raw, "member", "diary")
		members = append(members, place[0].Str)
		if place[1].Str == diary.Personal {
			owner = place[0].Str
		}
		return nil
	}, func(int, error) {})
	return members, owner
}

// draftOfItem sends an entry back to the user's own diary of the same name, if there is one.
func (r *run) draftOfItem(ctx context.Context, item index.Item) diary.Draft {
	if item.Categories == nil {
		item.Categories = []string{} // it is complete as it is
	}
	draft := diary.Draft{Entry: item.Entry}
	if item.Diary != diary.Personal && r.isOwnDiary(ctx, item.Diary) {
		return draft.Into(item.Diary)
	}
	return draft
}

func (r *run) isOwnDiary(ctx context.Context, name string) bool {
	own, asked := r.ownDiaries[name]
	if asked || name == "" {
		return own
	}
	if d, err := r.shelf.Diary(ctx, name); err == nil {
		info, err := d.Info()
		own = err == nil && !info.Team
	}
	r.ownDiaries[name] = own
	if !own {
		r.note("New entries of diary %s go to diary %s.", name, diary.Personal)
	}
	return own
}

// parseItem reads a line of `export --format jsonl`.
func parseItem(raw string) (item index.Item, err error) {
	if err := unmarshal(raw, &item); err != nil {
		if bad, ok := errors.AsType[*time.ParseError](err); ok {
			err = fmt.Errorf("%.40q is not a time such as 2026-09-14T09:00:00Z", bad.Value)
		}
		return item, err
	}
	changes := []entry.Change{entry.Created, entry.Modified, entry.Deleted}
	switch {
	case len(item.ID) != entry.IDLength || strings.Trim(item.ID, "0123456789abcdef") != "":
		return item, fmt.Errorf("its id is %.40q, not %d hexadecimal digits", item.ID, entry.IDLength)
	case item.Kind == "":
		return item, errors.New("it has no kind")
	case item.Time.Unix() < 0 || item.Time.Year() > 9000:
		return item, errors.New("it has no time from 1970 on")
	case slices.ContainsFunc(item.Files, func(file entry.File) bool { return !slices.Contains(changes, file.Change) }):
		return item, errors.New("the change of a file is not created, modified or deleted")
	}
	return item, nil
}
