package memory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A user's two documents, in the format of autodiary.
const (
	preferencesDoc   = "preferences"
	conversationsDoc = "conversations"
	formatVersion    = "0.3"
)

// object is a JSON object whose unknown keys survive a rewrite.
type object map[string]json.RawMessage

type document struct {
	text  []byte
	top   object
	meta  meta
	items map[string]object // categories, or conversations
}

type meta struct {
	Version  string         `json:"version"`
	Schema   string         `json:"schema_name"`
	LastIDs  map[string]int `json:"last_ids,omitempty"`
	Revision int            `json:"revision"`
}

type storedPreference struct {
	Text      string   `json:"text"`
	Contexts  []string `json:"contexts"`
	Count     int      `json:"_count"`
	Created   stamp    `json:"_created"`
	Updated   stamp    `json:"_updated"`
	CreatedBy string   `json:"_created_by"`
	UpdatedBy string   `json:"_updated_by"`
}

type storedConversation struct {
	Created  stamp    `json:"_created"`
	Updated  stamp    `json:"_updated"`
	Turns    int      `json:"_turns"`
	Summary  string   `json:"summary"`
	Keywords []string `json:"keywords"`
}

// stamp is a time in UTC, which a hand-edited file may give without a zone.
type stamp time.Time

func (s stamp) MarshalText() ([]byte, error) { return time.Time(s).UTC().MarshalText() }

func (s *stamp) UnmarshalText(text []byte) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly, ""} {
		if t, err := time.Parse(layout, strings.Replace(string(text), " ", "T", 1)); err == nil {
			*s = stamp(t.UTC())
			return nil
		}
	}
	return fmt.Errorf("%.40q is not a time such as 2026-09-14T09:00:00Z", text)
}

// Decode reads the two JSON documents that autodiary keeps for a user. One
// that does not exist is nil. Beside an error, it returns the records that are sound.
func Decode(preferences, conversations []byte) (Memory, error) {
	var m Memory
	_, badPreferences := m.decode(preferencesDoc, preferences)
	_, badConversations := m.decode(conversationsDoc, conversations)
	return m, errors.Join(badPreferences, badConversations)
}

// decode adds a document's records to m.
func (m *Memory) decode(kind string, data []byte) (document, error) {
	if data == nil {
		return document{}, nil
	}
	doc, err := parseDocument(kind, data)
	if err != nil {
		return doc, err
	}
	m.Schema = cmp.Or(m.Schema, doc.meta.Schema)
	if kind == preferencesDoc {
		m.LastIDs = maps.Clone(doc.meta.LastIDs)
	}
	for _, key := range slices.Sorted(maps.Keys(doc.items)) {
		if kind == conversationsDoc {
			err = errors.Join(err, doc.blame(m.decodeConversation(key, doc.items[key]), kind, key))
			continue
		}
		for _, id := range slices.Sorted(maps.Keys(doc.items[key])) {
			err = errors.Join(err, doc.blame(m.decodePreference(key, id, doc.items[key][id]), kind, key, id))
		}
	}
	m.sort()
	return doc, err
}

// blame says which record an error is about, and on which line it starts.
func (doc document) blame(err error, path ...string) error {
	if err == nil {
		return nil
	}
	record := gjson.ParseBytes(doc.text)
	for _, key := range path {
		record = record.Get(gjson.Escape(key))
	}
	return fmt.Errorf("line %d: %q: %w", doc.line(record.Index), strings.Join(path[1:], "/"), err)
}

func (doc document) line(offset int) int {
	return 1 + bytes.Count(doc.text[:min(offset, len(doc.text))], []byte("\n"))
}

