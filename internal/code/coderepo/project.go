package coderepo

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// worktree is a project with the git directory of its checkout, if it has one.
type worktree struct {
	Project
	gitDir  string
	remotes string // as git remote -v lists them
	removed bool
	guessed bool // it lay outside its repository, and only seems to have been its
}

// project finds a folder's project. The remote and the branch are what the transcript says.
func (f *Finder) project(ctx context.Context, dir, remote, branch string) *worktree {
	folder := f.folder(dir)
	origin := f.origin(remote, folder.path)
	tree := cmp.Or(f.removedWorktree(ctx, folder, branch), f.open(ctx, f.top(folder)))
	if tree != nil && (!folder.gone || origin == "" || origin == tree.Origin) {
		return tree
	}
	byName := slices.IndexFunc(f.nests(folder), func(n Nest) bool { return n.Main == "" && !n.Loose })
	switch {
	case tree != nil && tree.removed:
		tree.CommonDir, tree.guessed = "", false
	case byName >= 0:
		nest := f.nests(folder)[byName]
		tree = f.plain(nest.Holder).removedAt(f.topOf(nest, branch, ""))
		tree.Name = validText(nest.Name)
	default:
		tree = f.plain(f.clonedAs(folder, baseName(origin)))
	}
	tree.Origin = cmp.Or(origin, tree.Origin)
	return tree
}

// plain is the project of a folder about which git cannot be asked.
func (f *Finder) plain(dir string) *worktree {
	return &worktree{Project: Project{Name: baseName(dir), Origin: f.Shorten(dir), Root: dir}}
}

// clonedAs finds the top of a repository that is gone by its remote's name.
// Failing that, the folder itself must do.
func (f *Finder) clonedAs(dir folder, name string) string {
	for above := dir; above.gone && above.path != filepath.Dir(above.path); above = f.folder(filepath.Dir(above.path)) {
		if filepath.Base(above.path) == name {
			return above.path
		}
	}
	return dir.path
}

// repository returns the repository that a folder is in, or nil.
func (f *Finder) repository(ctx context.Context, folder folder) *worktree {
	if removed := f.removedWorktree(ctx, folder, ""); removed != nil && removed.CommonDir != "" {
		return removed
	}
	return f.open(ctx, f.top(folder))
}

// open returns the repository whose work tree has the given top.
func (f *Finder) open(ctx context.Context, top string) *worktree {
	if top == "" {
		return nil
	}
	return f.repos.get(top, func() *worktree {
		gitDir := f.folder(gitDirOf(top)).path
		tree := &worktree{Project: Project{Root: top, CommonDir: f.folder(commonDirOf(gitDir)).path}, gitDir: gitDir}
		main := tree.mainRoot()
		// Only git can apply the includes and URL rewrites of its settings. Other callers share the answer.
		tree.remotes, _ = ask(context.WithoutCancel(ctx), top, "remote", "-v")
		tree.Name, tree.Origin = baseName(main), cmp.Or(f.origin(chooseRemote(tree.remotes), main), f.Shorten(main))
		return tree
	})
}

// gitDirOf returns the git directory of a work tree's top, and "" for any
// other folder. Following gitrepository-layout(5) here saves a process.
func gitDirOf(top string) string {
	dotGit := filepath.Join(top, ".git")
	if exists(filepath.Join(dotGit, "HEAD")) {
		return dotGit
	}
	return readPointer(dotGit, "gitdir: ")
}

func commonDirOf(gitDir string) string {
	if above := filepath.Dir(gitDir); filepath.Base(above) == "worktrees" && !exists(gitDir) {
		return filepath.Dir(above) // the worktree has outlived its repository
	}
	return cmp.Or(readPointer(filepath.Join(gitDir, "commondir"), ""), gitDir)
}

// readPointer returns the path that a file holds after a prefix, or "".
func readPointer(file, prefix string) string {
	content, _ := os.ReadFile(file)
	path, ok := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), prefix)
	switch {
	case !ok || path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}

// mainRoot is the folder that the repository is named after.
func (t *worktree) mainRoot() string {
	switch {
	case t.gitDir == t.CommonDir:
		return t.Root
	case strings.HasPrefix(filepath.Base(t.CommonDir), "."): // .git, or the .bare of a folder of worktrees
		return filepath.Dir(t.CommonDir)
	}
	return strings.TrimSuffix(t.CommonDir, ".git")
}

// chooseRemote picks origin's URL, else the first, from the output of git remote -v.
func chooseRemote(list string) string {
	chosen := ""
	for line := range strings.Lines(list) {
		name, rest, _ := strings.Cut(line, "\t")
		if address, _, ok := strings.Cut(rest, " (fetch)"); ok && (chosen == "" || name == "origin") {
			chosen = address
		}
	}
	return chosen
}

// origin reduces a remote's URL to host/path, or to "" if it has no such form.
// A remote on this machine is its shortened path, which may be relative to root.
func (f *Finder) origin(remote, root string) string {
	remote = strings.TrimSpace(remote)
	if helper, address, ok := strings.Cut(remote, "::"); ok && !strings.ContainsAny(helper, "/[") {
		if helper == "ext" || !strings.Contains(address, ":") {
			return ""
		}
		remote = address
	}
	head, _, _ := strings.Cut(remote, "/")
	switch {
	case remote == "":
		return ""
	case strings.Contains(remote, "://"):
		parsed, err := url.Parse(withoutCredentials(remote))
		if err != nil {
			return ""
		}
		if parsed.Scheme != "file" {
			return hosted(parsed.Hostname(), parsed.Path)
		}
		remote = filepath.FromSlash(parsed.Path)
	case strings.Contains(head, ":") && filepath.VolumeName(remote) == "": // user@host:path
		remote = remote[strings.LastIndex(head, "@")+1:]
		host, path, _ := strings.Cut(remote, ":")
		if address, rest, ok := strings.Cut(remote, "]:"); ok {
			host, path = strings.TrimPrefix(address, "["), rest
		}
		return hosted(host, path)
	}
	if !filepath.IsAbs(remote) {
		remote = filepath.Join(root, remote)
	}
	return strings.TrimSuffix(strings.TrimSuffix(f.Shorten(f.real(filepath.Clean(remote))), ".git"), "/")
}

// withoutCredentials cuts them from a URL even if they are not escaped as they should be.
func withoutCredentials(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest, "?")
	if at := strings.LastIndex(rest, "@"); at > 0 && rest[at-1] != '/' && scheme != "file" {
		rest = rest[at+1:]
	}
	return scheme + "://" + rest
}

// hosted joins a host and a path. Some forges serve ssh under other names than https.
func hosted(host, path string) string {
	host = strings.ToLower(host)
	path = strings.Trim(strings.TrimSuffix(strings.TrimRight(path, "/"), ".git"), "/")
	switch host {
	case "":
		return ""
	case "ssh.github.com", "altssh.gitlab.com", "altssh.bitbucket.org":
		_, host, _ = strings.Cut(host, ".")
	case "ssh.dev.azure.com":
		host, path = "dev.azure.com", strings.TrimPrefix(path, "v3/")
	case "dev.azure.com":
		path = strings.Replace(path, "/_git/", "/", 1)
	}
	if strings.Count(path, "/") == 2 {
		path = strings.TrimPrefix(path, "scm/") // Bitbucket Server, over https
	}
	return validText(strings.TrimSuffix(host+"/"+path, "/"))
}
