package redact

import (
	"path"
	"slices"
	"strings"
)

// ownPlaces are where git-diary keeps its files on any machine, and the draft that an agent writes for `notion push`.
const ownPlaces = `.local/share/git-diary .local/state/git-diary .cache/git-diary .config/git-diary $GIT_DIARY_HOME
	$XDG_DATA_HOME/git-diary $XDG_STATE_HOME/git-diary $XDG_CACHE_HOME/git-diary $XDG_CONFIG_HOME/git-diary .diary-notion-*.json`

// newOwnRules leaves out a folder that holds the home folder, and with it all of the user's work.
func newOwnRules(rules Rules) pathRules {
	holdsHome := func(rule string) bool { return newPathRules([]string{rule}, rules.Home).covers(rules.Home, place{}) }
	return newPathRules(append(slices.DeleteFunc(slices.Clone(rules.Own), holdsHome), strings.Fields(ownPlaces)...), rules.Home)
}

// privateFiles knows the files whose content one entry must not hold.
type privateFiles struct {
	rules, diary pathRules
	place        place
	cwd          string
	dir          string          // where the shell has gone from cwd; some agents keep theirs between commands
	copies       map[string]bool // that the turn has made of such content
}

// locate writes a name as seen from cwd.
func (f *privateFiles) locate(name string) string {
	name = cleanPath(name, f.diary.home)
	if isRooted(name) || f.dir == "" {
		return name
	}
	return path.Join(f.dir, name)
}

func (f *privateFiles) absolute(located string) string {
	if isRooted(located) {
		return located
	}
	return path.Join(f.cwd, located)
}

// has reports whether a name in a command or an output is that of a private file.
func (f *privateFiles) has(name string) bool {
	if name == "" || len(name) > maxPathLen || strings.Contains(name, "\n") {
		return false
	}
	return f.hasLocated(f.locate(name)) || f.dir != "" && f.hasLocated(cleanPath(name, f.diary.home))
}

func (f *privateFiles) hasLocated(name string) bool {
	absolute := f.absolute(name)
	return HoldsCredentials(absolute) || f.copies[absolute] || f.rules.covers(name, f.place) || f.diary.covers(absolute, place{})
}

// hasInProject is has for a name that starts at the project's root, as in steps and in git's diffs.
func (f *privateFiles) hasInProject(name string) bool {
	if name == "" {
		return false
	}
	absolute := cleanPath(name, f.diary.home)
	if !isRooted(absolute) {
		absolute = path.Join(f.place.root, absolute)
	}
	isRuledOut := f.place.hidden.has(name) || f.rules.covers(name, place{root: f.place.root})
	return isRuledOut || HoldsCredentials(absolute) || f.copies[absolute] || f.diary.covers(absolute, place{})
}

func (f *privateFiles) isOwn(name string) bool {
	return len(name) <= maxPathLen && f.diary.covers(f.absolute(f.locate(name)), place{})
}

func (f *privateFiles) addCopy(name string) {
	if !strings.HasPrefix(name, "/dev/") && !strings.HasSuffix(name, "/") && path.Base(name) != "." && path.Base(name) != ".." {
		f.copies[f.absolute(f.locate(name))] = true
	}
}

// named is has for a shell's word, which may be a pattern, or follow a prefix as in HEAD:.env and if=.env.
func (f *privateFiles) named(word string) bool {
	if len(word) > maxPathLen || anyOf(strings.Contains, word, Mask, maskedPath, redactedText) {
		return false
	}
	if strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://") {
		word, _, _ = strings.Cut(word, "?")
		return isCredentialsFile(path.Base(word))
	}
	if strings.ContainsAny(word, "*?[{") {
		return slices.ContainsFunc(expandBraces(word), f.mayMatch)
	}
	prefix := strings.LastIndexAny(word, ":=@")
	return f.has(word) || prefix >= 0 && f.has(word[prefix+1:])
}

// expandBraces expands the first list, such as {a,b}.
func expandBraces(word string) (words []string) {
	before, rest, _ := strings.Cut(word, "{")
	list, after, closed := strings.Cut(rest, "}")
	if !closed {
		return []string{word}
	}
	for choice := range strings.SplitSeq(list, ",") {
		words = append(words, before+choice+after)
	}
	return words
}

// mayMatch holds a pattern against the rules both ways, since there is no disk to ask.
func (f *privateFiles) mayMatch(pattern string) bool {
	for _, filler := range [...]string{"", "x"} {
		if f.has(strings.ReplaceAll(strings.ReplaceAll(pattern, "*", filler), "?", "x")) {
			return true
		}
	}
	absolute := f.absolute(f.locate(pattern))
	matchesRule := func(g glob) bool {
		rule, names := strings.Trim(g.text, "/"), strings.Split(strings.TrimPrefix(absolute, "/"), "/")
		depth := strings.Count(rule, "/") + 1
		if !g.floats {
			names = names[:min(len(names), depth)]
		}
		tail := strings.Join(names[max(0, len(names)-depth):], "/")
		saysNothing := strings.Trim(tail, "*/") == "" && (tail != pattern || depth > 1)
		matched, _ := path.Match(tail, rule)
		return matched && !saysNothing
	}
	isFixed := func(g glob) bool { return !g.floats && matchesRule(g) }
	return mayMatchCredentials(absolute) || slices.ContainsFunc(f.rules.globs, matchesRule) || slices.ContainsFunc(f.diary.globs, isFixed)
}
