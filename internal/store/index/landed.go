package index

import (
	"context"
	"fmt"

	"github.com/git-diary/git-diary/entry"
)

// Folders returns, by project, where the user has had it: in their entries, or when they ran a command there.
func (x *Index) Folders(ctx context.Context, f Filter) (map[string][]string, error) {
	return read(ctx, x, func(r reader) map[string][]string {
		folders := map[string][]string{}
		for _, p := range r.as(f.form()).projectsFor(f) {
			for _, s := range p.sites {
				folders[p.Name] = including(folders[p.Name], s.lay...)
			}
		}
		return folders
	})
}

// Changed returns, for each row, the files that it changed in the repository, from its root.
func (r *Repository) Changed(ctx context.Context, rows []*Row) ([][]string, error) {
	return read(ctx, r.index, func(in reader) [][]string {
		changed, paths := make([][]string, len(rows)), map[int64]string{}
		for i, row := range rows {
			for _, t := range row.touched {
				if _, known := paths[t.actual]; !known {
					paths[t.actual] = r.pathOf(in.files(func(File) bool { return true }, "WHERE file = ?", t.actual))
				}
				if paths[t.actual] != "" && !t.seen {
					changed[i] = append(changed[i], paths[t.actual])
				}
			}
		}
		return changed
	})
}

func (r *Repository) pathOf(files []File) string {
	for _, file := range files {
		if path, here := r.Path(&entry.Entry{Origin: file.Origin}, entry.File{Path: file.Path}); here {
			return path
		}
	}
	return ""
}

// Key is a text that changes when the repository's entries are others, because projects were joined or split.
func (r *Repository) Key() string { return fmt.Sprint(r.folders) }
