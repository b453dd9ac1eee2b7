package install

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// call is git-diary as a hook runs it. Hooks may lack the user's PATH and
// variables, so it names both the program and the diary's home in full.
type call struct {
	program, agent, home string
}

// signature marks a command as ours where the program's name does not.
const signature = " # git-diary"

func (i Installer) call(agent string) call {
	home := i.DiaryHome
	if home != "" {
		if absolute, err := filepath.Abs(home); err == nil {
			home = absolute
		}
	}
	return call{program: filepath.ToSlash(i.Program), agent: agent, home: filepath.ToSlash(home)}
}

// args adds the diary's home to the program's arguments.
func (c call) args(args ...string) []string {
	if c.home != "" {
		args = append(args, "--home", c.home)
	}
	return args
}

// hookLine succeeds in silence even if the program is gone or crashes: an
// agent takes exit status 2 as an order to drop the prompt.
func (c call) hookLine(powerShell bool) string {
	words := append([]string{c.program}, c.args("hook", c.agent)...)
	if c.agent == gitAgent {
		return joinPOSIX(words...) + " </dev/null >/dev/null 2>&1 || true" + signature
	}
	line := joinPOSIX(words...) + " 2>/dev/null || true"
	if powerShell {
		line = "try { " + joinPowerShell(words...) + " } catch {}; exit 0"
	}
	if !c.hasUsualName() {
		line += signature
	}
	return line
}

func (c call) hasUsualName() bool {
	return strings.TrimSuffix(path.Base(c.program), ".exe") == "git-diary"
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
func parseHookLine(line, agent string) (call, bool) {
	if !strings.Contains(line, " hook "+agent) {
		return call{}, false
	}
	line, signed := strings.CutSuffix(line, signature)
	pattern, unquote := posixHook, unquotePOSIX
	if strings.HasPrefix(line, "try {") {
		pattern, unquote = powerShellHook, unquotePowerShell
	}
	match := pattern().FindStringSubmatch(line)
	if match == nil {
		return call{}, false
	}
	c := call{program: unquote(match[1]), agent: match[2], home: unquote(match[3])}
	return c, c.agent == agent && (signed || c.hasUsualName())
}
