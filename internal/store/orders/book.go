package orders

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Book is the orders that a machine knows, in the order in which it learnt them. It does not change.
type Book struct {
	// Unread says why some orders cannot be obeyed. The others still are.
	Unread error

	text      string
	byKind    map[Kind][]*Order
	byID      map[string][]*Order
	bySession map[string][]*Order
}

// Read returns the book in a file, which need not exist.
func Read(path string) *Book {
	text, err := safefile.ReadOptional(path)
	book := New(string(text))
	if book.Unread != nil {
		book.Unread = fmt.Errorf("%s: %w", path, book.Unread)
	}
	book.Unread = errors.Join(book.Unread, err)
	return book
}

// New returns the book that has some lines.
func New(text string) *Book {
	b := &Book{text: text, byKind: map[Kind][]*Order{}, byID: map[string][]*Order{}, bySession: map[string][]*Order{}}
	for _, line := range Split(text) {
		order, err := Parse(line)
		if err != nil {
			b.Unread = err
			continue
		}
		b.byKind[order.Kind] = append(b.byKind[order.Kind], &order)
		if order.ID != "" {
			b.byID[order.ID] = append(b.byID[order.ID], &order)
		}
		if order.Session != "" {
			b.bySession[order.Session] = append(b.bySession[order.Session], &order)
		}
	}
	return b
}

// Split returns the lines of a book's text.
func Split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

// With returns the book with further orders, which are stored nowhere.
func (b *Book) With(lines ...string) *Book {
	book := New(extend(b.text, lines))
	book.Unread = b.Unread
	return book
}

func extend(text string, lines []string) string {
	known := map[string]bool{}
	for _, line := range Split(text) {
		known[line] = true
	}
	var more strings.Builder
	for _, line := range lines {
		if !known[line] {
			known[line] = true
			more.WriteString(line + "\n")
		}
	}
	if more.Len() > 0 && text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + more.String()
}

// Add puts the lines that it lacks at the end of a book's file, and returns once they are on disk.
func Add(ctx context.Context, path string, lines ...string) error {
	if len(lines) == 0 {
		return nil
	}
	return edit(ctx, path, func(text string) string { return extend(text, lines) })
}

// DropDamaged takes the lines that no release could read out of a book's file.
func DropDamaged(ctx context.Context, path string) error {
	return edit(ctx, path, func(text string) string {
		return extend("", slices.DeleteFunc(Split(text), func(line string) bool {
			_, err := Parse(line)
			return err != nil && !errors.Is(err, ErrUnknownKind)
		}))
	})
}

func edit(ctx context.Context, path string, change func(string) string) error {
	lock := flock.New(path + ".flock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("note your orders: %w", err)
	}
	defer lock.Close()
	text, err := safefile.ReadOptional(path)
	if next := change(string(text)); err == nil && next != string(text) {
		err = safefile.Write(path, []byte(next), 0o600)
	}
	if err != nil {
		return fmt.Errorf("note your orders: %w", err)
	}
	return nil
}

// Size is the length of the book's file.
func (b *Book) Size() int { return len(b.text) }

// Edition names the book as it stands; "" if it is empty.
func (b *Book) Edition() string { return editionOf(b.text) }

func editionOf(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%d:%.8x", len(text), sha256.Sum256([]byte(text)))
}

// Since returns what was added after an edition. If the book does not go on from that one, it is all.
func (b *Book) Since(edition string) *Book {
	var size int
	_, _ = fmt.Sscanf(edition, "%d:", &size) // else it is none
	if size <= 0 || size > len(b.text) || editionOf(b.text[:size]) != edition {
		return b
	}
	return New(b.text[size:])
}

// Lines returns the book as its file has it.
func (b *Book) Lines() []string { return Split(b.text) }

// Of returns the orders of some kinds. They must not be changed.
func (b *Book) Of(kinds ...Kind) (list []*Order) {
	for _, kind := range kinds {
		list = append(list, b.byKind[kind]...)
	}
	return list
}

// Digest changes whenever the orders of some kinds do; "" if there are none.
func (b *Book) Digest(kinds ...Kind) string {
	var text strings.Builder
	for _, order := range b.Of(kinds...) {
		text.WriteString(order.line)
	}
	return editionOf(text.String())
}

// Latest returns the order that holds for each subject, among those that it counts, sorted by subject.
func Latest(list []*Order, subject func(*Order) (name string, counts bool)) []*Order {
	latest := map[string]*Order{}
	for _, order := range list {
		name, counts := subject(order)
		if counts && order.supersedes(latest[name]) {
			latest[name] = order
		}
	}
	return lists.Map(slices.Sorted(maps.Keys(latest)), func(name string) *Order { return latest[name] })
}

// supersedes breaks a tie in the same way on every machine. other may be nil.
func (o *Order) supersedes(other *Order) bool {
	return other == nil || cmp.Or(o.At.Compare(other.At), cmp.Compare(o.line, other.line)) > 0
}

// After returns the time for an order that is to replace another, whatever the clocks say. That may be nil.
func After(earlier *Order) time.Time {
	if earlier != nil && !time.Now().After(earlier.At) {
		return earlier.At.Add(time.Nanosecond)
	}
	return time.Now()
}

// Rules returns the last order for each value of each setting, those that have ended included.
func (b *Book) Rules() []*Order {
	return Latest(b.byKind[Rule], func(o *Order) (string, bool) { return o.Setting + "=" + o.Value, true })
}
