package diary

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// sealer turns entries into the stored form of one diary.
type sealer struct {
	keys     *Keys
	diaryKey *crypt.Key // nil in a plain diary
}

func (d *Diary) newSealer(roster *team.Roster) (s sealer, err error) {
	s.keys = d.shelf.Keys
	if roster.Encrypted {
		s.diaryKey, err = roster.DiaryKey()
	}
	return s, err
}

// seal returns a masked entry as a revision that lacks only its operation and extent.
func (s sealer) seal(e *entry.Entry) (repo.Revision, error) {
	id := e.ID
	e.Nonce = rand.Text()
	data, err := renderWithin(e)
	if err == nil && s.diaryKey == nil && isOpenPrivate(e) {
		e, err = s.keys.envelope(e, data)
		if err == nil {
			data, err = entry.Render(e)
		}
	}
	if err != nil {
		return repo.Revision{}, fmt.Errorf("entry %s: %w", id, err)
	}
	if s.diaryKey != nil {
		data, err = s.diaryKey.Encrypt(data)
		return repo.Revision{Name: repo.Name{Time: e.Time, ID: e.ID, Form: repo.Encrypted}, Data: data}, err
	}
	name := repo.Name{Time: e.Time, ID: e.ID, Project: e.Project, Form: repo.Plain}
	return repo.Revision{Name: name, Data: data, Subject: subject(e)}, nil
}

// sealAs returns an entry as a revision that takes the place of another.
func (s sealer) sealAs(old repo.Revision, e *entry.Entry) (repo.Revision, error) {
	revision, err := s.seal(e)
	revision.Op, revision.Extent, revision.Recorded = old.Op, old.Extent, old.Recorded
	revision.Name.Time = old.Name.Time // it has the fraction of the second
	return revision, err
}

// resealer returns what turns a revision that was stored under one roster into one for another.
func (d *Diary) resealer(from, to *team.Roster) (func(repo.Revision) (repo.Revision, error), error) {
	open, badOpener := d.opener(from)
	sealer, badSealer := d.newSealer(to)
	return func(old repo.Revision) (repo.Revision, error) {
		e, err := open.open(old.Name.ID, old.Data)
		if err != nil {
			return old, err
		}
		return sealer.sealAs(old, e)
	}, errors.Join(badOpener, badSealer)
}

// subject is what git logs and calendar pages show, so it tells nothing of a personal entry.
func subject(e *entry.Entry) string {
	title := e.Title
	if title == "" || e.Kind.Personal() {
		title = "A " + string(e.Kind) + " entry"
	}
	if e.Project != "" {
		title = e.Project + ": " + title
	}
	return strings.Join(strings.FieldsFunc(title, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// opener turns the stored files of one diary back into entries.
type opener struct {
	diaryKeys   []*crypt.Key // nil in a plain diary
	privateKeys func() []*crypt.Key
}

func (d *Diary) opener(roster *team.Roster) (o opener, err error) {
	o.privateKeys = sync.OnceValue(d.shelf.Keys.privateKeys)
	if roster.Encrypted {
		o.diaryKeys, err = d.diaryKeys(roster)
	}
	return o, err
}

// currentOpener is [Diary.opener] for the roster as it is now.
func (d *Diary) currentOpener() (opener, error) {
	roster, err := d.Roster()
	if err != nil {
		return opener{}, err
	}
	return d.opener(roster)
}

// open holds the entry to the id under which it is filed, so that it cannot pose as another.
func (o opener) open(id string, data []byte) (e *entry.Entry, err error) {
	if o.diaryKeys != nil {
		data, err = crypt.Decrypt(data, o.diaryKeys...)
	}
	if err == nil {
		e, err = entry.Parse(data)
	}
	if err == nil {
		e = o.unwrap(e)
	}
	if err == nil && e.ID != id {
		err = fmt.Errorf("its file holds entry %q", e.ID)
	}
	if err != nil {
		return nil, fmt.Errorf("entry %s: %w", id, err)
	}
	return e, nil
}

func (o opener) read(r *repo.Repo, id string, blob repo.Hash) (*entry.Entry, error) {
	data, err := r.Blob(blob)
	if err != nil {
		return nil, fmt.Errorf("entry %s: %w", id, err)
	}
	return o.open(id, data)
}

// eachWritten calls use with all that a stretch of a log has ever said and not erased.
// One that cannot be read is an error, since it may be the very one that is sought.
func (d *Diary) eachWritten(ctx context.Context, open opener, after, tip repo.Hash, use func(repo.Written, *entry.Entry)) error {
	for written, err := range d.repo.Revisions(ctx, after, tip) {
		var e *entry.Entry
		if err == nil && len(written.Data) > 0 {
			e, err = open.open(written.Name.ID, written.Data)
		}
		if err != nil {
			return err
		}
		if e != nil {
			use(written, e)
		}
	}
	return nil
}
