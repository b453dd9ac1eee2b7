package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/term"
)

// file is one that we wrote. A line of its header names its entry and has a
// digest of the rest, so the folder needs no state of its own.
type file struct {
	path   string
	text   string
	edited bool
}

// Mirror makes a folder show the journal, in nightcap's layout. It touches only
// files that it wrote and that nobody has edited since.
func Mirror(ctx context.Context, x *index.Index, dir string) error {
	files, err := readFolder(dir)
	if err != nil {
		return err
	}
	for item, err := range x.Entries(ctx, ownJournals) {
		if err != nil {
			return err
		}
		old, known := files[item.ID]
		delete(files, item.ID)
		text := render(item.Entry)
		if old.edited || old.text == text {
			continue
		}
		if !known {
			old.path = freePath(dir, item.Entry)
		}
		if old.path == "" {
			continue
		}
		if err := safefile.Write(old.path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	for _, deleted := range files {
		if !deleted.edited {
			err = errors.Join(err, os.Remove(deleted.path))
		}
	}
	return err
}

func readFolder(dir string) (map[string]file, error) {
	names, err := fs.Glob(os.DirFS(dir), "[0-9][0-9][0-9][0-9]/*.md")
	stamp := regexp.MustCompile("(?m)^- entry: `([0-9a-f]{16})` <!-- ([0-9a-f]{16}) -->\r?\n")
	files := map[string]file{}
	for _, name := range names {
		path := filepath.Join(dir, name)
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		text := string(data)
		if found := stamp.FindStringSubmatch(text); found != nil {
			files[found[1]] = file{path: path, text: text, edited: digest(strings.Replace(text, found[0], "", 1)) != found[2]}
		}
	}
	return files, err
}

func digest(text string) string { return entry.DeriveID("journal file", text) }

// freePath returns "" if the entry has a file that is no longer, or never was, ours.
func freePath(dir string, e *entry.Entry) string {
	if e.Source != "" { // imported, most likely from this very folder
		return ""
	}
	start := e.Time.Local()
	stem := filepath.Join(dir, start.Format("2006"), start.Format("2006-01-02-1504-")+slug(e.Agent)+"-"+slug(e.Project))
	for _, path := range []string{stem + ".md", stem + "-" + e.ID[:8] + ".md"} {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
	return ""
}

func slug(name string) string {
	const longest = 48
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if name == "" {
		return "unknown"
	}
	return cmp.Or(clip.Bytes(strings.Join(words, "-"), longest), "session")
}

func render(e *entry.Entry) string {
	start, end := e.Time.Local(), cmp.Or(e.End, e.Time).Local()
	day, until := start.Format(time.DateOnly), end.Format("15:04")
	agent := agentName(e.Agent)
	if model, ok := e.Fields[ModelField].(string); ok {
		agent += " (" + model + ")"
	}
	header := fmt.Sprintf("# %s — %s\n\n- date: %s, %s to %s\n- agent: %s\n- project: %s\n",
		day, plain(term.Line(cmp.Or(e.Title, e.Project))), day, start.Format("15:04"), until, plain(term.Line(agent)), code(cmp.Or(e.Cwd, "unknown")))
	if command := view.Resume(e); command != "" {
		header += "- chat: " + code(command) + "\n"
	}
	if path, ok := e.Fields[TranscriptField].(string); ok {
		header += "- transcript: " + code(path) + "\n"
	}
	body := "\n" + plain(term.Clean(e.Text)) + "\n"
	return fmt.Sprintf("%s- entry: `%s` <!-- %s -->\n%s", header, e.ID, digest(header+body), body)
}

// plain keeps a text from rendering as HTML, an image or a link.
func plain(text string) string {
	return strings.NewReplacer("<", "&lt;", "[", `\[`, `\`, `\\`).Replace(text)
}

func code(text string) string {
	text = strings.ReplaceAll(term.Clean(text), "\n", " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
