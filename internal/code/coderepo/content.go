package coderepo

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxContent is the size of the largest file whose lines are followed.
const maxContent = 8 << 20

// Why a file has no lines to give.
var (
	ErrNoFile   = errors.New("there is no such file")
	ErrBinary   = errors.New("it is binary")
	ErrTooLarge = errors.New("it is larger than the limit of 8 MB")
)

// IsNoText reports whether an error is one of those above, and not git's.
func IsNoText(err error) bool {
	return errors.Is(err, ErrNoFile) || errors.Is(err, ErrBinary) || errors.Is(err, ErrTooLarge)
}

// Content returns the text of a file at a revision, or with "" in the work tree. It is safe for concurrent use.
func (c *Checkout) Content(ctx context.Context, revision, path string) (string, error) {
	if revision != "" {
		_, data, err := c.object(ctx, revision+":"+path)
		return textOf(data, err)
	}
	file := filepath.Join(c.Root, path)
	info, err := os.Lstat(file)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return "", ErrNoFile
	case info.Size() > maxContent:
		return "", ErrTooLarge
	}
	data, err := os.ReadFile(file)
	text, err := textOf(string(data), err)
	if errors.Is(err, ErrBinary) || !utf8.ValidString(text) {
		// Under working-tree-encoding git has it in UTF-8.
		converted, _ := c.git.Output(ctx, "hash-object", "--", path)
		if hash, data, err := c.object(ctx, "HEAD:"+path); err == nil && hash == converted {
			return textOf(data, nil)
		}
	}
	return text, err
}

func textOf(data string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), data)
	if err != nil || strings.Contains(text, "\x00") {
		return "", ErrBinary
	}
	return text, nil
}

// objectReader is one `git cat-file --batch`, started when it is first needed.
type objectReader struct {
	mu      sync.Mutex
	cmd     *exec.Cmd
	names   io.WriteCloser
	answers *bufio.Reader
}

func (c *Checkout) object(ctx context.Context, name string) (hash, data string, err error) {
	if strings.ContainsAny(name, "\r\n") {
		return "", "", ErrNoFile
	}
	r := &c.objects
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() != nil {
		return "", "", ctx.Err()
	}
	if r.cmd == nil {
		if err := r.start(c.git.Command(context.WithoutCancel(ctx), "cat-file", "--batch")); err != nil {
			return "", "", err
		}
	}
	hash, data, err = r.read(name)
	if err != nil && !IsNoText(err) {
		r.stop()
		if c.isPartial() { // git gives up on an object that it may not fetch
			return "", "", ErrNoFile
		}
		return "", "", fmt.Errorf("git cannot read %s: `git fsck` checks the repository", name)
	}
	return hash, data, err
}

func (r *objectReader) start(cmd *exec.Cmd) error {
	names, badInput := cmd.StdinPipe()
	answers, badOutput := cmd.StdoutPipe()
	if err := errors.Join(badInput, badOutput); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.cmd, r.names, r.answers = cmd, names, bufio.NewReaderSize(answers, 64<<10)
	return nil
}

func (r *objectReader) read(name string) (hash, data string, err error) {
	_, _ = fmt.Fprintln(r.names, name) // if git has ended, so has its answer
	header, err := r.answers.ReadString('\n')
	if err != nil {
		return "", "", err
	}
	var kind string
	var size int
	if _, err := fmt.Sscan(header, &hash, &kind, &size); err != nil || strings.HasPrefix(header, name+" ") {
		return "", "", ErrNoFile
	}
	if size > maxContent {
		r.stop()
		return "", "", ErrTooLarge
	}
	var content strings.Builder
	content.Grow(size + 1)
	for content.Len() <= size && err == nil {
		var piece []byte
		piece, err = r.answers.Peek(min(size+1-content.Len(), r.answers.Size()))
		content.Write(piece)
		_, _ = r.answers.Discard(len(piece)) // it is in the buffer
	}
	if err != nil || kind != "blob" {
		return "", "", cmp.Or(err, ErrNoFile)
	}
	return hash, content.String()[:size], nil
}

func (r *objectReader) stop() {
	if r.cmd != nil {
		_ = r.cmd.Process.Kill() // it only reads
		_ = r.cmd.Wait()
		r.cmd = nil
	}
}

// Close ends the process that reads contents.
func (c *Checkout) Close() {
	c.objects.mu.Lock()
	defer c.objects.mu.Unlock()
	c.objects.stop()
}

func (c *Checkout) isPartial() bool {
	packs, _ := os.ReadDir(filepath.Join(c.CommonDir, "objects", "pack"))
	return slices.ContainsFunc(packs, func(pack os.DirEntry) bool { return strings.HasSuffix(pack.Name(), ".promisor") })
}

// Lacks reports whether a shallow or partial clone is without what a file was before a commit.
func (c *Checkout) Lacks(ctx context.Context, hash, path string) bool {
	if hash != "" && strings.Contains(c.cutAt(), hash) {
		return true
	}
	if hash == "" || !c.isPartial() {
		return false
	}
	listed, _ := c.git.Output(ctx, "ls-tree", hash+"^", "--", path)
	return listed != ""
}
