package coderepo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// suspect is a file that a live turn's commands may have written to, with what their text says of it.
type suspect struct {
	*trail
	names    []string // its path, and then those that it was moved from
	rewrites []shell.Rewrite
	texts    []string  // the strings of the programs that write it
	named    bool      // a command is known to write to this very file
	computed bool      // one wrote what it does not spell out
	appended bool      // one did so at its end
	last     time.Time // when the last that may have written to it ended
}

// reading is a command with all that it leads to on the disk.
type reading struct {
	*command
	shell.Script
	reports string // the lines of its output that say that something was written
}

// suspects returns the files of the work tree that commands may have written to.
func (s *survey) suspects(status *status) (suspects []*suspect) {
	readings, inferred := sync.OnceValue(s.readings), 0
	for _, t := range s.files.below(status.root) {
		if t.inferred {
			inferred++
		}
		if !t.exists || t.inferred && inferred > maxInferred {
			continue
		}
		name, _ := within(status.root, t.path)
		found := &suspect{trail: t, names: []string{t.path}}
		for _, r := range slices.Backward(readings()) {
			found.consider(r, name)
		}
		if len(t.carried) > 0 {
			found.rewrites = append(found.rewrites, shell.Rewrite{Path: t.path, New: strings.Join(t.carried, "\n") + "\n", Whole: true})
		}
		if found.named || len(found.rewrites) > 0 {
			slices.Reverse(found.rewrites)
			suspects = append(suspects, found)
		}
	}
	return suspects
}

func (s *survey) readings() (readings []reading) {
	for i := range s.commands {
		c := &s.commands[i]
		r := reading{command: c, Script: shell.ParseWith(c.Text, c.Dir, s.home, shell.Files{Written: c.staged, Read: readScript})}
		for i, write := range r.Clues.Writes {
			if write.Path = s.real(write.Path); write.From != "" {
				write.From = s.real(write.From)
				write.Path = destination(write.From, write.Path)
			}
			if write.Op == shell.Copy {
				text, known := s.copiedText(write.From, c)
				if write.Computed = !known; known {
					r.Rewrites = slices.Insert(r.Rewrites, 0, shell.Rewrite{Path: write.Path, New: text, Whole: true})
				}
			}
			r.Clues.Writes[i] = write
		}
		for i, rewrite := range r.Rewrites {
			if rewrite.Path != "" {
				r.Rewrites[i].Path = s.real(rewrite.Path)
			}
		}
		if r.Clues.Generates {
			r.reports = reportsIn(c.Output)
		}
		readings = append(readings, r)
	}
	return readings
}

// copiedText returns what a command has copied from a file, if that still holds it.
func (s *survey) copiedText(from string, c *command) (text string, known bool) {
	info, err := os.Stat(from)
	t := s.files.byPath[from]
	isWrittenByCommands := t != nil && (!t.edited || len(t.spelled) > 0) // perhaps by this one, after the copy
	if err != nil || isWrittenByCommands || info.ModTime().After(c.End) || !c.succeeded() {
		return "", false
	}
	return readScript(from)
}

func readScript(path string) (text string, known bool) {
	info, err := os.Stat(path)
	if err != nil || !(dirtyFile{info: info}).isSmall() {
		return "", false
	}
	lines := readLines(path)
	return strings.Join(lines, "\n") + "\n", lines != nil
}

// reportsIn returns the lines of an output that begin or end by saying that something was written.
func reportsIn(output string) string {
	verbs := []string{
		"wrote", "written", "writing", "generated", "generating", "regenerated", "create", "created", "creating", "updated", "updating",
		"patched", "patching", "applied", "fixed", "fixing", "saved", "rewrote", "rewriting",
	}
	var reports strings.Builder
	for line := range strings.Lines(output) {
		words := strings.Fields(strings.ToLower(strings.TrimLeftFunc(line, func(r rune) bool { return !unicode.IsLetter(r) })))
		isVerb := func(word string) bool { return slices.Contains(verbs, strings.TrimRight(word, ".:!")) }
		if len(words) > 1 && (isVerb(words[0]) || len(words) == 2 && isVerb(words[1])) {
			reports.WriteString(line)
		}
	}
	return reports.String()
}

