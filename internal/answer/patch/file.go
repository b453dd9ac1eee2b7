package patch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// file is all the edits of one file, under whichever names. git applies several changes
// to a file in turn, but takes a deletion or a move to be of the file as it first was.
type file struct {
	origin  string // "" if an edit created it
	name    string // its last
	deleted bool
	diffs   []string
	trouble string
}

const outOfStep = "its edits do not follow from each other"

// follow groups edits by file. Those that free a name come before those that may take it.
func follow(edits []edit) (files []*file) {
	standing, vacated := map[string]*file{}, map[string]bool{}
	for _, edit := range edits {
		was := cmp.Or(edit.From, edit.Path)
		creates := edit.Change == entry.Created && edit.From == ""
		f, trouble := standing[was], edit.trouble
		isThere, isGone := f != nil, f == nil && vacated[was]
		if creates && isThere || !creates && isGone {
			trouble = cmp.Or(trouble, outOfStep)
		}
		if f == nil {
			f = &file{}
			files = append(files, f)
			if !creates {
				f.origin = was
			}
		}
		delete(standing, was)
		if overwritten := standing[edit.Path]; overwritten != nil {
			overwritten.trouble, trouble = cmp.Or(overwritten.trouble, outOfStep), cmp.Or(trouble, outOfStep)
		}
		f.name, f.deleted, f.diffs, f.trouble = edit.Path, edit.Change == entry.Deleted, append(f.diffs, edit.Diff), cmp.Or(f.trouble, trouble)
		vacated[was] = true
		if !f.deleted {
			standing[f.name] = f
		}
	}
	for _, f := range files {
		if f.deleted && f.origin != "" && f.trouble == "" {
			f.deleteOriginal()
		}
	}
	blockTakers(files)
	slices.SortStableFunc(files, func(a, b *file) int { return a.rank() - b.rank() })
	return files
}

// blockTakers leaves out each file that would take the name of one that is left out, and so stays where it was.
func blockTakers(files []*file) {
	for more := true; more; {
		more = false
		held := map[string]string{}
		for _, f := range files {
			if f.trouble != "" {
				held[f.origin] = f.trouble
			}
		}
		for _, f := range files {
			if f.trouble == "" && !f.deleted && held[f.name] != "" {
				f.trouble, more = held[f.name], true
			}
		}
	}
}

func (f *file) rank() int {
	switch {
	case f.deleted:
		return 0
	case f.origin != "" && f.origin != f.name:
		return 1
	}
	return 2
}

// deleteOriginal makes one diff of all: it takes the text that was deleted, and undoes the edits before that.
func (f *file) deleteOriginal() {
	var text string
	var ok bool
	for _, diff := range slices.Backward(f.diffs) {
		if text, ok = undo(text, diff); !ok {
			f.trouble = outOfStep
			return
		}
	}
	f.diffs = []string{transcript.Diff(text, "")}
}

// undo returns the text that whole hunks have turned into another, if they fit it.
func undo(text, diff string) (string, bool) {
	lines := slices.Collect(strings.Lines(text))
	var before strings.Builder
	at := 0
	for _, hunk := range strings.Split("\n"+diff, "\n@@ ")[1:] {
		header, body, _ := strings.Cut(strings.TrimSuffix(hunk, "\n")+"\n", "\n")
		span := strings.Fields(header)[1]
		first, _, _ := strings.Cut(span[1:], ",")
		start, _ := strconv.Atoi(first) // areHunks has checked it
		count := countOf(span, "+")
		start -= min(count, 1)
		if start < at || start+count > len(lines) || side(body, '-') != strings.Join(lines[start:start+count], "") {
			return "", false
		}
		before.WriteString(strings.Join(lines[at:start], "") + side(body, '+'))
		at = start + count
	}
	return before.String() + strings.Join(lines[at:], ""), true
}

// side returns a hunk's text without the lines that have a sign.
func side(hunk string, without byte) string {
	var text []byte
	kept := false
	for line := range strings.Lines(hunk) {
		switch {
		case line[0] == '\\' && kept: // the line before has no end
			text = text[:len(text)-1]
		case line[0] != '\\' && line[0] != without:
			text = append(text, cmp.Or(line[1:], "\n")...)
		}
		kept = line[0] != '\\' && line[0] != without
	}
	return string(text)
}

func (f *file) write(b *strings.Builder) {
	switch {
	case f.deleted && f.origin == "":
	case f.deleted:
		write(b, entry.Step{Path: f.origin, Change: entry.Deleted, Diff: f.diffs[0]})
	default:
		first := entry.Step{From: f.origin, Path: f.name, Diff: f.diffs[0]}
		if f.origin == "" {
			first.Change = entry.Created
		}
		write(b, first)
		for _, diff := range f.diffs[1:] {
			write(b, entry.Step{Path: f.name, Diff: diff})
		}
	}
}
