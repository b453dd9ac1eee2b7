package redact

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
)

// maxPathLen is the longest path that is matched whole. Of a longer one, both ends are.
const maxPathLen = 512

// pathRules are the globs of redact.path.
type pathRules struct {
	globs  []glob
	home   string
	spaces int // the most that any rule holds
}

// place is what an entry says about the relative paths in it.
type place struct {
	root   string   // the project's folder
	subdir string   // the working folder, below root
	away   string   // the working folder, if it is in another project
	hidden literals // the paths of its masked files
}

func newPathRules(rules []string, home string) pathRules {
	p := pathRules{home: cleanPath(home, "")}
	for _, rule := range rules {
		rule = cleanPath(strings.TrimSpace(rule), p.home)
		if rule != "" {
			// Text seldom says where a project's root is, so a relative rule may start anywhere.
			p.globs = append(p.globs, newGlob(rule, !isRooted(rule)))
			p.spaces = max(p.spaces, strings.Count(rule, " "))
		}
	}
	return p
}

// placeOf takes the folder that bears the project's name for its root.
func (p pathRules) placeOf(e *entry.Entry) place {
	cwd, project := cleanPath(e.Cwd, p.home), cleanPath(e.Project, "")
	if e.Began != "" {
		at := p.placeOf(&entry.Entry{Cwd: e.Began, Project: e.Project})
		if subdir, inside := below(cwd, at.root); inside {
			return place{root: at.root, subdir: subdir}
		}
		if e.CwdOrigin != "" {
			return place{root: at.root, away: cwd}
		}
	}
	if i := strings.LastIndex(cwd, "/"+project+"/"); i >= 0 && path.Base(cwd) != project {
		end := i + 1 + len(project)
		return place{root: cwd[:end], subdir: cwd[end+1:]}
	}
	return place{root: cwd}
}

// covers reports whether a rule masks the path, as seen from a place.
func (p pathRules) covers(name string, at place) bool {
	if len(p.globs) == 0 || name == "" || name == maskedPath {
		return false
	}
	if len(name) > maxPathLen {
		return p.covers(name[:maxPathLen], at) || p.covers(name[len(name)-maxPathLen:], place{})
	}
	name = cleanPath(name, p.home)
	if at.away != "" && p.covers(name, place{root: at.away}) {
		return true
	}
	if at.root != "" && !isRooted(name) {
		inRoot := path.Join(at.subdir, name)
		return p.match(name, "") || p.match(inRoot, "/"+inRoot) || p.match("", path.Join(at.root, inRoot))
	}
	if !isRooted(name) {
		return p.match(name, "/"+name)
	}
	inHome, _ := below(name, p.home)
	inRoot, inProject := below(name, at.root)
	return p.match(inHome, name) || inProject && p.match("", "/"+inRoot)
}

// match holds one form of a path against the relative rules, and one against the others.
func (p pathRules) match(relative, rooted string) bool {
	return slices.ContainsFunc(p.globs, func(g glob) bool {
		if g.floats {
			return g.covers(relative)
		}
		return g.covers(rooted)
	})
}

// find returns the masked paths that stand in a text.
func (p pathRules) find(s string, at place) []span {
	if len(p.globs) == 0 {
		return nil
	}
	var spans []span
	start := 0
	for line := range strings.Lines(s) {
		if p.mayBeIn(line, at) {
			spans = append(spans, p.findInLine(s[:start+len(line)], start, at)...)
		}
		start += len(line)
	}
	// Nothing shows where a name with spaces ends, but the entry's files spell it out.
	for start, end := range at.hidden.in(s) {
		if strings.Contains(s[start:end], " ") {
			spans = append(spans, span{start, end, maskedPath})
		}
	}
	return spans
}

// mayBeIn turns away most text without reading its words.
func (p pathRules) mayBeIn(s string, at place) bool {
	s = foldPathCase(s)
	return slices.ContainsFunc(p.globs, func(g glob) bool {
		return strings.Contains(s, g.literal) || strings.Contains(at.root, g.literal) ||
			strings.Contains(at.subdir, g.literal) || strings.Contains(at.away, g.literal) || strings.Contains(p.home, g.literal)
	})
}

// findInLine tries each word of s from start on, alone and with the words before it.
func (p pathRules) findInLine(s string, start int, at place) []span {
	var spans []span
	var recent []int // where the last few words start
	for start < len(s) {
		end := start + pathLen(s[start:])
		if end == start {
			_, size := utf8.DecodeRuneInString(s[start:])
			start += size
			continue
		}
		recent = append(recent[max(0, len(recent)-p.spaces):], start)
		for _, from := range slices.Backward(recent) {
			if found, ok := p.findIn(s, from, end, at); ok {
				spans, recent = append(spans, found), nil
				break
			}
		}
		start = end
	}
	return spans
}

// findIn reads s[start:end] as a path in each way that it may have been meant.
func (p pathRules) findIn(s string, start, end int, at place) (span, bool) {
	covers := func(name string) bool {
		name = strings.ReplaceAll(name, `\ `, " ")
		if !strings.ContainsAny(strings.TrimRight(name, "."), `./\`) {
			// Or every word would be a file in a masked working folder.
			return p.covers(name, place{})
		}
		return p.covers(name, at)
	}
	if start > 0 && isQuote(s[start-1]) {
		quoted, _, closed := strings.Cut(s[start:min(len(s), start+maxPathLen)], s[start-1:start])
		if closed && start+len(quoted) > end && !strings.ContainsAny(quoted, "\n&|;") && covers(quoted) {
			return span{start, start + len(quoted), maskedPath}, true
		}
	}
	word := s[start:end]
	// Korean and Japanese join particles to a name, and Chinese has no spaces.
	for _, trim := range [...]func(rune) bool{func(rune) bool { return false }, isMarkup, isMarkupOrWide} {
		name := strings.TrimLeftFunc(word, trim)
		from := end - len(name)
		name = strings.TrimRightFunc(name, func(r rune) bool { return trim(r) || r == '.' || r == '!' || r == '?' })
		if covers(name) {
			return span{from, from + len(name), maskedPath}, true
		}
		if !strings.ContainsFunc(word, isMarkupOrWide) {
			break
		}
	}
	return span{}, false
}

func isMarkup(r rune) bool       { return r == '*' || r == '_' || r == '@' }
func isMarkupOrWide(r rune) bool { return isMarkup(r) || isWide(r) }

// pathLen measures the word at the start of s that could be a path.
func pathLen(s string) int {
	bracketed := false // in a folder such as "/[id]", "/(auth)" or "${HOME}"
	for i, r := range s {
		switch {
		case r == ' ' && i > 0 && s[i-1] == '\\':
		case i == 1 && (strings.HasPrefix(s[1:], `:\`) || strings.HasPrefix(s[1:], ":/")): // a drive
		case strings.ContainsRune("[({", r) && strings.HasSuffix(s[:i], "/"), r == '{' && strings.HasSuffix(s[:i], "$"):
			bracketed = true
		case strings.ContainsRune("])}", r) && bracketed:
			bracketed = false
		case r <= ' ' || strings.ContainsRune("\"'`()[]{}<>|;&,=:#", r),
			r >= utf8.RuneSelf && (unicode.IsSpace(r) || unicode.IsPunct(r)):
			return i
		}
	}
	return len(s)
}
