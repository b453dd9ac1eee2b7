package task

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Scene is where and when a task file is pushed.
type Scene struct {
	Dir, Home string
	Input     string // the task file's absolute path, if it has one
	Now       time.Time
	Rules     *redact.Redactor
}

// Batch is what the privacy rules leave of a task file.
type Batch struct {
	Project  coderepo.Project // that of the scene's folder
	Session  string
	Drafts   []diary.Draft // masked
	Withheld []int         // the tasks that a skip rule covers
	Input    []byte        // the file, masked, and with null for each withheld task
}

// Resolve asks git about the tasks and applies the privacy rules. A task's
// entry has the same id whenever the file is read again.
func (f *File) Resolve(ctx context.Context, scene Scene) (Batch, error) {
	finder := coderepo.NewFinder(scene.Home)
	batch := Batch{Project: finder.Project(ctx, scene.Dir)}
	ids := make([]string, len(f.tasks))
	var kept []draft
	for i, task := range f.tasks {
		e := task.placed(scene, finder, batch.Project)
		e.Session = f.session
		task.work.Dirs = folders(e, batch.Project.Root, scene)
		if e.Origin == batch.Project.Origin { // a task of another project must not follow this one's route
			task.work.Project = batch.Project
		}
		places := lists.Union([]string{batch.Project.Root, batch.Project.CommonDir}, task.work.Dirs...)
		skipped := scene.Rules.SkipsProject(batch.Project.Name, batch.Project.Origin, places...) || scene.Rules.SkipsProject(e.Project, e.Origin)
		if skipped || !scene.Rules.Entry(&e) {
			batch.Withheld = append(batch.Withheld, i)
			continue
		}
		// Digests are of masked text, so that none can confirm a guess at a secret.
		task.entry, task.details = e, DetailsOf(e)
		task.details.Revision = task.revision()
		for repeat := 0; task.entry.ID == "" || slices.Contains(ids, task.entry.ID); repeat++ {
			task.entry.ID = entry.DeriveID("notion", fmt.Sprint(task.identity(), "\x00", repeat))
		}
		ids[i], kept = task.entry.ID, append(kept, task)
	}
	unnamed := "manual-" + entry.DeriveID("notion session", strings.Join(ids, ""))[:10]
	for _, task := range kept {
		batch.Session = cmp.Or(task.entry.Session, unnamed)
		task.entry.Session = batch.Session
		task.link(ids)
		task.addCommits(ctx, finder, scene.Dir)
		task.entry.Fields = task.details.fields()
		task.entry.Categories = append([]string{}, task.entry.Categories...) // for nil, the diary would guess some
		if !scene.Rules.Entry(&task.entry) {                                 // again, for what git said
			batch.Withheld = append(batch.Withheld, task.details.Index)
			continue
		}
		batch.Drafts = append(batch.Drafts, diary.Draft{Entry: &task.entry, Work: task.work})
	}
	slices.Sort(batch.Withheld)
	var err error
	batch.Input, err = f.masked(scene, batch)
	return batch, err
}

// placed returns a copy of the task's entry, set in its scene.
func (d draft) placed(scene Scene, finder *coderepo.Finder, project coderepo.Project) entry.Entry {
	e := *d.entry.Clone()
	e.Time, e.Cwd, e.Fields = scene.Now.Truncate(time.Second), finder.Shorten(scene.Dir), d.details.fields()
	e.Project = cmp.Or(e.Project, project.Name)
	if strings.EqualFold(e.Project, project.Name) {
		e.Origin = project.Origin
	}
	for i, file := range e.Files {
		if !filepath.IsAbs(file.Path) {
			continue
		}
		e.Files[i].Path = finder.Shorten(file.Path)
		if inside, err := filepath.Rel(project.Root, file.Path); err == nil && filepath.IsLocal(inside) {
			e.Files[i].Path = filepath.ToSlash(inside)
		}
	}
	return e
}

// folders lists where an entry's work was done: the scene's folder, and those of its files.
func folders(e entry.Entry, root string, scene Scene) []string {
	dirs := []string{scene.Dir}
	for _, file := range e.Files {
		path := filepath.FromSlash(file.Path)
		if inHome, ok := strings.CutPrefix(file.Path, "~/"); ok {
			path = filepath.Join(scene.Home, inHome)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		dirs = append(dirs, filepath.Dir(path))
	}
	return lists.Union(dirs)
}

// revision digests what a task says, apart from where it stands in its file.
func (d draft) revision() string {
	e, details := d.entry, d.details
	details.Index, details.Schema = 0, ""
	said, _ := json.Marshal([]any{e.Title, e.Text, e.Summary, e.Prompts, e.Errors, e.Categories, e.Files, e.Commands, details})
	return entry.DeriveID("notion revision", string(said))[:8]
}

// identity is what makes two tasks one. Many sessions share an id such as
// "AGENT-manual", so there only the same content is the same task.
func (d draft) identity() string {
	identity := strings.Join([]string{d.entry.Session, d.entry.Project, clip.OneLine(d.entry.Title)}, "\x00")
	if d.entry.Session == "" || strings.Contains(strings.ToLower(d.entry.Session), "manual") {
		identity += "\x00" + d.details.Revision
	}
	return identity
}

func (d *draft) link(ids []string) {
	if d.parent != noParent {
		d.details.Parent = ids[d.parent]
	}
	for _, target := range d.dependsOn {
		d.details.DependsOn = append(d.details.DependsOn, ids[target])
	}
	d.details.DependsOn = lists.Union(d.details.DependsOn)
}

func (d *draft) addCommits(ctx context.Context, finder *coderepo.Finder, dir string) {
	e := &d.entry
	for _, given := range d.details.CommitHashes {
		hash, _, _ := strings.Cut(given, " ")
		if strings.Trim(strings.ToLower(hash), "0123456789abcdef") != "" {
			continue // a name such as HEAD means something else tomorrow
		}
		work, _, err := finder.Commit(ctx, dir, hash)
		if err != nil || slices.Contains(e.Commits, work.Commits[0]) {
			continue
		}
		e.Commits = append(e.Commits, work.Commits[0])
		for _, file := range work.Files {
			d.details.LinesAdded += file.Added
			d.details.LinesRemoved += file.Removed
		}
	}
	e.Branch = finder.Branch(ctx, dir)
	if e.Branch == "HEAD" {
		e.Branch = ""
	}
	if len(e.Commits) > 0 {
		names, _ := git.Client{Dir: dir}.Output(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--contains", e.Commits[0].Hash, "refs/heads")
		if branches := strings.Fields(names); len(branches) > 0 && !slices.Contains(branches, e.Branch) {
			e.Branch = branches[0]
		}
	}
}

// masked returns the file as it may be kept: byte for byte if no rule touches it.
func (f *File) masked(scene Scene, batch Batch) ([]byte, error) {
	whole := entry.Entry{Project: batch.Project.Name, Origin: batch.Project.Origin, Cwd: scene.Dir}
	if err := json.Unmarshal(f.text, &whole.Fields); err != nil {
		return nil, err
	}
	tasks, _ := whole.Fields["tasks"].([]any)
	for _, index := range batch.Withheld {
		tasks[index] = nil
	}
	scene.Rules.Entry(&whole)
	// The text is searched too, since decoding hides the first of two equal keys.
	if _, inText := scene.Rules.Text(string(f.text)); inText+whole.Masked+len(batch.Withheld) == 0 {
		return f.text, nil
	}
	return json.MarshalIndent(whole.Fields, "", "  ")
}
