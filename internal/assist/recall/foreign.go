package recall

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// foreignSteps finds the calls that may show something of another project, unless the agent may recall them all.
// The turn may have run on another machine, so a place among the user's files is foreign unless it is known not to be.
func (r *Reader) foreignSteps(ctx context.Context, e *entry.Entry) map[*entry.Step]bool {
	if r.allowed()[0] == "" {
		return nil
	}
	finder, cwd := coderepo.NewFinder(r.config.Home), r.config.Expand(filepath.FromSlash(e.Cwd))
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

// dropForeignExcerpts takes from hits the excerpts that may be of a foreign step.
func (r *Reader) dropForeignExcerpts(ctx context.Context, hits []index.Hit, f index.Filter) error {
	for i, hit := range hits {
		onlyInSteps := []string{"output", "diff", string(entry.StepTool), string(entry.StepRead), string(entry.StepEdit)}
		if r.allowed()[0] == "" || !slices.Contains(onlyInSteps, hit.Excerpt.Field) {
			continue
		}
		f.Member = hit.Item.Member
		item, err := r.index.Get(ctx, hit.Item.ID, f)
		if err != nil {
			return err
		}
		for step, foreign := range r.foreignSteps(ctx, item.Entry) {
			if foreign && mayBeOf(step, hit.Excerpt) {
				hits[i].Excerpt = index.Excerpt{}
			}
		}
	}
	return nil
}

// mayBeOf goes by the words that matched, since an excerpt is cut and put on one line.
func mayBeOf(step *entry.Step, excerpt index.Excerpt) bool {
	text := norm.NFC.String(strings.Join([]string{step.Name, step.Path, step.Text, step.Input, step.Output, step.Diff}, "\n"))
	matched := excerpt.Paint(func(match string) string { return match }, func(string) string { return " " })
	return !slices.ContainsFunc(strings.Fields(matched), func(word string) bool { return !strings.Contains(text, word) })
}
