package repo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/git-diary/git-diary/crypt"
)

// maxCommitSize bounds what a log of a stranger's commits can cost to hold.
const maxCommitSize = 256 << 10

// errUnsigned is the result of verifying a commit that has no signature.
var errUnsigned = errors.New("the commit is not signed")

// Author is who writes commits. Without a Key they are unsigned.
type Author struct {
	Name, Email string
	Key         *crypt.Key
}

// Commit is a git commit.
type Commit struct {
	Hash        Hash
	Tree        Hash
	Parents     []Hash
	Name, Email string
	Authored    time.Time // in a log: when the entry began
	Committed   time.Time // in a log: when it was recorded
	Message     string
	Signature   string

	raw []byte
}

// Commit reads a commit.
func (r *Repo) Commit(hash Hash) (*Commit, error) {
	data, err := r.read(plumbing.CommitObject, hash)
	if err != nil {
		return nil, err
	}
	return parseCommit(hash, data)
}

// knownObject spares go-git from hashing what the reader has just checked.
type knownObject struct {
	plumbing.MemoryObject
	hash Hash
}

func (o *knownObject) Hash() Hash { return o.hash }

func parseCommit(hash Hash, data []byte) (*Commit, error) {
	if len(data) > maxCommitSize {
		return nil, fmt.Errorf("commit %s is larger than the limit of %d KiB", hash, maxCommitSize>>10)
	}
	encoded := &knownObject{hash: hash}
	encoded.SetType(plumbing.CommitObject)
	_, _ = encoded.Write(data) // memory cannot fail
	var commit object.Commit
	if err := commit.Decode(encoded); err != nil {
		return nil, fmt.Errorf("commit %s %w: %w", hash, errDamaged, err)
	}
	return &Commit{
		Hash: hash, Tree: commit.TreeHash, Parents: commit.ParentHashes,
		Name: commit.Author.Name, Email: commit.Author.Email,
		Authored: commit.Author.When, Committed: commit.Committer.When,
		Message: commit.Message, Signature: commit.PGPSignature, raw: data,
	}, nil
}

// Parent returns the first parent, or the zero Hash for a root.
func (c *Commit) Parent() Hash {
	if len(c.Parents) == 0 {
		return Hash{}
	}
	return c.Parents[0]
}

// Subject is the first line of the message.
func (c *Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Verify checks the signature of a commit that was read, and returns the key that made it.
func (c *Commit) Verify(keys ...*crypt.Key) (*crypt.Key, error) {
	if c.Signature == "" {
		return nil, errUnsigned
	}
	// Every byte but the signature's own header is signed.
	before, after, found := bytes.Cut(c.raw, []byte(signatureHeader(c.Signature)))
	if !found {
		return nil, crypt.ErrBadSignature
	}
	return crypt.Verify(append(before[:len(before):len(before)], after...), c.Signature, keys...)
}

func signatureHeader(signature string) string {
	return "\ngpgsig " + strings.ReplaceAll(strings.TrimSuffix(signature, "\n"), "\n", "\n ")
}

// AddCommit adds a commit with the Tree, Parents, Message and times of c. Times
// left zero are now.
func (b *Batch) AddCommit(c Commit, author Author) (Hash, error) {
	identity := func(when time.Time) object.Signature {
		if when.IsZero() {
			when = time.Now()
		}
		return object.Signature{Name: identityText(author.Name), Email: identityText(author.Email), When: when}
	}
	var encoded plumbing.MemoryObject
	commit := object.Commit{
		TreeHash: c.Tree, ParentHashes: c.Parents, Message: c.Message,
		Author: identity(c.Authored), Committer: identity(c.Committed),
	}
	if err := commit.Encode(&encoded); err != nil {
		return Hash{}, err
	}
	reader, _ := encoded.Reader() // memory cannot fail
	data, _ := io.ReadAll(reader)
	if author.Key != nil {
		signature, err := author.Key.Sign(data)
		if err != nil {
			return Hash{}, err
		}
		data = bytes.Replace(data, []byte("\n\n"), []byte(signatureHeader(signature)+"\n\n"), 1)
	}
	hash := b.add(plumbing.CommitObject, data, Hash{})
	if b.size > maxBatchBytes {
		return hash, b.Flush()
	}
	return hash, nil
}

// identityText drops what would break the author line of a commit.
func identityText(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '<' || r == '>' || unicode.IsControl(r) {
			return -1
		}
		return r
	}, text))
}
