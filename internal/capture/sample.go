package capture

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"

	"github.com/git-diary/git-diary/entry"
)

//go:embed sample.jsonl
var sample []byte

// Sample is [Scribe.Try] on a short built-in transcript, for a user who has none.
func (r *Scribe) Sample(ctx context.Context, use func(*entry.Entry) error) error {
	dir, err := os.MkdirTemp("", "git-diary-sample-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "sample.jsonl")
	if err := os.WriteFile(path, sample, 0o600); err != nil {
		return err
	}
	_, err = r.Try(ctx, path, func(e *entry.Entry) error {
		if e == nil {
			return nil
		}
		return use(e)
	})
	return err
}
