package diary

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	gosync "sync"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

// The orders on a remote are a few encrypted files of lines. docs/format.md gives the bytes.
const (
	maxOrderFiles = 32      // past this, they are written again as few
	maxOrderFile  = 8 << 20 // bytes of lines

	readersTrailer = "Diary-Readers: "
	// A machine that cannot read them may publish only on this word, so that damage fails safe.
	notBinding = "Diary-Binding: false\n"
)

// bindingKinds are the orders without which a machine must not publish.
var bindingKinds = []orders.Kind{orders.Purge, orders.Delete, orders.Skip, orders.Scrub, orders.Rule}

// courier carries the user's orders to and from one remote. It implements [sync.Orders].
type courier struct {
	*Diary
	repair bool

	there  *repo.Commit // nil if the remote has none
	unread bool         // they are not for this machine
	known  string       // the edition of the book that they hold, if they were not opened
	opened []string     // else their lines
	book   *orders.Book // as last reconciled
	passed error        // why a repair has gone on without them, or some
}

func (c *courier) Take(ctx context.Context, roster *team.Roster, commit repo.Hash, known string) error {
	*c = courier{Diary: c.Diary, repair: c.repair}
	if commit.IsZero() {
		return nil
	}
	var err error
	c.there, err = c.repo.Commit(commit)
	if err == nil {
		if book := c.shelf.Rules.Orders(ctx); known != "" && book.Since(known) != book {
			c.known = known
			return nil
		}
		c.opened, err = c.open(ctx, roster, known != "")
	}
	if err == nil {
		return c.learn(ctx)
	}
	c.unread = true
	if c.repair {
		c.passed = err
		return c.salvage(ctx, roster, err)
	}
	if c.there != nil && strings.Contains(c.there.Message, notBinding) {
		return nil
	}
	return fmt.Errorf("nothing was sent, since what you have erased or ruled out on another machine cannot be read here: %w. "+
		"If no such machine is left, `git diary sync --repair` goes on without it", err)
}

// errRemovedSigner is orders from a machine that was shut out since, by one that could not sign them again.
var errRemovedSigner = errors.New("it is signed by a key of yours that was removed, so a repair takes only its rules and scrubs")

// salvage takes what only masks or skips, since the key may be in other hands. Its purges and deletes are in the log.
func (c *courier) salvage(ctx context.Context, roster *team.Roster, cause error) error {
	if !errors.Is(cause, errRemovedSigner) {
		return nil
	}
	lines, _ := c.open(ctx, roster, true) // the repair goes on without what cannot be read
	return c.shelf.Rules.learn(ctx, slices.DeleteFunc(lines, func(line string) bool {
		order, err := orders.Parse(line)
		return err != nil || order.Ended || !slices.Contains([]orders.Kind{orders.Rule, orders.Scrub, orders.Masked}, order.Kind)
	}))
}

func (c *courier) learn(ctx context.Context) error {
	secrets := len(c.shelf.Rules.Orders(ctx).Of(orders.Secret))
	if err := c.shelf.Rules.learn(ctx, c.opened); err != nil {
		return err
	}
	if len(c.shelf.Rules.Orders(ctx).Of(orders.Secret)) > secrets {
		return c.shelf.dropCache() // it may hold reflections that could not be opened
	}
	return nil
}

// open returns the lines of the remote's orders. Unless they were seen before, one of the user's own keys must have signed them.
func (c *courier) open(ctx context.Context, roster *team.Roster, seen bool) (lines []string, err error) {
	if roster.Signed && !seen {
		if err := c.checkSigner(ctx, roster); err != nil {
			return nil, err
		}
	}
	files, err := c.repo.Tree(c.there.Tree).List("")
	for _, file := range files {
		message, err := c.repo.Blob(file.Hash)
		if err == nil {
			message, err = c.decrypt(message)
		}
		var text io.Reader
		if err == nil {
			text, err = gzip.NewReader(bytes.NewReader(message))
		}
		if err == nil {
			message, err = io.ReadAll(io.LimitReader(text, 2*maxOrderFile))
		}
		if err != nil {
			return nil, err
		}
		lines = append(lines, orders.Split(string(message))...)
	}
	return lines, err
}

func (c *courier) checkSigner(ctx context.Context, roster *team.Roster) error {
	own, others, err := c.ownKeys(ctx, roster)
	if err != nil {
		return err
	}
	_, err = c.there.Verify(own...)
	if err == nil {
		return nil
	}
	if key, _ := c.there.Verify(others...); key != nil {
		return fmt.Errorf("it is signed by key %s, which someone else has admitted in your name; if that is yours, run `git diary key add %[1]s`", key.Fingerprint())
	}
	writer, _ := c.writer(roster) // ownKeys has just found it
	for _, listed := range roster.Member(writer.Member).Keys {
		if key, unread := roster.PublicKey(listed.Fingerprint); unread == nil {
			if _, unsigned := c.there.Verify(key); unsigned == nil {
				return errRemovedSigner
			}
		}
	}
	return fmt.Errorf("no valid key of yours has signed it (%w)", err)
}

