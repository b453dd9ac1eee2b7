package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-diary/git-diary/internal/text/shell/editor"
)

// Rewrite is a change to a file's text that a command spells out.
type Rewrite = editor.Rewrite

// maxRewrites bounds those of one command.
const maxRewrites = 10_000

// Clues are what a command may have done. They count only where a file is seen to have changed.
type Clues struct {
	Writes []Write  // all of them in order, with those that may not have run
	Texts  []string // the strings in its programs that write
	// Hints are texts that may name files whose content it works out: a generator's source, or a lock file's name.
	Hints     []string
	Generates bool // it runs a script or tool whose output may say what it wrote
	Formats   bool // it may lay out files that it does not name
}

func writes(redirect *syntax.Redirect) bool {
	return slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.RdrClob, syntax.RdrAll, syntax.AppOut, syntax.AppAll}, redirect.Op)
}

// redirections also returns the files that a statement reads and replaces.
func (w *walker) redirections(statement *syntax.Stmt, s *scope, input []string) (stdin, stdout string) {
	for _, redirect := range statement.Redirs {
		if redirect.Op == syntax.RdrIn {
			stdin = w.literal(redirect.Word)
		}
		if !writes(redirect) {
			continue
		}
		name, appends := w.literal(redirect.Word), redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll
		if redirect.N != nil && redirect.N.Value != "1" {
			w.put(nil, name, appends, s)
			continue
		}
		w.put(w.output(statement, input), name, appends, s)
		if !appends {
			stdout = name
		}
	}
	return stdin, stdout
}

// put notes that lines, which may be unknown, are written to a file.
func (w *walker) put(lines []string, name string, appends bool, s *scope) {
	out := editor.Output{Append: appends, Computed: lines == nil}
	if lines != nil {
		out.Rewrites = []Rewrite{{New: joined(lines), Whole: !appends}}
	}
	w.note(out, name, s)
}

// note enters what is written to the file that a word names, which may be unknown.
func (w *walker) note(out editor.Output, name string, s *scope) {
	path := s.resolve(name)
	if name == "-" || strings.HasPrefix(name, "/dev/") {
		return
	}
	write := Write{Op: Replace, Computed: out.Computed}
	if out.InPlace {
		write.Op = Edit
	} else if out.Append {
		write.Op = Append
	}
	first := len(w.script.Rewrites)
	for _, rewrite := range out.Rewrites {
		if !w.follows(1 + len(rewrite.Old) + len(rewrite.New)) {
			write.Computed = true
			break
		}
		isKnown := known(rewrite.Old) && known(rewrite.New) && (rewrite.Pattern == nil || known(rewrite.Pattern.String()))
		if !isKnown || !w.rewrite(rewrite, path) {
			write.Computed = true
		}
		if !isKnown && !rewrite.Replaces() {
			lines := slices.DeleteFunc(split(rewrite.New), func(line string) bool { return !known(line) })
			if len(lines) > 0 {
				w.rewrite(Rewrite{New: joined(lines), Whole: rewrite.Whole && !slices.Contains(split(rewrite.New), unknown)}, path)
			}
		}
	}
	write.Rewrites = slices.Clone(w.script.Rewrites[first:])
	if len(out.Rewrites) == 1 && !out.Rewrites[0].Replaces() && !out.InPlace && !write.Computed {
		write.Lines = split(out.Rewrites[0].New)
	}
	w.write(write, path)
}

// rewrite reports whether there was room for one more.
func (w *walker) rewrite(rewrite Rewrite, path string) bool {
	if len(w.script.Rewrites) >= maxRewrites {
		return false
	}
	rewrite.Path, rewrite.Whole = path, rewrite.Whole && path != ""
	w.script.Rewrites = append(w.script.Rewrites, rewrite)
	return true
}

func (w *walker) write(write Write, path string) {
	if path == "" {
		return
	}
	write.Path, write.Early = path, !w.risked
	w.script.Clues.Writes = append(w.script.Clues.Writes, write)
	if w.sure {
		w.script.Writes = append(w.script.Writes, write)
	}
}

// carry enters a copy or a move. What the command has written to its source goes along.
func (w *walker) carry(write Write, to string) {
	if w.follows(len(w.script.Rewrites)) {
		for _, rewrite := range w.script.Rewrites {
			if rewrite.Path == write.From && w.follows(len(rewrite.Old)+len(rewrite.New)) {
				w.rewrite(rewrite, to)
			}
		}
	}
	w.write(write, to)
}

// follows reports whether there is room to follow so many more bytes.
func (w *walker) follows(size int) bool {
	*w.left -= size
	return *w.left >= 0
}

// written returns what a file holds, if this command or an earlier step has spelled that out.
func (w *walker) written(path string) (text string, isKnown bool) {
	if path == "" || !w.follows(len(w.script.Clues.Writes)) {
		return "", false
	}
	text, isKnown = w.files.Written[path]
	for _, write := range w.script.Clues.Writes {
		switch {
		case write.Path != path || write.Op == Remove || write.Op == Clear:
		case !w.follows(len(text) + len(write.Lines)):
			return "", false
		case write.Op == Append:
			text, isKnown = text+joined(write.Lines), isKnown && write.Lines != nil
		default:
			text, isKnown = joined(write.Lines), write.Lines != nil
		}
	}
	return text, isKnown && len(text) <= maxText && w.follows(len(text))
}

// textOf returns the text of the script or patch that a word names.
func (w *walker) textOf(name string, s *scope) (text string, isKnown bool) {
	path := s.resolve(name)
	if text, isKnown = w.written(path); isKnown || path == "" || w.files.Read == nil || *w.left < 0 {
		return text, isKnown
	}
	text, isKnown = w.files.Read(path)
	return text, isKnown && len(text) <= maxText && w.follows(len(text))
}

// given returns the text that a program is given: in a file, or without one as its input.
func (w *walker) given(name string, input []string, s *scope) (text string, isKnown bool) {
	if name == "-" || name == "/dev/stdin" {
		name = ""
	}
	if name = cmp.Or(name, w.stdin); name != "" {
		return w.textOf(name, s)
	}
	return joined(input), input != nil
}

func joined(lines []string) string { return strings.Join(lines, "\n") + "\n" }
