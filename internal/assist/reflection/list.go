package reflection

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Expands is the key of a record's metadata that lists the entry ids of the marks that it writes out.
const Expands = "expands"

// Reflection is a stored record or note.
type Reflection struct {
	Record
	Item       index.Item
	ExpandedBy []string // entry ids, for a mark
}

// List is in the order of writing.
type List []Reflection

// Load returns the user's own reflections and notes that a filter chooses. It ignores the filter's limit.
func Load(ctx context.Context, x *index.Index, f index.Filter) (List, error) {
	private := f.Private
	// A mark is expanded even if that was done in private.
	f.Kinds, f.Own, f.Private, f.Limit = []entry.Kind{entry.KindReflection, entry.KindMessage}, true, true, 0
	f.Oldest = true
	var list List
	for item, err := range x.Entries(ctx, f) {
		if err != nil {
			return nil, err
		}
		list = append(list, Reflection{Record: RecordOf(item.Entry), Item: item})
	}
	slices.SortStableFunc(list, func(a, b Reflection) int {
		return cmp.Or(a.Timestamp.Compare(b.Timestamp.Time), a.Turn-b.Turn)
	})
	expanders := map[string][]string{}
	for _, r := range list {
		for _, mark := range texts(r.Metadata[Expands]) {
			expanders[mark] = append(expanders[mark], r.Item.ID)
		}
	}
	for i, r := range list {
		list[i].ExpandedBy = slices.Concat(expanders[r.Item.ID], expanders[r.ID]) // an export links by record
	}
	return list.Where(func(r Reflection) bool { return private || !r.IsPrivate }), nil
}

func texts(value any) (list []string) {
	values, _ := value.([]any)
	for _, value := range values {
		if text, ok := value.(string); ok {
			list = append(list, text)
		}
	}
	return list
}

// Where returns those that are wanted.
func (l List) Where(wanted func(Reflection) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(r Reflection) bool { return !wanted(r) })
}

// Of returns those of a type. "all" is all that an agent wrote.
func (l List) Of(kind string) List {
	return l.Where(func(r Reflection) bool { return r.ResponseType == kind || kind == "all" && r.ResponseType != UserNote })
}

// Last returns the newest n, or with 0 all.
func (l List) Last(n int) List {
	if n == 0 {
		return l
	}
	return l[max(len(l)-n, 0):]
}

// Tags are short facts beside the type. They are as untrusted as the entry.
func (r Reflection) Tags() (tags []string) {
	if r.IsPrivate {
		tags = append(tags, "(private)")
	}
	if r.Sentiment != nil {
		tags = append(tags, fmt.Sprintf("sentiment=%d", *r.Sentiment))
	}
	if r.PromptID != nil {
		tags = append(tags, "prompt="+*r.PromptID)
	}
	for _, id := range r.ExpandedBy {
		tags = append(tags, "expanded_by="+id)
	}
	return tags
}

// Details are the lines of metadata that the text does not already give.
func (r Reflection) Details() (lines []string) {
	metadata := field[map[string]any](r.Item.Entry, metadataField)
	composed := r.ResponseType == "predicted_drift" || r.ResponseType == "disconfirmed" || r.ResponseType == "confirmed"
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		alwaysRepeated := slices.Contains([]string{"source", "reason", "partner", "reasoning"}, key)
		inComposedText := composed && key != "uncertain_about_honesty" && key != Expands
		switch value := metadata[key]; {
		case value == nil, alwaysRepeated, inComposedText:
		case texts(value) != nil:
			lines = append(lines, key+": "+strings.Join(texts(value), ", "))
		default:
			lines = append(lines, fmt.Sprintf("%s: %v", key, value))
		}
	}
	return lines
}

// Export writes the list as agentic-diaries would have: its records, or its notes.
func (l List) Export(w io.Writer) error {
	recordIDs := map[string]string{}
	for _, r := range l {
		recordIDs[r.Item.ID] = r.ID
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, r := range l {
		var line any = r.linked(recordIDs)
		if r.ResponseType == UserNote {
			line = Note{ID: r.ID, Timestamp: r.Timestamp, Text: r.Item.Text, Cwd: r.Item.Cwd}
		}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}

// linked returns the record with its references to entries turned into references to records.
func (r Reflection) linked(recordIDs map[string]string) Record {
	record := r.Record
	record.Metadata = maps.Clone(r.Metadata)
	for _, key := range []string{Expands, "refs"} {
		ids := texts(r.Metadata[key])
		for i, id := range ids {
			ids[i] = cmp.Or(recordIDs[id], id)
		}
		if ids != nil {
			record.Metadata[key] = ids
		}
	}
	return record
}

// Display returns the reflection's lines for a terminal.
func (r Reflection) Display(opts view.Options) string {
	style, kind := opts.Style, term.Line(r.ResponseType)
	switch r.ResponseType {
	case Exited:
		kind = style.Red(kind)
	case Closure:
		kind = style.Yellow(kind)
	case UserNote:
		kind = ""
	}
	tags := term.Line(strings.Join(r.Tags(), " "))
	place := []string{r.Item.Agent}
	if r.SessionID != "" {
		place = append(place, "session="+clip.Runes(r.SessionID, 12))
	}
	if r.Turn > 0 {
		place = append(place, fmt.Sprintf("turn=%d", r.Turn))
	}
	head := []string{
		style.Yellow(clip.Runes(term.Line(r.Item.ID), 8)), style.Dim(r.Timestamp.Local().Format("2006-01-02 15:04")),
		style.Cyan(term.Line(r.Item.Project)), style.Bold(kind), tags, style.Dim(term.Line(strings.Join(place, " "))),
	}
	lines := []string{strings.Join(slices.DeleteFunc(head, func(part string) bool { return term.Columns(part) == 0 }), "  ")}
	const indent, narrowest = "    ", 20
	add := func(text string, paint func(string) string) {
		if cleaned := strings.TrimSpace(term.Clean(text)); cleaned != "" {
			for _, line := range term.Wrap(cleaned, opts.Room(len(indent), narrowest)) {
				lines = append(lines, strings.TrimRight(indent+paint(line), " "))
			}
		}
	}
	add(r.Item.Text, func(line string) string { return line })
	add(strings.Join(r.Details(), "\n"), style.Dim)
	return strings.Join(lines, "\n") + "\n"
}
