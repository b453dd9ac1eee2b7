package resume

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Differences says in sentences how a folder differs from what a session left.
func (m *Machine) Differences(ctx context.Context, h *History, folder Folder) (notes []string, err error) {
	checkout, err := m.Finder.Checkout(ctx, folder.Work)
	if errors.Is(err, coderepo.ErrNoRepository) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer checkout.Close()
	repository, err := m.Index.Repository(ctx, checkout)
	if err != nil {
		return nil, err
	}
	note := func(format string, names []string) {
		if len(names) > 0 {
			notes = append(notes, fmt.Sprintf(format, some(names)))
		}
	}
	was, is := h.Last().Branch, m.Finder.Branch(ctx, folder.Work)
	if was != "" && was != is && h.Last().CwdOrigin == "" {
		notes = append(notes, fmt.Sprintf("The session was on %s, and the folder is on %s.", branchName(was), branchName(is)))
	}
	note("The history here lacks commits that the session made: %s.", missingCommits(ctx, checkout, h))
	files := filesOf(h, repository)
	note("What the session last wrote is not here, or has changed since, in %s.", slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(path string) bool {
		return files[path].stands(ctx, checkout, path)
	}))
	dirty, err := uncommitted(ctx, checkout)
	note("There is uncommitted work that the session did not do, in %s.", slices.DeleteFunc(dirty, func(path string) bool {
		return files[path] != nil && files[path].explains(ctx, checkout, path)
	}))
	return notes, err
}

func branchName(branch string) string {
	if branch == "" || branch == "HEAD" {
		return "no branch"
	}
	return "the branch " + some([]string{branch})
}

// missingCommits takes a commit with the same subject for one that was amended or rebased.
func missingCommits(ctx context.Context, checkout *coderepo.Checkout, h *History) (missing []string) {
	const most = 20
	var commits []entry.Commit
	for _, turn := range h.Turns {
		commits = append(commits, slices.DeleteFunc(slices.Clone(turn.Commits), func(c entry.Commit) bool { return c.Origin != "" })...)
	}
	if len(commits) == 0 {
		return nil
	}
	log, _ := checkout.Git().Output(ctx, "log", "--no-show-signature", "-n", "5000", "--format=%s", "HEAD", "--") // there may be no commit yet
	subjects := strings.Split(log, "\n")
	for _, commit := range commits[max(0, len(commits)-most):] {
		isHash := commit.Hash != "" && strings.Trim(commit.Hash, "0123456789abcdef") == ""
		if !isHash || slices.Contains(subjects, commit.Subject) {
			continue
		}
		if _, err := checkout.Git().Output(ctx, "merge-base", "--is-ancestor", commit.Hash, "HEAD"); err != nil {
			missing = lists.Union(missing, term.Line(fmt.Sprintf("%.8s", commit.Hash)))
		}
	}
	return missing
}

func uncommitted(ctx context.Context, checkout *coderepo.Checkout) (paths []string, err error) {
	output, err := checkout.Git().Output(ctx, "--no-optional-locks", "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all")
	fields := map[string]int{"?": 2, "1": 9, "u": 11} // by the kind of a row, whose last is the path
	for row := range strings.SplitSeq(output, "\x00") {
		kind, _, _ := strings.Cut(row, " ")
		if parts := strings.SplitN(row, " ", fields[kind]); len(parts) > 1 {
			paths = append(paths, parts[len(parts)-1])
		}
	}
	return paths, err
}

// written is what a session did to one file.
type written struct {
	last    entry.File
	lines   map[string]bool // the hashes of all that it added
	unknown bool            // it added more
}

func filesOf(h *History, repository *index.Repository) map[string]*written {
	files := map[string]*written{}
	for _, turn := range h.Turns {
		for _, file := range turn.Files {
			path, inside := repository.Path(turn.Entry, file)
			if !inside || !filepath.IsLocal(path) || strings.Contains(path, "[MASKED]") {
				continue
			}
			if files[path] == nil {
				files[path] = &written{lines: map[string]bool{}}
			}
			w := files[path]
			w.last, w.unknown = file, w.unknown || turn.Masked > 0 || file.Added > 0 && len(file.LineHashes) == 0
			for _, hash := range file.LineHashes {
				w.lines[hash] = true
			}
		}
	}
	return files
}

// stands allows for a formatter, and for lines that the same turn replaced: most of them must be there.
func (w *written) stands(ctx context.Context, checkout *coderepo.Checkout, path string) bool {
	text, err := checkout.Content(ctx, "", path)
	switch exists := !errors.Is(err, coderepo.ErrNoFile); {
	case w.last.Seen: // it may have been anyone's
		return true
	case w.last.Change == entry.Deleted || !exists:
		return exists != (w.last.Change == entry.Deleted)
	case err != nil:
		return true
	}
	here, found := hashesOf(text), 0
	for _, hash := range w.last.LineHashes {
		if here[hash] {
			found++
		}
	}
	return 2*found >= len(w.last.LineHashes)
}

// explains reports whether the session may have made all of a file's uncommitted changes.
func (w *written) explains(ctx context.Context, checkout *coderepo.Checkout, path string) bool {
	text, err := checkout.Content(ctx, "", path)
	if err != nil || w.unknown {
		return true
	}
	committed, _ := checkout.Content(ctx, "HEAD", path) // a new file has no lines there
	before := hashesOf(committed)
	for hash := range hashesOf(text) {
		if hash != "" && !before[hash] && !w.lines[hash] {
			return false
		}
	}
	return true
}

func hashesOf(text string) map[string]bool {
	hashes := map[string]bool{}
	for line := range strings.Lines(text) {
		hashes[entry.LineHash(line)] = true
	}
	return hashes
}
