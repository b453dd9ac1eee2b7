package coderepo

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/shell"
	"github.com/git-diary/git-diary/internal/text/shell/editor"
	"github.com/git-diary/git-diary/internal/text/source"
)

// readCommand enters the folders that a command works in, and what its text says that it wrote.
func (s *survey) readCommand(ctx context.Context, c *command) {
	c.staged = s.stagedFor(c)
	if len(c.Commits)+len(c.staged) == 0 && !shell.MayAct(c.Text) {
		return
	}
	for _, dir := range s.parse(c).Dirs {
		s.enter(ctx, dir)
	}
	for _, write := range c.script.Writes {
		if c.wrote(write) {
			s.readWrite(ctx, s.withoutShown(write, c), c.End)
		}
	}
}

// withoutShown takes from a file that is written whole the lines that earlier commands showed it to have had.
func (s *survey) withoutShown(write shell.Write, c *command) shell.Write {
	path := s.real(write.Path)
	if write.Op != shell.Replace && write.Op != shell.Copy || s.files.byPath[path] != nil {
		return write
	}
	s.files.shown[path] = s.shownBefore(c, write.Path)
	if write.Lines != nil && len(s.files.shown[path]) > 0 {
		write.Lines, write.Rewrites = without(write.Lines, s.files.shown[path]), nil
	}
	return write
}

func (s *survey) shownBefore(c *command, path string) (shown []string) {
	for i := 0; &s.commands[i] != c; i++ {
		earlier := &s.commands[i]
		if !strings.Contains(earlier.Text, filepath.Base(path)) || !shell.Parse(earlier.Text, earlier.Dir, s.home).Quotes {
			continue
		}
		for line := range strings.Lines(earlier.Output) {
			if number, text, isNumbered := strings.Cut(line, "\t"); isNumbered && number != "" && strings.Trim(number, " 0123456789") == "" {
				line = text
			}
			shown = append(shown, strings.TrimSuffix(line, "\n"))
		}
	}
	return shown
}

// without returns the lines that an earlier text did not have.
func without(texts, earlier []string) []string {
	if len(earlier) == 0 {
		return texts
	}
	table := source.NewTable(source.Style{})
	lines := lists.Map(texts, table.Line)
	return lists.Map(fresh(lines, source.Align(lists.Map(earlier, table.Line), lines)), func(line *source.Line) string { return line.Text })
}

func (c *command) wrote(write shell.Write) bool {
	switch {
	case write.Op == shell.Edit && c.editorFailed():
		return false
	case c.succeeded():
		return true
	case c.Exit == nil || !write.Early || !exists(write.Path):
		return false
	case write.Op == shell.Edit: // what failed may be a later step
		first := slices.IndexFunc(c.script.Runs, func(run shell.Run) bool { return !run.Prints })
		isSed := func(run shell.Run) bool { return run.Program == "sed" || run.Program == "perl" }
		return first >= 0 && (c.script.Runs[first].Hidden || slices.ContainsFunc(c.script.Runs[:first+1], isSed))
	}
	return write.Lines != nil
}

// editorFailed reports whether the output shows that a script in the command's own text gave up.
func (c *command) editorFailed() bool {
	signs := []string{`File "<stdin>"`, `File "<string>"`, "at [stdin]", "at [eval]", "\nsed: ", "patch does not apply", "corrupt patch", "FAILED at"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains("\n"+c.Output, sign) })
}

// stagedFor returns the files that a command names and that the turn had written whole before it, such as a script or a patch.
func (s *survey) stagedFor(c *command) (staged map[string]string) {
	keep := func(path, text string) {
		if staged == nil {
			staged = map[string]string{}
		}
		staged[path] = text
	}
	isNamed := func(path string) bool { return path != "" && strings.Contains(c.Text, filepath.Base(path)) }
	made := map[string]int{}
	for _, edit := range s.turn.Edits {
		if _, known := staged[edit.Path]; !known && edit.Change != entry.Created || !isNamed(edit.Path) {
			continue
		}
		if made[edit.Path]++; made[edit.Path] > s.editsBefore(c, edit.Path) {
			continue
		}
		if edit.Change == entry.Created {
			keep(edit.Path, strings.Join(edit.Added, "\n")+"\n")
		} else {
			keep(edit.Path, patched(staged[edit.Path], edit.Diff))
		}
	}
	for i := 0; &s.commands[i] != c; i++ {
		if script := s.commands[i].script; script != nil {
			for _, write := range script.Writes {
				if write.Op == shell.Replace && write.Lines != nil && isNamed(write.Path) {
					keep(write.Path, strings.Join(write.Lines, "\n")+"\n")
				} else if _, known := staged[write.Path]; known && made[write.Path] == 0 {
					delete(staged, write.Path)
				}
			}
		}
	}
	maps.DeleteFunc(staged, func(_, text string) bool { return text == "" })
	return staged
}

