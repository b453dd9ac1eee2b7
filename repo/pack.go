package repo

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

const maxDeltaDepth = 50 // git's own default

// writePack writes the batch as gitformat-pack(5) describes. go-git's encoder
// would search for deltas and then hash everything again for the index; here
// each tree's earlier version is known, and differs in one place.
func (b *Batch) writePack() error {
	pack := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(b.objects))))
	var index idxfile.Writer
	b.compressAhead()
	b.compressing.Wait()
	for _, object := range b.objects {
		object.offset = pack.Len()
		if object.base != nil {
			writePackHeader(pack, plumbing.OFSDeltaObject, object.packedSize)
			_ = gitbinary.WriteVariableWidthInt(pack, int64(object.offset-object.base.offset)) // a buffer cannot fail
		} else {
			writePackHeader(pack, object.kind, object.packedSize)
		}
		pack.Write(object.packed.Bytes())
		index.Add(object.hash, uint64(object.offset), crc32.ChecksumIEEE(pack.Bytes()[object.offset:]))
	}
	checksum := Hash(sha1.Sum(pack.Bytes()))
	pack.Write(checksum[:])

	if err := index.OnFooter(checksum); err != nil {
		return err
	}
	table, err := index.Index()
	if err != nil {
		return err
	}
	var indexFile bytes.Buffer
	if _, err := idxfile.NewEncoder(&indexFile).Encode(table); err != nil {
		return err
	}
	return b.repo.installPack(checksum, pack.Bytes(), indexFile.Bytes())
}

// compressAhead starts on the objects that are new, beside the signing of commits, which uses only one processor.
func (b *Batch) compressAhead() {
	objects := b.objects[b.compressed:]
	b.compressed = len(b.objects)
	b.compressing.Go(func() {
		for _, object := range objects {
			data := object.data
			if object.base != nil {
				data = delta(object.base.data, data)
			}
			object.packedSize = len(data)
			deflate(&object.packed, data)
		}
	})
}

// installPack writes the index last, since git sees a pack once it has one.
// Until then a .keep file guards the pack: a full repack that began in between
// would take it for one that it has copied, and delete it.
func (r *Repo) installPack(checksum Hash, pack, index []byte) error {
	name := filepath.Join(r.path, "objects", "pack", "pack-"+checksum.String())
	if err := safefile.WriteUnsynced(name+".keep", nil, 0o600); err != nil {
		return err
	}
	defer os.Remove(name + ".keep")
	if err := safefile.Write(name+".pack", pack, 0o400); err != nil {
		return err
	}
	return safefile.Write(name+".idx", index, 0o400)
}

func writePackHeader(pack *bytes.Buffer, kind plumbing.ObjectType, size int) {
	first := byte(kind)<<4 | byte(size&0x0f)
	size >>= 4
	if size == 0 {
		pack.WriteByte(first)
		return
	}
	pack.Write(binary.AppendUvarint([]byte{first | 0x80}, uint64(size)))
}

// delta copies the start and the end that base and target share, and spells out the middle.
func delta(base, target []byte) []byte {
	prefix := commonPrefix(base, target)
	suffix := commonSuffix(base[prefix:], target[prefix:])
	out := binary.AppendUvarint(nil, uint64(len(base)))
	out = binary.AppendUvarint(out, uint64(len(target)))
	out = appendCopy(out, 0, prefix)
	for literal := range slices.Chunk(target[prefix:len(target)-suffix], 0x7f) {
		out = append(append(out, byte(len(literal))), literal...)
	}
	return appendCopy(out, len(base)-suffix, suffix)
}

func appendCopy(out []byte, offset, size int) []byte {
	for size > 0 {
		n := min(size, 0xffff)
		out = append(out, 0xbf) // copy, with four bytes of offset and two of size
		out = binary.LittleEndian.AppendUint32(out, uint32(offset))
		out = binary.LittleEndian.AppendUint16(out, uint16(n))
		offset, size = offset+n, size-n
	}
	return out
}

func commonPrefix(a, b []byte) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []byte) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
