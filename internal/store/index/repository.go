package index

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
)

// Repository is how entries know one code repository, in all of its folders.
type Repository struct {
	index   *Index
	origins []string
}

// Repository finds what the entries call the repository of a checkout.
func (x *Index) Repository(ctx context.Context, checkout *coderepo.Checkout) (*Repository, error) {
	origins, err := x.Aliases(ctx, checkout.Origins)
	return &Repository{index: x, origins: origins}, err
}

// Holds reports whether an origin is one of the repository's.
func (r *Repository) Holds(origin string) bool {
	return slices.Contains(r.origins, origin)
}

// Names returns, for [Filter.Files], all that entries call some paths from the repository's root.
func (r *Repository) Names(paths ...string) []File {
	files := []File{}
	for _, origin := range r.origins {
		for _, path := range paths {
			files = append(files, File{Origin: origin, Path: path})
		}
	}
	return files
}

// Path returns where a file of an entry is, from the repository's root, and whether it is in the repository.
func (r *Repository) Path(e *entry.Entry, file entry.File) (string, bool) {
	return cmp.Or(file.RepoPath, file.Path), r.Holds(cmp.Or(file.Origin, e.Origin))
}

// Files returns, for [Filter.Files], all that entries have touched in the repository.
func (r *Repository) Files(ctx context.Context) ([]File, error) {
	return r.index.FilesOf(ctx, r.origins)
}
