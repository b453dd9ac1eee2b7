// Package artifact keeps the evidence of one push in the project's folder.
package artifact

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/system/safefile"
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
