// Package orders is what a user has ruled out. An order is a fact that is never
// withdrawn, so the orders of two machines merge by their union.
// docs/format.md gives the bytes.
package orders

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Kind says what an order does.
type Kind string

// The kinds of order.
const (
	Purge  Kind = "purge"  // an entry, or a session so far, is in no history
	Delete Kind = "delete" // it is a tombstone; what was published of its history stays
	Skip   Kind = "skip"   // a turn is not recorded from now on
	Scrub  Kind = "scrub"  // a text is masked, in the history too
	Masked Kind = "masked" // what was scrubbed from an entry is among the orders
	Rule   Kind = "rule"   // a value of a skip or redact setting begins or ends
	Route  Kind = "route"  // a project goes to a diary, or no longer does
	Key    Kind = "key"    // a key that someone else admitted is the user's own
	Secret Kind = "secret" // a key that private reflections are encrypted to
)

// Order is one line of a [Book].
type Order struct {
	Kind Kind      `json:"kind"`
	At   time.Time `json:"at"` // of two about one rule or route, the later holds

	// Of an entry. Session and Title are digests, by which copies of a turn or commit are known.
	ID      string    `json:"id,omitempty"`
	Began   time.Time `json:"began,omitzero"`
	End     time.Time `json:"end,omitzero"`
	Session string    `json:"session,omitempty"`
	Title   string    `json:"title,omitempty"`

	// Of a scrub.
	Texts   []redact.Fingerprint `json:"texts,omitempty"`
	Lines   []string             `json:"lines,omitempty"`   // the hashes of code lines that hold the text
	For     string               `json:"for,omitempty"`     // the id of a team, all of whose members are to mask it
	Checked []string             `json:"checked,omitempty"` // entries of which all such lines are known

	// Of a rule; Value also of a key or secret, and Ended of a route.
	Setting string `json:"setting,omitempty"`
	Value   string `json:"value,omitempty"`
	Ended   bool   `json:"ended,omitempty"`

	After string `json:"after,omitempty"` // of a secret: a digest of the keys that were removed before it was made

	*Way `json:",omitempty"`

	line string
}

// Way is where a [Route] leads.
type Way struct {
	Machine string `json:"machine"`          // on which it was given
	Place   string `json:"place"`            // a repository's git directory, or a folder
	Origin  string `json:"origin,omitempty"` // that repository's

	// A route that ends, or leads to the personal diary, has the id and URL of the one that it leaves.
	Diary   string `json:"diary,omitempty"`    // its name on that machine,
	DiaryID string `json:"diary_id,omitempty"` // its id,
	Remote  string `json:"remote,omitempty"`   // and a digest of its URL
	Team    bool   `json:"team,omitempty"`
	Summary bool   `json:"summary,omitempty"`
	Steps   bool   `json:"steps,omitempty"`

	Since time.Time `json:"since,omitzero"` // as the config file has it
	From  time.Time `json:"from,omitzero"`  // it covers the turns that begin from then on
}

// ErrUnknownKind is an order of a later release.
var ErrUnknownKind = errors.New("one is of a kind that this version does not know: upgrade git-diary")

// Parse reads a line of a book.
func Parse(line string) (Order, error) {
	order := Order{line: line}
	if err := json.Unmarshal([]byte(line), &order); err != nil {
		return order, errors.New("one is damaged") // the cause could quote it
	}
	var whole bool
	switch order.Kind {
	case Purge, Delete, Skip, Masked:
		whole = len(order.ID) == entry.IDLength || order.ID == "" && order.Session != ""
	case Scrub:
		whole = len(order.Texts) > 0
	case Rule, Key, Secret:
		whole = order.Value != ""
	case Route:
		whole = order.Way != nil && order.Place != ""
	case "":
	default:
		return order, ErrUnknownKind
	}
	if !whole {
		return order, fmt.Errorf("one of the kind %q is damaged", order.Kind)
	}
	return order, nil
}

// Line returns the order as a book holds it.
func (o Order) Line() string {
	if o.line != "" {
		return o.line
	}
	if o.At.IsZero() {
		o.At = time.Now()
	}
	o.At = o.At.UTC()
	line, _ := json.Marshal(o) // it has only texts, and times that git can hold
	return string(line)
}

// Lines returns orders as a book holds them.
func Lines(list ...Order) []string {
	return lists.Map(list, Order.Line)
}

// About returns an order for an entry. For a turn from a transcript it also
// covers what is made from that turn, and other tools' copies of it.
func About(kind Kind, e *entry.Entry) Order {
	order := Order{Kind: kind, ID: e.ID, Began: e.Time.UTC()}
	if e.Kind == entry.KindTurn && e.Source == "" && e.Session != "" {
		order.End, order.Session, order.Title = e.End.UTC(), sessionDigest(e.Session), titleDigest(e.Title)
	}
	if e.Kind == entry.KindCommit {
		order.Title = titleDigest(e.Title)
	}
	return order
}

// HasTitle reports whether the order's entry had a title that begins like this one.
func (o *Order) HasTitle(title string) bool { return o.Title != "" && o.Title == titleDigest(title) }

