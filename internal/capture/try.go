package capture

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
)

// Try calls use with each turn of a transcript as it would be stored; with nil
// for one that is skipped. It needs no diary, and writes nothing.
func (r *Scribe) Try(ctx context.Context, path string, use func(*entry.Entry) error) (badLines int, err error) {
	t, err := r.identify(path)
	if err != nil {
		return 0, err
	}
	marks, err := readMarks(r.paths, t.key())
	if err != nil {
		return 0, err
	}
	finder := coderepo.NewFinder(r.paths.Home)
	book := r.shelf.Rules.Orders(ctx)
	progress, err := t.reader.Read(t.path, nil, func(turn *agent.Turn) error {
		if isSkipped(book, turn) || marks.skipped(turn) {
			return use(nil)
		}
		entries, err := r.shelf.Rules.Preview(draft(ctx, finder, turn, nil))
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		return use(entries[0])
	})
	return progress.BadLines, err
}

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
