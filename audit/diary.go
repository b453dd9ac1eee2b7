package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// Diary is a diary as it stood when [Open] verified it. What is written later is not in it.
type Diary struct {
	Signed     bool       // if not, whoever can write to it could have rebuilt it
	Checkpoint Checkpoint // for a later Open

	repo   *repo.Repo
	roster *team.Roster
	files  []memberFile
}

type memberFile struct {
	repo.File
	member string
}

// Entry is an entry, with the id of the member whose log holds it.
type Entry struct {
	entry.Entry
	Member string
}

// Open verifies the diary at path as [Verify] does, and fails on any [Problem].
// It needs no key, and writes nothing. The caller closes the diary.
func Open(ctx context.Context, path string, since ...Checkpoint) (*Diary, error) {
	r, err := repo.Open(path)
	if err != nil {
		return nil, err
	}
	d := &Diary{repo: r}
	if err := d.load(ctx, since); err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

func (d *Diary) load(ctx context.Context, since []Checkpoint) error {
	if d.repo.Interrupted() {
		return errors.New("an erasure is under way or was killed: the next `git diary` command completes it")
	}
	report, err := Verify(ctx, d.repo, since...)
	if err != nil {
		return err
	}
	if len(report.Problems) > 0 {
		return fmt.Errorf("the diary does not verify (%w): see `git diary audit --verify`", report.Problems[0])
	}
	d.roster, d.Signed, d.Checkpoint = report.Roster, report.Roster.Signed, report.Checkpoint
	// The refs are not read again, since they may have moved.
	for member, tip := range report.accepted {
		if err := d.list(member, tip); err != nil {
			return err
		}
	}
	slices.SortFunc(d.files, func(a, b memberFile) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.member, b.member), cmp.Compare(a.ID, b.ID))
	})
	return nil
}

// list adds one file for each entry of a log that is not deleted.
func (d *Diary) list(member string, tip repo.Hash) error {
	tree, err := d.repo.TreeOf(tip)
	if err != nil {
		return err
	}
	files, err := d.repo.ChangedFiles(repo.Hash{}, tree)
	for _, file := range files {
		if file.Form != repo.Tombstone {
			d.files = append(d.files, memberFile{file, member})
		}
	}
	return err
}

// Close ends the git process that reads the diary.
func (d *Diary) Close() {
	d.repo.Close()
}

// Entries yields the entries of all members in their last form, by the second in
// which they began. Deleted entries and private reflections are left out. An
// encrypted diary needs a member's unlocked secret key, and without one yields
// only an error. An entry that cannot be read yields an error, and hides no other.
func (d *Diary) Entries(keys ...*crypt.Key) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		diaryKeys, err := d.unlock(keys)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		for _, file := range d.files {
			e, err := d.read(file.File, diaryKeys)
			if err != nil {
				e, err = &entry.Entry{ID: file.ID}, fmt.Errorf("entry %s of %s: %w", file.ID, file.member, err)
			}
			private := e.Fields["private"] == true // as is the envelope of one
			if !private && !yield(Entry{*e, file.member}, err) {
				return
			}
		}
	}
}

// unlock tries every key, since one that was removed opens only the older diary keys.
func (d *Diary) unlock(keys []*crypt.Key) (diaryKeys []*crypt.Key, err error) {
	for _, key := range keys {
		opened, _ := d.roster.OpenDiaryKeys(key) // another may do
		diaryKeys = append(diaryKeys, opened...)
	}
	if d.roster.Encrypted && diaryKeys == nil {
		return nil, fmt.Errorf("the diary is encrypted, and %w: give the unlocked secret key of a member", crypt.ErrNoKey)
	}
	return diaryKeys, nil
}

// read holds the entry to the id under which it is filed, so that it cannot pose as another.
func (d *Diary) read(file repo.File, diaryKeys []*crypt.Key) (*entry.Entry, error) {
	data, err := d.repo.Blob(file.Blob)
	if err == nil && d.roster.Encrypted {
		data, err = crypt.Decrypt(data, diaryKeys...)
	}
	if err != nil {
		return nil, err
	}
	e, err := entry.Parse(data)
	if err == nil && e.ID != file.ID {
		return nil, fmt.Errorf("its file holds entry %q", e.ID)
	}
	return e, err
}
