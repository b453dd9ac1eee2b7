// Package scope is the rule by which output for one project holds that project alone.
package scope

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/forge"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// Project is all that one project is known by.
type Project struct {
	Names, Origins []string
}

// Rule keeps one project apart from all others.
type Rule struct {
	origins []string
	names   names
}

// New returns the rule for a project. What another has in common with it counts as its own.
func New(own Project, others []Project) *Rule {
	r := &Rule{origins: own.Origins, names: names{}}
	for _, other := range others {
		r.names.add(other, theirs)
	}
	r.names.add(own, ours)
	return r
}

// untitled is the title of an entry that has nothing left to make one from.
const untitled = "Details left out"

// Apply returns a copy of an entry without what belongs to other projects. If
// the entry also worked elsewhere its words go too: nothing tells which are about what.
func (r *Rule) Apply(e *entry.Entry) *entry.Entry {
	e = e.WithoutSteps()
	kept := e.Clone()
	kept.Files = slices.DeleteFunc(kept.Files, func(f entry.File) bool { return !r.holds(f) })
	kept.Commits = slices.DeleteFunc(kept.Commits, r.madeElsewhere)
	r.maskLabels(kept)
	if r.workedElsewhere(e) {
		if e.CwdOrigin != "" {
			kept.Cwd, kept.Branch = kept.Began, ""
		}
		dropWords(kept)
		kept.Title = cmp.Or(describe.Title(kept), untitled)
		return kept
	}
	r.dropMentions(kept)
	kept.Title = r.title(e, kept)
	return kept
}

func (r *Rule) holds(f entry.File) bool {
	if f.Origin != "" {
		return slices.Contains(r.origins, f.Origin)
	}
	return !outside(f.Path)
}

func (r *Rule) madeElsewhere(c entry.Commit) bool {
	return c.Origin != "" && !slices.Contains(r.origins, c.Origin)
}

// openedElsewhere takes a repository of the project's name for the one that it is a fork of.
func (r *Rule) openedElsewhere(address string) bool {
	pull, _ := forge.ParsePull(address)
	if slices.ContainsFunc(r.origins, func(origin string) bool { return strings.EqualFold(origin, pull.Repository) }) {
		return false
	}
	return !r.names.isOurs(path.Base(pull.Repository)) || r.names.in(address)
}

// maskLabels covers what stays even of an entry that worked elsewhere.
func (r *Rule) maskLabels(e *entry.Entry) {
	for i, commit := range e.Commits {
		e.Commits[i].Subject = r.names.mask(commit.Subject)
	}
	for i, file := range e.Files {
		if file.RepoPath != "" && r.names.in(file.Path) { // it lies in another checkout
			e.Files[i].Path = file.RepoPath
		}
	}
	if r.names.in(e.Cwd) {
		e.Cwd = ""
	}
	if r.names.in(e.Began) {
		e.Began = ""
	}
	e.Pushed = nil
	e.Branch = r.names.mask(e.Branch)
	e.Categories = slices.DeleteFunc(e.Categories, r.names.in)
}

// dropWords names what stays, so that a field of a later version goes.
func dropWords(e *entry.Entry) {
	maps.DeleteFunc(e.Fields, func(key string, _ any) bool { return key != diary.LevelField && key != "private" })
	*e = entry.Entry{
		ID: e.ID, Kind: e.Kind, Time: e.Time, End: e.End, Idle: e.Idle,
		Agent: e.Agent, Session: e.Session, Project: e.Project, Origin: e.Origin, Cwd: e.Cwd, Branch: e.Branch, Source: e.Source,
		Categories: e.Categories, Files: e.Files, Commits: e.Commits, Tokens: e.Tokens, Usage: e.Usage, Fields: e.Fields,
	}
}

