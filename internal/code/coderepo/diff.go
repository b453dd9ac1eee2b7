package coderepo

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// diffTree is the command for the diffs of the commits named on standard
// input. A merge has none.
func diffTree(format ...string) []string {
	return slices.Concat([]string{
		"-c", "core.attributesFile=" + os.DevNull,
		"diff-tree", "--stdin", "-r", "--root", "-M", "--full-index", "--no-ext-diff", "--no-textconv",
	}, format)
}

// PatchIDs returns the stable patch ids of commits, by their full hashes, as
// entries store them. A merge or an empty commit has none.
func PatchIDs(ctx context.Context, dir string, hashes []string) map[string]string {
	var output string
	var err error
	whole := len(hashes) > 0 && stream(ctx, dir, hashes, func(patches io.Reader) {
		ctx, cancel := context.WithTimeout(ctx, deadline)
		defer cancel()
		output, err = client(dir).Pipe(ctx, patches, "patch-id", "--stable")
	}, diffTree("--patch")...)
	if !whole || err != nil {
		return nil // the id of half a patch would be wrong
	}
	ids := map[string]string{}
	for line := range strings.Lines(output) {
		id, hash, _ := strings.Cut(strings.TrimSpace(line), " ")
		ids[hash] = id
	}
	return ids
}

// parseChanges reads git's --raw --numstat -z: the files of commits, by hash, with paths from the root.
func parseChanges(output string) map[string][]entry.File {
	next := func() (field string) {
		field, output, _ = strings.Cut(output, "\x00")
		return field
	}
	files := map[string][]entry.File{}
	hash, position := "", map[string]int{}
	add := func(path string, change entry.Change) {
		position[path] = len(files[hash])
		files[hash] = append(files[hash], entry.File{Path: path, Change: change})
	}
	for output != "" {
		field := next()
		if strings.HasPrefix(field, ":") {
			switch status := field[strings.LastIndex(field, " ")+1:]; {
			case strings.HasPrefix(status, "R"):
				add(next(), entry.Deleted)
				add(next(), entry.Created)
			case status == "A":
				add(next(), entry.Created)
			case status == "D":
				add(next(), entry.Deleted)
			default:
				add(next(), entry.Modified)
			}
			continue
		}
		counts := strings.SplitN(field, "\t", 3)
		if len(counts) < 3 {
			hash, position = field, map[string]int{}
			continue
		}
		if counts[2] == "" { // a rename: the old path, then the new
			next()
			counts[2] = next()
		}
		if i, ok := position[counts[2]]; ok {
			files[hash][i].Added, _ = strconv.Atoi(counts[0])
			files[hash][i].Removed, _ = strconv.Atoi(counts[1])
		}
	}
	return files
}

// addedLines returns the lines that commits add, by path from the root.
func addedLines(ctx context.Context, dir string, commits ...string) map[string][]string {
	patch, _ := askLong(ctx, dir, commits, diffTree("--unified=0")...)
	return linesAddedBy(patch)
}

func linesAddedBy(patch string) map[string][]string {
	added := map[string][]string{}
	for _, file := range parsePatch(patch) {
		if lines := file.added(); lines != nil {
			added[file.Path] = append(added[file.Path], lines...)
		}
	}
	return added
}

// FileDiff is a change to a text file.
type FileDiff struct {
	Path    string   // from the root; a deleted file keeps its own
	OldPath string   // "" if the file is new
	Before  []string // with the unchanged lines, as is After
	After   []Line
	Removed []string
}

// Line is a line of a file after a change.
type Line struct {
	Text  string
	Added bool
}

func (d FileDiff) added() (lines []string) {
	for _, line := range d.After {
		if line.Added {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

// parsePatch returns the files whose lines changed.
func parsePatch(patch string) []FileDiff {
	var files []FileDiff
	inHunk := false
	for line := range strings.SplitSeq(patch, "\n") {
		switch {
		case strings.HasPrefix(line, "diff "):
			inHunk = false
		case inHunk && line != "":
			files[len(files)-1].read(line[0], validText(line[1:]))
		case strings.HasPrefix(line, "--- "):
			files = append(files, FileDiff{OldPath: patchPath(line)})
		case strings.HasPrefix(line, "+++ ") && len(files) > 0:
			file := &files[len(files)-1]
			file.Path, inHunk = cmp.Or(patchPath(line), file.OldPath), true
		}
	}
	return files
}

func (d *FileDiff) read(sign byte, text string) {
	switch sign {
	case ' ':
		d.Before, d.After = append(d.Before, text), append(d.After, Line{Text: text})
	case '+':
		d.After = append(d.After, Line{Text: text, Added: true})
	case '-':
		d.Before, d.Removed = append(d.Before, text), append(d.Removed, text)
	}
}

// patchPath returns the path in a "--- a/path" or "+++ b/path" line, or "".
func patchPath(line string) string {
	path := unquotePath(line[len("--- "):])
	if path == "/dev/null" {
		return ""
	}
	_, path, _ = strings.Cut(path, "/")
	return path
}

// unquotePath reads a path as git prints it outside of -z.
func unquotePath(path string) string {
	path = strings.TrimSuffix(path, "\t")
	if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		path = unquoted
	}
	return validText(path)
}
