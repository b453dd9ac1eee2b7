package remember

import (
	"cmp"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/memory"
)

// The fields of a memory entry. One without a category is a conversation.
const (
	userField      = "user"
	schemaField    = "schema"
	categoryField  = "category"
	idField        = "preference"
	countField     = "count"
	contextsField  = "contexts"
	updatedByField = "updated_by"
	forgottenField = "forgotten" // the entry is left only to keep its preference's id taken
	turnsField     = "turns"
	keywordsField  = "keywords"
)

// keyOf tells one user's records apart.
func keyOf(e *entry.Entry) string {
	if isConversation(e) {
		return "\x00" + e.Session // no preference's name has that character
	}
	return preferenceOf(e).Name()
}

func isConversation(e *entry.Entry) bool { return e.Fields[categoryField] == nil }
func isForgotten(e *entry.Entry) bool    { return e.Fields[forgottenField] != nil }

// entriesOf returns a memory's records as entries without ids.
func entriesOf(user string, m memory.Memory) []*entry.Entry {
	var entries []*entry.Entry
	for _, p := range m.Preferences {
		e := newEntry(user, p.Created, p.Updated, map[string]any{
			categoryField: p.Category, idField: p.ID, countField: float64(p.Count), contextsField: p.Contexts,
			updatedByField: p.UpdatedBy, schemaField: m.Schema,
		})
		e.Text, e.Session = p.Text, p.CreatedBy
		entries = append(entries, e)
	}
	for _, c := range m.Conversations {
		e := newEntry(user, c.Created, c.Updated, map[string]any{
			turnsField: float64(c.Turns), keywordsField: c.Keywords, schemaField: m.Schema,
		})
		e.Text, e.Session = c.Summary, c.Session
		if c.Summary == "" {
			e.Title = "A conversation without a summary"
		}
		entries = append(entries, e)
	}
	return entries
}

func forgottenEntry(user, category, id string) *entry.Entry {
	now := time.Now()
	e := newEntry(user, now, now, map[string]any{categoryField: category, idField: id, forgottenField: true})
	e.Title = "Forgot " + category + "/" + id
	return e
}

func newEntry(user string, created, updated time.Time, fields map[string]any) *entry.Entry {
	created = cmp.Or(created, updated)
	if created.IsZero() {
		created = time.Unix(0, 0) // the same at each import
	}
	e := &entry.Entry{
		Kind: entry.KindMemory, Time: created.Truncate(time.Second).UTC(), End: updated.Truncate(time.Second).UTC(),
		Fields: map[string]any{userField: user},
	}
	for key, value := range fields {
		if texts, isList := value.([]string); isList {
			list := lists.Map(texts, func(text string) any { return text })
			if list != nil {
				e.Fields[key] = list
			}
		} else if value != "" {
			e.Fields[key] = value
		}
	}
	return e
}

func preferenceOf(e *entry.Entry) memory.Preference {
	return memory.Preference{
		Category: field[string](e, categoryField), ID: field[string](e, idField), Text: e.Text,
		Contexts: listField(e, contextsField), Count: int(field[float64](e, countField)),
		Created: e.Time.UTC(), Updated: e.End.UTC(), CreatedBy: e.Session, UpdatedBy: field[string](e, updatedByField),
	}
}

func conversationOf(e *entry.Entry) memory.Conversation {
	return memory.Conversation{
		Session: e.Session, Summary: e.Text, Keywords: listField(e, keywordsField), Turns: int(field[float64](e, turnsField)),
		Created: e.Time.UTC(), Updated: e.End.UTC(),
	}
}

func field[T any](e *entry.Entry, key string) T {
	value, _ := e.Fields[key].(T)
	return value
}

func listField(e *entry.Entry, key string) (texts []string) {
	for _, value := range field[[]any](e, key) {
		if text, ok := value.(string); ok && strings.TrimSpace(text) != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
