package coderepo

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/git-diary/git-diary/internal/redact"
)

// Baseline records what was dirty when a turn began, without naming or quoting it. It is a salt, and the
// salted hashes of the root and of its commit. For each file there follow the salted hash of its path,
// its time of modification, which is 0 if it was deleted, the number of its lines, and a [lineMark] for each.
type Baseline []byte

const (
	saltSize = 16
	hashSize = 8
	headSize = saltSize + 2*hashSize
	fileSize = hashSize + 8 + 4
	markSize = 8

	maxMarkedLines = 100_000
	unmarked       = math.MaxUint32 // in place of the number of lines
)

// Snapshot returns the baseline of a folder's work tree, or nil if it has none.
func (f *Finder) Snapshot(ctx context.Context, dir string) Baseline {
	s := f.status(ctx, f.folder(absolute(dir)))
	if s == nil {
		return nil
	}
	salt := []byte(rand.Text()[:saltSize])
	baseline := slices.Concat(salt, saltedHash(salt, s.root), saltedHash(salt, s.head))
	// What was changed last is likeliest to be changed again.
	slices.SortStableFunc(s.files, func(a, b dirtyFile) int { return b.modified().Compare(a.modified()) })
	bytesLeft, linesLeft := int64(maxCountedTotal), maxMarkedLines
	for i, file := range s.files {
		var lines []string
		isText := file.info == nil
		if i < maxInferred && file.isSmall() && file.info.Size() <= bytesLeft && !redact.HoldsCredentials(file.path) {
			lines, bytesLeft = readLines(file.path), bytesLeft-file.info.Size()
			isText = (lines != nil || file.info.Size() == 0) && len(lines) <= linesLeft
			if info, err := os.Lstat(file.path); err == nil {
				file.info = info // it may have changed while it was read
			}
		}
		var modified int64
		if file.info != nil {
			modified = file.info.ModTime().UnixNano() | 1
		}
		baseline = binary.BigEndian.AppendUint64(append(baseline, saltedHash(salt, file.path)...), uint64(modified))
		if !isText {
			baseline = binary.BigEndian.AppendUint32(baseline, unmarked)
			continue
		}
		baseline, linesLeft = binary.BigEndian.AppendUint32(baseline, uint32(len(lines))), linesLeft-len(lines)
		marker := markerOf(salt, file.path)
		for _, line := range lines {
			mark := marker.mark(line)
			baseline = append(baseline, mark[:]...)
		}
	}
	return baseline
}

func (f dirtyFile) modified() time.Time {
	if f.info == nil {
		return time.Time{}
	}
	return f.info.ModTime()
}

func (f dirtyFile) isSmall() bool {
	return f.info != nil && f.info.Mode().IsRegular() && f.info.Size() <= maxCountedSize
}

func saltedHash(salt []byte, text string) []byte {
	sum := sha256.Sum256(slices.Concat(salt, []byte(text)))
	return sum[:hashSize]
}

// lineMark knows a line again in another layout. It is 4 bytes of the hash of its plain text, and then a [bareMark].
type lineMark [markSize]byte

// bareMark knows a line's text across other line breaks. It is 3 bytes of the hash of its bare text, and the length of that.
type bareMark [4]byte

func (m lineMark) bare() bareMark { return bareMark(m[4:]) }

// marker is the salt for one file's lines, which takes its path to work out.
type marker []byte

func markerOf(salt []byte, path string) marker { return saltedHash(salt, "lines of "+path) }

func (m marker) mark(line string) (mark lineMark) {
	short := m.markBare(bare(line))
	copy(mark[:], saltedHash(m, plain(line)))
	copy(mark[4:], short[:])
	return mark
}

func (m marker) markBare(text string) bareMark {
	sum := saltedHash(m, text)
	return bareMark{sum[5], sum[6], sum[7], byte(min(len(text), math.MaxUint8))}
}

// plain returns a line without its spacing, its kind of quotes, and a last comma or semicolon.
func plain(line string) string {
	return strings.TrimRight(strings.ReplaceAll(strings.Join(strings.Fields(line), ""), "'", `"`), ",;")
}

// bare returns a line without what a formatter adds or drops when it breaks lines anew.
func bare(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`(){},;"'\#*/>`, r) {
			return -1
		}
		return r
	}, line)
}

// earlier is a decoded [Baseline].
type earlier struct {
	salt, head []byte
	files      map[string]earlierFile
}

type earlierFile struct {
	modified int64
	marked   bool
	marks    []byte
}

// decode returns nil for a baseline that is damaged, or of another work tree.
func (b Baseline) decode(root string) *earlier {
	if len(b) < headSize || !bytes.Equal(b[saltSize:saltSize+hashSize], saltedHash(b[:saltSize], root)) {
		return nil
	}
	e := &earlier{salt: b[:saltSize], head: b[headSize-hashSize : headSize], files: map[string]earlierFile{}}
	for b = b[headSize:]; len(b) >= fileSize; {
		key, lines := string(b[:hashSize]), binary.BigEndian.Uint32(b[fileSize-4:])
		file := earlierFile{modified: int64(binary.BigEndian.Uint64(b[hashSize:])), marked: lines != unmarked}
		if b = b[fileSize:]; file.marked {
			if int64(lines)*markSize > int64(len(b)) {
				return nil
			}
			file.marks, b = b[:lines*markSize], b[lines*markSize:]
		}
		e.files[key] = file
	}
	if len(b) > 0 {
		return nil
	}
	return e
}

// lookup reports whether a file was dirty at the given start of a turn, and
// when it had been modified: never, if it was deleted.
func (e *earlier) lookup(path string, start time.Time) (modified time.Time, dirty bool) {
	if e == nil {
		return time.Time{}, false
	}
	file, dirty := e.file(path)
	if file.modified == 0 {
		return time.Time{}, dirty
	}
	// The snapshot is taken a moment after the start, and the agent may be quicker.
	modified = time.Unix(0, file.modified)
	return modified, !modified.After(start)
}

func (e *earlier) file(path string) (file earlierFile, listed bool) {
	file, listed = e.files[string(saltedHash(e.salt, path))]
	return file, listed
}

// follows reports whether the snapshot came only after a commit was made.
func (e *earlier) follows(commit string) bool { return bytes.Equal(e.head, saltedHash(e.salt, commit)) }
