package diary

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Outbox holds, for each exporter, the entries that it has yet to send.
type Outbox struct {
	shelf *Shelf
	dir   string // with a folder for each exporter
}

// Parcel is an entry that waits for an exporter. It is an empty file, named by its time and the entry's id.
type Parcel struct {
	ID   string
	path string
}

// Done takes the parcel out of its outbox.
func (p Parcel) Done() error { return os.RemoveAll(p.path) }

// announce tells the exporters of entries before they are committed, so that a crash between the two drops none.
func (o *Outbox) announce(deliveries []*delivery) (err error) {
	var ids []string
	for _, d := range deliveries {
		if d.stored != nil && !d.draft.Quiet && !d.stored.Kind.Personal() {
			ids = append(ids, d.stored.ID)
		}
	}
	for _, exporter := range o.shelf.config.Exporting() {
		if len(ids) > 0 {
			err = errors.Join(err, o.Post(exporter, ids...))
		}
	}
	return err
}

// Post puts entries in an exporter's outbox.
func (o *Outbox) Post(exporter string, ids ...string) error {
	dir, now := filepath.Join(o.dir, exporter), time.Now().UnixNano()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, id := range ids {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(now, "-", id)), nil, 0o600); err != nil {
			return err
		}
	}
	return safefile.SyncDir(dir)
}

// List lists what waits for an exporter. It waits for writers, so an entry
// that the diaries lack afterwards is not still to come.
func (o *Outbox) List(ctx context.Context, exporter string) (parcels []Parcel, err error) {
	err = o.shelf.lockAll(ctx, func([]*ownLog) error {
		files, err := os.ReadDir(filepath.Join(o.dir, exporter))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		for _, file := range files {
			if _, id, _ := strings.Cut(file.Name(), "-"); len(id) == entry.IDLength {
				parcels = append(parcels, Parcel{ID: id, path: filepath.Join(o.dir, exporter, file.Name())})
			}
		}
		return err
	})
	return parcels, err
}
