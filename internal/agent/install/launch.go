package install

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// Launch is git-diary as a hook runs it. Hooks may lack the user's PATH and
// variables, so it names both the program and the diary's home in full.
type Launch struct {
	Program, Agent, Home string
}

// signature marks a command as ours where the program's name does not.
const signature = " # git-diary"

func (i Installer) launch(agent string) Launch {
	home := i.DiaryHome
	if home != "" {
		if absolute, err := filepath.Abs(home); err == nil {
			home = absolute
		}
	}
	return Launch{Program: filepath.ToSlash(i.Program), Agent: agent, Home: filepath.ToSlash(home)}
}

// args adds the diary's home to the program's arguments.
func (l Launch) args(args ...string) []string {
	if l.Home != "" {
		args = append(args, "--home", l.Home)
	}
	return args
}

// HookLine succeeds in silence even if the program is gone or crashes: an
// agent takes exit status 2 as an order to drop the prompt.
func (l Launch) HookLine(powerShell bool) string {
	words := l.Argv()
	if l.Agent == Git {
		return joinPOSIX(words...) + " </dev/null >/dev/null 2>&1 || true" + signature
	}
	line := joinPOSIX(words...) + " 2>/dev/null || true"
	if powerShell {
		line = "try { " + joinPowerShell(words...) + " } catch {}; exit 0"
	}
	if !l.hasUsualName() {
		line += signature
	}
	return line
}

func (l Launch) hasUsualName() bool {
	return strings.TrimSuffix(path.Base(l.Program), ".exe") == "git-diary"
}

var posixHook = sync.OnceValue(func() *regexp.Regexp {
	const word = `((?:'[^']*'|\\.|[\w./:@+,~-])+)`
	return regexp.MustCompile(`^` + word + ` hook (\w+)(?: --home ` + word + `)?(?:(?: </dev/null >/dev/null 2>&1| 2>/dev/null) \|\| true)?$`)
})

var powerShellHook = sync.OnceValue(func() *regexp.Regexp {
	const word = `('(?:[^']|'')*')`
	return regexp.MustCompile(`^try \{ & ` + word + ` hook (\w+)(?: --home ` + word + `)? \} catch \{\}; exit 0$`)
})

// parseHookLine recognises our hook for an agent, wherever the program was
// when it was written. A command that does more than that is the user's.
func parseHookLine(line, agent string) (Launch, bool) {
	if !strings.Contains(line, " hook "+agent) {
		return Launch{}, false
	}
	line, signed := strings.CutSuffix(line, signature)
	pattern, unquote := posixHook, unquotePOSIX
	if strings.HasPrefix(line, "try {") {
		pattern, unquote = powerShellHook, unquotePowerShell
	}
	match := pattern().FindStringSubmatch(line)
	if match == nil {
		return Launch{}, false
	}
	l := Launch{Program: unquote(match[1]), Agent: match[2], Home: unquote(match[3])}
	return l, l.Agent == agent && (signed || l.hasUsualName())
}

// joinPOSIX quotes words for a POSIX shell.
func joinPOSIX(words ...string) string {
	return strings.Join(lists.Map(words, quotePOSIX), " ")
}

func quotePOSIX(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@+,"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	// Agents expand $NAME in their settings before a shell sees the quotes,
	// so a dollar sign is kept apart from what follows it.
	return "'" + strings.NewReplacer("'", `'\''`, "$", `'\$'`).Replace(word) + "'"
}

// joinPowerShell quotes a program and its arguments for PowerShell.
func joinPowerShell(words ...string) string {
	line := "&"
	for _, word := range words {
		if word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz-") != "" {
			word = quotePowerShell(word)
		}
		line += " " + word
	}
	return line
}

func quotePowerShell(word string) string {
	// PowerShell takes typographic quotes for plain ones.
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
}

// unquotePOSIX reads one word as [joinPOSIX] wrote it.
func unquotePOSIX(word string) string {
	return quotedOrEscaped().ReplaceAllString(word, "$1$2")
}

var quotedOrEscaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'([^']*)'|\\(.)`) })

// unquotePowerShell reads one word as [joinPowerShell] wrote it.
func unquotePowerShell(word string) string {
	word = strings.TrimSuffix(strings.TrimPrefix(word, "'"), "'")
	return strings.NewReplacer("''", "'", "‘‘", "‘", "’’", "’", "‚‚", "‚", "‛‛", "‛").Replace(word)
}
