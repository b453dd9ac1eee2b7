package artifact

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/text/clip"
)

const (
	patchDeadline = 20 * time.Second
	maxFileBytes  = 1 << 20
	maxPatchFiles = 500
)

// Patch returns what the work tree has beyond HEAD, staged and new files
// included. A file that a privacy rule touches is left out whole, so that the
// rest still applies. Binary content cannot be checked, and is left out too.
func Patch(ctx context.Context, scene task.Scene, project coderepo.Project) string {
	if project.CommonDir == "" {
		return "# Not a git repository.\n"
	}
	ctx, cancel := context.WithTimeout(ctx, patchDeadline)
	defer cancel()
	d := differ{scene: scene, project: project, git: git.Client{
		Dir: project.Root, Env: []string{"GIT_LITERAL_PATHSPECS=1"},
		Config: []string{"core.quotePath=false", "diff.autoRefreshIndex=false"}, // a refresh would lock the user's index
	}}
	patch, err := d.patch(ctx)
	if err != nil {
		reason, _ := scene.Rules.Text(clip.OneLine(err.Error()))
		return "# No patch: " + reason + "\n"
	}
	if patch == "" {
		return "# No changes since the last commit.\n"
	}
	return patch
}

type differ struct {
	scene   task.Scene
	project coderepo.Project
	git     git.Client
}

func (d differ) patch(ctx context.Context) (string, error) {
	base, err := d.git.Output(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil { // no commit yet
		if base, err = d.git.Pipe(ctx, strings.NewReader(""), "hash-object", "-t", "tree", "--stdin"); err != nil {
			return "", err
		}
	}
	changed, err := d.names(ctx, "diff", "--name-only", "--no-renames", "-z", base, "--")
	if err != nil {
		return "", err
	}
	untracked, err := d.names(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return "", err
	}
	var notes, patch strings.Builder
	for i, name := range append(changed, untracked...) {
		if i == maxPatchFiles {
			fmt.Fprintf(&notes, "# Left out: %d more files.\n", len(changed)+len(untracked)-i)
			break
		}
		sides := []string{base, "--", name}
		if i >= len(changed) {
			sides = []string{"--no-index", "--", os.DevNull, name}
		}
		diff, note, err := d.file(ctx, name, sides)
		if err != nil {
			return "", err
		}
		patch.WriteString(diff)
		notes.WriteString(note)
	}
	return notes.String() + patch.String(), nil
}

func (d differ) names(ctx context.Context, args ...string) ([]string, error) {
	output, err := d.git.Output(ctx, args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

// file returns one file's diff, or else a note on why not.
func (d differ) file(ctx context.Context, name string, sides []string) (diff, note string, err error) {
	path := filepath.Join(d.project.Root, name)
	probe := entry.Entry{Cwd: d.project.Root, Project: d.project.Name, Files: []entry.File{{Path: name}}}
	d.scene.Rules.Entry(&probe)
	switch info, err := os.Lstat(path); {
	case strings.HasPrefix(filepath.Base(name), ".diary-notion-") || err == nil && (info.IsDir() || d.isInput(info)):
		return "", "", nil // a task file, or another repository
	case probe.Files[0].Path != name || d.scene.Rules.SkipsProject("", "", filepath.Dir(path)):
		return "", "# Left out: a file that a privacy rule covers.\n", nil
	case err == nil && info.Size() > maxFileBytes:
		return "", fmt.Sprintf("# Left out: %q, which is over 1 MB.\n", name), nil
	}
	args := append([]string{"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--src-prefix=a/", "--dst-prefix=b/"}, sides...)
	output, err := d.git.Command(ctx, args...).Output()
	if err != nil && len(output) == 0 || ctx.Err() != nil { // with --no-index, a difference is a failure
		return "", "", fmt.Errorf("git diff: %w", cmp.Or(ctx.Err(), err))
	}
	if d.holdsSecret(string(output), path) {
		return "", fmt.Sprintf("# Left out: %q, which holds text that is masked.\n", name), nil
	}
	return string(output), "", nil
}

// isInput finds the task file under any name: it may hold tasks that a rule withholds.
func (d differ) isInput(file os.FileInfo) bool {
	input, err := os.Stat(d.scene.Input)
	return err == nil && os.SameFile(input, file)
}

// holdsSecret reads a diff without its marks too, and the file itself, since a
// hunk can show the middle of a key and nothing that gives it away.
func (d differ) holdsSecret(diff, path string) bool {
	var bare strings.Builder
	for line := range strings.Lines(diff) {
		bare.WriteString(line[1:])
	}
	var content []byte
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() { // a link may lead to a pipe
		content, _ = os.ReadFile(path)
	}
	for _, text := range []string{diff, bare.String(), string(content)} {
		if _, masked := d.scene.Rules.Text(text); masked > 0 {
			return true
		}
	}
	return false
}
