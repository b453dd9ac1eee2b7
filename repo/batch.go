package repo

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/zlib"
	"golang.org/x/sync/errgroup"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

const (
	maxLooseBatch = 64       // objects; more are written as a pack
	maxBatchBytes = 32 << 20 // held in memory before they are written
)

// Batch collects new objects, which are on disk once [Batch.Flush] returns.
type Batch struct {
	repo    *Repo
	objects []*pendingObject
	index   map[Hash]*pendingObject
	size    int

	compressed  int // objects, as far as that has been started
	compressing sync.WaitGroup
}

type pendingObject struct {
	kind plumbing.ObjectType
	hash Hash
	data []byte

	// For a pack.
	base          *pendingObject // an earlier version, against which it is a delta
	depth, offset int
	packed        bytes.Buffer
	packedSize    int // before compression
}

// NewBatch starts a batch of objects.
func (r *Repo) NewBatch() *Batch {
	return &Batch{repo: r, index: map[Hash]*pendingObject{}}
}

// AddBlob adds the content of a file.
func (b *Batch) AddBlob(data []byte) Hash {
	return b.add(plumbing.BlobObject, data, Hash{})
}

func (b *Batch) add(kind plumbing.ObjectType, data []byte, earlier Hash) Hash {
	hash := hashObject(kind, data)
	if b.index[hash] != nil {
		return hash
	}
	object := &pendingObject{kind: kind, hash: hash, data: data}
	if base := b.index[earlier]; base != nil && base.depth < maxDeltaDepth {
		object.base, object.depth = base, base.depth+1
	}
	b.objects, b.index[hash], b.size = append(b.objects, object), object, b.size+len(data)
	if len(b.objects)-b.compressed > maxLooseBatch {
		b.compressAhead()
	}
	return hash
}

// read sees the batch's own objects as well as the repository's.
func (b *Batch) read(kind plumbing.ObjectType, hash Hash) ([]byte, error) {
	if object := b.index[hash]; object != nil {
		return object.data, nil
	}
	return b.repo.read(kind, hash)
}

// Flush writes the objects and waits until they are on disk.
func (b *Batch) Flush() error {
	write := b.writeLoose
	if len(b.objects) > maxLooseBatch {
		write = b.writePack
	}
	if err := write(); err != nil {
		return err
	}
	b.objects, b.size, b.compressed = nil, 0, 0
	clear(b.index)
	return nil
}

// writeLoose writes side by side, so that the disk can sync all files at once.
func (b *Batch) writeLoose() error {
	var group errgroup.Group
	for _, object := range b.objects {
		var file bytes.Buffer
		deflate(&file, append(objectHeader(object.kind, object.data), object.data...))
		name := object.hash.String()
		group.Go(func() (err error) {
			// A repack beside us removes the folders that it finds empty.
			for range 5 {
				err = safefile.Write(filepath.Join(b.repo.path, "objects", name[:2], name[2:]), file.Bytes(), 0o400)
				if !errors.Is(err, fs.ErrNotExist) {
					break
				}
			}
			return err
		})
	}
	return group.Wait()
}

var deflaters = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return w
}}

func deflate(out *bytes.Buffer, data []byte) {
	w := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(w)
	w.Reset(out)
	_, _ = w.Write(data) // a buffer cannot fail
	_ = w.Close()
}
