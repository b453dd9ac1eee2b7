package coderepo

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// maxDirty is the number of dirty files past which a work tree is not examined.
const maxDirty = 20_000

// status is how a work tree differs from its last commit.
type status struct {
	root   string
	branch string
	head   string // the commit that is checked out
	files  []dirtyFile
}

type dirtyFile struct {
	path      string      // absolute
	committed bool        // HEAD has it
	info      os.FileInfo // nil if it was deleted
}

// status returns nil if there is no work tree, or git cannot tell in time.
func (f *Finder) status(ctx context.Context, folder folder) *status {
	root, untracked := f.top(folder), "-uall"
	if root == "" || folder.gone {
		return nil
	}
	if root == f.realHome {
		untracked = "-uno"
	}
	output, whole := askLong(ctx, root, nil,
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all", untracked)
	if !whole || strings.Count(output, "\x00") > maxDirty {
		return nil
	}
	s := &status{root: root}
	listed := map[string]bool{}
	for record := range strings.SplitSeq(output, "\x00") {
		if branch, ok := strings.CutPrefix(record, "# branch.head "); ok {
			s.branch = strings.Replace(validText(branch), "(detached)", detached, 1)
		}
		if head, ok := strings.CutPrefix(record, "# branch.oid "); ok {
			s.head = head
		}
		name, committed := parseStatus(record)
		if name == "" || listed[name] {
			continue
		}
		listed[name] = true
		path := filepath.Join(root, name)
		if info, _ := os.Lstat(path); info == nil || !info.IsDir() {
			s.files = append(s.files, dirtyFile{path: path, committed: committed, info: info})
		}
	}
	return s
}

func parseStatus(record string) (name string, committed bool) {
	switch kind, rest, _ := strings.Cut(record, " "); kind {
	case "?":
		return rest, false
	case "1":
		if fields := strings.SplitN(rest, " ", 8); len(fields) == 8 {
			return fields[7], fields[2] != "000000"
		}
	case "u":
		if fields := strings.SplitN(rest, " ", 10); len(fields) == 10 {
			return fields[9], fields[3] != "000000"
		}
	}
	return "", false
}