// Covers reports whether a time, which git gives in seconds, lies within the order's entry.
func (o *Order) Covers(at time.Time) bool {
	return !at.Before(o.Began.Truncate(time.Second)) && !at.After(cmp.Or(o.End, o.Began))
}

// AboutSession returns an order for all that a session has begun so far, on any machine.
func AboutSession(kind Kind, session string) Order {
	return Order{Kind: kind, Session: sessionDigest(session)}
}

func sessionDigest(session string) string { return entry.DeriveID("session", session) }

// titleDigest takes only the start, since tools cut a title in different places.
func titleDigest(title string) string {
	const telling = 20
	title = strings.TrimRight(title, "….")
	if title == "" {
		return ""
	}
	return entry.DeriveID("title", title[:min(len(title), telling)])
}

// WithoutField lists, in an entry that is made from a session's turns, those that were erased before it was made.
const WithoutField = "without"

// OfField names, in a closing, the entry whose tasks it is about.
const OfField = "of"

// ClosedIn returns the [OfField] of a closing, and "" for any other entry.
func ClosedIn(e *entry.Entry) string {
	if e.Kind != entry.KindClosing {
		return ""
	}
	id, _ := e.Fields[OfField].(string)
	return id
}

// updatedByField is the session that last changed a preference in the memory.
const updatedByField = "updated_by"

// On returns the strongest order that erases or skips the entry of an id, or nil.
func (b *Book) On(id string) *Order {
	return strongest(b.byID[id])
}

func strongest(list []*Order) *Order {
	for _, kind := range []Kind{Purge, Delete, Skip} {
		if i := slices.IndexFunc(list, func(o *Order) bool { return o.Kind == kind }); i >= 0 {
			return list[i]
		}
	}
	return nil
}

// During returns the strongest order against a turn of a session that was still going on at a time, or nil.
func (b *Book) During(session string, at time.Time) *Order {
	covers := func(o *Order) bool {
		return o.ID != "" && !at.Before(o.Began) && !at.Truncate(time.Second).After(o.End)
	}
	return strongest(slices.DeleteFunc(slices.Clone(b.bySession[sessionDigest(session)]), func(o *Order) bool { return !covers(o) }))
}

// CanMask reports whether the text that was scrubbed from an entry is known here.
func (b *Book) CanMask(id string) bool {
	return slices.ContainsFunc(b.byID[id], func(o *Order) bool { return o.Kind == Masked })
}

// HasSessions reports whether any order can reach an entry of another id.
func (b *Book) HasSessions() bool { return len(b.bySession) > 0 }

// Against returns the strongest order against an entry itself, its session, or a turn that it comes from; or nil.
func (b *Book) Against(e *entry.Entry) *Order {
	against := slices.Clone(b.byID[e.ID])
	if order := b.On(ClosedIn(e)); order != nil && order.Kind != Skip {
		against = append(against, order)
	}
	for _, order := range b.ofSessions(e) {
		if order.reaches(e) {
			against = append(against, order)
		}
	}
	return strongest(against)
}

func (b *Book) ofSessions(e *entry.Entry) (list []*Order) {
	if len(b.bySession) == 0 {
		return nil
	}
	later, _ := e.Fields[updatedByField].(string)
	for _, session := range slices.Compact([]string{e.Session, later}) {
		if session != "" {
			list = append(list, b.bySession[sessionDigest(session)]...)
		}
	}
	return list
}

func (o *Order) reaches(e *entry.Entry) bool {
	switch {
	case o.ID == "":
		return !e.Time.After(o.At)
	case e.Kind == entry.KindTurn:
		return e.Source != "" && o.isCopiedIn(e)
	case !IsDerived(e) || o.Kind == Skip: // nothing was made from a turn that was never recorded
		return false
	}
	without, _ := e.Fields[WithoutField].([]any)
	// nightcap's times have no seconds.
	covers := e.End.IsZero() || e.End.Add(time.Minute).After(o.Began)
	return covers && !slices.Contains(without, any(o.ID))
}

// isCopiedIn allows for a tool that takes the time when its hook runs, or reads it in the wrong zone.
func (o *Order) isCopiedIn(e *entry.Entry) bool {
	const slack = time.Minute
	during := e.Time.After(o.Began.Add(-slack)) && (e.Time.Before(o.Began.Add(slack)) || e.Time.Before(o.End.Add(slack)))
	return during || o.HasTitle(e.Title)
}

// IsDerived reports whether an entry is made from the turns of its session.
func IsDerived(e *entry.Entry) bool {
	return e.Kind == entry.KindJournal || e.Kind == entry.KindMemory
}

// Without returns the [WithoutField] of an entry that is being made now.
func (b *Book) Without(e *entry.Entry) (ids []any) {
	for _, order := range b.ofSessions(e) {
		if order.ID != "" && order.Kind != Skip && !slices.Contains(ids, any(order.ID)) {
			ids = append(ids, order.ID)
		}
	}
	return ids
}
