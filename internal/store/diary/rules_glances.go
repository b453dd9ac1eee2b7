package diary

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// A glance is a step that looks out of its turn's project. It may show what another project's rules keep back.

func (f *filter) limitsGlances() bool { return f.skipping || f.stepless != nil }

// withholdGlances empties the steps that looked into a project under skip.project or, if they are to be
// kept, skip.steps. It reports whether there were any.
func (f *filter) withholdGlances(e *entry.Entry, kept bool) bool {
	if !f.limitsGlances() {
		return false
	}
	known := map[string]bool{}
	isSkipped := func(place string) bool {
		if _, asked := known[place]; !asked {
			covers := func(rules *redact.Redactor) bool {
				return rules != nil && rules.SkipsProject("", "", place, filepath.Dir(place))
			}
			known[place] = covers(f.Redactor) || kept && covers(f.stepless)
		}
		return known[place]
	}
	var glances []*entry.Step
	for step, places := range PlacesNamed(e, f.paths) {
		if slices.ContainsFunc(places, isSkipped) {
			glances = append(glances, step)
		}
	}
	return redact.Empty(e, glances)
}

// PlacesNamed yields each step with the paths in it that may lead out of its project.
func PlacesNamed(e *entry.Entry, paths config.Paths) iter.Seq2[*entry.Step, []string] {
	const maxEntered = 8
	return func(yield func(*entry.Step, []string) bool) {
		cwd := paths.Expand(filepath.FromSlash(e.Cwd))
		var entered []string // an agent's shell may stay in any of them
		for step := range entry.Walk(e.Steps) {
			if shell.MayAct(step.Command) {
				for _, dir := range shell.Parse(step.Command, cwd, paths.Home).Dirs {
					if !safefile.Within(cwd, dir) && !slices.Contains(entered, dir) {
						entered = append(entered[max(0, len(entered)-maxEntered+1):], dir)
					}
				}
			}
			places := resolve([]string{step.Path, step.From}, cwd, nil, paths)
			if !yield(step, append(places, resolve(wordsIn(step.Command+"\n"+step.Input), cwd, entered, paths)...)) {
				return
			}
		}
	}
}

// wordsIn splits a text once at spaces and once at quotes, since a path may have spaces.
func wordsIn(text string) (words []string) {
	for _, breaks := range []string{" \t\n\"'`=;|&<>(),", "\n\"'"} {
		words = slices.AppendSeq(words, strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(breaks, r) }))
	}
	return words
}

// resolve takes each word for a path that is absolute, leads up from cwd, or starts in a folder that was entered.
func resolve(words []string, cwd string, entered []string, paths config.Paths) (places []string) {
	for _, word := range words {
		for _, home := range []string{"$HOME/", "${HOME}/"} {
			if rest, found := strings.CutPrefix(word, home); found {
				word = "~/" + rest
			}
		}
		place := paths.Expand(filepath.FromSlash(word))
		if filepath.IsAbs(place) {
			places = append(places, filepath.Clean(place))
			continue
		}
		if strings.Contains(word, "../") {
			places = append(places, filepath.Join(cwd, place))
		}
		for _, dir := range entered {
			places = append(places, filepath.Join(dir, place))
		}
	}
	return places
}

// glancedAt returns the other repositories that an entry's steps may show something of, and an empty project for an agent's memory.
func (p *policy) glancedAt(ctx context.Context, e *entry.Entry) (projects []coderepo.Project) {
	seen := map[string]bool{}
	for step, places := range PlacesNamed(e, p.shelf.config.Paths) {
		for _, place := range places {
			// An agent's memory is as personal as the diary's own. A plan is in the entry anyway.
			if step.Diff+step.Output != "" && p.finder().IsAgentNote(place) && filepath.Base(filepath.Dir(place)) != "plans" {
				projects = append(projects, coderepo.Project{})
			}
			if info, err := os.Stat(place); err != nil || !info.IsDir() {
				place = filepath.Dir(place)
			}
			if seen[place] {
				continue
			}
			seen[place] = true
			project := p.finder().Project(ctx, place)
			isRouted := p.target(project, time.Time{}, Draft{}).away
			if project.CommonDir != "" && project.Origin != e.Origin || isRouted {
				projects = append(projects, project)
			}
		}
	}
	return projects
}