func parseDocument(kind string, data []byte) (doc document, err error) {
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return doc, err
	}
	doc.text = data
	if err := json.Unmarshal(data, &doc.top); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return doc, fmt.Errorf("line %d: not JSON: %w", doc.line(int(syntax.Offset)), err)
		}
		return doc, fmt.Errorf("not a JSON object: %w", err)
	}
	if raw := doc.top["_meta"]; raw != nil {
		if err := json.Unmarshal(raw, &doc.meta); err != nil {
			return doc, fmt.Errorf("_meta: %w", err)
		}
	}
	switch version := doc.meta.Version; {
	case version != "" && version != "0.2" && version != formatVersion:
		return doc, fmt.Errorf("format %q is not one that this version reads", version)
	case doc.top[kind] != nil:
		return doc, json.Unmarshal(doc.top[kind], &doc.items)
	case version == "0.2" && kind == conversationsDoc: // sessions stand beside _meta
		err = json.Unmarshal(data, &doc.items)
		delete(doc.items, "_meta")
		doc.top = object{"_meta": doc.top["_meta"]}
		return doc, err
	case version != "" && len(doc.top) == 1:
		return doc, nil
	}
	return doc, fmt.Errorf("it has no %q", kind)
}

func (m *Memory) decodePreference(category, id string, raw json.RawMessage) error {
	var p storedPreference
	if err := json.Unmarshal(raw, &p); err != nil {
		return err
	}
	if p.Text == "" {
		return errors.New("it has no text")
	}
	m.Reserve(category, id)
	m.Preferences = append(m.Preferences, Preference{
		Category: category, ID: id, Text: p.Text, Contexts: append([]string(nil), p.Contexts...), Count: max(p.Count, 1),
		Created: time.Time(p.Created), Updated: later(time.Time(p.Updated), time.Time(p.Created)),
		CreatedBy: p.CreatedBy, UpdatedBy: p.UpdatedBy,
	})
	return nil
}

func (m *Memory) decodeConversation(session string, item object) error {
	var c storedConversation
	raw, err := json.Marshal(item)
	if err = errors.Join(err, json.Unmarshal(raw, &c)); err != nil {
		return err
	}
	m.Conversations = append(m.Conversations, Conversation{
		Session: session, Summary: c.Summary, Keywords: append([]string(nil), c.Keywords...), Turns: c.Turns,
		Created: time.Time(c.Created), Updated: later(time.Time(c.Updated), time.Time(c.Created)),
	})
	return nil
}

// encode returns the next revision of the document, holding m's records.
func (doc document) encode(kind string, m Memory) ([]byte, error) {
	var failure error
	// overlay writes value over the known keys of a stored object.
	overlay := func(stored json.RawMessage, value any) object {
		var merged object
		raw, err := json.Marshal(value)
		_ = json.Unmarshal(stored, &merged) // there may be none
		failure = errors.Join(failure, err, json.Unmarshal(raw, &merged))
		return merged
	}
	head := meta{Version: formatVersion, Schema: m.Schema, Revision: doc.meta.Revision + 1}
	items := map[string]any{}
	if kind == preferencesDoc {
		head.LastIDs = m.LastIDs
		for category := range doc.items {
			items[category] = map[string]object{}
		}
		for _, p := range m.Preferences {
			if items[p.Category] == nil {
				items[p.Category] = map[string]object{}
			}
			items[p.Category].(map[string]object)[p.ID] = overlay(doc.items[p.Category][p.ID], storedPreference{
				p.Text, append([]string{}, p.Contexts...), p.Count, stamp(p.Created), stamp(p.Updated), p.CreatedBy, p.UpdatedBy,
			})
		}
	} else {
		for _, c := range m.Conversations {
			stored, _ := json.Marshal(doc.items[c.Session]) // it was read from JSON
			items[c.Session] = overlay(stored, storedConversation{
				stamp(c.Created), stamp(c.Updated), c.Turns, c.Summary, append([]string{}, c.Keywords...),
			})
		}
	}
	top := map[string]any{}
	for key, value := range doc.top {
		top[key] = value
	}
	top["_meta"], top[kind] = overlay(doc.top["_meta"], head), items
	data, err := json.MarshalIndent(top, "", "  ")
	return append(data, '\n'), errors.Join(failure, err)
}
