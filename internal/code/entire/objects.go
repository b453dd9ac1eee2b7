package entire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"

	"github.com/git-diary/git-diary/internal/system/git"
)

// largest is well above the size at which Entire divides a transcript.
const largest = 256 << 20

var errMissing = errors.New("this clone lacks some of its files")

// objects is one `git cat-file --batch`, started when it is needed.
type objects struct {
	git     git.Client
	cmd     *exec.Cmd
	names   io.Writer
	answers *bufio.Reader
}

func (o *objects) start(ctx context.Context) error {
	cmd := o.git.Command(ctx, "cat-file", "--batch")
	names, badInput := cmd.StdinPipe()
	answers, badOutput := cmd.StdoutPipe()
	if err := errors.Join(badInput, badOutput, cmd.Start()); err != nil {
		return err
	}
	o.cmd, o.names, o.answers = cmd, names, bufio.NewReader(answers)
	return nil
}

func (o *objects) stop() {
	if o.cmd != nil {
		_ = o.cmd.Process.Kill() // it only reads
		_ = o.cmd.Wait()
		o.cmd = nil
	}
}

func (o *objects) read(ctx context.Context, hash string) ([]byte, error) {
	if o.cmd == nil {
		if err := o.start(ctx); err != nil {
			return nil, err
		}
	}
	var kind string
	var size int
	_, _ = fmt.Fprintln(o.names, hash) // if git has ended, so has its answer
	header, _ := o.answers.ReadString('\n')
	if _, err := fmt.Sscan(header, &hash, &kind, &size); err != nil {
		o.stop()
		return nil, errMissing
	}
	if size > largest {
		o.stop()
		return nil, errors.New("one of its files is larger than 256 MB")
	}
	data := make([]byte, size+1)
	if _, err := io.ReadFull(o.answers, data); err != nil {
		o.stop()
		return nil, errMissing
	}
	return data[:size], nil
}

// tree returns the hashes of a tree's regular files and of its folders, by name.
func (o *objects) tree(ctx context.Context, hash string) (files, folders map[string]string, err error) {
	data, err := o.read(ctx, hash)
	files, folders = map[string]string{}, map[string]string{}
	for size := len(hash) / 2; ; {
		head, rest, _ := bytes.Cut(data, []byte{0})
		if len(rest) < size {
			return files, folders, err
		}
		switch mode, name, _ := bytes.Cut(head, []byte(" ")); string(mode) {
		case "40000":
			folders[string(name)] = hex.EncodeToString(rest[:size])
		case "100644", "100755":
			files[string(name)] = hex.EncodeToString(rest[:size])
		}
		data = rest[size:]
	}
}
