package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// folders takes away those that were made for our files. Removal cannot tell such
// a folder from an empty one of the user's, so installing makes a note of those.
type folders struct {
	home, agent string // the user's, and the agent's own
	notes       string // without a place for them, the agent's own folder stays
}

func (f folders) note(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return filepath.Join(f.notes, fmt.Sprintf("%x", sum[:8]))
}

// mayGo is false of the home, and outside it of all that is not below the agent's folder.
func (f folders) mayGo(dir string) bool {
	isBelow := func(root string) bool { return strings.HasPrefix(dir, filepath.Clean(root)+string(filepath.Separator)) }
	return !IsLink(dir) && (isBelow(f.agent) || f.notes != "" && isBelow(f.home))
}

// remember is called before a file is written.
func (f folders) remember(file string) {
	dir := filepath.Dir(file)
	for !Exists(dir) && f.mayGo(dir) {
		dir = filepath.Dir(dir)
	}
	if f.notes != "" && f.mayGo(dir) && isEmpty(dir) {
		_ = writeFile(f.note(dir), "", 0o600) // at worst an empty folder goes
	}
}

// prune is called after a file is removed.
func (f folders) prune(file string) {
	for dir := filepath.Dir(file); f.mayGo(dir) && isEmpty(dir); dir = filepath.Dir(dir) {
		if f.notes != "" && Exists(f.note(dir)) {
			_ = os.Remove(f.note(dir)) // at worst an empty folder stays
			return
		}
		_ = os.Remove(dir) // its parent is then not empty
	}
}

func isEmpty(dir string) bool {
	items, err := os.ReadDir(dir)
	return err == nil && len(items) == 0
}
