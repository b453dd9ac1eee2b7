package memory

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// backend is a place for documents.
type backend interface {
	place(user, kind string) string                           // names a document to get, put or complain about
	get(ctx context.Context, place string) ([]byte, error)    // nil if, and only if, there is none
	put(ctx context.Context, place string, data []byte) error // all or nothing
	lock(ctx context.Context, user string) (unlock func(), err error)
}

// documentStore is a [Store] of two documents for each user.
type documentStore struct{ backend }

func (s documentStore) Load(ctx context.Context, user string) (Memory, error) {
	if err := CheckUser(user); err != nil {
		return Memory{}, err
	}
	m, _, err := s.read(ctx, user)
	return m, err
}

func (s documentStore) read(ctx context.Context, user string) (Memory, map[string]document, error) {
	var m Memory
	docs := map[string]document{}
	for _, kind := range kinds() {
		place := s.place(user, kind)
		data, err := s.get(ctx, place)
		if err != nil {
			return Memory{}, nil, fmt.Errorf("read the memory: %w", err)
		}
		if docs[kind], err = m.decode(kind, data); err != nil {
			return Memory{}, nil, fmt.Errorf("cannot read %s, so repair or remove it: %w", place, err)
		}
	}
	return m, docs, nil
}

func (s documentStore) Update(ctx context.Context, user string, change func(*Memory) error) error {
	if err := CheckUser(user); err != nil {
		return err
	}
	unlock, err := s.lock(ctx, user)
	if err != nil {
		return fmt.Errorf("lock the memory: %w", err)
	}
	defer unlock()
	m, docs, err := s.read(ctx, user)
	if err != nil {
		return err
	}
	before, err := encodeAll(docs, m)
	if err != nil {
		return err
	}
	if err := change(&m); err != nil {
		return err
	}
	after, err := encodeAll(docs, m)
	if err != nil {
		return err
	}
	// A conversation's turns are counted last, once what was learnt from them is safe.
	for _, kind := range kinds() {
		if bytes.Equal(before[kind], after[kind]) || (docs[kind].top == nil && m.blank(kind)) {
			continue
		}
		if err := s.put(ctx, s.place(user, kind), after[kind]); err != nil {
			return fmt.Errorf("save the memory: %w", err)
		}
	}
	return nil
}

func kinds() []string { return []string{preferencesDoc, conversationsDoc} }

func (m Memory) blank(kind string) bool {
	if kind == preferencesDoc {
		return len(m.Preferences) == 0 && len(m.LastIDs) == 0
	}
	return len(m.Conversations) == 0
}

func encodeAll(docs map[string]document, m Memory) (encoded map[string][]byte, err error) {
	encoded = map[string][]byte{}
	for kind, doc := range docs {
		if encoded[kind], err = doc.encode(kind, m); err != nil {
			return nil, err
		}
	}
	return encoded, nil
}

// NewFileStore returns a store of JSON files in the layout of autodiary:
// USER_preferences.json and USER_conversations.json. The folder is created
// when needed, and several processes may share it.
func NewFileStore(dir string) Store { return documentStore{folder(dir)} }

type folder string

func (f folder) place(user, kind string) string {
	return filepath.Join(string(f), user+"_"+kind+".json")
}

func (folder) get(_ context.Context, path string) ([]byte, error) {
	return safefile.ReadOptional(path)
}

func (folder) put(_ context.Context, path string, data []byte) error {
	return safefile.Write(path, data, 0o600)
}

func (f folder) lock(ctx context.Context, user string) (func(), error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(string(f), "."+user+".lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}
