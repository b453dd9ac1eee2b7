package index

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Repository is how entries know one code repository, in all of its folders. It is safe for concurrent use.
type Repository struct {
	index   *Index
	folders []folder
}

// folder is one origin of a repository.
type folder struct {
	origin string // [qualified]
	prefix string // where in the repository its entries' paths start
}

// Repository finds what the entries call the repository of a checkout.
func (x *Index) Repository(ctx context.Context, checkout *coderepo.Checkout) (*Repository, error) {
	if err := x.Visit(ctx, checkout.Root); err != nil {
		return nil, err
	}
	folders, err := read(ctx, x, func(r reader) []folder { return r.foldersOf(checkout.Origins, checkout.Root) })
	return &Repository{index: x, folders: folders}, err
}

// foldersOf takes a checkout's own origin, then those of its further remotes and its path. Its root may be "".
func (r reader) foldersOf(origins []string, root string) (folders []folder) {
	here := cmp.Or(r.record.sites[spelling(origins[0])], &site{})
	var sites []*site
	for i, origin := range origins {
		s := r.record.sites[spelling(origin)]
		isAnother := s != nil && s.isFolder() && differs(s.clues, here.clues) // it lay at this path before
		switch {
		case s == nil:
			folders = append(folders, folder{origin: origin})
			for _, p := range r.projects {
				if p.chosen && p.Name == r.choices.names[choiceKey(origin)] {
					sites = including(sites, p.sites...)
				}
			}
		case i == 0 || !s.split && !here.split && !isAnother:
			sites = including(sites, r.familyOf[s].sites...)
		}
	}
	return append(folders, r.foldersIn(sites, root)...)
}

func (r reader) foldersIn(sites []*site, root string) (folders []folder) {
	for _, s := range sites {
		for _, origin := range s.spellings {
			folders = append(folders, folder{origin, r.prefixOf(s, origin, root)})
		}
	}
	return folders
}

// prefixOf looks in a checkout for the place of a folder that is gone, and may have been a subfolder.
func (r reader) prefixOf(s *site, origin, root string) string {
	if root == "" || !s.isFolder() || s.has(clueAsked) {
		return s.prefix
	}
	prefixes, parts := []string{s.prefix}, strings.Split(s.name, "/")
	for i := len(parts) - 1; i > 0; i-- {
		if info, err := os.Stat(filepath.Join(root, path.Join(parts[i:]...))); err == nil && info.IsDir() {
			prefixes = including(prefixes, path.Join(parts[i:]...))
		}
	}
	prefixes = including(prefixes, "")
	if len(prefixes) == 1 {
		return s.prefix
	}
	files := r.files(func(f File) bool { return !f.outside() }, "WHERE origin = ? LIMIT 50", origin)
	found := func(prefix string) int {
		return len(lists.Keep(files, func(f File) bool { return safefile.Exists(filepath.Join(root, prefix, f.Path)) }))
	}
	return slices.MaxFunc(prefixes, func(a, b string) int { return found(a) - found(b) })
}

// top is the path of the repository's top, if the origin is a path.
func (f folder) top() (string, bool) {
	top, below := strings.CutSuffix(spelling(bare(f.origin)), "/"+f.prefix)
	return top, below && f.prefix != ""
}

// name returns what the folder's entries call a path from the repository's root.
func (f folder) name(file string) (string, bool) {
	if rest, inside := strings.CutPrefix(file, f.prefix+"/"); inside || f.prefix == "" {
		return rest, true
	}
	top, known := f.top()
	return top + "/" + file, known
}

// path undoes [folder.name].
func (f folder) path(name string) (string, bool) {
	if !(File{Path: name}).outside() {
		return path.Join(f.prefix, name), true
	}
	top, known := f.top()
	rest, inside := strings.CutPrefix(name, top+"/")
	if !known || !inside {
		return name, false
	}
	return rest, true
}

// folder prefers the user's own to a teammate's of the same path.
func (r *Repository) folder(origin string) (folder, bool) {
	at := slices.IndexFunc(r.folders, func(f folder) bool { return f.origin == origin })
	if at < 0 {
		at = slices.IndexFunc(r.folders, func(f folder) bool { return bare(f.origin) == origin })
	}
	if at < 0 {
		return folder{}, false
	}
	return r.folders[at], true
}

// Holds reports whether an origin is one of the repository's.
func (r *Repository) Holds(origin string) bool {
	_, holds := r.folder(origin)
	return holds
}

// Names returns, for [Filter.Files], all that entries call some paths from the repository's root.
func (r *Repository) Names(paths ...string) []File {
	files := []File{}
	for _, f := range r.folders {
		for _, file := range paths {
			if name, known := f.name(file); known {
				files = append(files, File{Origin: f.origin, Path: name})
			}
		}
	}
	return files
}

// Path returns where a file of an entry is, from the repository's root, and whether it is in the repository.
func (r *Repository) Path(e *entry.Entry, file entry.File) (string, bool) {
	actual := Actual(e, file)
	f, holds := r.folder(actual.Origin)
	name, inside := f.path(actual.Path)
	return name, holds && inside
}

// Files returns, for [Filter.Files], all that entries have touched in the repository.
func (r *Repository) Files(ctx context.Context) ([]File, error) {
	return read(ctx, r.index, func(in reader) []File { return in.filesIn(r.folders, File{Path: "."}) })
}

// filesIn returns the files of a repository that a path from its root covers.
func (r reader) filesIn(folders []folder, spot File) []File {
	files := []File{}
	for _, f := range folders {
		covered := func(file File) bool {
			name, inside := f.path(file.Path)
			return inside && spot.covers(File{Path: name})
		}
		files = append(files, r.files(covered, "WHERE origin = ?", f.origin)...)
	}
	return files
}

// Namesakes returns, for [Filter.Files], a file as every folder of its project knows it.
func (x *Index) Namesakes(ctx context.Context, file File) ([]File, error) {
	return read(ctx, x, func(r reader) []File {
		origins := []string{file.Origin}
		for _, s := range r.record.sorted() {
			if s.name != file.Origin && bare(s.name) == file.Origin {
				origins = append(origins, s.name)
			}
		}
		repository := Repository{folders: r.foldersOf(origins, "")}
		f, _ := repository.folder(file.Origin)
		if name, inside := f.path(file.Path); inside {
			return append(repository.Names(name), file)
		}
		return []File{file}
	})
}

// Actual returns a file of an entry as its own repository knows it.
func Actual(e *entry.Entry, file entry.File) File {
	if file.Origin != "" {
		return File{file.Origin, cmp.Or(file.RepoPath, file.Path)}
	}
	name, start := coderepo.Slashed(file.Path), coderepo.Slashed(e.Origin)+"/"
	if coderepo.OnDrive(name) && len(name) > len(start) && strings.EqualFold(name[:len(start)], start) {
		name = name[len(start):]
	}
	return File{e.Origin, coderepo.FromWorktreeTop(name, e.Branch)}
}
