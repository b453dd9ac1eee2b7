package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// The tools whose files can be read. Each name is the Source of its entries.
const (
	AgentDiary     = "agent-diary"
	AgenticDiaries = "agentic-diaries"
	TodoLog        = "todo-log"
	Nightcap       = "nightcap"
	Autodiary      = "autodiary"
	Tomldiary      = "tomldiary"
	Export         = "jsonl" // our own, whose entries stay as they are
)

// Tools lists them in the order in which they are imported.
var Tools = []string{Export, AgentDiary, AgenticDiaries, TodoLog, Nightcap, Autodiary, Tomldiary}

// Formats lists them with [Entire], which is read only when it is named.
func Formats() []string { return append(slices.Clone(Tools), Entire) }

// originalAgent is the one that the tools were written for.
func originalAgent() *agent.Agent { return all.Agents().Original() }

// ParseFormat reads the name of a tool, or one that it used to have.
func ParseFormat(name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	aliases := map[string]string{
		"claude-diary": AgentDiary, "working-diary": AgentDiary, "agentic-diary": AgenticDiaries, "git-diary": Export, "toml": Tomldiary,
	}
	if tool := cmp.Or(aliases[name], name); slices.Contains(Formats(), tool) {
		return tool, nil
	}
	return "", fmt.Errorf("%q is not a format that can be imported: use %s", name, strings.Join(Formats(), ", "))
}

// Source is the files that one tool keeps in one folder.
type Source struct {
	Tool  string   `json:"tool"`
	Path  string   `json:"path"`
	Files []string `json:"-"`
}

// Finds is what there is to import.
type Finds struct {
	Sources []Source
	Configs map[string]string // a file of settings, by its tool
	Left    []Problem         // places that could not be looked into

	seen map[string]bool // files, without symbolic links
}

func newFinds() *Finds {
	return &Finds{Configs: map[string]string{}, seen: map[string]bool{}}
}

// Tools lists those of which data or settings were found.
func (f *Finds) Tools() []string {
	return slices.DeleteFunc(slices.Clone(Tools), func(tool string) bool {
		return f.Configs[tool] == "" && !slices.ContainsFunc(f.Sources, func(s Source) bool { return s.Tool == tool })
	})
}

func (f *Finds) add(tool, file string) {
	actual, _ := filepath.EvalSymlinks(file) // a broken link is reported when it is read
	actual = cmp.Or(actual, file)
	if f.seen[actual] {
		return
	}
	f.seen[actual] = true
	root := filepath.Dir(file)
	switch {
	case tool == AgentDiary:
		root = placeOfDay(file).root
	case tool == Nightcap && len(filepath.Base(root)) == len("2026") && number(filepath.Base(root)) > 0:
		root = filepath.Dir(root)
	case tool == TodoLog || tool == Export:
		root = file
	}
	i := slices.IndexFunc(f.Sources, func(s Source) bool { return s.Tool == tool && s.Path == root })
	if i < 0 {
		i = len(f.Sources)
		f.Sources = append(f.Sources, Source{Tool: tool, Path: root})
	}
	f.Sources[i].Files = append(f.Sources[i].Files, file)
}

func (f *Finds) sort() *Finds {
	slices.SortStableFunc(f.Sources, func(a, b Source) int { return slices.Index(Tools, a.Tool) - slices.Index(Tools, b.Tool) })
	return f
}

// Recognize finds what some files and folders hold. A format, if given, says
// how to read a file, and what to look for in a folder.
func Recognize(format string, paths ...string) (*Finds, error) {
	f := newFinds()
	for _, given := range paths {
		path, err := filepath.Abs(given)
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", given, withoutPath(err))
		}
		before := len(f.seen) + len(f.Configs) + len(f.Left)
		if info.IsDir() {
			f.walk(path, format, 0)
		} else if err := f.takeFile(path, format); err != nil {
			return nil, fmt.Errorf("%s: %w", given, err)
		}
		if len(f.seen)+len(f.Configs)+len(f.Left) == before && len(paths) == 1 {
			return nil, fmt.Errorf("%s holds nothing of %s", given, cmp.Or(format, strings.Join(Tools[1:], ", ")+" or git-diary"))
		}
	}
	return f.sort(), nil
}

func (f *Finds) takeFile(path, format string) error {
	start, err := readHead(path)
	if err != nil {
		return withoutPath(err)
	}
	if tool := toolOfConfig(start); tool != "" && toolOfContent(path, start) == "" {
		f.Configs[tool] = path
		return nil
	}
	tool := cmp.Or(format, toolOfContent(path, start), toolOfName(path))
	if format == Autodiary && strings.EqualFold(filepath.Ext(path), ".toml") {
		tool = Tomldiary
	}
	switch invalid := strings.IndexRune(start, utf8.RuneError); {
	case tool != "":
		f.add(tool, path)
	case isDatabase(start):
		f.add(TodoLog, path)
	case strings.TrimSpace(start) == "":
		return errors.New("it is empty")
	case strings.Contains(start, "\x00") || invalid >= 0 && invalid < len(start)-len("🙂"): // the head may end inside a character
		return errors.New("it is not UTF-8 text, nor a SQLite database")
	default:
		return fmt.Errorf("its format is not known: if it is one of %s, say so with --format", strings.Join(Tools, ", "))
	}
	return nil
}

// maxDepth reaches a member's day files from the folder above agent-diary's own.
const maxDepth = 5

func (f *Finds) walk(dir, format string, depth int) {
	children, err := os.ReadDir(dir)
	if err != nil {
		f.Left = append(f.Left, Problem{File: dir, What: withoutPath(err).Error()})
	}
	// A damaged file is known by its name, where others of its kind lie beside it.
	tools, present := map[string]string{}, map[string]bool{format: true, AgentDiary: format == AgentDiary || safefile.Exists(filepath.Join(dir, ".session_counts.json"))}
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		if !child.IsDir() && mayHoldData(child.Name()) {
			tools[path] = toolOfContent(path, head(path))
			present[tools[path]] = true
		}
	}
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		tool, examined := tools[path]
		named := toolOfName(path)
		nameTells := named != AgentDiary || present[named] || placeOfDay(path).manual // any note may be named by its day
		if examined && tool == "" && nameTells {
			tool = named
		}
		wanted := format == "" || format == tool || format == Autodiary && tool == Tomldiary
		if tool != "" && wanted {
			f.add(tool, path)
		}
	}
	for _, child := range children {
		if depth < maxDepth && isFolder(dir, child) && !slices.Contains([]string{".git", "node_modules", "weekly", "monthly", "dashboard"}, child.Name()) {
			f.walk(filepath.Join(dir, child.Name()), format, depth+1)
		}
	}
}

// isFolder follows only the links that may stand for a tool's own folder.
func isFolder(dir string, child fs.DirEntry) bool {
	if child.Type()&fs.ModeSymlink != 0 && slices.Contains([]string{"manual", ".team-repo", originalAgent().Folder, reflectionsFolder}, child.Name()) {
		info, err := os.Stat(filepath.Join(dir, child.Name()))
		return err == nil && info.IsDir()
	}
	return child.IsDir()
}
