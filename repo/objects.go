package repo

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-diary/git-diary/internal/system/git"
)

// MaxObjectSize is the size of the largest object that is read.
const MaxObjectSize = 9 << 20

// The reasons why an object cannot be read.
var (
	errMissing  = errors.New("is missing")
	errDamaged  = errors.New("is damaged")
	errTooLarge = fmt.Errorf("is larger than the limit of %d MiB", MaxObjectSize>>20)
)

// Blob returns the content of a file.
func (r *Repo) Blob(hash Hash) ([]byte, error) {
	return r.read(plumbing.BlobObject, hash)
}

// Blobs calls use with the index and content of each blob in turn. It is much
// faster than [Repo.Blob] for many. use must not read from the repository.
func (r *Repo) Blobs(hashes []Hash, use func(i int, data []byte, err error)) error {
	return r.objects.each(plumbing.BlobObject, hashes, use)
}

func (r *Repo) read(kind plumbing.ObjectType, hash Hash) (data []byte, err error) {
	failure := r.objects.each(kind, []Hash{hash}, func(_ int, content []byte, problem error) { data, err = content, problem })
	return data, errors.Join(failure, err)
}

func hashObject(kind plumbing.ObjectType, data []byte) (hash Hash) {
	sum := sha1.New()
	sum.Write(objectHeader(kind, data))
	sum.Write(data)
	sum.Sum(hash[:0])
	return hash
}

func objectHeader(kind plumbing.ObjectType, data []byte) []byte {
	return []byte(kind.String() + " " + strconv.Itoa(len(data)) + "\x00")
}

// objectReader reads through one `git cat-file --batch`, which needs no time to
// load a large pack and finds objects again after a repack. It checks each
// object against its hash, which git does not.
type objectReader struct {
	git      git.Client
	mu       sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func (o *objectReader) each(kind plumbing.ObjectType, hashes []Hash, use func(int, []byte, error)) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	// git dies on some damaged objects; a new one goes on with the rest.
	for next := 0; next < len(hashes); {
		if err := o.start(); err != nil {
			return err
		}
		var request bytes.Buffer
		for _, hash := range hashes[next:] {
			request.WriteString(hash.String() + "\n")
		}
		requests := o.requests
		go func() { _, _ = request.WriteTo(requests) }() // a failure shows in the replies
		for alive := true; alive && next < len(hashes); next++ {
			var data []byte
			var err error
			if data, alive, err = o.reply(kind, hashes[next]); err != nil {
				data, err = nil, fmt.Errorf("%s %s %w", kind, hashes[next], err)
			}
			if !alive {
				o.stop()
			}
			use(next, data, err)
		}
	}
	return nil
}

func (o *objectReader) reply(kind plumbing.ObjectType, hash Hash) (data []byte, alive bool, err error) {
	header, err := o.replies.ReadString('\n')
	field := strings.Fields(header)
	if err == nil && len(field) == 2 {
		return nil, true, errMissing
	}
	if err != nil || len(field) != 3 {
		return nil, false, errDamaged
	}
	size, err := strconv.Atoi(field[2])
	if err != nil || size > MaxObjectSize {
		return nil, false, errTooLarge
	}
	data = make([]byte, size+1) // a newline follows
	if _, err := io.ReadFull(o.replies, data); err != nil {
		return nil, false, errDamaged
	}
	data = data[:size]
	if hashObject(kind, data) != hash {
		return nil, false, errDamaged
	}
	return data, true, nil
}

// sparingly keeps a git command that reads a whole log from holding every pack in memory.
func sparingly(args ...string) []string {
	return append([]string{"-c", "core.packedGitLimit=64m", "-c", "core.packedGitWindowSize=8m", "-c", "core.deltaBaseCacheLimit=16m"}, args...)
}

func (o *objectReader) start() error {
	if o.cmd != nil {
		return nil
	}
	cmd := o.git.Command(context.Background(), sparingly("cat-file", "--batch")...)
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot run git: %w", err)
	}
	o.cmd, o.requests, o.replies = cmd, requests, bufio.NewReaderSize(replies, 64<<10)
	return nil
}

func (o *objectReader) stop() {
	if o.cmd != nil {
		_ = o.cmd.Process.Kill()
		_ = o.cmd.Wait()
		o.cmd = nil
	}
}

func (o *objectReader) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stop()
}