// editsBefore counts the edits of a file that came before a command. Only the steps tell their order.
func (s *survey) editsBefore(c *command, path string) (edits int) {
	twins := 0
	for i := 0; &s.commands[i] != c; i++ {
		if s.commands[i].Text == c.Text {
			twins++
		}
	}
	for step := range entry.Walk(s.turn.Steps) {
		switch {
		case step.Type == entry.StepEdit && step.Path == path && !step.Failed:
			edits++
		case step.Type == entry.StepCommand && step.Command == c.Text && !step.Failed:
			if twins--; twins < 0 {
				return edits
			}
		}
	}
	return len(s.turn.Edits)
}

// patched returns a text after the hunks of a diff, or "" if they do not fit.
func patched(text, hunks string) string {
	outputs := editor.Patch("--- a\n+++ a\n"+hunks, 0)
	if len(outputs) == 0 {
		return ""
	}
	for _, hunk := range outputs[0].Rewrites {
		hunk.Old, hunk.New = strings.TrimSuffix(hunk.Old, "\n"), strings.TrimSuffix(hunk.New, "\n")
		if !strings.Contains(text, hunk.Old) {
			return ""
		}
		text = hunk.Apply(text)
	}
	return text
}

// spelledLines returns the lines that rewrites put in a file, less those that they take out.
func spelledLines(rewrites []shell.Rewrite) (lines []string) {
	table := source.NewTable(source.Style{})
	taken := map[*source.Key]int{}
	var put []*source.Line
	for _, rewrite := range rewrites {
		text := rewrite.New
		if rewrite.Pattern != nil {
			pieces := editor.Pieces(text)
			if text = pieces[0]; len(pieces) > 1 || strings.Contains(text, "\n") { // whole lines are rewrites of their own
				continue
			}
		}
		isPartOfALine := rewrite.Replaces() && !strings.ContainsAny(rewrite.Old+text, "\n") && len(strings.Fields(text)) < 2
		if isPartOfALine {
			continue
		}
		before, after := table.Split(rewrite.Old), table.Split(text)
		origins := source.Align(before, after)
		for _, line := range lost(before, origins) {
			taken[line.Key]++
		}
		put = append(put, fresh(after, origins)...)
	}
	for _, line := range put {
		if taken[line.Key]--; taken[line.Key] < 0 {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

// fresh returns the lines of a text that have no origin.
func fresh(lines []*source.Line, origins []source.Origin) (found []*source.Line) {
	for i, line := range lines {
		if !origins[i].Kept() {
			found = append(found, line)
		}
	}
	return found
}

// lost returns the lines of a text that are no origin.
func lost(lines []*source.Line, origins []source.Origin) []*source.Line {
	left := slices.Clone(lines)
	for _, origin := range origins {
		clear(left[origin.From:origin.To])
	}
	return slices.DeleteFunc(left, func(line *source.Line) bool { return line == nil })
}

// spelling is the lines that one command spells out for a file.
type spelling struct {
	ended time.Time
	lines []string
}

func (s *survey) spellings() map[string][]spelling {
	all := map[string][]spelling{}
	for _, t := range s.files.inOrder {
		if len(t.spelled) > 0 {
			all[s.written(t.path)] = t.spelled
		}
	}
	return all
}

// CodeAfter returns a file's added lines without those that commands had spelled out by the given second.
// An entry from that time knows better which of them were new.
func (w Work) CodeAfter(path string, second time.Time) []string {
	early := map[string]bool{}
	for _, s := range w.spelled[path] {
		for _, line := range s.lines {
			early[line] = early[line] || s.ended.Unix() <= second.Unix()
		}
	}
	return slices.DeleteFunc(slices.Clone(w.Code[path]), func(line string) bool { return early[line] })
}
