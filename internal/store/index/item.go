package index

import (
	"encoding/json"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// Item is an entry, and where it was found.
type Item struct {
	*entry.Entry
	Diary, Member string
}

type itemPlace struct {
	Diary  string `json:"diary,omitempty"`
	Member string `json:"member,omitempty"`
}

// MarshalJSON writes the entry's object, with "diary" and "member" among its keys.
func (item Item) MarshalJSON() ([]byte, error) {
	data, err := item.Entry.MarshalJSON()
	if err != nil || item.Diary == "" && item.Member == "" {
		return data, err
	}
	more, err := json.Marshal(itemPlace{item.Diary, item.Member})
	if err != nil {
		return nil, err
	}
	return append(append(data[:len(data)-1], ','), more[1:]...), nil
}

// UnmarshalJSON undoes [Item.MarshalJSON].
func (item *Item) UnmarshalJSON(data []byte) error {
	var found itemPlace
	if err := json.Unmarshal(data, &found); err != nil {
		return err
	}
	*item = Item{Entry: new(entry.Entry), Diary: found.Diary, Member: found.Member}
	return item.Entry.UnmarshalJSON(data)
}

// Holds reports whether a log is where the index has found a member's entry of a diary.
func (x *Index) Holds(log diary.Log, diaryName, member string) bool {
	if log.Diary != diaryName || log.Own != (member == x.Me()) {
		return false
	}
	return log.Own || log.Member == strings.TrimSuffix(member, "@"+log.Diary)
}
