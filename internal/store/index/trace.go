package index

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/git-diary/git-diary/internal/code/coderepo"
)

// Trace narrows a filter to the entries that touched what a user, working in
// dir, means by a pattern. [Row.Matched] then names the files.
//
// A file or folder that exists is that of its own repository. So is an absolute
// path, or one that starts with ".". Anything else, and a path that no entry
// has there, is looked for in every project, in any case: as a glob, as the end
// of a path, or else as any part of one.
func (x *Index) Trace(ctx context.Context, f Filter, dir, pattern string) (Filter, error) {
	path := x.config.Expand(pattern)
	first, _, _ := strings.Cut(filepath.ToSlash(path), "/")
	explicit := filepath.IsAbs(path) || first == "." || first == ".."
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	var spots []spot
	finder := coderepo.NewFinder(x.config.Home)
	if _, err := os.Lstat(path); explicit || err == nil && f.Project == "" && f.Origin == "" {
		spots = locate(ctx, finder, filepath.Clean(path))
	}
	for _, at := range spots {
		if err := x.Visit(ctx, at.root); err != nil {
			return f, err
		}
	}
	var err error
	f.Files, err = read(ctx, x, func(r reader) []File {
		files := []File{}
		for _, at := range spots {
			files = append(files, r.filesIn(r.foldersOf(at.origins, at.root), File{Path: at.path})...)
		}
		switch {
		case len(files) > 0:
			return files
		case explicit: // outside any project, or in one that is known by its folder
			whole := File{Path: finder.Shorten(filepath.Clean(path))}
			return r.files(func(file File) bool { return whole.covers(File{Path: file.whole()}) }, "")
		}
		return r.filesLike(pattern)
	})
	return f, err
}

// FilesLike is [Index.Trace] for a pattern that is typed in no folder: it is looked for in every project.
func (x *Index) FilesLike(ctx context.Context, f Filter, pattern string) (_ Filter, err error) {
	f.Files, err = read(ctx, x, func(r reader) []File { return r.filesLike(pattern) })
	return f, err
}

// spot is a path in a project's folder.
type spot struct {
	origins    []string
	root, path string
}

func spotIn(ctx context.Context, finder *coderepo.Finder, project coderepo.Project, path string) spot {
	origins := []string{project.Origin}
	if project.CommonDir != "" {
		origins = append(origins, finder.MainFolder(ctx, project.Root)) // from before it had a remote
	}
	return spot{origins, project.Root, path}
}

// locate places a path in its repository. A folder above repositories stands for them too.
func locate(ctx context.Context, finder *coderepo.Finder, path string) (spots []spot) {
	dir := path
	for info, err := os.Stat(dir); (err != nil || !info.IsDir()) && dir != filepath.Dir(dir); info, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	project := finder.Project(ctx, dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		if rest, err := filepath.Rel(project.Root, filepath.Join(resolved, strings.TrimPrefix(path, dir))); err == nil {
			spots = append(spots, spotIn(ctx, finder, project, filepath.ToSlash(rest)))
		}
	}
	if project.CommonDir == "" && dir == path {
		children, _ := os.ReadDir(dir)
		for _, child := range children {
			if _, err := os.Stat(filepath.Join(dir, child.Name(), ".git")); err == nil {
				spots = append(spots, spotIn(ctx, finder, finder.Project(ctx, filepath.Join(dir, child.Name())), "."))
			}
		}
	}
	return spots
}

// covers reports whether another file's path is this one, lies below it, or matches it as a glob.
func (f File) covers(other File) bool {
	if f.Path == "." {
		return !other.outside()
	}
	return other.Path == f.Path || strings.HasPrefix(other.Path, strings.TrimSuffix(f.Path, "/")+"/") ||
		isGlob(f.Path) && doublestar.MatchUnvalidated(f.Path, other.Path)
}

// outside reports whether the file is not in its entry's project.
func (f File) outside() bool {
	return strings.HasPrefix(f.Path, "/") || strings.HasPrefix(f.Path, "~/") || strings.Index(f.Path, ":/") == 1
}

func (f File) whole() string {
	if f.outside() || f.Origin == "" {
		return f.Path
	}
	return f.Origin + "/" + f.Path
}

func isGlob(pattern string) bool {
	return strings.ContainsAny(pattern, "*?[{") && doublestar.ValidatePattern(pattern)
}

const longestName = 255

func (r reader) filesLike(pattern string) []File {
	pattern = strings.ToLower(filepath.ToSlash(pattern))
	glob, anywhere := isGlob(pattern), "**/"+pattern
	// A pattern may begin with the project's folder, unless its start could match anything.
	folder, _, nested := strings.Cut(pattern, "/")
	reachesOut := nested && !isGlob(folder)
	where, args := "", []any{}
	// SQLite knows the case of ASCII only, but discards a path faster.
	name := pattern[strings.LastIndexByte(pattern, '/')+1:]
	ascii := !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
	if !glob && ascii && len(name) <= longestName {
		where, args = "WHERE path LIKE ?", append(args, "%"+name+"%")
	}
	var named []File
	alike := r.files(func(file File) bool {
		path := strings.ToLower(file.Path)
		whole := "/" + path
		if reachesOut {
			whole = "/" + strings.ToLower(file.whole())
		}
		if strings.HasSuffix(whole, "/"+pattern) {
			named = append(named, file)
		}
		return strings.Contains(path, pattern) || glob && doublestar.MatchUnvalidated(anywhere, whole[1:])
	}, where, args...)
	if len(named) > 0 {
		return named
	}
	return alike
}

// files returns those that are wanted, as a list that is not nil.
func (r reader) files(wanted func(File) bool, where string, args ...any) []File {
	files := []File{}
	for row := range r.query("SELECT origin, path FROM files "+where, args...) {
		if file := (File{row.ColumnText(0), row.ColumnText(1)}); wanted(file) {
			files = append(files, file)
		}
	}
	return files
}
