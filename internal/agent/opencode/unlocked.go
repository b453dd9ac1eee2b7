package opencode

import (
	"os"
	"sync"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

// SQLite keeps a write-ahead log and an index of it beside a database.
const (
	logSuffix   = "-wal"
	indexSuffix = "-shm"
)

// fileState is zero for a file that is not there.
type fileState struct{ size, modified int64 }

func stateOf(path string) fileState {
	info, err := os.Stat(path)
	if err != nil {
		return fileState{}
	}
	return fileState{info.Size(), info.ModTime().UnixNano()}
}

// withoutLocks returns the parameters with which a database is read without locks, and the files that
// must not change meanwhile. It returns neither if the database may be in use. An ordinary reader
// would create the log and its index and leave them behind, or fail where it cannot write.
func withoutLocks(path string) (parameters string, watched map[string]fileState) {
	const versionAt, logged = 18, 2
	file, log := stateOf(path), stateOf(path+logSuffix)
	header := startOf(path, versionAt+1)
	switch {
	case len(header) <= versionAt || header[versionAt] != logged:
		return "", nil
	case log.size == 0:
		return "&immutable=1", map[string]fileState{path: file}
	case isWritable(path + indexSuffix):
		return "", nil
	}
	// In this mode SQLite keeps the index in its own memory.
	return "&_pragma=locking_mode(exclusive)&vfs=" + unlockedFiles(), map[string]fileState{path: file, path + logSuffix: log}
}

func isWritable(path string) bool {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	return file.Close() == nil
}

// unlockedFiles returns the name of a file system that only reads, and takes no locks.
var unlockedFiles = sync.OnceValue(func() string {
	const name = "unlocked"
	vfs.Register(name, unlockedSystem{vfs.Find("os").(vfs.VFSFilename)}) //nolint:forcetypeassert // the library's own
	return name
})

type unlockedSystem struct{ vfs.VFSFilename }

func (s unlockedSystem) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if flags&(vfs.OPEN_MAIN_DB|vfs.OPEN_WAL) != 0 {
		flags = flags&^(vfs.OPEN_READWRITE|vfs.OPEN_CREATE) | vfs.OPEN_READONLY
	}
	file, flags, err := s.VFSFilename.OpenFilename(name, flags)
	return unlockedFile{file}, flags, err
}

func (unlockedSystem) Delete(string, bool) error { return sqlite3.READONLY }

type unlockedFile struct{ vfs.File }

func (unlockedFile) Lock(vfs.LockLevel) error   { return nil }
func (unlockedFile) Unlock(vfs.LockLevel) error { return nil }
