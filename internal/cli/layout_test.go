package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/all"
)

// sources returns the text of each Go file that is no test, by its path in the module.
// It does not ask git, so that it also works in an unpacked release.
func sources(t *testing.T) map[string]string {
	t.Helper()
	module, texts := os.DirFS(filepath.Join("..", "..")), map[string]string{}
	require.NoError(t, fs.WalkDir(module, ".", func(path string, file fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case file.IsDir() && (strings.HasPrefix(file.Name(), ".") || path == "dist" || path == "vendor"):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(module, path)
		texts[path] = string(text)
		return err
	}))
	require.Contains(t, texts, "cmd/git-diary/main.go")
	return texts
}

func TestLayoutKeepsCmdSmall(t *testing.T) {
	lines := 0
	for path, text := range sources(t) {
		if strings.HasPrefix(path, "cmd/") {
			lines += strings.Count(text, "\n")
		}
	}
	assert.LessOrEqual(t, lines, 300, "workflows belong in internal/app, and commands in internal/cli")
}

func TestLayoutHasNoInitFunction(t *testing.T) {
	for path, text := range sources(t) {
		file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.Name == "init" {
				t.Errorf("%s has an init function, which every hook would pay for", path)
			}
		}
	}
}

func TestLayoutNamesAgentsOnlyWhereTheyAreDefined(t *testing.T) {
	folders := []string{"internal/agent/", "internal/llm/", "bench/"}
	folders = append(folders, "internal/price/genai/", "internal/text/ticket/words.go") // these list models, whose names are alike
	replacedTools := regexp.MustCompile(`claude[-_]diary|CLAUDE_DIARY_|claude_bin`)
	agents := regexp.MustCompile("(?i)" + strings.Join(all.Agents().Names(), "|"))
	// These names are also words, or parts of words.
	agents = regexp.MustCompile(strings.NewReplacer("|pi", `|"pi"|(?-i:\bPi\b)`, "|cline", `|\bcline`, "|droid", `|\bdroid`, "|cursor", `|"cursor"|cursor_version`).Replace(agents.String()))
	for path, text := range sources(t) {
		if slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path, folder) }) {
			continue
		}
		for i, line := range strings.Split(replacedTools.ReplaceAllString(text, ""), "\n") {
			if name := agents.FindString(line); name != "" {
				t.Errorf("%s:%d names %s: take it from the list of agents", path, i+1, name)
			}
		}
	}
}
