package why

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
)

// authorship is what a commit did to one file, with the turns that may be behind it.
type authorship struct {
	coderepo.FileDiff
	before  map[string]bool // the hashes of the lines that were there already
	authors []*author       // the commit's makers, then the newest first
}

// author is a turn that changed the file.
type author struct {
	Match
	file  entry.File
	lines map[string]bool // the hashes of the lines that it wrote there
}

func hashesOf(lines []string) map[string]bool {
	hashes := make(map[string]bool, len(lines))
	for _, line := range lines {
		if hash := entry.LineHash(line); hash != "" {
			hashes[hash] = true
		}
	}
	return hashes
}

// examine gathers the turns that changed a file before it was committed.
func (t *tracer) examine(ctx context.Context, commit coderepo.Logged, file coderepo.FileDiff, makers []Match) (*authorship, error) {
	c := &authorship{FileDiff: file, before: hashesOf(file.Before)}
	for _, maker := range makers {
		c.authors = append(c.authors, t.authorsIn(maker, file.Path, file.OldPath)...)
	}
	authors, err := t.authorsOf(ctx, file.Path, file.OldPath)
	if err != nil {
		return nil, err
	}
	for _, a := range authors {
		if !a.Time.After(commit.Time) && !slices.ContainsFunc(makers, a.same) {
			c.authors = append(c.authors, a)
		}
	}
	if file.OldPath == "" {
		err = t.addRenamed(ctx, commit, c)
	}
	return c, err
}

// addRenamed looks for a new file's lines under names that git never saw: a
// turn wrote a file that is gone, and most of that file is here.
func (t *tracer) addRenamed(ctx context.Context, commit coderepo.Logged, c *authorship) error {
	unclaimed := map[string]bool{}
	for i, line := range c.After {
		if c.telling(i) && c.writerOf(i) == nil {
			unclaimed[entry.LineHash(line.Text)] = true
		}
	}
	if len(unclaimed) == 0 {
		return nil
	}
	recent, err := t.recentAuthors(ctx, commit)
	if err != nil {
		return err
	}
	here := map[string]bool{}
	for _, line := range c.After {
		here[entry.LineHash(line.Text)] = true
	}
	oldNames := map[string]bool{}
	for _, a := range recent {
		shared, telling := 0, 0
		for hash := range a.lines {
			if here[hash] {
				shared++
			}
			if unclaimed[hash] {
				telling++
			}
		}
		path := pathOf(a.file)
		mostlyHere := 2*shared > len(a.lines) && telling >= min(2, len(unclaimed))
		if a.file.Change == entry.Created && mostlyHere && !oldNames[path] && !t.repo.Has(ctx, commit.Hash, path) {
			oldNames[path] = true
		}
	}
	for _, a := range recent {
		if oldNames[pathOf(a.file)] {
			c.authors = append(c.authors, a)
		}
	}
	return nil
}

// telling reports whether a line can name its writer alone: the change adds
// it, the file did not have it, and it is more than any code has.
func (c *authorship) telling(i int) bool {
	line := c.After[i]
	return line.Added && !trivial(line.Text) && !c.before[entry.LineHash(line.Text)]
}

// trivial reports whether a line holds only punctuation and the commonest words of programs.
func trivial(line string) bool {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		switch strings.ToLower(word) {
		case "if", "then", "else", "elif", "fi", "for", "while", "do", "done", "loop", "begin", "end", "endif", "switch", "case", "esac", "default",
			"try", "catch", "except", "finally", "throw", "raise", "return", "break", "continue", "pass", "import", "const", "var", "func", "function",
			"public", "private", "override", "test", "self", "this", "ok", "err", "error", "exception", "as", "e",
			"nil", "null", "none", "undefined", "true", "false", "0", "1", "div", "span", "p", "li", "ul", "tr", "td", "br":
		default:
			return false
		}
	}
	return true
}

// writerOf returns the likeliest of the turns that wrote a line's text, or nil.
func (c *authorship) writerOf(i int) *author {
	hash := entry.LineHash(c.After[i].Text)
	for _, a := range c.authors {
		if a.lines[hash] {
			return a
		}
	}
	return nil
}

// writers returns the turns that wrote the telling lines.
func (c *authorship) writers() []*author {
	var found []*author
	for i := range c.After {
		if !c.telling(i) {
			continue
		}
		if a := c.writerOf(i); a != nil && !slices.Contains(found, a) {
			found = append(found, a)
		}
	}
	return found
}

// claim returns the turn that wrote an added line, or nil. A line that tells
// nothing goes with the block that it closes, or else with the one that it opens.
func (c *authorship) claim(i int) *author {
	if c.telling(i) {
		return c.writerOf(i)
	}
	if entry.LineHash(c.After[i].Text) == "" {
		return nil
	}
	first, last := c.reach(i, -1), c.reach(i, +1)
	var a *author
	switch {
	case c.telling(first):
		a, last = c.writerOf(first), i
	case c.telling(last):
		a, first = c.writerOf(last), i
	default:
		a = c.writerOf(i)
		if a != nil && a.Link == ByContent {
			return nil
		}
	}
	for _, line := range c.After[first : last+1] {
		if hash := entry.LineHash(line.Text); a == nil || hash != "" && !a.lines[hash] {
			return nil
		}
	}
	return a
}

// reach walks over added lines to the nearest telling one, or to the last of them.
func (c *authorship) reach(i, step int) int {
	for !c.telling(i) && i+step >= 0 && i+step < len(c.After) && c.After[i+step].Added {
		i += step
	}
	return i
}
