package coderepo

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// maxDirty is the number of dirty files past which a work tree is not examined.
const maxDirty = 20_000

// status is how a work tree differs from its last commit.
type status struct {
	root   string
	branch string
	files  []dirtyFile
}

type dirtyFile struct {
	path      string      // absolute
	committed bool        // HEAD has it
	info      os.FileInfo // nil if it was deleted
}

// status returns nil if there is no work tree, or git cannot tell in time.
func (f *Finder) status(ctx context.Context, folder folder) *status {
	root, untracked := f.top(folder), "-uall"
	if root == "" || folder.gone {
		return nil
	}
	if root == f.realHome {
		untracked = "-uno"
	}
	output, whole := askLong(ctx, root, nil,
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all", untracked)
	if !whole || strings.Count(output, "\x00") > maxDirty {
		return nil
	}
	s := &status{root: root}
	listed := map[string]bool{}
	for record := range strings.SplitSeq(output, "\x00") {
		if branch, ok := strings.CutPrefix(record, "# branch.head "); ok {
			s.branch = strings.Replace(validText(branch), "(detached)", detached, 1)
		}
		name, committed := parseStatus(record)
		if name == "" || listed[name] {
			continue
		}
		listed[name] = true
		path := filepath.Join(root, name)
		if info, _ := os.Lstat(path); info == nil || !info.IsDir() {
			s.files = append(s.files, dirtyFile{path: path, committed: committed, info: info})
		}
	}
	return s
}

func parseStatus(record string) (name string, committed bool) {
	switch kind, rest, _ := strings.Cut(record, " "); kind {
	case "?":
		return rest, false
	case "1":
		if fields := strings.SplitN(rest, " ", 8); len(fields) == 8 {
			return fields[7], fields[2] != "000000"
		}
	case "u":
		if fields := strings.SplitN(rest, " ", 10); len(fields) == 10 {
			return fields[9], fields[3] != "000000"
		}
	}
	return "", false
}

// Baseline records which files were dirty when a turn began, without naming
// them. It is a salt, the salted hash of the root, and for each file the salted
// hash of its path and its time of modification, which is 0 if it was deleted.
type Baseline []byte

const (
	saltSize = 16
	hashSize = 8
	timeSize = 8
)

// Snapshot returns the baseline of a folder's work tree, or nil if it has none.
func (f *Finder) Snapshot(ctx context.Context, dir string) Baseline {
	s := f.status(ctx, f.folder(absolute(dir)))
	if s == nil {
		return nil
	}
	salt := []byte(rand.Text()[:saltSize])
	baseline := slices.Concat(salt, saltedHash(salt, s.root))
	for _, file := range s.files {
		var modified int64
		if file.info != nil {
			modified = file.info.ModTime().UnixNano() | 1
		}
		baseline = binary.BigEndian.AppendUint64(append(baseline, saltedHash(salt, file.path)...), uint64(modified))
	}
	return baseline
}

func saltedHash(salt []byte, path string) []byte {
	sum := sha256.Sum256(slices.Concat(salt, []byte(path)))
	return sum[:hashSize]
}

// earlier is a decoded [Baseline].
type earlier struct {
	salt  []byte
	files map[string]int64
}

// decode returns nil for a baseline that is damaged, or of another work tree.
func (b Baseline) decode(root string) *earlier {
	const head, record = saltSize + hashSize, hashSize + timeSize
	if len(b) < head || (len(b)-head)%record != 0 || !bytes.Equal(b[saltSize:head], saltedHash(b[:saltSize], root)) {
		return nil
	}
	e := &earlier{salt: b[:saltSize], files: map[string]int64{}}
	for file := range slices.Chunk(b[head:], record) {
		e.files[string(file[:hashSize])] = int64(binary.BigEndian.Uint64(file[hashSize:]))
	}
	return e
}

// lookup reports whether a file was dirty at the given start of a turn, and
// when it had been modified: never, if it was deleted.
func (e *earlier) lookup(path string, start time.Time) (modified time.Time, dirty bool) {
	if e == nil {
		return time.Time{}, false
	}
	nanoseconds, dirty := e.files[string(saltedHash(e.salt, path))]
	if nanoseconds == 0 {
		return time.Time{}, dirty
	}
	// The snapshot is taken a moment after the start, and the agent may be quicker.
	modified = time.Unix(0, nanoseconds)
	return modified, !modified.After(start)
}
