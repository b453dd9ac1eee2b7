package install

import (
	"fmt"
	"os"
	"slices"
)

// Report is the outcome of a change. It is filled in even if the change failed part way.
type Report struct {
	Changed []string // files written or removed
	Notes   []string // what the user must know or do

	dryRun  bool
	folders folders
}

// Add takes in the outcome of a further change, and returns its error.
func (r *Report) Add(other Report, err error) error {
	for _, path := range other.Changed {
		r.changed(path)
	}
	r.Notes = append(r.Notes, other.Notes...)
	return err
}

func (r *Report) changed(path string) {
	if !slices.Contains(r.Changed, path) {
		r.Changed = append(r.Changed, path)
	}
}

func (r *Report) unlessDryRun(change func() error) error {
	if r.dryRun {
		return nil
	}
	return change()
}

// keep writes a copy of what is about to be replaced. Only a dry run lists it, as the user is then asked to agree.
func (r *Report) keep(path, text string, mode os.FileMode) error {
	if r.dryRun {
		r.changed(path)
		return nil
	}
	return writeFile(path, text, mode)
}

// Write replaces a file, and uses the mode only for a new one.
func (r *Report) Write(path, text string, mode os.FileMode) error {
	err := r.unlessDryRun(func() error {
		r.folders.remember(path)
		return writeFile(path, text, mode)
	})
	if err == nil {
		r.changed(path)
	}
	return err
}

// Remove deletes a file, and the folders that were made for it.
func (r *Report) Remove(path string) error { return r.removeBy(os.Remove, path) }

func (r *Report) removeBy(remove func(path string) error, path string) error {
	err := r.unlessDryRun(func() error {
		defer r.folders.prune(path)
		return remove(path)
	})
	if err == nil {
		r.changed(path)
	}
	return err
}

// Note tells the user something.
func (r *Report) Note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
