package export

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

var (
	obsidianVault = config.Define(config.Setting{
		Key: "export.obsidian.vault", Check: homeOrFullPath, Aliases: []string{"exporters.obsidian.vault_path"}, Help: "The folder of the vault",
	})
	obsidianFolder = config.Define(config.Setting{
		Key: "export.obsidian.folder", Default: "git-diary", Check: innerFolder, Aliases: []string{"exporters.obsidian.subfolder"},
		Help: "The folder of the daily notes, inside the vault",
	})
)

// Obsidian gets a note for each day.
var Obsidian = define(Destination{
	Name: "obsidian", Title: "Obsidian", open: newObsidian,
	KeepsPages: true, Erased: "The notes in Obsidian are up to date",
	Options: []Option{
		{Setting: obsidianVault, Flag: "vault", AlsoFlag: []string{"vault-path"}, Usage: "the vault's `DIR`", Question: "Folder of the vault", IsPath: true},
		{Setting: obsidianFolder, Flag: "folder", AlsoFlag: []string{"subfolder"}, Usage: "the `DIR` of the notes, inside the vault"},
	},
})

func innerFolder(value string) (string, error) {
	value = strings.TrimRight(strings.ReplaceAll(strings.TrimSpace(value), `\`, "/"), "/")
	if value != "" && !filepath.IsLocal(value) {
		return "", errors.New("use a folder inside the vault, such as Daily")
	}
	return value, nil
}

// rootTag is on the notes that we began, and is the parent of all our other tags.
const rootTag = "git-diary"

var (
	notInTag  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\pL\pN_-]+`) })
	tagLine   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^#` + rootTag + `/.*$`) })
	frontPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\A\x{FEFF}?---\r?\n(.*?\n)---\r?\n`) })
)

// obsidian keeps daily notes in a vault.
type obsidian struct {
	vault, dir string
	style      mirror.Style
}

func newObsidian(e *Exporter) (target, error) {
	vault, badVault := e.required(obsidianVault)
	folder, badFolder := e.config.Strict(obsidianFolder)
	vault = e.config.Expand(vault)
	return obsidian{vault: vault, dir: filepath.Join(vault, folder), style: e.style}, errors.Join(badVault, badFolder)
}

// present keeps notes from being written where a drive is not mounted.
func (o obsidian) present() error {
	if info, err := os.Stat(o.vault); err != nil || !info.IsDir() {
		return fmt.Errorf("the vault %s is not a folder: bring it back, or set export.obsidian.vault", o.vault)
	}
	return nil
}

func (o obsidian) check(context.Context) (string, error) {
	if err := o.present(); err != nil {
		return "", err
	}
	return o.dir, safefile.Probe(o.vault)
}

func (o obsidian) send(ctx context.Context, b batch) (err error) {
	if err := o.present(); err != nil {
		return err
	}
	if err := b.ledger.noteItems(unsure, b.items...); err != nil {
		return err
	}
	for _, edit := range b.days() {
		if ctx.Err() != nil {
			break
		}
		failure := o.save(edit)
		if failure == nil {
			failure = edit.note(b.ledger)
		}
		err = errors.Join(err, failure)
	}
	return err
}

func (o obsidian) save(edit *dayEdit) error {
	path, mode := filepath.Join(o.dir, edit.day+".md"), fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		path, _ = filepath.EvalSymlinks(path) // it has just been followed
		mode = info.Mode().Perm()
	}
	old, err := os.ReadFile(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case !utf8.Valid(old) || slices.Contains(old, 0):
		return fmt.Errorf("%s is not UTF-8, so it was left as it is", path)
	}
	text := string(old)
	if strings.TrimSpace(text) == "" && len(edit.items) > 0 {
		text = "---\ndate: " + edit.day + "\ntags:\n  - " + rootTag + "\n---\n\n"
	}
	p := edit.apply(text, o.render)
	text = withTags(p.String(), p.tags())
	if text == string(old) {
		return nil
	}
	return safefile.Write(path, []byte(text), mode)
}

func (o obsidian) render(item index.Item) string {
	var tags []string
	for _, name := range append([]string{item.Project}, item.Categories...) {
		if name := strings.Trim(notInTag().ReplaceAllString(name, "-"), "-"); name != "" {
			tags = append(tags, "#"+rootTag+"/"+name)
		}
	}
	// Two percent signs would make a comment of all up to the next two, in whichever entry.
	return strings.ReplaceAll(o.style.Entry(item), "%%", "%\u200b%") + "\n" + strings.Join(tags, " ")
}

// tags returns those that end the page's entries.
func (p page) tags() (tags []string) {
	for _, part := range p {
		if lines := tagLine().FindAllString(part.text, -1); part.id != "" && len(lines) > 0 {
			tags = append(tags, strings.Fields(strings.ReplaceAll(lines[len(lines)-1], "#", ""))...)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// withTags replaces our tags in the front matter of a note that we began. Any other is the user's.
func withTags(text string, ours []string) string {
	at := frontPart().FindStringSubmatchIndex(text)
	var front yaml.Node
	if at == nil || yaml.Unmarshal([]byte(text[at[2]:at[3]]), &front) != nil || len(front.Content) == 0 {
		return text
	}
	properties := front.Content[0].Content
	for i := 1; i < len(properties); i += 2 {
		var tags []string
		if properties[i-1].Value != "tags" || properties[i].Decode(&tags) != nil || !slices.Contains(tags, rootTag) {
			continue
		}
		wanted := append(slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return strings.HasPrefix(tag, rootTag+"/") }), ours...)
		var encoded strings.Builder
		encoder := yaml.NewEncoder(&encoded)
		encoder.SetIndent(2)
		if slices.Equal(wanted, tags) || properties[i].Encode(wanted) != nil || encoder.Encode(&front) != nil {
			return text
		}
		if strings.Contains(text[:at[2]], "\r") {
			return text[:at[2]] + strings.ReplaceAll(encoded.String(), "\n", "\r\n") + text[at[3]:]
		}
		return text[:at[2]] + encoded.String() + text[at[3]:]
	}
	return text
}
