package app

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Projects returns the projects of a name or origin, or with "" all, after a look into each of their checkouts.
func (a *App) Projects(ctx context.Context, name string) ([]index.Project, error) {
	x, err := a.Index(ctx)
	if err != nil {
		return nil, err
	}
	if err := x.VisitAll(ctx); err != nil {
		return nil, err
	}
	projects, err := x.Projects(ctx, name)
	if origin := a.originAt(ctx, name); len(projects) == 0 && err == nil && origin != "" {
		return x.Projects(ctx, origin)
	}
	return projects, err
}

// originAt returns "" unless a word is the path of a folder.
func (a *App) originAt(ctx context.Context, word string) string {
	dir := a.config.Expand(word)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ""
	}
	return a.ProjectAt(ctx, dir).Origin
}

// project returns the one project that a word means. One without entries is known by its folder or address.
func (a *App) project(ctx context.Context, word string) (index.Project, error) {
	projects, err := a.Projects(ctx, word)
	origin := a.originAt(ctx, word)
	if host, _, nested := strings.Cut(word, "/"); origin == "" && nested && strings.Contains(strings.Trim(host, "."), ".") {
		origin = word
	}
	switch {
	case err != nil:
		return index.Project{}, err
	case word == "" || len(projects) == 0 && origin == "":
		return index.Project{}, fmt.Errorf("there is no project %q: `git diary project` lists them", word)
	case len(projects) == 0:
		return index.Project{Name: path.Base(origin), Origins: []string{origin}}, nil
	case len(projects) > 1:
		names := lists.Map(projects, func(p index.Project) string { return p.Name })
		return index.Project{}, fmt.Errorf("%q is the name of several projects (%s): give an origin", word, strings.Join(names, ", "))
	}
	return projects[0], nil
}

// MergeProjects makes two projects one, under the name of the first, and returns it.
func (a *App) MergeProjects(ctx context.Context, first, second string) (index.Project, error) {
	kept, err := a.project(ctx, first)
	if err != nil {
		return kept, err
	}
	added, err := a.project(ctx, second)
	if err != nil {
		return added, err
	}
	var origins []string
	for _, p := range []index.Project{kept, added} {
		if origins = lists.Union(origins, p.Origins...); len(p.Origins) == 0 {
			origins = lists.Union(origins, p.Name) // imported entries have only a name
		}
	}
	name := a.freeName(kept, added)
	if name != added.Name && a.isNamed(added) {
		origins = lists.Union(origins, a.config.All(config.ProjectOrigin.Of(added.Name))...)
	}
	if err := a.unname(ctx, origins, name); err != nil {
		return kept, err
	}
	values := lists.Map(origins, func(origin string) config.Value {
		return config.Value{Setting: config.ProjectOrigin.Of(name), Value: origin}
	})
	if err := a.config.Save(ctx, values...); err != nil {
		return kept, err
	}
	a.changed = true
	return a.project(ctx, origins[0])
}

// isNamed reports whether a project has its name from the user.
func (a *App) isNamed(p index.Project) bool {
	given := a.config.All(config.ProjectOrigin.Of(p.Name))
	return len(p.Origins) == 0 || slices.ContainsFunc(p.Origins, func(origin string) bool { return slices.ContainsFunc(given, sameOrigin(origin)) })
}

// freeName drops what told the two apart, unless a third project has that name from the user.
func (a *App) freeName(kept, added index.Project) string {
	if a.isNamed(kept) {
		return kept.Name
	}
	short, _, _ := strings.Cut(kept.Name, " (")
	for _, name := range []string{path.Base(short), kept.Name} {
		if len(a.config.All(config.ProjectOrigin.Of(name))) == 0 || name == added.Name && a.isNamed(added) {
			return name
		}
	}
	return kept.Origins[0]
}

func sameOrigin(origin string) func(string) bool {
	return func(other string) bool {
		return strings.EqualFold(coderepo.Slashed(origin), coderepo.Slashed(strings.TrimRight(strings.TrimSpace(other), "/")))
	}
}

// unname takes origins from every name in the settings but one.
func (a *App) unname(ctx context.Context, origins []string, except string) error {
	for _, name := range a.config.Subsections(config.ProjectOrigin) {
		setting := config.ProjectOrigin.Of(name)
		given := slices.DeleteFunc(lists.Union(nil, a.config.All(setting)...), func(value string) bool {
			return !slices.ContainsFunc(origins, func(origin string) bool { return sameOrigin(origin)(value) })
		})
		if name == except || len(given) == 0 {
			continue
		}
		if err := a.config.Unset(ctx, setting, given...); err != nil {
			return err
		}
	}
	return nil
}

// SplitProject makes an origin, or that of a folder, a project of its own, and returns that.
func (a *App) SplitProject(ctx context.Context, word string) (index.Project, error) {
	projects, err := a.Projects(ctx, "")
	if err != nil {
		return index.Project{}, err
	}
	var known []string
	for _, p := range projects {
		known = append(known, p.Origins...)
	}
	for _, meant := range []string{word, a.config.Shorten(filepath.Clean(word)), a.originAt(ctx, word)} {
		at := slices.IndexFunc(known, func(origin string) bool { return sameOrigin(origin)(meant) })
		if at < 0 {
			continue
		}
		if err := a.unname(ctx, known[at:at+1], ""); err != nil {
			return index.Project{}, err
		}
		if err := a.config.Add(ctx, config.ProjectSplit, known[at]); err != nil {
			return index.Project{}, err
		}
		a.changed = true
		if own, err := a.Projects(ctx, known[at]); err != nil || len(own) == 0 {
			return index.Project{Name: path.Base(known[at]), Origins: known[at : at+1]}, err
		}
		return a.project(ctx, known[at])
	}
	return index.Project{}, fmt.Errorf("no project has the origin %q: `git diary project` lists them", word)
}

// kinOf returns the other origins that are surely a repository's.
func (a *App) kinOf(ctx context.Context, project coderepo.Project) ([]string, error) {
	if project.CommonDir == "" {
		return nil, nil
	}
	x, err := a.Index(ctx)
	if err != nil {
		return nil, err
	}
	if err := x.Visit(ctx, project.Root); err != nil {
		return nil, err
	}
	projects, err := x.ProjectsOf(ctx, index.Filter{Project: project.Origin, Wary: true})
	if len(projects) != 1 {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(projects[0].Origins), func(origin string) bool { return origin == project.Origin }), nil
}
