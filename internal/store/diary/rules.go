package diary

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/orders"
)

// Rules say where an entry may be, and with what masked: the user's routes, privacy rules and other orders.
type Rules struct {
	shelf  *Shelf
	config *config.Config
	file   string // of the book

	mu   sync.Mutex
	book *orders.Book // as last read
}

// Orders returns all that the user has ruled out, as far as this machine knows.
// Whatever goes wrong on the way is the book's Unread, so that recording goes on.
func (r *Rules) Orders(ctx context.Context) *orders.Book {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.book != nil && r.book.Unread == nil && r.book.Size() == sizeOf(r.file) {
		return r.book
	}
	r.book = r.settle(ctx, r.config)
	return r.book
}

// Reread takes in what has changed in the config file since it was loaded.
func (r *Rules) Reread(ctx context.Context) *orders.Book {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.book = r.settle(ctx, nil)
	return r.book
}

func sizeOf(path string) int {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return int(info.Size())
}

// Give notes orders, and returns once they are on disk. From then on they are
// obeyed, whatever becomes of this process. [Eraser.Reconcile] applies them to what is there.
func (r *Rules) Give(ctx context.Context, list ...orders.Order) error {
	return r.learn(ctx, orders.Lines(list...))
}

func (r *Rules) learn(ctx context.Context, lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	r.Orders(ctx) // an edit to the config file is older than these
	return orders.Add(ctx, r.file, lines...)
}

// takeOverFormerOrders moves into the book the scrubs and skips that format 1 kept for one machine. If that fails, it returns them.
func (r *Rules) takeOverFormerOrders(ctx context.Context) (left []string, err error) {
	var lines, files []string
	for name, ofID := range map[string]orders.Kind{"scrubbed": orders.Masked, "skipped": orders.Skip} {
		path := filepath.Join(r.config.Data, name)
		info, missing := os.Stat(path)
		if errors.Is(missing, fs.ErrNotExist) {
			continue
		}
		data, unread := os.ReadFile(path)
		if err = errors.Join(missing, unread); err != nil {
			return nil, err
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
	if err := orders.Add(ctx, r.file, lines...); err != nil {
		return lines, err
	}
	for _, file := range files {
		err = errors.Join(err, os.RemoveAll(file), os.RemoveAll(file+".flock"))
	}
	return nil, err
}

// Model returns a client that masks what it sends by the user's rules.
func (r *Rules) Model(settings llm.Settings) (*llm.Client, error) {
	redactor, err := r.Redactor()
	if err != nil {
		return nil, err
	}
	return llm.New(settings, redactor)
}
