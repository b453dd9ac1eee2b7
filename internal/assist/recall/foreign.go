package recall

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// foreignSteps finds the calls that may show something of another project, unless the agent may recall them all.
// The turn may have run on another machine, so a place among the user's files is foreign unless it is known not to be.
func (r *Reader) foreignSteps(ctx context.Context, finder *coderepo.Finder, e *entry.Entry) map[*entry.Step]bool {
	if r.allowed()[0] == "" {
		return nil
	}
	cwd := r.config.Expand(filepath.FromSlash(e.Cwd))
	isForeign := func(place string) bool {
		if project := finder.Project(ctx, nearestFolder(place)); project.CommonDir != "" {
			return project.Origin != e.Origin && project.Origin != r.project
		}
		homes := []string{r.config.Home, "/home", "/Users"}
		return !safefile.Within(cwd, place) && slices.ContainsFunc(homes, func(home string) bool { return safefile.Within(home, place) })
	}
	foreign := map[*entry.Step]bool{}
	for step, places := range diary.PlacesNamed(e, r.config.Paths) {
		showsOther := step.Diff+step.Output != "" && isOfOtherRepository(e, step.Path)
		foreign[step] = showsOther || slices.ContainsFunc(places, isForeign)
	}
	return foreign
}

func nearestFolder(place string) string {
	for {
		info, err := os.Stat(place)
		if err == nil && info.IsDir() || place == filepath.Dir(place) {
			return place
		}
		place = filepath.Dir(place)
	}
}

// isOfOtherRepository judges a path that may well be relative: the turn may have moved, and one repository may lie in another.
func isOfOtherRepository(e *entry.Entry, path string) bool {
	return e.CwdOrigin != "" || slices.ContainsFunc(e.Files, func(file entry.File) bool { return file.Origin != "" && file.Path == path })
}

// withhold leaves of a step that reached outside the project only what the rest of its entry says too: the path,
// the command, and the lines of its output that are among the errors.
func (r *Reader) withhold(ctx context.Context, finder *coderepo.Finder, e *entry.Entry) {
	failures := strings.Join(e.Errors, "\n")
	for step, foreign := range r.foreignSteps(ctx, finder, e) {
		if !foreign {
			continue
		}
		lines := slices.DeleteFunc(strings.Split(step.Output, "\n"), func(line string) bool {
			return !strings.Contains(failures, strings.Join(strings.Fields(line), " "))
		})
		kept := entry.Step{Type: step.Type, Time: step.Time, Command: step.Command, Exit: step.Exit, Failed: step.Failed, Flaw: entry.Withheld}
		if step.Type == entry.StepEdit {
			kept.Path, kept.Change = step.Path, step.Change
		}
		kept.Output = strings.TrimSpace(strings.Join(lines, "\n"))
		*step = kept
	}
}
