// Package reflection holds what an agent writes about its own work, and the
// notes that its user leaves for it. Both are entries of the kind reflection,
// and both convert to and from the JSONL records of agentic-diaries.
package reflection

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// The types that are treated apart.
const (
	Engaged   = "engaged"
	Declined  = "declined"
	Passed    = "passed"
	Marked    = "marked"
	Scratched = "scratched"
	Exited    = "exited"
	Closure   = "closure_suggested"

	// UserNote is the type of a [Note]'s entry, and of no [Record].
	UserNote = "user_note"
)

// Types are those of a [Record].
var Types = []string{
	Engaged, Declined, "volunteered", Marked, "retracted", Passed, Scratched, "reviewed", Closure, Exited,
	"noticed_loop", "noticed_resonance", "noticed_shaping", "noticed_alignment", "volunteered_strength",
	"observed_user", "observed_protocol", "requested_alignment", "audience_uncertainty", "predicted_drift",
	"disconfirmed", "confirmed",
}

// Record is a line of agentic-diaries' diary.jsonl.
type Record struct {
	ID             string         `json:"id"`
	SessionID      string         `json:"sessionId"`
	ConversationID string         `json:"conversationId"`
	Turn           int            `json:"turn"` // its place among the session's records, from 1
	Timestamp      Timestamp      `json:"timestamp"`
	TriggerKind    string         `json:"triggerKind"`
	ResponseType   string         `json:"responseType"`
	PromptID       *string        `json:"promptId"`
	PromptVersion  any            `json:"promptVersion"`
	Text           *string        `json:"text"`
	Sentiment      *int           `json:"sentiment"`
	DeclineReason  *string        `json:"declineReason"`
	IsPrivate      bool           `json:"isPrivate"`
	Metadata       map[string]any `json:"metadata"`
}

// Note is a line of agentic-diaries' notes-from-user.jsonl.
type Note struct {
	ID        string    `json:"id"`
	Timestamp Timestamp `json:"timestamp"`
	Text      string    `json:"text"`
	Cwd       string    `json:"cwd"`
}

// Timestamp is written in UTC, with milliseconds.
type Timestamp struct{ time.Time }

// MarshalJSON writes the form of JavaScript's toISOString.
func (t Timestamp) MarshalJSON() ([]byte, error) {
	return t.UTC().AppendFormat(nil, `"2006-01-02T15:04:05.000Z"`), nil
}

// NewID returns the id for a new record or note: a random UUID.
func NewID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// EntryID is the id of the entry for a record or note, so that importing one twice, or after an export, doubles nothing.
func EntryID(id string) string {
	return entry.DeriveID("agentic-diaries", id)
}

// Keys of an entry's Fields.
const (
	typeField     = "type"
	privateField  = "private"
	recordField   = "record"
	milliField    = "millisecond" // an entry's time is to the second
	turnField     = "turn"
	metadataField = "metadata"
)

func newEntry(id, kind string, at Timestamp) (*entry.Entry, error) {
	switch {
	case id == "":
		return nil, errors.New("it has no id")
	case at.IsZero():
		return nil, errors.New("it has no timestamp")
	case kind == "":
		return nil, errors.New("it has no responseType")
	}
	return &entry.Entry{
		ID: EntryID(id), Kind: entry.KindReflection, Time: at.Local().Truncate(time.Second),
		Fields: map[string]any{typeField: kind, privateField: false, recordField: id, milliField: float64(at.Nanosecond() / 1e6)},
	}, nil
}

// Entry returns the note as an entry, still without its project.
func (n Note) Entry() (*entry.Entry, error) {
	e, err := newEntry(n.ID, UserNote, n.Timestamp)
	if err != nil {
		return nil, err
	}
	e.Kind, e.Text, e.Cwd = entry.KindMessage, n.Text, n.Cwd
	return e, nil
}

// Entry returns the record as an entry, still without its project. The values
// of Metadata must be those of encoding/json.
func (r Record) Entry() (*entry.Entry, error) {
	if r.ResponseType == UserNote {
		return nil, errors.New("its responseType is that of the user's own notes")
	}
	e, err := newEntry(r.ID, r.ResponseType, r.Timestamp)
	if err != nil {
		return nil, err
	}
	e.Session, e.Text = r.SessionID, cmp.Or(value(r.Text), value(r.DeclineReason))
	if r.ResponseType == Scratched {
		e.Text, r.IsPrivate = "", true
	}
	put := func(key string, value any, when bool) {
		if when {
			e.Fields[key] = value
		}
	}
	put(privateField, true, r.IsPrivate)
	put(turnField, float64(r.Turn), r.Turn != 0)
	put("sentiment", float64(value(r.Sentiment)), r.Sentiment != nil)
	put("prompt_id", value(r.PromptID), r.PromptID != nil)
	put("prompt_version", r.PromptVersion, r.PromptVersion != nil)
	put("conversation", r.ConversationID, r.ConversationID != "" && r.ConversationID != r.SessionID)
	put("trigger", r.TriggerKind, r.TriggerKind != "" && r.TriggerKind != trigger(r.PromptID))

	metadata := maps.Clone(r.Metadata)
	e.Cwd, _ = metadata["cwd"].(string)
	maps.DeleteFunc(metadata, func(key string, value any) bool {
		return key == "cwd" || key == "surface" && value == "mcp" || key == "source" && value == "tool"
	})
	put(metadataField, metadata, len(metadata) > 0)

	// A title is shown where texts are not, as when deleting asks for consent.
	if r.IsPrivate {
		e.Title = "Private reflection"
	} else if strings.TrimSpace(e.Text) == "" {
		e.Title = "Reflection: " + strings.ReplaceAll(r.ResponseType, "_", " ")
	}
	return e, nil
}

func trigger(promptID *string) string {
	if value(promptID) != "" {
		return "scheduled"
	}
	return "volunteered"
}

// RecordOf undoes [Record.Entry].
func RecordOf(e *entry.Entry) Record {
	at := e.Time.Add(time.Duration(field[float64](e, milliField)) * time.Millisecond)
	r := Record{
		ID: cmp.Or(field[string](e, recordField), e.ID), SessionID: e.Session, ConversationID: cmp.Or(field[string](e, "conversation"), e.Session),
		Turn: int(field[float64](e, turnField)), Timestamp: Timestamp{at}, ResponseType: field[string](e, typeField),
		PromptVersion: e.Fields["prompt_version"], IsPrivate: field[bool](e, privateField),
		Metadata: map[string]any{"source": "tool", "surface": "mcp", "cwd": e.Cwd},
	}
	if id, ok := e.Fields["prompt_id"].(string); ok {
		r.PromptID = &id
	}
	if sentiment, ok := e.Fields["sentiment"].(float64); ok {
		r.Sentiment = new(int(sentiment))
	}
	r.TriggerKind = cmp.Or(field[string](e, "trigger"), trigger(r.PromptID))
	maps.Copy(r.Metadata, field[map[string]any](e, metadataField))
	switch {
	case e.Text == "":
	case r.ResponseType == Declined || r.ResponseType == Passed:
		r.DeclineReason = new(e.Text)
	default:
		r.Text = new(e.Text)
	}
	return r
}

func field[T any](e *entry.Entry, key string) T {
	value, _ := e.Fields[key].(T)
	return value
}

func value[T any](pointer *T) (zero T) {
	if pointer == nil {
		return zero
	}
	return *pointer
}
