// Package dump writes entries to files for other programs: JSONL, CSV, SQLite and Markdown.
package dump

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/sheet"
)

// Format is a kind of file.
type Format string

// The formats. Only JSONL can be imported again.
const (
	JSONL    Format = "jsonl"
	CSV      Format = "csv"
	SQLite   Format = "sqlite"
	Markdown Format = "markdown"
)

// ParseFormat reads the name of a format, or a file's extension.
func ParseFormat(name string) (Format, error) {
	switch strings.ToLower(strings.TrimLeft(strings.TrimSpace(name), ".")) {
	case "jsonl", "ndjson":
		return JSONL, nil
	case "csv":
		return CSV, nil
	case "sqlite", "sqlite3", "db":
		return SQLite, nil
	case "markdown", "md":
		return Markdown, nil
	}
	return "", fmt.Errorf("%q is not a format: use jsonl, csv, sqlite or markdown", name)
}

// Export is the entries that a filter chooses, oldest first, in a format.
type Export struct {
	Index  *index.Index
	Filter index.Filter
	Format Format
	Style  mirror.Style // for Markdown
}

type listing = iter.Seq2[index.Item, error]

func (e Export) items(ctx context.Context) listing {
	e.Filter.Oldest = true
	if e.Format == JSONL {
		return e.Index.Originals(ctx, e.Filter)
	}
	return e.Index.Entries(ctx, e.Filter)
}

// Write writes to a stream, which SQLite cannot.
func (e Export) Write(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriter(w)
	var err error
	switch e.Format {
	case JSONL:
		err = writeLines(out, e.items(ctx))
	case CSV:
		err = writeCSV(out, e.items(ctx))
	case Markdown:
		err = e.writeDays(out, e.items(ctx))
	default:
		err = errors.New("a database needs a file: add -o diary.db")
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// Save writes a file that only the user can read. It appears whole or not at
// all. For Markdown, a path that does not end in .md is a folder with a file a day.
func (e Export) Save(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	isDir, isStream := err == nil && info.IsDir(), err == nil && !info.IsDir() && !info.Mode().IsRegular()
	switch {
	case isStream:
		return e.writeFile(ctx, path)
	case e.Format == Markdown && (isDir || err != nil && !strings.EqualFold(filepath.Ext(path), ".md")):
		return e.saveDays(ctx, path)
	case isDir:
		return fmt.Errorf("%s is a folder: give -o the name of a file", path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".tmp-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := draft.Close(); err != nil {
		return err
	}
	if e.Format == SQLite {
		err = writeDatabase(ctx, draft.Name(), e.items(ctx))
	} else {
		err = e.writeFile(ctx, draft.Name())
	}
	if err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func (e Export) writeFile(ctx context.Context, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if e.Format == CSV {
		_, err = file.WriteString(sheet.ByteOrderMark)
	}
	return errors.Join(err, e.Write(ctx, file), file.Close())
}

func writeLines(w io.Writer, items listing) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for item, err := range items {
		if err == nil {
			err = encoder.Encode(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e Export) writeDays(w *bufio.Writer, items listing) error {
	gap := ""
	for day, err := range mirror.Days(items) {
		if err == nil {
			_, err = w.WriteString(gap + e.Style.Day(day))
		}
		if err != nil {
			return err
		}
		gap = "\n"
	}
	return nil
}

func (e Export) saveDays(ctx context.Context, dir string) error {
	folder := mirror.Folder{Dir: dir, Generator: "git diary export", Style: e.Style}
	for day, err := range mirror.Days(e.items(ctx)) {
		if err == nil {
			err = folder.Put(day)
		}
		if err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, 0o700)
}

func timeOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.RFC3339Nano)
}

func writeCSV(w io.Writer, items listing) error {
	out := sheet.New(w)
	out.Row("id", "kind", "diary", "member", "date", "time", "end", "agent", "session", "project", "branch", "title", "categories",
		"text", "prompts", "replies", "summary", "files", "commands", "commits", "errors",
		"lines_added", "lines_removed", "input", "cache_read", "cache_write", "output")
	for item, err := range items {
		if err != nil {
			return err
		}
		var tokens entry.Tokens
		for _, use := range item.Tokens {
			tokens.Add(use)
		}
		added, removed := item.Lines()
		out.Row(item.ID, string(item.Kind), item.Diary, item.Member, mirror.DateOf(item.Time), timeOf(item.Time), timeOf(item.End),
			item.Agent, item.Session, item.Project, item.Branch, item.Title, strings.Join(item.Categories, " "),
			item.Text, strings.Join(item.Prompts, "\n\n"), strings.Join(item.Replies, "\n\n"), strings.Join(item.Summary, "\n"),
			lines(item.Files, func(f entry.File) string { return f.Path }),
			lines(item.Commands, func(c entry.Command) string { return c.Command }),
			lines(item.Commits, func(c entry.Commit) string { return c.Hash + " " + c.Subject }),
			strings.Join(item.Errors, "\n"), added, removed, tokens.Input, tokens.CacheRead, tokens.CacheWrite, tokens.Output)
	}
	return out.Close()
}

func lines[T any](list []T, text func(T) string) string {
	return strings.Join(lists.Map(list, text), "\n")
}
