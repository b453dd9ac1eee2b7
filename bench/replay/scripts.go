package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The kinds of script.
const (
	python       = "python"
	heredoc      = "heredoc"
	sed          = "sed"
	copyOfDraft  = "cp of a draft"        // which the turn wrote outside the repository
	copyOfUnseen = "cp of an unseen file" // whose text is in no transcript
	applyPatch   = "git apply"
)

func isCopy(kind string) bool { return kind == copyOfDraft || kind == copyOfUnseen }

// script makes changes through the shell, a few files to a call.
func (s *stage) script(kind string, changes []change) {
	var commands string
	for i, c := range changes {
		if spellsAll := kind == heredoc || kind == copyOfDraft; spellsAll && c.before != "" {
			s.bash("cat " + quote(c.to)) // an agent can repeat only what it has seen
		}
		commands += s.mkdir(c.to) + s.command(kind, c)
		if i == len(changes)-1 || s.chance(0.5) {
			s.bash(commands)
			commands = ""
		}
	}
}

// command makes one change in the given way, or in the nearest that suits the file.
func (s *stage) command(kind string, c change) string {
	const longArgument = 50_000
	path := quote(c.to)
	hasWholeLines := strings.HasSuffix(c.after, "\n") && (c.before == "" || strings.HasSuffix(c.before, "\n"))
	switch {
	case isCopy(kind):
		source := filepath.Join(s.outside, fmt.Sprint(s.turns), c.to)
		if kind == copyOfDraft {
			s.write(source, change{after: c.after})
		} else {
			writeFile(source, c.after)
		}
		return fmt.Sprintf("cp %s %s\n", quote(source), path)
	case kind == python || !hasWholeLines:
		return withInput("python3 -", pythonScript(c))
	case kind == heredoc && c.before != "" && strings.HasPrefix(c.after, c.before):
		return withInput("cat >> "+path, c.after[len(c.before):])
	case kind == applyPatch && c.before != "":
		return withInput("git apply --whitespace=nowarn", unified(c))
	case kind == sed && c.before != "" && len(c.after) < longArgument:
		return fmt.Sprintf("sed -i %s %s\n", quote(sedScript(c)), path)
	}
	return withInput("cat > "+path, c.after)
}

func (s *stage) mkdir(file string) string {
	_, err := os.Stat(s.absolute(filepath.Dir(file)))
	if err == nil {
		return ""
	}
	return "mkdir -p " + quote(filepath.Dir(file)) + "\n"
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func withInput(command, text string) string {
	end := "EOF"
	for strings.Contains("\n"+text, "\n"+end+"\n") {
		end += "_"
	}
	return fmt.Sprintf("%s <<'%s'\n%s%[2]s\n", command, end, text)
}

func pythonScript(c change) string {
	script := "p = " + pythonString(c.to) + "\n"
	if c.before == "" {
		return script + "open(p, 'w').write(" + pythonString(c.after) + ")\n"
	}
	if strings.Contains(c.before, "\r") {
		script += "s = open(p, newline='').read()\n"
	} else {
		script += "s = open(p).read()\n"
	}
	list := replacements(c)
	if len(list) > 3 {
		script += "for old, new in [\n"
		for _, r := range list {
			script += fmt.Sprintf("    (%s, %s),\n", pythonString(r.old), pythonString(r.new))
		}
		return script + "]:\n    assert old in s\n    s = s.replace(old, new)\nopen(p, 'w').write(s)\n"
	}
	for _, r := range list {
		script += fmt.Sprintf("s = s.replace(%s, %s)\n", pythonString(r.old), pythonString(r.new))
	}
	return script + "open(p, 'w').write(s)\n"
}

func pythonString(text string) string {
	text = strings.NewReplacer(`\`, `\\`, "\r", `\r`).Replace(text)
	if !strings.HasSuffix(text, "\n") {
		return "'" + strings.NewReplacer("'", `\'`, "\n", `\n`).Replace(text) + "'"
	}
	return "'''" + strings.ReplaceAll(text, "'''", `\'\'\'`) + "'''"
}

// sedScript substitutes where one line becomes another, and else adds, changes or deletes lines by their numbers.
func sedScript(c change) string {
	before, after := lines(c.before), lines(c.after)
	var script string
	for _, h := range hunks(before, after, 0) {
		added := strings.TrimSuffix(join(after[h.newStart:h.newEnd]), "\n")
		text := "\\\n" + strings.NewReplacer(`\`, `\\`, "\n", "\\\n").Replace(added) + "\n"
		switch {
		case h.newStart == h.newEnd:
			script += fmt.Sprintf("%d,%dd\n", h.start+1, h.end)
		case h.end == 0:
			script += "1i" + text
		case h.start == h.end:
			script += fmt.Sprintf("%da%s", h.start, text)
		case h.end-h.start == 1 && h.newEnd-h.newStart == 1 && before[h.start] != "\n":
			script += substitution(c, h.start+1, strings.TrimSuffix(before[h.start], "\n"), added)
		default:
			script += fmt.Sprintf("%d,%dc%s", h.start+1, h.end, text)
		}
	}
	return script
}

// substitution spells out only the words that differ, and names the line only if they are not enough to find it.
func substitution(c change, number int, line, changed string) string {
	was, now := strings.SplitAfter(line, " "), strings.SplitAfter(changed, " ")
	for len(was) > 1 && len(now) > 1 && was[0] == now[0] {
		was, now = was[1:], now[1:]
	}
	for len(was) > 1 && len(now) > 1 && was[len(was)-1] == now[len(now)-1] {
		was, now = was[:len(was)-1], now[:len(now)-1]
	}
	r := replacement{join(was), join(now)}
	if r.old == "" || strings.Replace(line, r.old, r.new, 1) != changed {
		r = replacement{line, changed}
	}
	address := fmt.Sprint(number)
	if strings.Count(c.before, r.old) == 1 && !strings.Contains(c.after, r.old) {
		address = ""
	}
	return fmt.Sprintf("%ss/%s/%s/\n", address, inPattern.ReplaceAllString(r.old, `\$0`), inReplacement.ReplaceAllString(r.new, `\$0`))
}

var (
	inPattern     = regexp.MustCompile(`[\\/.*\[^$]`)
	inReplacement = regexp.MustCompile(`[\\/&]`)
)
