package repo

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// Op is what a commit of a log does to its entry.
type Op string

// The operations. Purge and scrub also vouch for the stubs before them.
const (
	OpAdd    Op = "add"
	OpAmend  Op = "amend"
	OpDelete Op = "delete" // leaves a tombstone; the history stays
	OpPurge  Op = "purge"  // leaves a tombstone; the history became stubs
	OpScrub  Op = "scrub"  // writes a revision again, masked; the history became stubs
)

// Removes reports whether the operation leaves a tombstone.
func (op Op) Removes() bool { return op == OpDelete || op == OpPurge }

// Erases reports whether the operation accounts for earlier stubs of its entry.
func (op Op) Erases() bool { return op == OpPurge || op == OpScrub }

// Position is a place in a log. Unlike a commit's hash, it survives a purge.
type Position struct {
	Seq   int    `json:"seq"`
	Chain string `json:"chain"`
}

// Origin is the position before the first commit of a member's log.
func Origin(diary Hash, member string) Position {
	return Position{Chain: Digest([]byte("git-diary log\n" + diary.String() + "\n" + member + "\n"))}
}

// Next is the position that a commit with these facts has after p.
func (p Position) Next(op Op, id, blob string) Position {
	seq := p.Seq + 1
	return Position{seq, Digest([]byte(p.Chain + "\n" + strconv.Itoa(seq) + "\n" + string(op) + "\n" + id + "\n" + blob + "\n"))}
}

// Digest is the SHA-256 of data, in hexadecimal.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Record is what the trailers of a log's commit say.
type Record struct {
	Position
	Op     Op
	ID     string
	Blob   string // the Digest of the stored file
	Roster Hash   // the roster that it was written under
	Extent int64  // how much of its turn the entry covers
	Stub   bool   // its file and subject were erased
	tool   string
}

func (r Record) message(subject string) string {
	message := fmt.Sprintf("%s\n\nDiary-Seq: %d\nDiary-Op: %s\nDiary-Entry: %s\nDiary-Blob: %s\nDiary-Chain: %s\n"+
		"Diary-Roster: %s\nDiary-Extent: %d\nDiary-Tool: %s\n",
		subject, r.Seq, r.Op, r.ID, r.Blob, r.Chain, r.Roster, r.Extent, r.tool)
	if r.Stub {
		message += "Diary-Stub: true\n"
	}
	return message
}

// errNoRecord is a commit in a log that git-diary did not write.
var errNoRecord = errors.New("the commit lacks the trailers of a diary entry")

// Record reads the trailers of a log's commit. Trailers of later versions are ignored.
func (c *Commit) Record() (Record, error) {
	_, trailers, _ := strings.Cut(c.Message, "\n\n")
	values := make(map[string]string, 10)
	for line := range strings.Lines(trailers) {
		key, value, found := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if _, repeated := values[key]; !found || repeated {
			return Record{}, errNoRecord
		}
		values[key] = value
	}
	seq, badSeq := strconv.Atoi(values["Diary-Seq"])
	extent, badExtent := strconv.ParseInt(values["Diary-Extent"], 10, 64)
	record := Record{
		Position: Position{Seq: seq, Chain: values["Diary-Chain"]},
		Op:       Op(values["Diary-Op"]),
		ID:       values["Diary-Entry"],
		Blob:     values["Diary-Blob"],
		Roster:   ParseHash(values["Diary-Roster"]),
		Extent:   extent,
		tool:     values["Diary-Tool"],
		Stub:     values["Diary-Stub"] == "true",
	}
	knownOp := record.Op == OpAdd || record.Op == OpAmend || record.Op.Removes() || record.Op.Erases()
	goodNumbers := badSeq == nil && badExtent == nil && seq >= 1
	goodDigests := isHex(record.Blob, 2*sha256.Size) && isHex(record.Chain, 2*sha256.Size)
	goodNames := isHex(record.ID, idLength) && plumbing.IsHash(values["Diary-Roster"])
	if !knownOp || !goodNumbers || !goodDigests || !goodNames {
		return Record{}, errNoRecord
	}
	return record, nil
}

// Git's dates end at the second. A trailer holds the rest, so that entries of
// one second can be put in order across logs.
const nanosKey = "Diary-Nanos: "

func nanosTrailer(began, recorded time.Time) string {
	return fmt.Sprintf("%s%d %d\n", nanosKey, began.Nanosecond(), recorded.Nanosecond())
}

// Moments returns the dates of a log's commit, with the fractions of their seconds where it has them.
func (c *Commit) Moments() (began, recorded time.Time) {
	_, value, _ := strings.Cut(c.Message, "\n"+nanosKey)
	var first, second time.Duration
	_, err := fmt.Sscan(value, &first, &second)
	if err != nil || min(first, second) < 0 || max(first, second) >= time.Second {
		return c.Authored, c.Committed
	}
	return c.Authored.Add(first), c.Committed.Add(second)
}

func isHex(text string, length int) bool {
	return len(text) == length && strings.Trim(text, "0123456789abcdef") == ""
}