// consider takes in what a command says of the file, whose path from the root is name. The last command comes first.
func (f *suspect) consider(r reading, name string) {
	writes := false
	// What git prints into a file was written before, by anyone.
	restores := r.Quotes && slices.ContainsFunc(r.Runs, func(run shell.Run) bool { return run.Program == "git" })
	for _, write := range slices.Backward(r.Clues.Writes) {
		write.Computed = write.Computed && (!restores || write.Op != shell.Replace)
		writes = f.considerWrite(write, r.succeeded() || r.Exit != nil && write.Early) || writes
	}
	isHinted := slices.ContainsFunc(r.Clues.Hints, func(hint string) bool { return namesFile(hint, name) })
	if r.succeeded() && (isHinted || r.Clues.Generates && isGenerated(f.path)) || namesFile(r.reports, name) {
		writes, f.computed = true, true
	}
	if writes {
		f.named, f.texts = true, append(f.texts, r.Clues.Texts...)
	}
	for _, rewrite := range slices.Backward(r.Rewrites) {
		if rewrite.Path == "" || slices.Contains(f.names, rewrite.Path) {
			f.rewrites = append(f.rewrites, rewrite)
		}
	}
	if (writes || r.Clues.Formats) && r.End.After(f.last) {
		f.last = r.End
	}
}

// considerWrite reports whether a write, which may not have run, is one to the file.
func (f *suspect) considerWrite(write shell.Write, ran bool) bool {
	i := slices.IndexFunc(f.names, func(name string) bool { return isWithin(write.Path, name) })
	if i < 0 {
		return false
	}
	below := f.names[i][len(write.Path):]
	switch {
	case write.Op == shell.Move:
		if !slices.Contains(f.names, write.From+below) {
			f.names = append(f.names, write.From+below)
		}
	case write.Op == shell.Copy && (below == "" || exists(write.From+below)):
		f.computed = f.computed || ran && write.Computed
	case below != "" && (!f.edited || write.Op != shell.Edit): // a tool that mends a folder may have left any file alone
		return false
	case write.Op == shell.Append:
		f.appended = f.appended || ran && write.Computed
	default:
		f.computed = f.computed || ran && write.Computed
	}
	return true
}

// namesFile reports whether a text holds a path that can be a file's, given from the root.
func namesFile(text, name string) bool {
	if !strings.Contains(text, filepath.Base(name)) {
		return false
	}
	endsPath := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`,:=()[]{}<>", r) }
	for word := range strings.FieldsFuncSeq(text, endsPath) {
		word = strings.TrimPrefix(strings.TrimSuffix(filepath.ToSlash(word), "."), "./")
		if strings.HasSuffix("/"+name, "/"+word) || filepath.IsAbs(word) && strings.HasSuffix(word, "/"+name) {
			return true
		}
	}
	return false
}

// isGenerated reports whether a file begins by saying that no person should write in it.
func isGenerated(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 400)
	n, _ := file.Read(head)
	text := strings.ToLower(string(head[:n]))
	return strings.Contains(text, "@generated") || strings.Contains(text, "generated") && strings.Contains(text, "do not edit")
}

// writtenSince reports whether a file was saved clearly after the last of the turn's steps that may have written to it.
func (s *survey) writtenSince(f *suspect) bool {
	info, err := os.Lstat(f.path)
	if err != nil {
		return false
	}
	const rounding = 5 * time.Millisecond
	last := f.last.Add(rounding)
	switch {
	case f.last.Before(s.live.From.Add(-slack)): // the transcript has no times, or is on another clock
		last = s.live.To
	case f.last.Nanosecond() == 0:
		last = last.Add(time.Second)
	}
	for step := range entry.Walk(s.turn.Steps) {
		if ended := step.Time.Add(slack); f.edited && step.Type == entry.StepEdit && ended.After(last) && s.real(step.Path) == f.path {
			last = ended
		}
	}
	return info.ModTime().After(last)
}

// dirtyAmong returns the dirty files that suspects are, or were before a move.
func dirtyAmong(suspects []*suspect, status *status) []dirtyFile {
	wanted := map[string]bool{}
	for _, f := range suspects {
		for _, name := range f.names {
			wanted[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(status.files), func(file dirtyFile) bool { return !wanted[file.path] })
}
