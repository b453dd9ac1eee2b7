package redact

import (
	"path"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// glob matches a path and all that lies below it.
type glob struct {
	pattern string
	text    string // the rule read literally, since names such as "[id]" are real folders
	literal string // a part of every match, to turn most paths away quickly
	floats  bool   // it may start at any depth
}

const globSyntax = `*?[]{}\`

// newGlob takes a rule as [cleanPath] leaves it.
func newGlob(rule string, floats bool) glob {
	rule = strings.TrimSuffix(rule, "/")
	g := glob{pattern: rule + "/**", text: rule + "/", floats: floats}
	if floats {
		g.pattern, g.text = "**/"+g.pattern, "/"+g.text
	}
	if i := strings.IndexAny(rule, "[{"); i >= 0 {
		rule = rule[:i]
	}
	for part := range strings.FieldsFuncSeq(rule, func(r rune) bool { return strings.ContainsRune(globSyntax+"/ ", r) }) {
		if len(part) > len(g.literal) {
			g.literal = part
		}
	}
	return g
}

func (g glob) covers(name string) bool {
	if name == "" || !strings.Contains(name, g.literal) {
		return false
	}
	if g.floats {
		name = strings.TrimPrefix(name, "/")
		return doublestar.MatchUnvalidated(g.pattern, name) || strings.Contains("/"+name+"/", g.text)
	}
	return doublestar.MatchUnvalidated(g.pattern, name) || strings.HasPrefix(name+"/", g.text)
}

// checkGlobs says why one of a key's rules is no glob.
func checkGlobs(key string, rules []string) error {
	for _, rule := range rules {
		if !doublestar.ValidatePattern(strings.ReplaceAll(rule, `\`, "/")) {
			return badRule(key, rule, doublestar.ErrBadPattern)
		}
	}
	return nil
}

// cleanPath gives a path or glob the form in which they are compared: forward
// slashes, the home folder spelled out, and one case where file systems ignore it.
func cleanPath(name, home string) string {
	if name == "" {
		return ""
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if home != "" {
		for _, short := range [...]string{"~", "$HOME", "${HOME}"} {
			if rest, ok := below(name, short); ok {
				name = home + "/" + rest
			}
		}
	}
	return path.Clean(foldPathCase(name))
}

func foldPathCase(s string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.ToLower(s)
	}
	return s
}

// isRooted reports whether a clean path starts at a root, a drive or the home folder.
func isRooted(name string) bool {
	_, inHome := below(name, "~")
	return inHome || strings.HasPrefix(name, "/") || len(name) > 1 && name[1] == ':'
}

// below returns the part of name under dir, or else name and false.
func below(name, dir string) (string, bool) {
	rest, ok := strings.CutPrefix(name, dir)
	if !ok || dir == "" || rest != "" && rest[0] != '/' {
		return name, false
	}
	return strings.TrimPrefix(rest, "/"), true
}
