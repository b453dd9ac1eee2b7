// Package artifact keeps the evidence of one push in the project's folder.
package artifact

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/clip"
)

const manifestName = "manifest.json"

// Run is the folder of one push. What it is given must already be masked.
type Run struct {
	Dir string

	scene task.Scene
	files []task.Artifact
}

// Results counts what became of a push's tasks.
type Results struct {
	Pushed  int `json:"pushed"`
	Skipped int `json:"skipped"`
	Failed  int `json:"failed"`
}

// Start creates a new folder below parent, or if that is "", below the default.
func Start(scene task.Scene, parent, session string) (*Run, error) {
	if parent == "" {
		parent = defaultParent(scene.Dir)
	} else if !filepath.IsAbs(parent) {
		parent = filepath.Join(scene.Dir, parent)
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	safe := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '-'
	}, session)
	name := filepath.Join(parent, fmt.Sprintf("%s-%.24s", scene.Now.Format("20060102-150405"), safe))
	run := &Run{Dir: name, scene: scene}
	for n := 2; ; n++ {
		// A dry run and its push can fall in one second, and pages hold the checksums of each.
		if err := os.Mkdir(run.Dir, 0o700); err == nil {
			break
		} else if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		run.Dir = fmt.Sprintf("%s-%d", name, n)
	}
	// This keeps the run out of commits, and out of the next run's patch.
	return run, run.write(".gitignore", []byte("*\n"))
}

// defaultParent carries on in a folder that agent-diary used.
func defaultParent(dir string) string {
	for _, name := range []string{".codefleet", ".agent-diary"} {
		if info, err := os.Stat(filepath.Join(dir, name, "runs")); err == nil && info.IsDir() {
			return filepath.Join(dir, name, "runs")
		}
	}
	return filepath.Join(dir, ".git-diary", "runs")
}

func (r *Run) write(name string, content []byte) error {
	return safefile.WriteUnsynced(filepath.Join(r.Dir, name), content, 0o600)
}

// Save writes the files that never change again, and returns them with their
// checksums. The manifest comes last and has none, since it will gain the results.
func (r *Run) Save(input []byte, patch, preview string) ([]task.Artifact, error) {
	for _, file := range []struct{ kind, name, summary, content string }{
		{"input", "input.json", "The task file", string(input)},
		{"diff", "git-diff.patch", "Changes not yet committed", patch},
		{"preview", "preview.md", "The rows as text", preview},
	} {
		if err := r.write(file.name, []byte(file.content)); err != nil {
			return nil, err
		}
		sum := sha256.Sum256([]byte(file.content))
		r.files = append(r.files, task.Artifact{Kind: file.kind, Path: r.path(file.name), Summary: file.summary, SHA256: hex.EncodeToString(sum[:])})
	}
	manifest := task.Artifact{Kind: "manifest", Path: r.path(manifestName), Summary: "Checksums and results"}
	return append(r.files[:len(r.files):len(r.files)], manifest), nil
}

// Finish writes the manifest. A dry run has no results.
func (r *Run) Finish(titles []string, results *Results) error {
	data, err := json.MarshalIndent(struct {
		RunID     string          `json:"run_id"`
		Tasks     []string        `json:"tasks"`
		Artifacts []task.Artifact `json:"artifacts"`
		Results   *Results        `json:"results,omitempty"`
	}{filepath.Base(r.Dir), titles, r.files, results}, "", "  ")
	if err != nil {
		return err
	}
	return r.write(manifestName, append(data, '\n'))
}

// path is how a page names a file of the run.
func (r *Run) path(name string) string {
	path := filepath.Join(r.Dir, name)
	if relative, err := filepath.Rel(r.scene.Dir, path); err == nil {
		path = relative
	}
	masked, _ := r.scene.Rules.Text(filepath.ToSlash(path))
	return masked
}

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
	return slices.ContainsFunc([]string{diff, bare.String(), string(content)}, func(text string) bool {
		_, masked := d.scene.Rules.Text(text)
		return masked > 0
	})
}
