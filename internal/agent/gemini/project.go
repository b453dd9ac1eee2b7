package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// projectRoot returns the folder that a session ran in, or "". The session
// holds only its hash, so if no file beside it tells, the paths in it are tried.
func projectRoot(path, hash string) (root string) {
	project := filepath.Dir(filepath.Dir(path))
	if marker, err := os.ReadFile(filepath.Join(project, ".project_root")); err == nil {
		root = strings.ToValidUTF8(strings.Trim(string(marker), "\uFEFF\r\n"), "\uFFFD")
		if root != "" {
			return root
		}
	}
	if registry, err := os.ReadFile(filepath.Join(project, "..", "..", "projects.json")); err == nil {
		for dir, folder := range jsonl.Parse(registry).Get("projects").Members() {
			if folder.Text() == filepath.Base(project) || hashOf(dir.Text()) == hash {
				return dir.Text()
			}
		}
	}
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // reading the turns reports any error
		for _, call := range line.Get("toolCalls").Items() {
			for _, holder := range []jsonl.Value{call.Get("args"), call.Get("resultDisplay")} {
				for _, key := range []string{"file_path", "absolute_path", "dir_path", "path", "filePath"} {
					root = ancestor(holder.Get(key).Text(), hash)
					if root != "" {
						return false
					}
				}
			}
		}
		return true
	})
	return root
}

// ancestor returns the folder with a hash that a path lies in, or "".
func ancestor(path, hash string) string {
	for path != "" && hashOf(path) != hash {
		path = path[:max(0, strings.LastIndexAny(path, `/\`))]
	}
	return path
}

func hashOf(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:])
}
