package opencode

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const sessionPrefix = "ses_"

type reader struct{ home string }

// New returns the reader for a user's home folder. A transcript is DATABASE/SESSION, or an export.
func New(home string) agent.Reader { return reader{home} }

func (reader) Name() string { return name }

// Dirs does not name the whole of opencode's folder, which holds work trees too.
func (r reader) Dirs() []string {
	dirs := []string{filepath.Join(dataDir(r.home), name+"*.db*"), filepath.Join(dataDir(r.home), "storage")}
	if path := chosenDatabase(r.home); path != "" {
		dirs = append(dirs, path, path+logSuffix)
	}
	return dirs
}

func isSession(id string) bool {
	return strings.HasPrefix(id, sessionPrefix) && agent.IsSessionID(id) && !strings.Contains(id, ".")
}

// isDatabaseName allows for the builds that add their channel.
func isDatabaseName(file string) bool {
	return strings.HasPrefix(file, name) && strings.HasSuffix(file, ".db")
}

func isSQLite(path string) bool { return startOf(path, 16) == "SQLite format 3\x00" }

func (r reader) databases() (paths []string) {
	if path := chosenDatabase(r.home); transcript.IsFile(path) {
		paths = append(paths, path)
	}
	dir := dataDir(r.home)
	items, _ := os.ReadDir(dir)                   // no folder, no sessions
	for _, item := range slices.Backward(items) { // so the official build's comes first
		if path := filepath.Join(dir, item.Name()); isDatabaseName(item.Name()) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (r reader) Owns(path string) bool {
	if isSession(filepath.Base(path)) {
		return isSQLite(filepath.Dir(path))
	}
	return r.Main(path) != ""
}

// Main takes a whole database for its latest session.
func (reader) Main(path string) string {
	if isSession(filepath.Base(path)) || isExport(path) {
		return path
	}
	if !isSQLite(path) {
		return ""
	}
	files, _ := listDatabase(path, time.Time{}) // it is then another program's
	if len(files) == 0 {
		return ""
	}
	return slices.MaxFunc(files, func(a, b agent.File) int { return a.ModTime.Compare(b.ModTime) }).Path
}

// Locate takes a database that cannot be read to have the session, so that its job is kept.
func (r reader) Locate(id string) (path string) {
	if !isSession(id) {
		return ""
	}
	for _, file := range r.databases() {
		root, err := rootIn(file, id)
		if err == nil && isSession(root) {
			return filepath.Join(file, root)
		}
		if err != nil && path == "" {
			path = filepath.Join(file, id)
		}
	}
	return path
}

func rootIn(path, id string) (string, error) {
	db, err := openDatabase(path)
	if err != nil {
		return "", err
	}
	defer db.close()
	root, err := db.root(id)
	if db.isForeign(err) {
		return "", nil
	}
	return root, err
}

// List implements [agent.Lister].
func (r reader) List(since time.Time, places ...string) (files []agent.File, err error) {
	var databases []string
	if len(places) == 0 {
		databases = r.databases()
	}
	for _, place := range places {
		if isSession(filepath.Base(place)) && transcript.IsFile(filepath.Dir(place)) {
			all, failure := listDatabase(filepath.Dir(place), since)
			others := func(file agent.File) bool { return file.Path != filepath.Clean(place) }
			files, err = append(files, slices.DeleteFunc(all, others)...), errors.Join(err, failure)
			continue
		}
		exports, failure := agent.Scan(place)
		exports = slices.DeleteFunc(exports, func(file agent.File) bool { return filepath.Ext(file.Path) != ".json" })
		files, err = append(files, exports...), errors.Join(err, failure)
		databases = append(databases, databasesAt(place)...)
	}
	for _, path := range databases {
		sessions, failure := listDatabase(path, since)
		files, err = append(files, sessions...), errors.Join(err, failure)
	}
	return files, err
}

// State implements [agent.Watcher]. The index's header counts the commits to a log, whose own time may lag.
func (r reader) State() uint64 {
	const headerSize = 48
	var states strings.Builder
	for _, path := range r.databases() {
		path = realPath(path)
		fmt.Fprintln(&states, path, stateOf(path), stateOf(path+logSuffix), startOf(path+indexSuffix, headerSize))
	}
	if states.Len() == 0 {
		return 0
	}
	return transcript.Hash(states.String())
}

// databasesAt opens no other program's database that it only comes across.
func databasesAt(place string) (paths []string) {
	if transcript.IsFile(place) && isSQLite(place) {
		return []string{place}
	}
	_ = fs.WalkDir(os.DirFS(place), ".", func(path string, item fs.DirEntry, err error) error { // [agent.Scan] reports a failure
		if err == nil && !item.IsDir() && isDatabaseName(item.Name()) {
			paths = append(paths, filepath.Join(place, path))
		}
		return nil
	})
	return paths
}

func listDatabase(path string, since time.Time) ([]agent.File, error) {
	if !changedSince(path, since) {
		return nil, nil
	}
	db, err := openDatabase(path)
	if err != nil {
		return nil, err
	}
	defer db.close()
	files, err := db.list(path, since)
	if db.isForeign(err) {
		return nil, nil
	}
	return files, err
}

// changedSince also takes a database with a log for changed, whose time some systems set only on closing.
func changedSince(path string, since time.Time) bool {
	info, err := os.Stat(path)
	if err != nil {
		return !os.IsNotExist(err)
	}
	return info.Size() > 0 && (!info.ModTime().Before(since) || stateOf(realPath(path)+logSuffix).size > 0)
}

// realPath is where a database's log lies beside it.
func realPath(path string) string {
	target, _ := filepath.EvalSymlinks(path) // opening it reports a failure
	return cmp.Or(target, path)
}

// open returns a session without an id if the store has none of that name.
func open(path string) (store, session, error) {
	if !isSession(filepath.Base(path)) || transcript.IsFile(path) {
		e, err := openExport(path)
		if err != nil {
			return nil, session{}, err
		}
		return e, e.session, nil
	}
	db, err := openDatabase(filepath.Dir(path))
	if err != nil {
		return nil, session{}, err
	}
	s, err := db.session(filepath.Base(path))
	if err != nil {
		db.close()
		return nil, session{}, err
	}
	return db, s, nil
}

func (reader) Read(path string, saved agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	from, s, err := open(path)
	if err != nil {
		return agent.Progress{}, err
	}
	defer from.close()
	if s.id == "" || s.parent != "" {
		return agent.Progress{Cursor: agent.Cursor("{}")}, nil
	}
	return read(from, s, saved, emit)
}
