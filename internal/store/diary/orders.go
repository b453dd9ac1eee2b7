package diary

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/orders"
)

func (s *Shelf) ordersFile() string {
	return filepath.Join(s.Config.Data, "orders")
}

// Orders returns all that the user has ruled out, as far as this machine knows.
// Whatever goes wrong on the way is the book's Unread, so that recording goes on.
func (s *Shelf) Orders(ctx context.Context) *orders.Book {
	s.ordersMu.Lock()
	defer s.ordersMu.Unlock()
	if s.book != nil && s.book.Unread == nil && s.book.Size() == sizeOf(s.ordersFile()) {
		return s.book
	}
	s.book = s.settle(ctx, s.Config)
	return s.book
}

// Reread takes in what has changed in the config file since it was loaded.
func (s *Shelf) Reread(ctx context.Context) *orders.Book {
	s.ordersMu.Lock()
	defer s.ordersMu.Unlock()
	s.book = s.settle(ctx, nil)
	return s.book
}

func sizeOf(path string) int {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return int(info.Size())
}

// Give notes orders, and returns once they are on disk. From then on they are
// obeyed, whatever becomes of this process. [Shelf.Reconcile] applies them to what is there.
func (s *Shelf) Give(ctx context.Context, list ...orders.Order) error {
	return s.learn(ctx, orders.Lines(list...))
}

func (s *Shelf) learn(ctx context.Context, lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	s.Orders(ctx) // an edit to the config file is older than these
	return orders.Add(ctx, s.ordersFile(), lines...)
}

// formerOrders reads the files in which format 1 kept scrubs and skips for one machine.
func (s *Shelf) formerOrders() (lines, files []string, err error) {
	for name, ofID := range map[string]orders.Kind{"scrubbed": orders.Masked, "skipped": orders.Skip} {
		path := filepath.Join(s.Config.Data, name)
		info, missing := os.Stat(path)
		if errors.Is(missing, fs.ErrNotExist) {
			continue
		}
		data, unread := os.ReadFile(path)
		if err = errors.Join(err, missing, unread); err != nil {
			return nil, nil, err
		}
		for word := range strings.FieldsSeq(string(data)) {
			order := orders.Order{Kind: ofID, At: info.ModTime(), ID: word}
			var text redact.Fingerprint
			if text.UnmarshalText([]byte(word)) == nil {
				order = orders.Order{Kind: orders.Scrub, At: info.ModTime(), Texts: []redact.Fingerprint{text}}
			}
			// A line that a crash cut short was written again. Any other damage stays, as an order that cannot be read.
			if ofID != orders.Skip || len(word) >= entry.IDLength {
				lines = append(lines, order.Line())
			}
		}
		files = append(files, path)
	}
	return lines, files, nil
}

// takeOverFormerOrders moves them into the book. If that fails, it returns them.
func (s *Shelf) takeOverFormerOrders(ctx context.Context) (left []string, err error) {
	lines, files, err := s.formerOrders()
	if err = errors.Join(err, orders.Add(ctx, s.ordersFile(), lines...)); err != nil {
		return lines, err
	}
	for _, file := range files {
		err = errors.Join(err, os.RemoveAll(file), os.RemoveAll(file+".flock"))
	}
	return nil, err
}