func (r *Rule) dropMentions(e *entry.Entry) {
	if slices.ContainsFunc(e.Prompts, r.names.in) {
		e.Replies = nil // they answer it
	}
	for _, texts := range []*[]string{&e.Prompts, &e.Replies, &e.Summary, &e.Errors} {
		*texts = slices.DeleteFunc(*texts, r.names.in)
	}
	if r.names.in(e.Text) {
		e.Text = ""
	}
	e.Pulls = slices.DeleteFunc(e.Pulls, r.openedElsewhere)
	e.Commands = slices.DeleteFunc(e.Commands, func(c entry.Command) bool { return r.names.in(c.Command) })
	e.Tasks = slices.DeleteFunc(e.Tasks, func(t entry.Task) bool {
		return r.names.within([]any{t.Subject, t.Description, t.ActiveForm, t.Owner, t.Metadata})
	})
	maps.DeleteFunc(e.Fields, func(_ string, value any) bool { return r.names.within(value) })
}

// title is made anew if it came from the entry's words, and any of the entry is gone.
func (r *Rule) title(e, kept *entry.Entry) string {
	if reflect.DeepEqual(e, kept) {
		return r.names.mask(e.Title)
	}
	was, is := *e, *kept
	was.Title, is.Title = "", ""
	if e.Kind != entry.KindTurn {
		if e.Title != describe.Title(&was) {
			return r.names.mask(e.Title)
		}
		is.Prompts, is.Replies = nil, nil // a client may see this title
	}
	return cmp.Or(describe.Title(&is), untitled)
}

// outside reports whether a file's path leaves its entry's project.
func outside(file string) bool {
	leadsOut := slices.ContainsFunc([]string{"~", "../", ".../"}, func(start string) bool { return strings.HasPrefix(file, start) })
	return leadsOut || path.IsAbs(file) || strings.Contains(file, ":/")
}

// workedElsewhere reports whether an entry changed a file, committed or ran a command outside the project.
func (r *Rule) workedElsewhere(e *entry.Entry) bool {
	changedElsewhere := func(f entry.File) bool { return !r.holds(f) && !f.Seen && !r.isScratch(f.Path) }
	ranElsewhere := func(c entry.Command) bool {
		// The project may lie in another's folder, and that path leads nowhere else.
		beyondOwn := strings.ReplaceAll(c.Command, strings.TrimPrefix(e.Cwd, "~"), "")
		return r.names.in(beyondOwn) || r.leaves(c.Command, e.Cwd)
	}
	stoodElsewhere := e.CwdOrigin != "" && !slices.Contains(r.origins, e.CwdOrigin)
	return stoodElsewhere || slices.ContainsFunc(e.Commits, r.madeElsewhere) || slices.ContainsFunc(e.Files, changedElsewhere) ||
		slices.ContainsFunc(e.Commands, ranElsewhere)
}

// isScratch reports whether a file belongs to no project, as an agent's plan does.
func (r *Rule) isScratch(file string) bool {
	ofAgent := slices.ContainsFunc(all.Agents(), func(a *agent.Agent) bool { return strings.HasPrefix(file, "~/"+a.Folder+"/") })
	return (ofAgent || isTemporary(path.Dir(file))) && !r.names.in(file)
}

func isTemporary(dir string) bool { return dir == "/tmp" || dir == "/private/tmp" }

// home stands for the writer's home folder, which an entry does not name.
const home = "/~"

// leaves reports whether a command enters a folder that is not the project's.
// So it also finds a project of which the diary knows nothing.
func (r *Rule) leaves(command, cwd string) bool {
	if !shell.MayAct(command) {
		return false
	}
	start := path.Join("/", cwd)
	return slices.ContainsFunc(shell.Parse(command, start, home).Dirs, func(dir string) bool {
		dir = filepath.ToSlash(dir)
		// An earlier command may have gone down, so a folder above tells nothing.
		near := below(dir, start) || below(start, dir)
		spelledOut := strings.HasPrefix(cwd, "~/") && strings.Contains(dir+"/", cwd[1:]+"/")
		return !near && !spelledOut && !isTemporary(dir) && !slices.ContainsFunc(strings.Split(dir, "/"), r.names.isOurs)
	})
}

func below(dir, top string) bool {
	return strings.HasPrefix(dir+"/", strings.TrimSuffix(top, "/")+"/")
}