// decrypt asks for a passphrase only if no other key will do.
func (c *courier) decrypt(message []byte) ([]byte, error) {
	keys := c.shelf.Keys
	held, err := keys.all()
	held = slices.DeleteFunc(held, func(key *crypt.Key) bool { return !key.Receives(message) })
	if len(held) == 0 {
		return nil, errors.Join(err, fmt.Errorf("it is not encrypted to this machine yet; on that one, run `git diary key add %s` and `git diary sync`",
			c.shelf.Keys.ownFingerprint()))
	}
	key := held[max(0, slices.IndexFunc(held, func(key *crypt.Key) bool { return !keys.needsUser(key) }))]
	if err := keys.unlock(key); err != nil {
		return nil, err
	}
	return crypt.Decrypt(message, key)
}

func (c *courier) CanMask(id string) bool {
	return c.shelf.Rules.Orders(context.Background()).CanMask(id)
}

func (c *courier) Finder(roster *team.Roster) (func(id string, file []byte) bool, error) {
	own, err := c.ownLog()
	if err != nil {
		return nil, err
	}
	_, lines, err := teamOrders(roster, own.writer)
	scrubs := scrubsIn(c.book, orders.New(strings.Join(lines, "\n")))
	if err != nil || len(scrubs.texts) == 0 {
		return nil, err
	}
	open := gosync.OnceValues(func() (opener, error) { return own.opener(roster) })
	return func(id string, file []byte) bool {
		opener, locked := open()
		if locked != nil {
			return true // it may
		}
		e, err := opener.open(id, file)
		return err == nil && scrubs.holds(e)
	}, nil
}

func (c *courier) Reconcile(ctx context.Context, exposure sync.Exposure) (repo.Hash, sync.Edition, error) {
	if c.passed != nil {
		exposure.Note("Replaced your orders on the remote with this machine's: %v.", c.passed)
	}
	tip, book, err := c.reconcile(ctx, exposure)
	c.book = book
	if book.Unread != nil {
		err = errors.Join(err, fmt.Errorf("nothing was sent, since not all of your orders can be read: %w; "+
			"`git diary sync --repair` drops one that is damaged", book.Unread))
	}
	return tip, c.edition(book), err
}

func (c *courier) Give(ctx context.Context, roster *team.Roster) (repo.Hash, error) {
	var there repo.Commit
	if c.there != nil {
		there = *c.there
	}
	binding := c.book.Of(bindingKinds...) != nil
	noneAtAll := c.book.Size() == 0 && c.there == nil
	leftAlone := c.unread && !binding && !c.repair // another machine's are not replaced without need
	if noneAtAll || leftAlone {
		return repo.Hash{}, nil
	}
	readers, _, err := c.ownKeys(ctx, roster)
	readers = slices.DeleteFunc(readers, func(key *crypt.Key) bool { return key.CheckRecipient() != nil }) // it can only sign
	if err != nil || len(readers) == 0 {
		return repo.Hash{}, err
	}
	trailer := readersTrailer + digestOf(readers) + "\n"
	files, _ := c.repo.Tree(there.Tree).List("") // damaged ones are unread, and written again
	lines := c.lacking()
	sameReaders := strings.Contains(there.Message, trailer)
	switch {
	case c.unread, !sameReaders, len(files) >= maxOrderFiles && len(lines) > 0:
		lines, files, there.Tree = c.book.Lines(), nil, repo.Hash{}
	case len(lines) == 0:
		return there.Hash, nil
	}
	if !binding {
		trailer += notBinding
	}
	batch := c.repo.NewBatch()
	tree := batch.Tree(there.Tree)
	for number := len(files) + 1; len(lines) > 0; number++ {
		var message []byte
		message, lines, err = sealOrders(lines, readers)
		if err == nil {
			err = tree.Put(fmt.Sprintf("%04d.gpg", number), batch.AddBlob(message), false)
		}
		if err != nil {
			return repo.Hash{}, err
		}
	}
	writer, err := c.writer(roster)
	if err != nil {
		return repo.Hash{}, err
	}
	commit := repo.Commit{Tree: tree.Write(), Message: "Update the orders\n\n" + trailer}
	if !there.Hash.IsZero() {
		commit.Parents = []repo.Hash{there.Hash}
	}
	hash, err := batch.AddCommit(commit, writer.Author)
	return hash, errors.Join(err, batch.Flush())
}

// lacking returns the lines of the book that the remote does not have.
func (c *courier) lacking() []string {
	there := map[string]bool{}
	for _, line := range c.opened {
		there[line] = true
	}
	return slices.DeleteFunc(c.book.Since(c.known).Lines(), func(line string) bool { return there[line] })
}

func digestOf(keys []*crypt.Key) string {
	fingerprints := lists.Map(keys, (*crypt.Key).Fingerprint)
	slices.Sort(fingerprints)
	return entry.DeriveID("readers", strings.Join(fingerprints, " "))
}

// sealOrders encrypts as many lines as fit in a file, and returns the rest.
func sealOrders(lines []string, readers []*crypt.Key) (message []byte, rest []string, err error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	for size := 0; len(lines) > 0 && size < maxOrderFile; lines = lines[1:] {
		n, _ := fmt.Fprintln(w, lines[0]) // a buffer cannot fail
		size += n
	}
	_ = w.Close()
	message, err = readers[0].Encrypt(packed.Bytes(), readers[1:]...)
	return message, lines, err
}
