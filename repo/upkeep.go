package repo

import (
	"bytes"
	"context"
	"crypto/sha1"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// NeedsPacking reports whether enough loose objects or packs have piled up to slow reading.
func (r *Repo) NeedsPacking() bool {
	// As in git, one of the 256 folders stands for all: about 1,500 objects.
	const looseInOneFolder, packs = 6, 16
	return len(r.glob("objects/17/*")) >= looseInOneFolder || len(r.glob("objects/pack/*.idx")) >= packs
}

// Pack gathers loose objects and small packs, or with all set rewrites
// everything as one pack. It drops nothing, so it is safe beside writers.
func (r *Repo) Pack(ctx context.Context, all bool) error {
	unlock, err := r.LockUpkeep(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	// A killed writer leaves its guard behind, and git would never touch that pack.
	for _, name := range r.glob("objects/pack/*.keep") {
		if info, err := os.Stat(r.file(name)); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = r.removeAll(name) // it costs only room
		}
	}
	if all {
		return r.repack(ctx, "-a", "--keep-unreachable")
	}
	return r.repack(ctx, "--geometric=2")
}

func (r *Repo) repack(ctx context.Context, args ...string) error {
	r.objects.close() // Windows cannot delete a pack that is open
	_, err := r.git.Output(ctx, append([]string{"repack", "-d", "-q", "-n", "--no-write-bitmap-index"}, args...)...)
	return err
}

// DamagedPacks returns the pack and index files whose checksum is wrong.
func (r *Repo) DamagedPacks() ([]string, error) {
	var damaged []string
	for _, name := range append(r.glob("objects/pack/*.pack"), r.glob("objects/pack/*.idx")...) {
		whole, err := checksumHolds(r.file(name))
		switch {
		case os.IsNotExist(err): // repacked meanwhile
		case err != nil:
			return nil, fmt.Errorf("read %s: %w", name, err)
		case !whole:
			damaged = append(damaged, name)
		}
	}
	return damaged, nil
}

// checksumHolds reports whether a file ends with the SHA-1 of the rest.
func checksumHolds(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	sum := sha1.New()
	if _, err := io.CopyN(sum, file, info.Size()-sha1.Size); err != nil {
		return false, err
	}
	stored, err := io.ReadAll(file)
	return bytes.Equal(stored, sum.Sum(nil)), err
}

// glob matches names below the repository, whose own path may hold any character.
func (r *Repo) glob(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(r.path), pattern) // fails only on a bad pattern
	return names
}
